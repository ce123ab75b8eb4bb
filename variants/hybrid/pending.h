/*
 * The pending list: tagged blocks that were freed and are not yet merged, newest first. They still
 * look used, and each holds the address of the next.
 */
#ifndef HYBRID_PENDING_H
#define HYBRID_PENDING_H

#include "blocks.h"

typedef void *__attribute__((may_alias)) pending_link;

INLINE void free_block(void *block)
{
    *(pending_link *)block = heap.pending;
    heap.pending = block;
}

/* The list must not be empty, here and in the next two. */
INLINE offset first_pending(void)
{
    return offset_of(heap.pending);
}

INLINE word first_pending_tag(void)
{
    return ((word *)heap.pending)[-1];
}

INLINE void *pending_pop(void)
{
    void *block = heap.pending;
    heap.pending = *(pending_link *)block;
    return block;
}

/* A pending block may lie just below the top, where a new block would wall it in. */
INLINE bool top_will_do(size_t size)
{
    return size <= heap_unclaimed() && !heap.pending;
}

#endif
