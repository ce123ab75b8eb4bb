/*
 * Splitting and merging: how used blocks are cut from holes and from the unclaimed space, resized,
 * and given back. Every function here takes constant time, copying apart.
 */
#ifndef HYBRID_SPACE_H
#define HYBRID_SPACE_H

#include "bins.h"

/* Makes a hole between two used blocks. The totals and the next PREV_USED are the caller's. */
INLINE void hole_make(offset hole, size_t size)
{
    block_mark(hole, size, PREV_USED);
    *footer_before(hole + size) = (word)size;
    bins_insert(hole, size);
}

/* Cuts a block from the unclaimed space, which must have room. */
INLINE offset top_take(size_t size)
{
    offset block = heap.top;
    heap.top += (word)size;
    heap.last_cut = (word)size;
    block_mark(block, size, USED | PREV_USED);
    return block;
}

INLINE bool top_has_room(size_t size)
{
    return size <= heap_unclaimed() || heap_grow(heap.top + size);
}

/* Cuts a block from the start of a hole. It keeps a remainder too small to be a hole. */
INLINE offset hole_take(offset hole, size_t size)
{
    size_t room = hole_size(hole), spare = room - size;
    bins_remove(hole);
    if (spare < BLOCK_MIN) {
        heap.hole_bytes -= (word)room;
        block_mark(hole, room, USED | PREV_USED);
        block_note_prev_used(hole + room);
        return hole;
    }
    heap.hole_bytes -= (word)size;
    block_mark(hole, size, USED | PREV_USED);
    hole_make(hole + size, spare);
    return hole;
}

/* Frees a used block and merges it with the free space on either side. Returns the joint size. */
INLINE size_t block_merge(offset block)
{
    word tag = *block_tag(block);
    offset after = block + tag_size(tag), start = block;
    if (!(tag & PREV_USED)) {
        block -= *footer_before(block);
        bins_remove(block);
    }
    if (after == heap.top) {
        heap.hole_bytes -= (word)(start - block);
        heap.top = (word)block;
        return heap_unclaimed();
    }
    word next_tag = *block_tag(after);
    PUBLISH(block_tag(after), next_tag & ~(word)PREV_USED);
    if (!(next_tag & USED)) {
        bins_remove(after);
        after += tag_size(next_tag);
    }
    hole_make(block, after - block);
    heap.hole_bytes += (word)tag_size(tag);
    heap.hole_limit = (word)larger(heap.hole_limit, after - block);
    return after - block;
}

/* The same as a call, for all but the one loop in which it is common. */
OUTLINE void block_release(offset block)
{
    block_merge(block);
}

/* Makes two used blocks of one, the first of `size` bytes. Returns the second. */
INLINE offset block_split(offset block, size_t size)
{
    block_mark(block + size, block_size(block) - size, USED | PREV_USED);
    block_set_size(block, size);
    return block + size;
}

/* Gives back what a used block has beyond `size`, if that is enough for a hole. */
INLINE void block_trim(offset block, size_t size)
{
    if (block_size(block) - size >= BLOCK_MIN)
        block_release(block_split(block, size));
}

/* Extends a used block over the hole that follows it. */
INLINE void block_absorb_next(offset block)
{
    offset hole = block + block_size(block), after = hole + hole_size(hole);
    bins_remove(hole);
    heap.hole_bytes -= (word)(after - hole);
    block_note_prev_used(after);
    block_set_size(block, after - block);
}

/*
 * Extends a used block back over the hole before it, wholly if less than a hole would remain or
 * else by `distance`, and moves its payload along. Returns where it now starts.
 */
static offset block_slide_down(offset block, size_t distance)
{
    size_t size = block_size(block), gap = *footer_before(block);
    offset hole = block - gap;
    bins_remove(hole);
    if (gap - distance < BLOCK_MIN)
        distance = gap;
    else
        hole_make(hole, gap - distance);
    heap.hole_bytes -= (word)distance;
    offset moved = block - distance;
    memmove(address_of(moved), address_of(block), size - WORD);
    block_mark(moved, size + distance, moved == hole ? USED | PREV_USED : USED);
    return moved;
}

#endif
