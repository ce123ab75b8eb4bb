/* Growing a block where it is, for realloc. */
#ifndef HYBRID_RESIZE_H
#define HYBRID_RESIZE_H

#include "reclaim.h"

enum { SLIDE_GAP_MIN = 256, SLIDE_GAP_SHARE = 128, MERGES_BEFORE_GROWING = 16 };

/* Resizes the last block, which must have room below the break. */
INLINE void last_block_resize(offset block, size_t size)
{
    block_set_size(block, size);
    heap.top = (word)(block + size);
}

/* Sliding down costs a copy, so the hole before the block must be worth it. */
INLINE bool worth_sliding(size_t gap, size_t size)
{
    return gap >= larger(SLIDE_GAP_MIN, size / SLIDE_GAP_SHARE);
}

/* Whether the last block, to grow past the break, has nothing before it to use first. */
INLINE bool last_block_is_snug(offset block, size_t size)
{
    offset pending = first_pending();
    return !worth_sliding(hole_size_before(block), size) &&
           !(pending && pending + block_size(pending) == block);
}

/*
 * Grows the last block. Half of the hole before it stays for other requests, which would otherwise
 * land after the block and force it to move.
 */
INLINE offset last_block_grow(offset block, size_t size)
{
    size_t gap = hole_size_before(block), slide = 0;
    if (block + size > heap.end && worth_sliding(gap, size))
        slide = smaller(larger(round_down(gap / 2, ALIGNMENT), size - block_size(block)), gap);
    if (block - slide + size > heap.end && !heap_grow(block - slide + size))
        return 0;
    if (slide)
        block = block_slide_down(block, slide);
    last_block_resize(block, size);
    return block;
}

/* Grows a block into the free space around it. Returns where it now starts, or none. */
INLINE offset block_grow(offset block, size_t size)
{
    if (first_pending())
        merge_pending(MERGES_BEFORE_GROWING);
    size_t old_size = block_size(block);
    if (block + old_size == heap.top)
        return last_block_grow(block, size);

    size_t before = hole_size_before(block), after = hole_size_at(block + old_size);
    if (before + old_size + after < size)
        return 0;
    if (old_size + after < size)
        block = block_slide_down(block, before);
    if (after)
        block_absorb_next(block);
    block_trim(block, size);
    return block;
}

#endif
