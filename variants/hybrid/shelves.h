/*
 * Shelves: while a large heap has room to spare, freed blocks are kept whole, by size, and handed
 * out again as they are. That touches one page where merging and splitting touch five.
 *
 *   table   | stack of shelf 0, 1 .. SHELVES - 1 | a stack that stays empty |
 *
 * A shelf has the size range of the bin with its number. In place of a total, its stack holds the
 * size of the top block. A shelved block still looks used. The table is borrowed from the free
 * space, and it and the blocks are given back when the heap would grow.
 */
#ifndef HYBRID_SHELVES_H
#define HYBRID_SHELVES_H

#include "classes.h"
#include "pending.h"
#include "space.h"

enum {
    SHELF_OCTAVES = 10,
    SHELVES = SHELF_OCTAVES * BINS_PER_OCTAVE,
    SHELF_LIMIT = (BIN_BIAS << SHELF_OCTAVES) - BIN_BIAS, /* no block this large is shelved */
    SHELF_TABLE_BYTES = (SHELVES + 1) * sizeof(stack),
    SHELVE_BUDGET = 64,

    CALM_MERGES = 64,
    SLACK_SHARE = 8,
    SHELVING_HEAP = 8 << 20, /* a smaller one merges faster, and suffers more from a loose fit */
};

INLINE stack *shelf_at(size_t shelf)
{
    return (stack *)address_of(heap.shelves) + shelf;
}

/* The shelf to take `size` from, which may be empty: its own if the top block fits, or the next. */
INLINE stack *shelf_for(size_t size)
{
    stack *own = shelf_at(size_range(size));
    return own + (stack_units(*own) < size);
}

/* Moves some pending blocks to their shelves. It stops at one that is too large. */
INLINE void shelve_pending(void)
{
    stack *table = shelf_at(0);
    for (int budget = SHELVE_BUDGET; heap.pending && budget; budget--) {
        size_t size = block_size(first_pending());
        if (unlikely(size >= SHELF_LIMIT))
            break;
        offset block = offset_of(pending_pop());
        block_forget_slot(block);
        *stack_below(block) = table[size_range(size)];
        table[size_range(size)] = stack_make(block, size);
    }
}

/* Opens shelves if they would pay. The heap has merged CALM_MERGES blocks without growing. */
OUTLINE void consider_shelves(void)
{
    heap.calm = 0;
    if (heap.end < SHELVING_HEAP || heap.hole_bytes + heap_unclaimed() < heap.end / SLACK_SHARE ||
        heap.shelves || heap.backlog)
        return;
    size_t size = block_size_for(SHELF_TABLE_BYTES);
    offset hole = bins_search(size);
    if (!hole && !top_will_do(size))
        return;
    heap.shelves = (word)(hole ? hole_take(hole, size) : top_take(size));
    memset(shelf_at(0), 0, SHELF_TABLE_BYTES);
}

/* Merges up to `budget` shelved blocks. Returns whether that was all, and the table went too. */
OUTLINE bool shelves_clear(size_t budget)
{
    for (stack *shelf = shelf_at(0), *end = shelf_at(SHELVES); shelf != end; shelf++) {
        while (*shelf) {
            if (budget-- == 0)
                return false;
            block_release(stack_pop(shelf));
        }
    }
    block_release(heap.shelves);
    heap.shelves = 0;
    return true;
}

#endif
