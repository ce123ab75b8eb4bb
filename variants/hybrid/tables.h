/*
 * When the three tables grow: the bins, the classes and the page map. They live in ordinary blocks,
 * and each is no larger than the program has shown a need for and the heap can afford.
 */
#ifndef HYBRID_TABLES_H
#define HYBRID_TABLES_H

#include "place.h"

enum {
    BIN_STEPS_MAX = 128, /* holes visited between reviews */
    BINS_SHARE = 384,
    LARGE_HEAP = 1 << 20, /* has every bin, so that no list grows long unnoticed */

    FIRST_CLASSLESS_MAX = 24, /* requests between reviews */
    CLASSLESS_MAX = 12,
    CLASSES_SHARE = 128,
    COMMON_CLASSES_ALLOWANCE = 80,
    COMMON_SLOT_MAX = 256, /* larger slots save less, so their classes get no allowance */

    MAP_SPARE_SHARE = 6,
    MAP_SPARE_MIN = 16,
    MAP_DOUBLING_MAX = 192, /* a smaller map doubles, as the hole it leaves is of little use */
};

OUTLINE void widen_bins(void)
{
    heap.bin_steps = 0;
    size_t affordable = round_down(heap.end / BINS_SHARE / WORD, BINS_PER_OCTAVE);
    size_t count = smaller(affordable, BINS_MAX);
    offset table = count > heap.last_bin + 1U ? place_block(block_size_for(count * WORD)) : 0;
    if (!table)
        return;
    offset old_table = heap.bins;
    bins_widen(table, count);
    if (old_table)
        block_release(old_table);
}

INLINE void review_bins(void)
{
    if (heap.last_bin != BINS_MAX - 1 &&
        unlikely(heap.bin_steps > BIN_STEPS_MAX || heap.end >= LARGE_HEAP))
        widen_bins();
}

/*
 * False if the heap is full. At the top, a map is lengthened to end with a page, so that a slab can
 * use all of the block once it is outgrown.
 */
static bool widen_directory(size_t classes, size_t pages)
{
    size_t size = block_size_for(directory_bytes(classes, pages));
    if (pages && size > heap.hole_limit)
        pages += -(heap.top + size) % PAGE / sizeof(map_entry);
    pages = smaller(pages, HEAP_LIMIT / PAGE);
    offset block = place_block(block_size_for(directory_bytes(classes, pages)));
    if (!block)
        return false;
    offset old_block = directory_block();
    directory_widen(block, classes, pages);
    if (old_block)
        block_release(old_block);
    return true;
}

INLINE bool classes_affordable(size_t limit)
{
    size_t allowance = limit <= COMMON_SLOT_MAX ? COMMON_CLASSES_ALLOWANCE : 0;
    return class_table_bytes(class_for(limit)) <= heap.end / CLASSES_SHARE + allowance;
}

OUTLINE void widen_classes(size_t bytes)
{
    size_t limit = SLOT_LIMIT_MIN;
    while (limit < bytes && classes_affordable(2 * limit))
        limit *= 2;
    if (class_for(limit) > last_class() && classes_affordable(limit))
        widen_directory(class_for(limit), mapped_pages());
    heap.classless = 0;
}

/* Notes a request of up to SLOT_MAX bytes for which there is no class. */
INLINE void review_classes(size_t bytes)
{
    if (unlikely(++heap.classless > (last_class() ? CLASSLESS_MAX : FIRST_CLASSLESS_MAX)))
        widen_classes(bytes);
}

/* Makes the map cover the pages below `end`. False if the heap is full. */
OUTLINE bool widen_map(offset end)
{
    size_t pages = end / PAGE;
    pages += larger(pages / MAP_SPARE_SHARE, smaller(pages, MAP_DOUBLING_MAX)) + MAP_SPARE_MIN;
    return widen_directory(last_class(), pages);
}

#endif
