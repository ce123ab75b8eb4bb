/* Unpacks a student's archive with the system's tar or unzip. docs/handout.md gives the limits. */
#ifndef GRADE_UNPACK_H
#define GRADE_UNPACK_H

#include <stdbool.h>
#include <stdint.h>

/* What one student's archives have come to so far. Start from {0}. */
typedef struct {
    uint64_t archives, files, bytes;
} unpack_tally;

/* Whether the file starts as a zip, a tar or a compressed file does, whatever it is called. */
bool unpack_recognises(const char *path);

/* Returns a scratch folder with what the archive holds; or NULL, and in `why` the reason. */
char *unpack_archive(const char *path, unpack_tally *tally, char **why);

#endif
