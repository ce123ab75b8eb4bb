/*
 * The index of holes: a doubly linked list for each range of sizes, sixteen ranges to a doubling,
 * and a bitmap of the lists in use. The ranges are so narrow that a list's first hole is a good
 * fit.
 *
 * The last bin takes all sizes above the others, and is searched. A heap starts with only that bin,
 * and gets more as searching shows the need.
 */
#ifndef HYBRID_BINS_H
#define HYBRID_BINS_H

#include "blocks.h"

enum {
    BIN_BITS = 4,
    BINS_PER_OCTAVE = 1 << BIN_BITS,
    BIN_BIAS = 8 * BINS_PER_OCTAVE, /* makes the bins of the smallest sizes 8 bytes wide */
    BIASED_RANGE = (BIN_BITS + 4) * BINS_PER_OCTAVE, /* what size_range would make of size 0 */
    SEARCH_MAX = 32,
};

/* The position of the leading bit, then the bits after it: a piecewise linear logarithm. */
INLINE size_t size_range(size_t size)
{
    uint32_t biased = (uint32_t)size + BIN_BIAS, octave = 31 ^ (uint32_t)__builtin_clz(biased);
    return octave * BINS_PER_OCTAVE + (biased >> (octave - BIN_BITS)) - BIASED_RANGE;
}

INLINE size_t bin_of(size_t size)
{
    return size_range(smaller(size, heap.bin_ceiling));
}

INLINE offset bin_head(size_t bin)
{
    return heap.bins + bin * WORD;
}

INLINE offset bin_first(size_t bin)
{
    return *word_at(bin_head(bin));
}

INLINE uint64_t bin_bit(size_t bin)
{
    return (uint64_t)1 << bin % 64;
}

/* The caller keeps hole_limit and hole_bytes true, here and in bins_remove. */
INLINE void bins_insert(offset hole, size_t size)
{
    size_t bin = bin_of(size);
    offset next = bin_first(bin);
    *hole_next(hole) = (word)next;
    *hole_back(next) = (word)hole;
    *hole_back(hole) = (word)bin_head(bin);
    *word_at(bin_head(bin)) = (word)hole;
    bins_used[bin / 64] |= bin_bit(bin);
}

/* Whether the bin is left empty is hard to predict, so its bit is kept true without a branch. */
INLINE void bins_remove(offset hole)
{
    offset next = *hole_next(hole), back = *hole_back(hole);
    *word_at(back) = (word)next;
    *hole_back(next) = (word)back;
    size_t bin = (back - heap.bins) / WORD; /* past the last, unless the hole was its bin's first */
    bool was_alone = (next == 0) & (bin <= heap.last_bin);
    bins_used[bin % BINS_MAX / 64] ^= (uint64_t)was_alone << bin % 64;
}

/* The first bin from `bin` on that has a hole, or BINS_MAX. */
INLINE size_t bins_next_used(size_t bin)
{
    uint64_t wanted = UINT64_MAX << bin % 64;
    for (size_t i = bin / 64; i < BINS_MAX / 64; i++, wanted = UINT64_MAX) {
        uint64_t bits = bins_used[i] & wanted;
        if (bits)
            return i * 64 + (unsigned)__builtin_ctzll(bits);
    }
    return BINS_MAX;
}

/* The tightest fit among a bin's first `limit` holes. */
INLINE offset bin_best_fit(size_t bin, size_t size, size_t limit)
{
    offset best = 0;
    size_t best_spare = ~size; /* a hole that is too small wraps to more than this */
    for (offset hole = bin_first(bin); hole && best_spare && limit--; hole = *hole_next(hole)) {
        size_t spare = hole_size(hole) - size;
        best = spare < best_spare ? hole : best;
        best_spare = smaller(spare, best_spare);
        heap.bin_steps++;
    }
    return best;
}

/* The last bin of the widest table is searched whole: 4 GiB has room for only 528 such holes. */
INLINE offset bin_search(size_t bin, size_t size)
{
    return bin_best_fit(bin, size, bin == BINS_MAX - 1 ? SIZE_MAX : SEARCH_MAX);
}

OUTLINE offset bins_walk(size_t size)
{
    size_t own = bin_of(size);
    offset hole = bin_first(own);
    if (own < heap.last_bin && hole && hole_size(hole) >= size)
        return hole;
    uint16_t steps = heap.bin_steps;
    hole = bin_search(own, size);
    if (hole)
        return hole;
    size_t bin = bins_next_used(own + 1);
    if (bin != BINS_MAX)
        return bin == heap.last_bin ? bin_search(bin, size) : bin_first(bin);
    bool saw_all = (uint16_t)(heap.bin_steps - steps) < SEARCH_MAX;
    if (saw_all)
        heap.hole_limit = (word)(size - ALIGNMENT);
    return 0;
}

/* A hole of at least `size` bytes and not much more, or none. */
INLINE offset bins_search(size_t size)
{
    return size <= heap.hole_limit ? bins_walk(size) : 0;
}

/* The first bin whose first hole has `size` bytes, or BINS_MAX. No list is walked. */
INLINE size_t bins_first_fit(size_t size)
{
    size_t own = bin_of(size);
    offset hole = bin_first(own);
    return hole && hole_size(hole) >= size ? own : bins_next_used(own + 1);
}

INLINE bool bin_has_several(size_t bin)
{
    return bin_first(bin) && *hole_next(bin_first(bin));
}

/* Follows the heads after they were copied to `table`. */
static void bins_moved(offset table)
{
    heap.bins = (word)table;
    for (size_t bin = 0; bin <= heap.last_bin; bin++)
        *hole_back(bin_first(bin)) = (word)bin_head(bin);
}

/* Moves to a table of more bins, in whole octaves, and spreads the last bin's holes over them. */
static void bins_widen(offset table, size_t count)
{
    offset holes = bin_first(heap.last_bin);
    bins_used[heap.last_bin / 64] &= ~bin_bit(heap.last_bin);
    memset(address_of(table), 0, count * WORD);
    memcpy(address_of(table), address_of(heap.bins), (size_t)heap.last_bin * WORD);
    bins_moved(table);

    size_t biased_end = (size_t)BIN_BIAS << count / BINS_PER_OCTAVE; /* of the last bin's range */
    heap.bin_ceiling = (word)(biased_end - biased_end / 2 / BINS_PER_OCTAVE - BIN_BIAS);
    heap.last_bin = (uint8_t)(count - 1);
    for (offset next; holes; holes = next) {
        next = *hole_next(holes);
        bins_insert(holes, hole_size(holes));
    }
}

#endif
