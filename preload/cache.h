/*
 * Spares threads most trips to the lock. Each keeps a few small blocks ready, and hands its frees
 * to the allocator in batches. To the allocator, all of these are live.
 */
#ifndef PRELOAD_CACHE_H
#define PRELOAD_CACHE_H

#include <stddef.h>

enum { CACHE_MAX_SIZE = 1024 };

void *cache_allocate(size_t size); /* 1 to CACHE_MAX_SIZE; NULL if the heap is full */
void cache_free(void *ptr);        /* a block in the heap, of any size */

/* lock_acquire, then this thread's frees are handed over so that their space can be used. */
void cache_lock_heap(void);

#endif
