/*
 * What malloc.c needs of the heap. There are two: threaded/, which gives each thread a hybrid heap,
 * and locked/, which puts one lock around any allocator. Each exports malloc and free itself, so
 * that no call stands between a program and the fast paths.
 *
 * None of these functions changes errno. Sizes are at least 1, and they and alignments are below
 * HEAP_BLOCK_MAX.
 */
#ifndef PRELOAD_HEAP_H
#define PRELOAD_HEAP_H

#include <stdbool.h>
#include <stddef.h>

enum { HEAP_ALIGNMENT = 16, HEAP_BLOCK_MAX = 32 << 20 };

/* Whether a block of this size would fit without making the heap grow. */
bool heap_has_room(size_t size);

/* These two return NULL, and change nothing, if they cannot. */
void *heap_allocate(size_t alignment, size_t size);
void *heap_resize(void *ptr, size_t size);

/* 0 if `ptr` is not in the heap. */
size_t heap_usable_size(void *ptr);

/* Gives free pages back to the system. Returns whether there were any. */
bool heap_trim(void);

typedef struct {
    size_t size, in_use; /* bytes */
} heap_totals;

heap_totals heap_measure(void);

#endif
