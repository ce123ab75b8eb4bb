/* The allocator that a course's students are given to begin from. */
#ifndef COURSE_STARTER_H
#define COURSE_STARTER_H

#include "driver/course/course.h"

/* Where the lab keeps the one for this course's interface, such as "handout/mm.c". */
const char *starter_name(const course *c);

/* The profile's own, or else that one. Allocated; NULL with errno set if it cannot be read. */
char *starter_text(const course *c);

#endif
