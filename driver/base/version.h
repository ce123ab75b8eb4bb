#ifndef BASE_VERSION_H
#define BASE_VERSION_H

#define MDRIVER_VERSION "1.0.0"

#endif
