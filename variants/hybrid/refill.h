/* What a small request gets when its class's quick list is empty. */
#ifndef HYBRID_REFILL_H
#define HYBRID_REFILL_H

#include "tables.h"

/*
 * How large a class's next slab should be. Long slabs spend less on trailers and on setting up;
 * short ones leave less unused and empty sooner.
 */
INLINE size_t slab_size_wanted(size_t class)
{
    size_t size = K(SLAB0, 256) + class_units(class) * ALIGNMENT / K(SLABSH, 24) +
                  heap.end / K(SLABH, 256) / (heap.active_classes + 1U);
    return smaller(size, K(SLABMAX, 4096) + class * ALIGNMENT * K(SLABN, 12));
}

/* A slab's size, if it starts at `slab` and may have `room`: its last slot crosses a page's end. */
INLINE size_t slab_size_at(offset slab, size_t room, size_t class)
{
    size_t slot = class * ALIGNMENT;
    size_t owned = round_down(slab + smaller(slab_size_wanted(class) + PAGE, room), PAGE) - slab;
    size_t reach = smaller(larger(owned, SLAB_OVERHEAD + 1) + slot - 1, room) - SLAB_OVERHEAD;
    return larger(reach - (uint32_t)reach % (uint32_t)slot + SLAB_OVERHEAD, owned);
}

/* The first slot of a new slab, at the start of `hole` or else at the top. None if out of room. */
INLINE offset slot_from_new_slab(size_t class, offset hole)
{
    offset slab = hole ? hole : heap.top;
    size_t size = slab_size_at(slab, hole ? hole_size(hole) : SLAB_MAX, class);
    if (hole)
        hole_take(hole, size, false);
    else if (top_has_room(size))
        top_take(size);
    else
        return 0;
    offset end = slab + block_size(slab);
    if (unlikely(round_down(end, PAGE) > heap.mapped) && !widen_map(end)) {
        block_discard(slab);
        return 0;
    }
    slab_open(slab, class);
    return stack_pop(quick_list(class));
}

/* A slot of a new slab, or a block in a hole that no slab could use. */
OUTLINE offset refill_from_heap(size_t bytes)
{
    review_bins();
    size_t class = class_for(bytes);
    size_t least = PAGE + class * ALIGNMENT + SLAB_OVERHEAD;
    size_t wanted = slab_size_wanted(class) + least;
    offset hole = find_or_reclaim(least, wanted);
    if (heap.hole_bytes > (!hole && heap_unclaimed() < wanted
                               ? heap.end / K(FILL, 32) + K(FILL0, 1024)
                               : (size_t)heap.end * K(FILL2, 16) / 64)) {
        offset gap = bins_search(block_size_for(bytes));
        if (gap && hole_size(gap) < least * K(GAPK, 4) / 4)
            return hole_take(gap, block_size_for(bytes), false);
    }
    return slot_from_new_slab(class, hole);
}

/* A slot or block for `bytes`, or none if an ordinary block would serve better. */
INLINE offset refill(size_t bytes)
{
    size_t class = class_for(bytes);
    class_info *info = info_of(class);
    if (info->partial) {
        slab_reopen(class);
        return stack_pop(quick_list(class));
    }
    if (info->demand < EARNING) {
        size_t needed = K(EARN, 16) + class * ALIGNMENT * K(EARNSZ, 16) / 256 * K(EARNH, 1024) /
                                          (K(EARNH, 1024) + heap.end / 1024);
        if (++info->demand < needed)
            return 0;
        info->demand = EARNING;
        heap.active_classes++;
    }
    size_t last = smaller(class + class / K(BORROW, 8), last_class());
    for (size_t other = class + 1; other <= last; other++)
        if (stack_units(*quick_list(other)) >= other * K(SPARE, 1))
            return stack_pop(quick_list(other));
    return refill_from_heap(bytes);
}

#endif
