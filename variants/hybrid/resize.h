/* Growing a block where it is, for realloc. */
#ifndef HYBRID_RESIZE_H
#define HYBRID_RESIZE_H

#include "reclaim.h"

enum { SLIDE_GAP_MIN = 512, SLIDE_GAP_SHARE = 64 };

/*
 * Grows the last block. Sliding down costs a copy, so the hole must be worth it; and half of it
 * stays for other requests, which would otherwise land after this block and force it to move.
 */
INLINE offset last_block_grow(offset block, uint32_t size)
{
    if (size > heap.end - block) {
        uint32_t gap = hole_size_before(block), slide = 0;
        if (gap >= max32(SLIDE_GAP_MIN, size / SLIDE_GAP_SHARE))
            slide = min32(max32(round_up(gap / 2, ALIGNMENT), size - block_size(block)), gap);
        if (size > heap.end - block + slide && !heap_grow(size - slide - block_size(block)))
            return 0;
        if (slide)
            block = block_slide_down(block, slide);
    }
    block_set_size(block, size);
    heap.top = block + size;
    return block;
}

/* Grows a block into the free space around it. Returns where it now starts, or none. */
INLINE offset block_grow(offset block, uint32_t size)
{
    uint32_t old_size = block_size(block);
    if (block + old_size != heap.top)
        drain_pending();
    if (block + old_size == heap.top)
        return last_block_grow(block, size);

    uint32_t before = hole_size_before(block), after = hole_size_after(block);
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
