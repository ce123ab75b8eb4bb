/* Writes tar and zip files, uncompressed. The same members always give the same bytes. */
#ifndef AUTOGRADER_ARCHIVE_H
#define AUTOGRADER_ARCHIVE_H

#include "driver/base/text.h"

typedef enum { ARCHIVE_TAR, ARCHIVE_ZIP } archive_format;

typedef struct {
    archive_format format;
    FILE *out;
    text_builder directory; /* a zip's, which comes last */
    uint64_t offset;
    unsigned count;
} archive;

/* Any failure is fatal. The platforms' scripts, known by their names, are made executable. */
void archive_begin(archive *a, archive_format format, FILE *out);
void archive_add(archive *a, const char *name, const char *content, size_t length);
void archive_finish(archive *a);

/* Whether these functions wrote the file, and no other tool has changed it since. */
bool archive_is_ours(const char *path, archive_format format);

#endif
