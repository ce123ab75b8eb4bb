/*
 * Whether a large block goes in the heap or in a mapping of its own. The heap never shrinks, so by
 * default it takes one only if it has a hole for it. But fresh pages are slow, so a program that
 * keeps freeing large blocks earns the heap room to grow for them. Callers hold the lock.
 */
#ifndef PRELOAD_LARGE_H
#define PRELOAD_LARGE_H

#include <stddef.h>

enum { LARGE = 128 << 10 };

/* As heap_provide, but NULL if the block should be mapped. */
void *large_place(void *ptr, size_t alignment, size_t size);

void large_note_unmapped(size_t size);

#endif
