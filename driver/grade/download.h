/* Sorts the entries of a download by whose they are. docs/downloads.md gives the layouts. */
#ifndef GRADE_DOWNLOAD_H
#define GRADE_DOWNLOAD_H

#include "driver/course/course.h"
#include "driver/grade/account.h"
#include "driver/grade/gradescope.h"
#include "driver/grade/naming.h"

/* A file or folder. Those with one owner are one student's. */
typedef struct {
    char *owner;
    char *path;
    download_name called;
    submitter_list submitters;
    arrival arrived; /* by Gradescope's metadata */
    bool loose;      /* a source file with no platform's name */
} download_entry;

/* Every entry is in one of the three lists. */
typedef struct {
    const char *root;
    const course *course;
    download_entry *entries; /* sorted by owner */
    size_t count;
    text_list common; /* the paths of headers and helper sources, which loose files share */
    account passed_over;
} download;

download download_read(const char *folder, const course *c);
void download_free(download *d);

/* A path within the download, as messages show it. */
const char *download_shown(const char *root, const char *path);

#endif
