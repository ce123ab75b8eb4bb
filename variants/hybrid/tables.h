/*
 * When the three tables grow: the bins, the classes and the page map. Each lives in an ordinary
 * block, and is no larger than the program has shown a need for and the heap can afford.
 */
#ifndef HYBRID_TABLES_H
#define HYBRID_TABLES_H

#include "place.h"

OUTLINE void widen_bins(void)
{
    heap.bin_steps = 0;
    size_t affordable = round_down(heap.end / K(BINSH, 256) / WORD, BINS_PER_OCTAVE);
    size_t count = smaller(affordable, BINS_MAX);
    if (count < smaller(2 * ((size_t)heap.last_bin + 1), BINS_MAX) || heap.last_bin == BINS_MAX - 1)
        return;
    offset table = place_block(block_size_for(count * WORD));
    if (!table)
        return;
    offset old_table = heap.bins;
    bins_widen(table, count);
    if (old_table)
        block_discard(old_table);
}

INLINE void review_bins(void)
{
    if (unlikely(heap.bin_steps > K(STEPS, 128)))
        widen_bins();
}

OUTLINE void widen_classes(size_t bytes)
{
    heap.classless = 0;
    size_t limit = SLOT_LIMIT_MIN, affordable = heap.end / K(CLASSSH, 64) + K(CLASS0, 100);
    while (limit < bytes && class_table_bytes(2 * limit) <= affordable)
        limit *= 2;
    if (limit <= heap.slot_limit || class_table_bytes(limit) > affordable)
        return;
    offset table = place_block(block_size_for(class_table_bytes(limit)));
    if (!table)
        return;
    offset old_table = heap.slot_limit ? offset_of(heap.classes) : 0;
    classes_widen(table, limit);
    if (old_table)
        block_discard(old_table);
}

/* Notes a request of up to SLOT_MAX bytes for which there is no class. */
INLINE void review_classes(size_t bytes)
{
    if (unlikely(++heap.classless > K(CLESS, 16)))
        widen_classes(bytes);
}

/* Makes the map cover the pages below `end`. */
OUTLINE bool widen_map(offset end)
{
    size_t pages = end / PAGE;
    pages += larger(pages / K(MAPSL, 4), smaller(pages, K(MAPDB, 256))) + 32;
    pages = smaller(pages, HEAP_LIMIT / PAGE);
    offset table = place_block(block_size_for(pages * sizeof(map_entry)));
    if (!table)
        return false;
    if (heap.mapped) {
        memcpy(address_of(table), heap.map, heap.mapped / PAGE * sizeof(map_entry));
        block_discard(offset_of(heap.map));
    }
    map_widen(table, pages);
    return true;
}

#endif
