/* Which of a student's files could be the work, and what is reason enough to prefer one. */
#ifndef GRADE_CANDIDATE_H
#define GRADE_CANDIDATE_H

#include "driver/course/course.h"
#include "driver/grade/contents.h"
#include "driver/grade/naming.h"

typedef struct {
    char *path;
    char *shown; /* its path within the download, which may lead through an archive */
    char *name;  /* as the student called it, with any folders of the student's own */
    naming_scheme scheme;
    uint64_t version;
    bool late;
    bool is_entry;       /* of the download itself, rather than inside one */
    const char *defect;  /* why it cannot be read, such as "a symbolic link"; or NULL */
    const char *ignored; /* why it is not looked at; or NULL */
    size_t rank;         /* of its name, by course_handin_rank */
    bool is_archive;
    bool is_opened; /* it is an archive whose files have been added */
    bool is_member; /* it came out of one */
    char *refusal;  /* why the archive cannot be unpacked; or NULL */
    bool is_candidate;
    source_contents contents;
} handin_file;

bool candidate_could_be_work(const handin_file *f);

typedef enum {
    GROUNDS_NONE,
    GROUNDS_LATER,
    GROUNDS_COPY,
    GROUNDS_STARTER,
    GROUNDS_SET_ASIDE, /* the other is in a folder called old or backup */
    GROUNDS_NAME,      /* the profile names it, and names the other later or not at all */
} grounds;

/* Why `f` is to be graded rather than `other`. Both are candidates, from one array. */
grounds candidate_grounds(const course *c, const handin_file *f, const handin_file *other);

#endif
