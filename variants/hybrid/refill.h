/* What a small request gets when its class's quick list is empty. */
#ifndef HYBRID_REFILL_H
#define HYBRID_REFILL_H

#include "tables.h"

enum {
    EARN_MIN = 2,
    EARN_FIRST_SLAB = 6,
    EARN_HEAP_BYTES = 64 << 10,
    EARN_SLOT_BYTES = 16,

    SLAB_REACH_MIN = PAGE + 128,
    SLAB_CLASS_SHARE = 16,
    SLAB_REACH_TYPICAL = 3 * PAGE,
    SLAB_SLOTS_TYPICAL = 16,
    SLAB_REACH_MAX = SLAB_MAX - SLOT_MAX - 2 * BLOCK_MIN,

    CRUMBS_SHARE = 128,
    CRUMBS_ALLOWANCE = 1024,
    GROWTH_PER_REQUEST = 16, /* bytes */
};

/*
 * How many requests a class serves with tagged blocks before it gets slabs. A slab that is hardly
 * used wastes more than tags would, the more so in a small heap and with large slots. The first
 * slab also pays for the page map.
 */
INLINE size_t requests_to_earn(size_t slot)
{
    return EARN_MIN + (mapped_pages() ? 0U : EARN_FIRST_SLAB) + EARN_HEAP_BYTES / heap.end +
           (word)slot / EARN_SLOT_BYTES / (1 + heap.end / LARGE_HEAP);
}

/*
 * How far a class's next slab should reach, before it is cut back to a page's end. Long slabs spend
 * less on trailers and on setting up; short ones leave less unused and empty sooner.
 */
INLINE size_t slab_reach(size_t cls)
{
    size_t most = SLAB_REACH_TYPICAL + SLAB_SLOTS_TYPICAL * cls * ALIGNMENT;
    return smaller(SLAB_REACH_MIN + class_units(cls) * ALIGNMENT / SLAB_CLASS_SHARE,
                   smaller(most, SLAB_REACH_MAX));
}

/* The size of a slab at `slab` that owns the pages ending within `reach`, and fits in `room`. */
INLINE size_t slab_size_at(offset slab, size_t reach, size_t room, size_t slot)
{
    size_t owned = round_down(slab + smaller(reach, room), PAGE) - slab;
    size_t most = smaller(larger(owned, SLAB_OVERHEAD + 1) + slot - 1, room) - SLAB_OVERHEAD;
    return larger(most - (uint32_t)most % (uint32_t)slot + SLAB_OVERHEAD, owned);
}

/* The first slot of a new slab, at the start of `hole` or else at the top. None if out of room. */
INLINE offset slot_from_new_slab(size_t cls, size_t reach, offset hole)
{
    offset slab = hole ? hole : heap.top;
    size_t size = slab_size_at(slab, reach, hole ? hole_size(hole) : SLAB_MAX, cls * ALIGNMENT);
    if (hole)
        hole_take(hole, size);
    else if (top_has_room(size))
        top_take(size);
    else
        return 0;
    offset end = slab + block_size(slab);
    if (unlikely(end / PAGE > mapped_pages()) && !widen_map(end)) {
        block_release(slab);
        return 0;
    }
    slab_open(slab, cls);
    return stack_pop(quick_list(cls));
}

/*
 * How many bytes may lie in crumbs, the holes too small for a slab, while the heap grows. A tagged
 * block can use one, but is slower than a slot; so the more its tag costs, the less it is worth.
 */
INLINE size_t crumbs_tolerated(size_t size, size_t slot)
{
    size_t bytes = heap.end / CRUMBS_SHARE + CRUMBS_ALLOWANCE;
    if (size == slot)
        return bytes / 4;
    return size > slot + slot / 4 ? 2 * bytes : bytes;
}

/*
 * A tagged block in place of a slot; none if the heap is full. The preference is for filling holes,
 * so it wears off faster without them, or it could last while the heap grows tenfold.
 */
OUTLINE offset refill_with_block(size_t size)
{
    merge_freed(size, PENDING_ONLY);
    offset hole = bins_search(size);
    size_t worn = hole ? 1 : 1 + size / GROWTH_PER_REQUEST;
    heap.prefer_blocks -= (uint16_t)smaller(heap.prefer_blocks, worn);
    return hole ? hole_take(hole, size) : place_block(size);
}

/* A slot or a tagged block for `bytes`; none if the heap is full. */
INLINE offset refill_from_heap(size_t bytes)
{
    review_bins();
    size_t cls = class_for(bytes), slot = cls * ALIGNMENT, size = block_size_for(bytes);
    if (unlikely(heap.prefer_blocks) && slot >= BLOCK_MIN)
        return refill_with_block(size);
    size_t reach = slab_reach(cls);
    offset hole = find_or_reclaim(larger(PAGE, slot + BLOCK_MIN), reach + slot);
    if (!hole && heap_unclaimed() < reach + slot &&
        heap.hole_bytes > crumbs_tolerated(size, slot)) {
        offset crumb = bins_search(size);
        if (crumb)
            return hole_take(crumb, size);
    }
    return slot_from_new_slab(cls, reach, hole);
}

/*
 * Notes a request of a class that has no slabs. Returns whether that earns it some. A new size in a
 * heap of slabs hints that the old ones have been freed, so it brings the next audit forward.
 */
INLINE bool earns_slabs(size_t cls)
{
    class_info *info = info_of(cls);
    if (++info->demand < requests_to_earn(cls * ALIGNMENT))
        return false;
    info->demand = EARNED;
    if (heap.slab_bytes > heap.end / 2)
        heap.next_audit = 0;
    return true;
}

#endif
