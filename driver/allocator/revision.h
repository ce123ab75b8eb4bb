/* REV:FILE, a source file as git has it at a revision, with the files that it included then. */
#ifndef ALLOCATOR_REVISION_H
#define ALLOCATOR_REVISION_H

#include "driver/base/text.h"

typedef struct {
    char *source;              /* a copy, which lasts as long as the driver runs */
    char *working_path;        /* where the file would lie if that revision were checked out */
    text_list include_folders; /* to be searched first: copies of those within the repository */
} revision_copy;

/* Whether `choice` has the form REV:FILE. A file of that very name comes first. */
bool revision_is_meant(const char *choice);

/* `include_folders` are real paths, where the compiler will look for headers. Errors are fatal. */
revision_copy revision_fetch(const char *choice, const text_list *include_folders);

#endif
