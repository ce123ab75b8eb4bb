/*
 * The work that mm_free puts off. In order of cost: merging blocks, flushing idle slots back to
 * their slabs, and dissolving sparse slabs. The last two wait until the heap would grow.
 *
 * Each has a budget. What is left is a backlog, and later calls work through it before they take a
 * hole: until it is done, the holes are smaller than they need be.
 */
#ifndef HYBRID_RECLAIM_H
#define HYBRID_RECLAIM_H

#include "dissolve.h"
#include "merge.h"
#include "prefer_blocks.h"

enum {
    FLUSH_BUDGET_MIN = 2048, /* slots */
    BYTES_PER_FLUSH = 4,
    STEPS_PER_RETURN = 8, /* map entries, or slots of a list, read in the time that one takes */

    AUDIT_SHARE = 16,     /* how much the heap may grow between counts of its free slots */
    IDLE_HEAP_SHARE = 64, /* how much may be idle, and stranded, while it grows */
    IDLE_SLAB_SHARE = 24,
    IDLE_ALLOWANCE = 2048,
    STRANDED_SHARE = 128,
    STRANDED_ALLOWANCE = 768,

    USEFUL_RUN = 48, /* bytes of free slots for each survivor */
};

/* Moves a table to the start of the hole before it, if that is large. Returns whether it did. */
static bool sink(offset table)
{
    size_t size = block_size(table), gap = hole_size_before(table);
    if (gap < size)
        return false;
    offset moved = block_slide_down(table, gap);
    if (table == heap.bins)
        bins_moved(moved);
    else
        directory_moved(moved);
    block_trim(moved, size);
    return true;
}

/* The tables outlive their neighbours, and must not split the space that those leave. */
static void sink_tables(void)
{
    while ((directory_block() && sink(directory_block())) || (heap.bins && sink(heap.bins)))
        continue;
}

/* Frees every slab of a class whose slots are all idle, with no need to visit them. */
static void release_class(size_t cls)
{
    *quick_list(cls) = 0;
    for (size_t page = 0; class_units(cls); page++)
        if (*map_at(page) != UNOWNED && entry_class(*map_at(page)) == cls)
            slab_release(map_slab_from(page), cls);
}

/* Gives a class's idle slots back to their slabs. Returns what is left of `budget`. */
INLINE size_t flush_class(size_t cls, size_t budget)
{
    size_t slots = class_units(cls) / cls, scan = mapped_pages() / STEPS_PER_RETURN;
    size_t slabs = class_units(cls) * ALIGNMENT / PAGE; /* at most about one for each page */
    size_t cost = slots / STEPS_PER_RETURN + scan + slabs;
    if (scan < slots && cost <= budget) {
        count_idle(cls, slots);
        if (stack_units(*quick_list(cls)) == class_units(cls)) {
            release_class(cls);
            return budget - cost;
        }
    }
    stack idle = *quick_list(cls);
    while (idle && budget)
        budget -= smaller(1 + slab_return(&idle, cls) / STEPS_PER_RETURN, budget);
    *quick_list(cls) = idle;
    return budget;
}

/*
 * Gives up to `budget` idle slots back to their slabs, and empty slabs back to the heap. Returns
 * whether that was all.
 */
OUTLINE bool flush(size_t budget)
{
    for (size_t cls = last_class(); cls > 0; cls--)
        if (*quick_list(cls))
            budget = flush_class(cls, budget);
    heap.backlog |= budget == 0;
    sink_tables();
    return budget > 0;
}

/* Whether a partial slab is free enough, usually half, with runs between its survivors to use. */
INLINE bool slab_is_sparse(offset slab, size_t cls)
{
    size_t slot = cls * ALIGNMENT, stranded = slab_stranded(slab, cls);
    return stranded * slot >= tolerated((slab_room(slab) - stranded) * larger(slot, USEFUL_RUN));
}

/*
 * Dissolves sparse slabs, visiting about `budget` slots. No slot may be idle. What earlier passes
 * left comes first in the lists, and would use up the budget if it were not skipped.
 */
OUTLINE void dissolve_sparse(size_t budget)
{
    if (!THREADED)
        review_preference();
    word stranded = heap.stranded;
    for (size_t cls = last_class(); cls > 0; cls--) {
        for (offset anchor = info_of(cls)->partial; anchor && budget; budget--) {
            offset slab = map_slab_of(anchor);
            anchor = links_in(anchor)->next;
            if (!(*slab_trailer(slab) & SETTLED) && slab_is_sparse(slab, cls))
                budget -= smaller(slab_dissolve(slab, cls), budget - 1);
        }
    }
    if (budget || stranded - heap.stranded < PAGE)
        heap.stranded_floor = heap.stranded;
}

INLINE void postpone_audit(void)
{
    heap.next_audit = (word)smaller(heap.end + tolerated(heap.end / AUDIT_SHARE), HEAP_LIMIT);
}

/* Frees slots or slabs if there are enough to be worth it. Returns whether it did. */
OUTLINE bool audit(size_t size)
{
    size_t budget = FLUSH_BUDGET_MIN + size / BYTES_PER_FLUSH;
    heap.stranded_floor = (word)smaller(heap.stranded_floor, heap.stranded);
    bool dissolve = heap.stranded - heap.stranded_floor >
                    tolerated(heap.end / STRANDED_SHARE) + STRANDED_ALLOWANCE;
    /* In a backlog a long count would only find what is likely anyway: that much is idle. */
    size_t steps = heap.backlog ? budget / STEPS_PER_RETURN : budget;
    size_t idle = heap.end / IDLE_HEAP_SHARE + heap.slab_bytes / IDLE_SLAB_SHARE + IDLE_ALLOWANCE;
    if (!dissolve && idle_within(tolerated(idle), steps)) {
        postpone_audit();
        return false;
    }
    if (flush(budget) && dissolve)
        dissolve_sparse(budget);
    return true;
}

INLINE bool audit_due(size_t size)
{
    if (likely(heap.top + size < heap.next_audit))
        return false;
    if (heap.slab_bytes > tolerated(heap.end / AUDIT_SHARE))
        return true;
    postpone_audit();
    return false;
}

/* One step towards room for `size` bytes. False if nothing is worth doing: that ends a backlog. */
INLINE bool reclaim_step(size_t size)
{
    if (merge_freed(size, heap.pending ? PENDING_ONLY : RACKED_TOO))
        return true;
    if (!heap.backlog)
        return audit_due(size) && audit(size);
    return heap.backlog = mapped_pages() && audit(size);
}

/* Everything, with no budget. */
static void reclaim_all(void)
{
    while (merge_freed(HEAP_LIMIT, RACKED_TOO))
        continue;
    flush(SIZE_MAX);
    if (heap.stranded > heap.stranded_floor)
        dissolve_sparse(SIZE_MAX);
}

#endif
