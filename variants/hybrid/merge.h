/*
 * Merging the blocks that were freed. They wait, still looking used, on the pending list or on
 * racks (racks.h). The list is newest first, and each block holds the address of the next.
 *
 * Merging has a budget in proportion to the request, so a program that frees millions of blocks
 * does not pay for them all in its next call. What is left is a backlog (reclaim.h).
 */
#ifndef HYBRID_MERGE_H
#define HYBRID_MERGE_H

#include "racks.h"

enum {
    PENDING_BUDGET_MIN = 3,
    RACKED_BUDGET_MIN = 1024,
    BYTES_PER_MERGE = 16,
    BACKLOG_SIZE_MIN = 1024, /* a smaller request runs out of budget in any program */
    ROW_REQUEST_MIN = 2048,
    RETRACT_MAX = 2,
    RACKING_BUDGET = 64,
};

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
    return OBSERVE((word *)heap.pending - 1);
}

INLINE void *pending_pop(void)
{
    void *block = heap.pending;
    heap.pending = *(pending_link *)block;
    return block;
}

INLINE bool has_unmerged(void)
{
    return heap.pending || heap.rack_table;
}

/* Moves some pending blocks to their racks. It stops at one that is too large. */
INLINE void rack_pending(void)
{
    stack *table = rack_at(0);
    for (int budget = RACKING_BUDGET; heap.pending && budget; budget--) {
        size_t size = block_size(first_pending());
        if (unlikely(size >= RACK_LIMIT))
            break;
        offset block = offset_of(pending_pop());
        block_forget_slot(block);
        *stack_below(block) = table[size_range(size)];
        table[size_range(size)] = stack_make(block, size);
    }
}

/* Frees the first pending blocks, if lowering the top is all it takes. True if that was all. */
INLINE bool retract_pending(void)
{
    for (int i = 0; i < RETRACT_MAX; i++) {
        if (first_pending() + first_pending_tag() != (size_t)heap.top + USED + PREV_USED)
            break;
        heap.top = (word)offset_of(pending_pop());
        if (!heap.pending)
            return true;
    }
    return false;
}

/*
 * Once it has made a hole for a large request, it stops at a row of equal blocks, as their size is
 * likely to be asked for again. Not so at the top, where the new block would wall the row in.
 */
OUTLINE void merge_pending(size_t size)
{
    for (size_t budget = PENDING_BUDGET_MIN + size / BYTES_PER_MERGE; budget; budget--) {
        offset block = offset_of(pending_pop());
        size_t merged = block_size(block), room = block_merge(block);
        heap.calm++;
        if (!heap.pending)
            return;
        if (size >= ROW_REQUEST_MIN && room >= size && block < heap.top &&
            tag_size(first_pending_tag()) == merged)
            return;
    }
    heap.backlog |= size >= BACKLOG_SIZE_MIN;
}

typedef enum { PENDING_ONLY, RACKED_TOO } merge_scope;

/* All merging for a request of `size` starts here. False if there was nothing to merge. */
INLINE bool merge_freed(size_t size, merge_scope scope)
{
    bool pending = heap.pending, racked = scope == RACKED_TOO && heap.rack_table;
    if (pending)
        merge_pending(size);
    if (racked)
        heap.backlog |= !racks_clear(RACKED_BUDGET_MIN + size / BYTES_PER_MERGE);
    return pending || racked;
}

#endif
