/* Turns an unpacked download into a list of students. */
#ifndef GRADE_ROSTER_H
#define GRADE_ROSTER_H

#include "driver/course/course.h"
#include "driver/grade/student.h"

/* Its students have no names yet. `folder` is as realpath gives it. */
roster roster_read(const char *folder, const course *c);

/* A class of one, who handed in the whole of `folder`. */
roster roster_of_one(const char *folder, const course *c);

/* Each takes over what its last argument holds. */
student *roster_add(roster *r, student s);
void roster_add_download(roster *r, download_record record);

/* Names whoever has no name. A namesake, here or among `others`, gets an id or else a count. */
void roster_name_newcomers(roster *r, const roster *others);

/* Moves the students of `others` in, and sorts by name. */
void roster_join(roster *r, roster others);

void roster_free(roster *r);

#endif
