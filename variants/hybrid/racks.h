/*
 * Racks: while a large heap has room to spare, freed blocks are kept whole, by size, and handed
 * out again as they are. That touches one page where merging and splitting touch five.
 *
 *   table   | stack of rack 0, 1 .. RACK_COUNT - 1 | a stack that stays empty |
 *
 * A rack has the size range of the bin with its number. In place of a total, its stack holds the
 * size of the top block. A racked block still looks used. The table is borrowed from the free
 * space, and it and the blocks are given back when the heap would grow.
 */
#ifndef HYBRID_RACKS_H
#define HYBRID_RACKS_H

#include "classes.h"
#include "space.h"

enum {
    RACK_OCTAVES = 10,
    RACK_COUNT = RACK_OCTAVES * BINS_PER_OCTAVE,
    RACK_LIMIT = (BIN_BIAS << RACK_OCTAVES) - BIN_BIAS, /* no block this large is racked */
    RACK_TABLE_BYTES = (RACK_COUNT + 1) * sizeof(stack),

    CALM_MERGES = 64,
    SLACK_SHARE = 8,
    RACKING_HEAP = 8 << 20, /* a smaller one merges faster, and suffers more from a loose fit */
};

INLINE stack *rack_at(size_t rack)
{
    return (stack *)address_of(heap.rack_table) + rack;
}

/* The rack to take `size` from, which may be empty: its own if the top block fits, or the next. */
INLINE stack *rack_for(size_t size)
{
    stack *own = rack_at(size_range(size));
    return own + (stack_units(*own) < size);
}

static void racks_open(void)
{
    if (heap.rack_table || heap.backlog)
        return;
    size_t size = block_size_for(RACK_TABLE_BYTES);
    offset hole = bins_search(size);
    if (!hole && (size > heap_unclaimed() || heap.pending))
        return;
    heap.rack_table = (word)(hole ? hole_take(hole, size) : top_take(size));
    memset(rack_at(0), 0, RACK_TABLE_BYTES);
}

/* Opens racks if they would pay. The heap has merged CALM_MERGES blocks without growing. */
OUTLINE void consider_racks(void)
{
    heap.calm = 0;
    if (heap.end >= RACKING_HEAP && heap.hole_bytes + heap_unclaimed() >= heap.end / SLACK_SHARE)
        racks_open();
}

/* Merges up to `budget` racked blocks. Returns whether that was all, and the table went too. */
OUTLINE bool racks_clear(size_t budget)
{
    for (stack *rack = rack_at(0), *end = rack_at(RACK_COUNT); rack != end; rack++) {
        while (*rack) {
            if (budget-- == 0)
                return false;
            block_release(stack_pop(rack));
        }
    }
    block_release(heap.rack_table);
    heap.rack_table = 0;
    return true;
}

#endif
