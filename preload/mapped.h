/* Blocks that have a mapping to themselves. They need no lock, and may leave errno changed. */
#ifndef PRELOAD_MAPPED_H
#define PRELOAD_MAPPED_H

#include <stddef.h>

/* Zero-filled, or NULL. `alignment` is a power of two, 16 or more. */
void *mapped_allocate(size_t alignment, size_t size);

/* Moves pages, never bytes. NULL, and no change, if it cannot. */
void *mapped_resize(void *ptr, size_t size);

/* These and mapped_resize abort if `ptr` is not such a block. */
void mapped_free(void *ptr);
size_t mapped_usable_size(void *ptr);

#endif
