/*
 * The work that mm_free puts off. Each step has a budget in proportion to the request that needs
 * it, so a program that frees millions of blocks does not pay for all of them in its next call.
 */
#ifndef HYBRID_RECLAIM_H
#define HYBRID_RECLAIM_H

#include "runs.h"
#include "slabs.h"

enum { DRAIN_BUDGET = 256, FLUSH_BUDGET = 4096 };

/* Sorts pending blocks: those of a popular size join its run, the others are merged. */
INLINE void drain_pending(void)
{
    word *pending = quick_list(PENDING);
    for (uint32_t budget = DRAIN_BUDGET; *pending && budget; budget--) {
        offset block = stack_pop(pending);
        uint32_t size = block_size(block);
        if (have_tables() && run_is_for(run_for(size), size)) {
            stack_push(&run_for(size)->ready, block);
            heap.idle += size / ALIGNMENT;
        } else {
            block_release(block);
        }
    }
}

static uint32_t release_stack(word *stack, uint32_t budget)
{
    for (; *stack && budget; budget--)
        block_release(stack_pop(stack));
    return budget;
}

/* Moves one of the allocator's own blocks to the start of the hole before it, if that is large. */
static offset sink(offset block)
{
    uint32_t size = block_size(block), gap = hole_size_before(block);
    if (gap < size)
        return block;
    block = block_slide_down(block, gap);
    block_trim(block, size);
    return block;
}

/* The map and the bins outlive their neighbours, and must not split the space those leave. */
static void sink_metadata(void)
{
    if (heap.bins != FIRST_BIN_AT && hole_size_before(heap.bins) >= block_size(heap.bins)) {
        uint32_t size = block_size(heap.bins);
        offset table = block_slide_down(heap.bins, hole_size_before(heap.bins));
        bins_moved(table);
        block_trim(table, size);
    }
    if (map_block())
        heap.map = address_of(sink(map_block()));
}

/* Turns up to `budget` idle blocks and slots into holes. */
OUTLINE void flush(uint32_t budget)
{
    budget = release_stack(quick_list(PENDING), budget);
    if (!have_tables())
        return;
    for (uint32_t i = 0; i < RUNS; i++)
        budget = release_stack(&the_tables()->runs[i].ready, budget);
    for (uint32_t class = CLASSES - 1; class != PENDING; class --) {
        word slots = *quick_list(class);
        for (; slots && budget; budget--)
            slab_return(stack_pop(&slots), class);
        *quick_list(class) = slots;
    }
    if (budget)
        heap.idle = 0;
    sink_metadata();
    sink_metadata();
}

/* Flushes if that may save growing the heap by `size`. Returns whether it did. */
INLINE bool flush_if_worthwhile(uint32_t size)
{
    if (likely(heap.idle <= heap.end / ALIGNMENT / K(FLUSH, 32) && !*quick_list(PENDING)))
        return false;
    flush(FLUSH_BUDGET + size / 2);
    return true;
}

#endif
