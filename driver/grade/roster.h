/* Reads an unpacked download into a list of students. docs/grading.md gives the layouts. */
#ifndef GRADE_ROSTER_H
#define GRADE_ROSTER_H

#include "driver/course/course.h"
#include "driver/grade/student.h"

/* A folder with this in it holds results, not a student's work. */
#define GRADE_STATE_FOLDER ".mdriver-grade"

/* Sorted by name. `folder` is as realpath gives it. */
roster roster_read(const char *folder, const course *c);

/* A class of one, who handed in the whole of `folder`. */
roster roster_of_one(const char *folder, const course *c);

void roster_free(roster *r);

#endif
