/* Everything that one student handed in, and what becomes of each file. */
#ifndef GRADE_HANDIN_H
#define GRADE_HANDIN_H

#include "driver/course/course.h"
#include "driver/grade/candidate.h"
#include "driver/grade/student.h"

/* Start from {0}, with `root` and `course` set. */
typedef struct {
    const char *root; /* the download's folder, which messages leave out */
    const course *course;
    handin_file *files;
    size_t count;
    const char *opened, *opened_as; /* while an archive's files are added: their folder, its name */
} handin;

/* Adds an entry of the download: a file, or all that a folder holds. Links are never followed. */
void handin_add(handin *h, const char *path, const download_name *called);

/* Adds a header or helper source that is not this student's alone. */
void handin_share(handin *h, const char *path);

/* Sets the student's files, or sets the student aside; accounts for the rest; and empties `h`. */
void handin_choose(handin *h, student *s);

#endif
