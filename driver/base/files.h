/* Paths, folders, and whole files. Functions that return `char *` allocate it. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <stdbool.h>
#include <stdio.h>

#include "driver/base/text.h"

char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);
const char *path_name(const char *path);
bool path_is_file(const char *path);
bool path_is_folder(const char *path);
bool path_is_within(const char *path, const char *folder); /* both as realpath gives them */

/* These return false or NULL with errno set; EFBIG means a file past `limit`. */
bool folder_list(const char *folder, text_list *names); /* sorted; hidden names left out */
bool folder_make(const char *folder);                   /* with its parents */
char *file_read(const char *path, size_t limit,
                size_t *length); /* adds a NUL; length may be NULL */

/* A new private folder, removed when the driver ends, or earlier by scratch_remove. */
char *scratch_make(void);
void scratch_remove(char *folder);

/*
 * A file that appears whole or not at all: print to what output_begin returns, then commit.
 * Any failure is fatal, and leaves an earlier file of that name as it was.
 */
typedef struct {
    FILE *out;
    char *path;
    char *draft; /* NULL for a pipe or device, which is written directly */
} output_file;

FILE *output_begin(output_file *file, const char *path);
void output_commit(output_file *file);

/* Copies `from` to `to` as an output_file, with its permissions. */
void file_copy(const char *from, const char *to);

#endif
