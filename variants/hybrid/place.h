/* Placement of tagged blocks: which space a request gets, and when the heap grows. */
#ifndef HYBRID_PLACE_H
#define HYBRID_PLACE_H

#include "reclaim.h"

enum { RECLAIM_ROUNDS = 4 };

/* A pending block may lie just below the top, where a new block would wall it in. */
INLINE bool top_will_do(size_t size)
{
    return size <= heap_unclaimed() && !heap.pending;
}

/* A hole for `size`. If there is none and the top will not do for `enough`, reclaims first. */
INLINE offset find_or_reclaim(size_t size, size_t enough)
{
    offset hole = bins_search(size);
    for (int round = 0; round < RECLAIM_ROUNDS; round++) {
        bool satisfied = !heap.backlog && (hole || top_will_do(enough));
        if (satisfied || !reclaim_step(enough))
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
        return hole_take(hole, size);
    return top_has_room(size) ? top_take(size) : 0;
}

/* A used block of `size` bytes or a little more; none if the heap is full. */
OUTLINE offset place_block(size_t size)
{
    offset hole = find_or_reclaim(size, size);
    if (hole)
        return hole_take(hole, size);
    return top_has_room(size) ? top_take(size) : place_last_resort(size);
}

#endif
