/*
 * Splitting and merging: how used blocks are cut from holes and from the unclaimed space at the
 * top, resized, and given back. Every function here takes constant time, copying apart.
 */
#ifndef HYBRID_SPACE_H
#define HYBRID_SPACE_H

#include "bins.h"

/* Makes a hole between two used blocks. Leaves the later one's PREV_USED to the caller. */
INLINE void hole_make(offset hole, uint32_t size)
{
    *block_tag(hole) = size | PREV_USED;
    *footer_before(hole + size) = size;
    bins_insert(hole, size);
}

/* Cuts a block from the unclaimed space, which must have room. */
INLINE offset top_take(uint32_t size)
{
    offset block = heap.top;
    heap.top += size;
    heap.blocks++;
    *block_tag(block) = size | USED | PREV_USED;
    return block;
}

/* Cuts a block from a hole's low or high end. It keeps a remainder too small to be a hole. */
INLINE offset hole_take(offset hole, uint32_t size, bool high)
{
    uint32_t room = block_size(hole);
    uint32_t spare = room - size;
    heap.blocks++;
    bins_remove(hole);
    if (spare < BLOCK_MIN) {
        *block_tag(hole) |= USED;
        *block_tag(hole + room) |= PREV_USED;
        return hole;
    }
    if (high) {
        hole_make(hole, spare);
        *block_tag(hole + spare) = size | USED;
        *block_tag(hole + room) |= PREV_USED;
        return hole + spare;
    }
    *block_tag(hole) = size | USED | PREV_USED;
    hole_make(hole + size, spare);
    return hole;
}

/* Frees a used block and merges it with the free space on either side. */
INLINE void block_release(offset block)
{
    uint32_t tag = *block_tag(block);
    offset after = block + (tag & ~(uint32_t)TAG_FLAGS);
    heap.blocks--;
    if (!(tag & PREV_USED)) {
        block -= *footer_before(block);
        bins_remove(block);
    }
    if (after == heap.top) {
        heap.top = block;
        return;
    }
    uint32_t next_tag = *block_tag(after);
    *block_tag(after) = next_tag & ~(uint32_t)PREV_USED;
    if (!(next_tag & USED)) {
        bins_remove(after);
        after += next_tag & ~(uint32_t)TAG_FLAGS;
    }
    hole_make(block, after - block);
}

/* For callers that are seldom run. */
OUTLINE void block_discard(offset block)
{
    block_release(block);
}

/* Makes two used blocks of one, the first of `size` bytes. Returns the second. */
INLINE offset block_split(offset block, uint32_t size)
{
    *block_tag(block + size) = (block_size(block) - size) | USED | PREV_USED;
    block_set_size(block, size);
    heap.blocks++;
    return block + size;
}

/* Gives back what a used block has beyond `size`, if that is enough for a hole. */
INLINE void block_trim(offset block, uint32_t size)
{
    if (block_size(block) - size >= BLOCK_MIN)
        block_discard(block_split(block, size));
}

INLINE uint32_t hole_size_after(offset block)
{
    offset after = block + block_size(block);
    return after == heap.top || *block_tag(after) & USED ? 0 : block_size(after);
}

/* Extends a used block over the hole that follows it. */
INLINE void block_absorb_next(offset block)
{
    offset hole = block + block_size(block);
    offset after = hole + block_size(hole);
    bins_remove(hole);
    *block_tag(after) |= PREV_USED;
    block_set_size(block, after - block);
}

/*
 * Extends a used block back over the hole before it, wholly if less than a hole would remain or
 * else by `distance`, and moves its payload along. Returns where it now starts.
 */
static offset block_slide_down(offset block, uint32_t distance)
{
    uint32_t size = block_size(block);
    uint32_t gap = *footer_before(block);
    offset hole = block - gap;
    bins_remove(hole);
    if (gap - distance < BLOCK_MIN)
        distance = gap;
    else
        hole_make(hole, gap - distance);
    offset moved = block - distance;
    memmove(address_of(moved), address_of(block), size - WORD);
    *block_tag(moved) = (size + distance) | USED | (moved == hole ? PREV_USED : 0);
    return moved;
}

#endif
