/*
 * The work that mm_free puts off, done when the heap would otherwise grow. In order of cost:
 * merging pending blocks, flushing idle slots back to their slabs, and dissolving sparse slabs.
 *
 * Each has a budget in proportion to the request, so a program that frees millions of blocks does
 * not pay for them all in its next call.
 */
#ifndef HYBRID_RECLAIM_H
#define HYBRID_RECLAIM_H

#include "dissolve.h"

enum { FLUSH_BUDGET = 4096, PAGES_PER_VISIT = 8 };

/* Merges up to `budget` pending blocks. */
OUTLINE void merge_pending(size_t budget)
{
    for (; first_pending() && budget; budget--)
        block_release(stack_pop(quick_list(PENDING)));
}

/* Moves a table to the start of the hole before it, if that is large. Returns whether it did. */
static bool sink(offset table)
{
    size_t size = block_size(table), gap = hole_size_before(table);
    if (gap < size)
        return false;
    offset moved = block_slide_down(table, gap);
    if (table == heap.bins)
        bins_moved(moved);
    else if (address_of(table) == heap.map)
        heap.map = address_of(moved);
    else
        heap.classes = address_of(moved);
    block_trim(moved, size);
    return true;
}

/* The tables outlive their neighbours, and must not split the space that those leave. */
static void sink_tables(void)
{
    while (sink(offset_of(heap.classes)) || sink(offset_of(heap.map)) ||
           (heap.bins && sink(heap.bins)))
        continue;
}

/* Frees every slab of a class whose slots are all idle, with no need to visit them. */
static void release_class(size_t class)
{
    *quick_list(class) = 0;
    for (size_t page = 0; class_units(class); page++)
        if (map_at(page)->class == class)
            slab_release(map_slab_from(page), class);
}

/* Gives a class's idle slots back to their slabs. Returns what is left of `budget`. */
INLINE size_t flush_class(size_t class, size_t budget)
{
    stack idle = *quick_list(class);
    size_t slots = stack_units(idle) / class, scan = heap.mapped / PAGE / PAGES_PER_VISIT;
    if (stack_units(idle) == class_units(class) && scan < slots && slots <= budget * K(RELB, 4) &&
        scan <= budget) {
        release_class(class);
        return budget - scan;
    }
    for (; idle && budget; budget--)
        slab_return(stack_pop(&idle), class);
    *quick_list(class) = idle;
    return budget;
}

/* Gives about `budget` idle slots back to their slabs, and empty slabs back to the heap. */
OUTLINE void flush(size_t budget)
{
    word stranded = heap.stranded;
    for (size_t class = last_class(); class != PENDING; class --)
        if (*quick_list(class)) {
            budget = flush_class(class, budget);
            if (K(RESET, 1) &&
                !class_units(class)) { /* never the class being refilled, whose list is empty */
                info_of(class)->demand = 0;
                heap.active_classes--;
            }
        }
    heap.flush_backoff = budget && heap.stranded > stranded ? heap.stranded - stranded : 0;
    sink_tables();
}

/* Dissolves sparse slabs, visiting about `budget` slots. */
OUTLINE void dissolve_sparse(size_t budget)
{
    word stranded = heap.stranded;
    for (size_t class = last_class(); class != PENDING; class --) {
        offset at = *quick_list(class) ? 0 : info_of(class)->partial;
        for (offset next; at && budget; at = next, budget--) {
            next = trailer_at(at)->next;
            offset slab = map_slab_of(stack_top(own_list(at)));
            if ((size_t)trailer_at(at)->free_units * ALIGNMENT * 16 >=
                slab_room(slab) * K(SPARSE, 6))
                budget -= smaller(slab_dissolve(slab, class), budget - 1);
        }
    }
    if (budget || heap.stranded + PAGE > stranded)
        heap.stranded_floor = heap.stranded;
}

/* Frees slots or slabs if there are enough to be worth it. Returns whether it did. */
OUTLINE bool audit(size_t size)
{
    size_t budget = FLUSH_BUDGET + size / 2;
    heap.stranded_floor = (word)smaller(heap.stranded_floor, heap.stranded);
    if (heap.stranded - heap.stranded_floor > heap.end / K(STRAND, 16) + K(STRANDMIN, 1024)) {
        flush(budget);
        dissolve_sparse(budget);
        return true;
    }
    size_t backoff = smaller(heap.flush_backoff, heap.end / 8) * K(BACKOFF, 2);
    if (idle_bytes() >= heap.end / K(FLUSH, 32) + K(FLUSHMIN, 2048) + backoff) {
        flush(budget);
        return true;
    }
    heap.next_audit = (word)smaller((size_t)heap.end + heap.end / K(AUDIT, 64), HEAP_LIMIT);
    return false;
}

INLINE bool audit_due(size_t size)
{
    return heap.top + size >= heap.next_audit && heap.mapped;
}

/* One step towards finding room for `size` bytes. False if there is nothing worth doing. */
INLINE bool reclaim_for(size_t size)
{
    if (!first_pending())
        return audit_due(size) && audit(size);
    merge_pending(K(DRAIN2, 16) + size / 16);
    return true;
}

#endif
