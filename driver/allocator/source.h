/* What can be told about an allocator from the text of its source. */
#ifndef ALLOCATOR_SOURCE_H
#define ALLOCATOR_SOURCE_H

#include "driver/allocator/interface.h"
#include "driver/allocator/token.h"

enum { SOURCE_MAX_BYTES = 4 << 20 };

typedef struct {
    const char *const *functions; /* the interface's names, if it has an init function */
    return_type init, checker;
    bool renames_malloc; /* #define malloc mm_malloc */
    bool uses_mm_sbrk;
    bool uses_alignment, defines_alignment; /* the name ALIGNMENT */
    bool uses_uw_macro; /* from the starter: nothing else tells that lab from an unfinished one */
    bool has_realloc;
    bool is_utf16;
    text_list includes; /* the names in #include "..." */
    char *macro;        /* the first function-like macro not named dbg_..., or NULL */
    unsigned macro_line;
} source_facts;

/* False, with errno set, if the file cannot be read. */
bool source_scan(const char *path, source_facts *facts);
void source_facts_free(source_facts *facts);

/*
 * The file less its NUL bytes, which makes plain text of UTF-16; NULL if it cannot be read.
 * `length` gets the size of the file.
 */
char *source_text(const char *path, size_t *length);

return_type source_type_named(token t);

/* One line of a file, trimmed and allocated; NULL if it has no such line. */
char *source_line(const char *path, unsigned number);

#endif
