/* What the name of a downloaded file or folder says about whose it is. */
#ifndef GRADE_NAMING_H
#define GRADE_NAMING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    NAMING_PLAIN,   /* says nothing: the student and the file are both the name itself */
    NAMING_CANVAS,  /* NAME[_LATE]_USER_ATTACHMENT_FILE */
    NAMING_MOODLE,  /* NAME_PARTICIPANT_assignsubmission_file[_FILE] */
    NAMING_AUTOLAB, /* EMAIL_VERSION_FILE */
    NAMING_HANDIN,  /* TEAM-VERSION-mm.c, as the 2002 lab's `make handin` writes */
} naming_scheme;

typedef struct {
    naming_scheme scheme;
    char *student;
    char *id;   /* the platform's number for the student, or NULL */
    char *file; /* as the student called it; may be empty */
    uint64_t version;
    bool late;
} download_name;

download_name naming_parse(const char *name);
void naming_free(download_name *parsed);

/* The length of an archive's name without its extension; 0 if it is not an archive's. */
size_t naming_archive_stem(const char *name);

#endif
