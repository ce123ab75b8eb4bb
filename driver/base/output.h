/* Writing files. No command destroys what it did not write, and this is where that is enforced. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name; /* completes "it is not ...", as "a page that mdriver wrote" does */

    /* Whether this file, regular and not empty, is one. What it reads is not noted as an input. */
    bool (*recognises)(const char *path);
} output_kind;

/*
 * Call it once the inputs have been read or noted (input.h), and before any work. It is fatal if
 * `path` is an input, holds anything but an earlier output of this kind, is read-only, or cannot be
 * written. It makes no file.
 */
void output_claim(const char *path, const output_kind *kind);

/*
 * A file that appears whole or not at all: print to `out`, then commit. Any failure is fatal, and
 * leaves an earlier file of that name as it was. A file that is replaced keeps its mode.
 */
typedef struct {
    FILE *out;
    char *path;
    char *draft; /* NULL for a pipe, a device or standard output, which is written directly */
} output_file;

/* For a path that the user chose. It claims it anew, since the work may have changed the answer. */
FILE *output_replace(output_file *file, const char *path, const output_kind *kind);

/* For a path that is the driver's alone, or was just claimed. Both return `out`. */
FILE *output_begin(output_file *file, const char *path);
void output_commit(output_file *file);

/* Both at once, for a file within `folder`. Makes the folders that its name needs. */
void output_write_in(const char *folder, const char *name, const char *content, size_t length);

/* Copies `from` to `to` as an output_file. A new file gets the permissions of `from`. */
void file_copy(const char *from, const char *to);

#endif
