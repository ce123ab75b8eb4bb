/* What a submission gets for config.h: the lab's own, with the course's alignment. */
#ifndef ALIGNMENT
#define ALIGNMENT COURSE_ALIGNMENT
#endif

#include "../../config.h"
