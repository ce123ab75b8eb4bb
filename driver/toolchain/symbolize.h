/* Turns a call stack into places in the allocator's source, with addr2line or its like. */
#ifndef TOOLCHAIN_SYMBOLIZE_H
#define TOOLCHAIN_SYMBOLIZE_H

#include <stdlib.h>

#include "driver/base/text.h"
#include "runner/protocol.h"

enum { MAX_PLACES = 6 };

typedef struct {
    char *path;
    char *function;
    unsigned line;
} code_place;

static inline code_place code_place_copy(const code_place *place)
{
    return (code_place){text_copy(place->path), text_copy(place->function), place->line};
}

static inline void code_place_free(code_place *place)
{
    free(place->path);
    free(place->function);
    *place = (code_place){0};
}

/* Innermost first, without the C library's and the driver's own frames. */
typedef struct {
    code_place places[MAX_PLACES];
    unsigned count;
    bool tool_missing;
} code_trail;

/* Unless `readable` is empty, addr2line can read nothing else. */
code_trail symbolize_stack(const char *executable, const text_list *readable,
                           const call_stack *stack);

/* For each address, its place and those that it is inlined into. */
void symbolize_trails(const char *executable, const text_list *readable, const uint64_t *addresses,
                      size_t count, code_trail *trails);

/* The innermost place of each address; one without a path if it is not in the allocator. */
void symbolize_each(const char *executable, const text_list *readable, const uint64_t *addresses,
                    size_t count, code_place *places);

/* macOS leaves a program's lines in its object files. This keeps them beside its final place. */
void symbolize_keep_lines(const char *linked, const char *executable);
void code_trail_free(code_trail *trail);

#endif
