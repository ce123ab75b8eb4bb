/* For Stanford's interface: what myinit was given. */
#ifndef COURSE_SEGMENT_H
#define COURSE_SEGMENT_H

#include <stddef.h>

void *heap_segment_start(void);
size_t heap_segment_size(void);

#endif
