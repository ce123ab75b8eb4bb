/*
 * The steps of malloc after its fast path, from the rarest to the commonest. Each does what it can
 * and otherwise ends by passing the request to one above it, which the compiler makes a jump.
 *
 * `bytes` is what the caller asked for; `size` is that of a block, with its tag.
 */
#ifndef HYBRID_MALLOC_H
#define HYBRID_MALLOC_H

#include "refill.h"

enum { RESERVE_BLOCKS = 8, RESERVE_SHARE = 16 };

OUTLINE void *malloc_anywhere(size_t size)
{
    review_bins();
    offset block = place_block(size);
    return block ? address_of(block) : NULL;
}

/* Nothing may be pending or racked. */
OUTLINE void *malloc_past_break(size_t size)
{
    if (unlikely(audit_due(size) || !heap_step(heap.top + size)))
        return malloc_anywhere(size);
    return address_of(top_take(size));
}

INLINE void *malloc_at_top(size_t size)
{
    if (top_will_do(size))
        return address_of(top_take(size));
    return unlikely(has_unmerged()) ? malloc_anywhere(size) : malloc_past_break(size);
}

/* A bin's first hole is as good as any there, except in the last bin. */
OUTLINE void *malloc_in_hole(size_t size)
{
    size_t bin = bins_first_fit(size);
    if (bin == BINS_MAX && !bin_has_several(bin_of(size))) {
        heap.hole_limit = (word)(size - ALIGNMENT);
        return malloc_at_top(size);
    }
    if (bin == BINS_MAX || (unlikely(bin == heap.last_bin) && bin_has_several(bin)))
        return malloc_anywhere(size);
    return address_of(hole_take(bin_first(bin), size));
}

/* Holes go first, so that the unclaimed space stays whole. */
INLINE void *malloc_in_free_space(size_t size)
{
    return size <= heap.hole_limit ? malloc_in_hole(size) : malloc_at_top(size);
}

OUTLINE void *malloc_after_merging(size_t size)
{
    merge_freed(size, PENDING_ONLY);
    review_bins();
    if (unlikely(heap.calm >= CALM_MERGES))
        consider_racks();
    return unlikely(heap.backlog) ? malloc_anywhere(size) : malloc_in_free_space(size);
}

OUTLINE void *malloc_from_racks(size_t size)
{
    rack_pending();
    if (likely(size < RACK_LIMIT)) {
        stack *rack = rack_for(size);
        if (likely(*rack))
            return address_of(stack_pop(rack));
    }
    return heap.pending ? malloc_after_merging(size) : malloc_in_free_space(size);
}

/* Pending blocks are merged first, for the best fit there is. */
INLINE void *malloc_block(size_t size)
{
    if (unlikely(heap.backlog))
        return malloc_anywhere(size);
    if (unlikely(heap.rack_table))
        return malloc_from_racks(size);
    if (heap.pending && !retract_pending())
        return malloc_after_merging(size);
    return malloc_in_free_space(size);
}

/*
 * A small block that would follow a large one at the top leaves room below it for the next few.
 * Otherwise the two sizes might alternate, and the large could not merge when they are freed.
 */
OUTLINE void *malloc_with_reserve(size_t size)
{
    size_t affordable = smaller(heap.last_cut, heap.end / RESERVE_SHARE);
    size_t reserve = smaller(affordable / size, RESERVE_BLOCKS) * size;
    if (reserve <= size || audit_due(reserve + size) || !top_has_room(reserve + size))
        return malloc_at_top(size);
    offset hole = top_take(reserve), block = top_take(size);
    block_release(hole);
    return address_of(block);
}

INLINE void *malloc_small_block(size_t size)
{
    if (size <= heap.hole_limit || has_unmerged())
        return malloc_block(size);
    return malloc_with_reserve(size);
}

/*
 * Whether the block freed last is just the size for `bytes`, which may be any number. WAS_SLOT
 * spoils the match. So does a sum that wraps, unless the alignment is as large as a block.
 */
INLINE bool pending_fits(size_t bytes)
{
    if (!heap.pending || (ALIGNMENT >= BLOCK_MIN && bytes - 1 >= HEAP_LIMIT))
        return false;
    word tag = first_pending_tag() & ~(word)(USED | PREV_USED);
    return likely(tag == round_down(bytes + WORD + ALIGNMENT - 1, ALIGNMENT));
}

OUTLINE void *malloc_earned(size_t bytes)
{
    offset slot = refill_from_heap(bytes);
    return slot ? address_of(slot) : malloc_anywhere(block_size_for(bytes));
}

OUTLINE void *malloc_unearned(size_t bytes)
{
    if (unlikely(earns_slabs(class_for(bytes))))
        return malloc_earned(bytes);
    return pending_fits(bytes) ? pending_pop() : malloc_small_block(block_size_for(bytes));
}

/* For a class whose quick list is empty. */
OUTLINE void *malloc_refill(size_t bytes)
{
    size_t cls = class_for(bytes);
    if (info_of(cls)->partial)
        return address_of(slab_reopen(cls));
    return info_of(cls)->demand < EARNED ? malloc_unearned(bytes) : malloc_earned(bytes);
}

OUTLINE void *malloc_classless(size_t bytes)
{
    review_classes(bytes);
    return malloc_small_block(block_size_for(bytes));
}

/* For a size that has no class, and may be 0 or impossible. */
INLINE void *malloc_tagged(size_t bytes)
{
    if (likely(bytes > SLOT_MAX && bytes <= HEAP_LIMIT))
        return malloc_block(block_size_for(bytes));
    return bytes == 0 || bytes > SLOT_MAX ? NULL : malloc_classless(bytes);
}

#endif
