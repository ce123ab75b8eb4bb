/*
 * The mm_ functions, with C's rules for NULL, size 0 and overflow, over a core that defines the
 * functions declared below. A core sees only requests of 1 to MAX_REQUEST bytes.
 */
#ifndef PARTS_INTERFACE_H
#define PARTS_INTERFACE_H

#include "check.h"

/* Leaves room to add tags and round up within 31 bits. */
enum { MAX_REQUEST = INT_MAX - 4 * MIN_BLOCK };

static inline bool core_init(void);
static inline block core_allocate(word request); /* NONE if the heap is full */
static inline void core_release(block b);
static inline bool core_resize(block b, word request); /* in place; if false, nothing changed */
static inline word core_capacity(block b);
static inline block core_block_of(const void *payload);
static inline bool core_check(audit *a);

/* NOLINTBEGIN(misc-definitions-in-headers): a program holds one allocator */

team_t team = {"Variants", "The malloc lab authors", "variants", "", ""};

int mm_init(void)
{
    return core_init() ? 0 : -1;
}

void *mm_malloc(size_t size)
{
    block b = size == 0 || size > MAX_REQUEST ? NONE : core_allocate((word)size);
    return b == NONE ? NULL : heap.base + b;
}

void mm_free(void *ptr)
{
    if (ptr)
        core_release(core_block_of(ptr));
}

void *mm_realloc(void *ptr, size_t size)
{
    if (!ptr)
        return mm_malloc(size);
    block b = core_block_of(ptr);
    void *moved = NULL;
    if (size != 0) {
        if (size <= MAX_REQUEST && core_resize(b, (word)size))
            return ptr;
        moved = mm_malloc(size);
        if (!moved)
            return NULL;
        memcpy(moved, ptr, size < core_capacity(b) ? size : core_capacity(b));
    }
    core_release(b);
    return moved;
}

void *mm_calloc(size_t count, size_t size)
{
    if (size == 0 || count > MAX_REQUEST / size)
        return NULL;
    void *ptr = mm_malloc(count * size);
    return ptr ? memset(ptr, 0, count * size) : NULL;
}

size_t mm_usable_size(void *ptr)
{
    return ptr ? core_capacity(core_block_of(ptr)) : 0;
}

bool mm_checkheap(int line)
{
    audit a = {.line = line};
    return core_check(&a);
}

/* NOLINTEND(misc-definitions-in-headers) */

#endif
