/* Blocks that have a mapping to themselves. These functions need no lock, and keep errno. */
#ifndef PRELOAD_MAPPED_H
#define PRELOAD_MAPPED_H

#include <stddef.h>

enum { MAPPED_MIN = 128 << 10 };

/*
 * The size from which a heap should not grow for a block. It starts at MAPPED_MIN. Fresh pages are
 * slow, so it rises past each mapped block that is freed, as far as HEAP_BLOCK_MAX.
 */
size_t mapped_threshold(void);

/* Zero-filled, or NULL. `alignment` is a power of two, 16 or more. */
void *mapped_allocate(size_t alignment, size_t size);

/* Moves pages, never bytes. NULL, and no change, if it cannot. */
void *mapped_resize(void *ptr, size_t size);

/* These and mapped_resize abort if `ptr` is not such a block. */
void mapped_free(void *ptr);
size_t mapped_usable_size(void *ptr);

typedef struct {
    size_t count, size;
} mapped_totals;

mapped_totals mapped_measure(void);

#endif
