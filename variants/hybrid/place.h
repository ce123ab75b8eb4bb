/* Placement of tagged blocks: which space a request gets, and when the heap grows. */
#ifndef HYBRID_PLACE_H
#define HYBRID_PLACE_H

#include "reclaim.h"

enum { RECLAIM_ROUNDS = 4, BUFFER_MIN = 16 << 10, BUFFER_RESERVE_SHARE = 64 };

/* A hole for `size`. If there is none and the top will not do for `enough`, reclaims first. */
INLINE offset find_or_reclaim(size_t size, size_t enough)
{
    offset hole = bins_search(size);
    for (int round = 0; round < RECLAIM_ROUNDS; round++) {
        if (heap.backlog)
            reclaim_backlog(enough);
        else if (hole || top_will_do(enough) || !reclaim_for(enough))
            break;
        hole = bins_search(size);
    }
    return hole;
}

/* The heap cannot grow, so any amount of work is better than failing. */
OUTLINE offset place_last_resort(size_t size)
{
    reclaim_all();
    offset hole = bins_search(size);
    if (!hole)
        hole = bin_best_fit(bin_of(size), size, SIZE_MAX);
    if (hole)
        return hole_take_loosely(hole, size);
    return top_has_room(size) ? top_take(size) : 0;
}

/*
 * A huge block that mostly fits in the unclaimed space is likely a buffer that comes and goes. What
 * is allocated meanwhile needs a reserve below it. Above, that would wall it in: once freed, it
 * would be a hole for others to cut into, and its next turn would need as much space again.
 */
INLINE bool is_buffer(size_t size)
{
    return unlikely(size >= BUFFER_MIN) && is_huge_and_mostly_fits(size, heap_unclaimed());
}

/* None if half a reserve is still there, or if the heap has no room for a new one. */
INLINE offset place_above_reserve(size_t size)
{
    size_t half = round_down(heap.end / BUFFER_RESERVE_SHARE / 2, ALIGNMENT);
    if (bins_search(half) || !top_has_room(2 * half + size))
        return 0;
    return top_take_above_hole(2 * half, size);
}

/* A used block of `size` bytes or a little more; none if the heap is full. */
OUTLINE offset place_block(size_t size)
{
    offset hole = find_or_reclaim(size, size);
    if (hole)
        return hole_take_loosely(hole, size);
    offset block = unlikely(is_buffer(size)) ? place_above_reserve(size) : 0;
    if (block)
        return block;
    return top_has_room(size) ? top_take(size) : place_last_resort(size);
}

#endif
