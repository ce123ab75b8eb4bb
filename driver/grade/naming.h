/* What the names in a download say: whose each entry is, which version, and what kind of file. */
#ifndef GRADE_NAMING_H
#define GRADE_NAMING_H

#include "driver/base/text.h"

typedef enum {
    NAMING_PLAIN,      /* says nothing: the student and the file are both the name itself */
    NAMING_CANVAS,     /* NAME[_LATE]_USER_ATTACHMENT_FILE */
    NAMING_MOODLE,     /* NAME_PARTICIPANT_assignsubmission_file[_FILE] */
    NAMING_AUTOLAB,    /* EMAIL_VERSION_FILE */
    NAMING_HANDIN,     /* TEAM-VERSION-mm.c, as the 2002 lab's `make handin` writes */
    NAMING_GRADESCOPE, /* a folder that submission_metadata.yml lists */
    NAMING_COUNT,
} naming_scheme;

extern const char *const NAMING_NAMES[NAMING_COUNT];

typedef struct {
    naming_scheme scheme;
    char *student;
    char *id;   /* the platform's number for the student, or NULL */
    char *file; /* as the student called it; may be empty */
    uint64_t version;
    bool late;
    bool doubtful; /* it has a number that the platform would not write so */
    bool dated;    /* its numbers could be a date */
} download_name;

/* What one name would mean, if its shape is no accident. */
download_name naming_parse(const char *name);

/* What each name of one folder means, given the others. The array is allocated. */
download_name *naming_read_all(const text_list *names);
void naming_free(download_name *parsed);

/* The length of a name without its extension; 0 if it is not an archive's, or a C file's. */
size_t naming_archive_stem(const char *name);
size_t naming_source_stem(const char *name);

/* Whether any, or all, of the runs of letters in `text` are among `words`, which spaces divide. */
bool naming_has_any(const char *text, const char *words);
bool naming_has_only(const char *text, const char *words);

#endif
