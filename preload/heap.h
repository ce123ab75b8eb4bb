/*
 * The allocator, with what it lacks added: any alignment, and a block's size if it cannot tell.
 * Such a block is boxed: it lies inside a larger one, after a label that leads back to the start.
 * Callers hold the lock. Sizes are at least 1, and sizes and alignments far below 2 GiB.
 */
#ifndef PRELOAD_HEAP_H
#define PRELOAD_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MM_EXTRAS
#include "mm.h"

/* 1 if the allocator has mm_usable_size and aligns to 16, as probe.c finds; else all is boxed. */
#ifndef HEAP_DIRECT
#define HEAP_DIRECT 1
#endif

enum { HEAP_ALIGNMENT = 16 };

typedef struct {
    bool open;
    size_t boxes;   /* how many are live; counted only if HEAP_DIRECT */
    uint8_t *boxed; /* then, a bit for each address at which one may be */
} heap_state;

extern heap_state heap __attribute__((visibility("hidden")));

/* These two return NULL, and change nothing, if they cannot. */
void *heap_allocate(size_t alignment, size_t size);
void *heap_resize(void *ptr, size_t size);

/* Resizes `ptr`, or allocates if it is NULL. */
static inline void *heap_provide(void *ptr, size_t alignment, size_t size)
{
    return ptr ? heap_resize(ptr, size) : heap_allocate(alignment, size);
}

void heap_free(void *ptr);
size_t heap_usable_size(void *ptr);

#endif
