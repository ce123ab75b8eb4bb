/* Everything that one student handed in, and the choice of the allocator among it. */
#ifndef GRADE_HANDIN_H
#define GRADE_HANDIN_H

#include "driver/course/course.h"
#include "driver/grade/student.h"

typedef struct {
    char *path;
    char *name; /* as the student called it */
    uint64_t version;
    bool late;
    const char *defect; /* why it cannot be read, such as "a symbolic link"; or NULL */
} handin_file;

/* Start from {0}, with `root` set. */
typedef struct {
    const char *root; /* the download's folder, which messages leave out */
    handin_file *files;
    size_t count;
} handin;

/* Adds a file, or all that a folder holds at any depth. Links are never followed. */
void handin_add(handin *h, const char *path, const download_name *called);

/* Sets the student's files, or sets the student aside; and empties `h`. */
void handin_choose(handin *h, const course *c, student *s);

#endif
