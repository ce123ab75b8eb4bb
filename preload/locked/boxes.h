/*
 * The allocator, with what it lacks added: any alignment, and a block's size if it cannot tell.
 * Such a block is boxed: it lies inside a larger one, after a label that leads back to the start.
 * Callers hold the lock. The limits of heap.h hold.
 */
#ifndef PRELOAD_LOCKED_BOXES_H
#define PRELOAD_LOCKED_BOXES_H

#include <stddef.h>

#define MM_EXTRAS
#include "mm.h"

/* 1 if the allocator has mm_usable_size and aligns to 16, as probe.c finds; else all is boxed. */
#ifndef HEAP_DIRECT
#define HEAP_DIRECT 1
#endif

/* These two return NULL, and change nothing, if they cannot. */
void *boxes_allocate(size_t alignment, size_t size);
void *boxes_resize(void *ptr, size_t size);

void boxes_free(void *ptr);
size_t boxes_usable_size(void *ptr);

#endif
