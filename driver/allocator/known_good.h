/* Tells the machine's faults from an allocator's, by building and running a file that has none. */
#ifndef ALLOCATOR_KNOWN_GOOD_H
#define ALLOCATOR_KNOWN_GOOD_H

#include "driver/allocator/build.h"

/* Each returns NULL, or an allocated line that says what is wrong with the machine. */

/* Treats the file as a submission that lies beneath `folder`. */
char *known_good_submit(const build_request *request, const char *folder);

/* Treats it as `failed` was treated, which did not build or did not start. */
char *known_good_in_place_of(const build_request *failed);

#endif
