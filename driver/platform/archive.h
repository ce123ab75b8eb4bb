/* Writes tar and zip files, uncompressed. The same members always give the same bytes. */
#ifndef PLATFORM_ARCHIVE_H
#define PLATFORM_ARCHIVE_H

#include "driver/base/files.h"
#include "driver/base/output.h"

typedef enum { ARCHIVE_TAR, ARCHIVE_ZIP } archive_format;

typedef struct {
    archive_format format;
    output_file file;
    text_builder directory; /* a zip's, which comes last */
    uint64_t offset;
    unsigned count;
} archive;

/* As with an output_file, any failure is fatal. */
void archive_begin(archive *a, archive_format format, const char *path);
void archive_add(archive *a, const char *name, const char *content, size_t length, bool executable);
void archive_commit(archive *a);

#endif
