/* What the files and folders of a download hold, as far as choosing among them needs to know. */
#ifndef GRADE_CONTENTS_H
#define GRADE_CONTENTS_H

#include "driver/course/course.h"

/* A folder with this in it has had results written to it. */
#define GRADE_STATE_FOLDER ".mdriver-grade"

/* Beside that, this one holds copies of the graded sources, which are no one's hand-in. */
#define GRADE_SOURCES_FOLDER "sources"

typedef struct {
    uint64_t hash;     /* of its bytes; 0 if it cannot be read */
    bool is_allocator; /* it defines mm_init, or its like */
    bool is_starter;   /* it is the course's starter, but for comments, strings and spacing */
} source_contents;

/* `name` is what the student called it. A file whose name rules out C is not opened. */
source_contents contents_of_source(const char *path, const char *name, const course *c);

/* Whether it is a folder, and not a link to one. */
bool contents_is_folder(const char *path);

/* Whether it is a C file or an archive, or a folder with one at any depth. */
bool contents_has_work(const char *path);

/* Why an entry is no one's work, such as "it is hidden"; or NULL. */
const char *contents_why_ignored(const char *path);

#endif
