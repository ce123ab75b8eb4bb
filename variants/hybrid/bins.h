/*
 * The index of holes: a doubly linked list per range of sizes, and a bitmap of the lists in use.
 *
 * The heap starts with one bin. When searching has cost more than a finer table would, and the
 * heap can afford one, there are four times as many or more, up to sixteen for each doubling of
 * size. Coarse bins are searched for a good fit; in the finest, the first hole is one.
 */
#ifndef HYBRID_BINS_H
#define HYBRID_BINS_H

#include <float.h>

#include "blocks.h"

enum {
    BIN_SHIFT_FINEST = 19,
    BIN_SHIFT_SINGLE = 27,
    BIN_BIAS = 128,          /* makes the finest bins of small sizes 8 bytes apart */
    BIN_CEILING = 128 << 16, /* sizes from about here share the last bin */
    BIN_SEARCH_MAX = 32,     /* holes visited in a bin; the last holds at most 4 GiB / 8 MiB */
};
_Static_assert(FLT_RADIX == 2 && FLT_MANT_DIG == 24 && sizeof(float) == sizeof(uint32_t),
               "bin_of reads an IEEE 754 float");

INLINE uint32_t float_bits(int32_t n)
{
    float value = (float)n;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A float's exponent and leading digits are a piecewise linear logarithm, found with no branch. */
INLINE uint32_t bin_of(uint32_t size)
{
    int32_t biased = (int32_t)min32(size + BIN_BIAS, BIN_CEILING - 1);
    return (float_bits(biased) - float_bits(BIN_BIAS)) >> heap.bin_shift;
}

INLINE uint32_t bin_count(uint32_t shift)
{
    return 1U << (BIN_SHIFT_SINGLE - shift);
}

INLINE offset bin_head(uint32_t bin)
{
    return heap.bins + bin * WORD;
}

INLINE word *hole_next(offset hole)
{
    return word_at(hole);
}

/* For "no hole" this is the heap's spill word, so the end of a list needs no test. */
INLINE word *hole_back(offset hole)
{
    return word_at(hole) + 1;
}

INLINE void bins_insert(offset hole, uint32_t size)
{
    uint32_t bin = bin_of(size);
    offset head = bin_head(bin);
    offset next = *word_at(head);
    *hole_next(hole) = next;
    *hole_back(hole) = head;
    *hole_back(next) = hole;
    *word_at(head) = hole;
    heap.bin_bits[bin / 64] |= (uint64_t)1 << bin % 64;
}

INLINE void bins_remove(offset hole)
{
    offset next = *hole_next(hole);
    offset back = *hole_back(hole);
    *word_at(back) = next;
    *hole_back(next) = back;

    /* Whether the bin is now empty is a coin toss, so it is computed and not branched on. */
    uint32_t bin = (back - heap.bins) / WORD;
    uint64_t emptied = (next | bin >> (BIN_SHIFT_SINGLE - heap.bin_shift)) == 0;
    heap.bin_bits[bin % BINS_MAX / 64] &= ~(emptied << bin % 64);
}

/* The first hole in the first bin from `bin` on that has any. */
INLINE offset bins_first_from(uint32_t bin)
{
    uint64_t wanted = UINT64_MAX << bin % 64;
    for (uint32_t i = bin / 64; i < BINS_MAX / 64; i++, wanted = UINT64_MAX) {
        uint64_t bits = heap.bin_bits[i] & wanted;
        if (bits)
            return *word_at(bin_head(i * 64 + (uint32_t)__builtin_ctzll(bits)));
    }
    return 0;
}

/* The tightest fit among `limit` holes of a list. */
INLINE offset list_best_fit(offset hole, uint32_t size, uint32_t limit)
{
    offset best = 0;
    uint32_t best_spare = ~size; /* a hole that is too small wraps to more than this */
    uint32_t steps = 0;
    for (; hole && best_spare && steps < limit; hole = *hole_next(hole), steps++) {
        uint32_t spare = block_size(hole) - size;
        best = spare < best_spare ? hole : best;
        best_spare = min32(spare, best_spare);
    }
    heap.bin_steps += steps;
    return best;
}

OUTLINE offset bins_search(uint32_t size)
{
    uint32_t bin = bin_of(size);
    uint32_t limit = size < BIN_CEILING / 2 ? BIN_SEARCH_MAX : UINT32_MAX;
    offset hole = list_best_fit(*word_at(bin_head(bin)), size, limit);
    return hole ? hole : list_best_fit(bins_first_from(bin + 1), size, limit);
}

/* A hole of at least `size` bytes and not much more, or none. */
INLINE offset bins_find(uint32_t size)
{
    uint32_t bin = bin_of(size);
    offset hole = bins_first_from(bin);
    if (!hole)
        return 0;
    if (heap.bin_shift == BIN_SHIFT_FINEST && size < BIN_CEILING / 2) {
        if (block_size(hole) >= size)
            return hole;
        hole = bins_first_from(bin + 1);
        if (hole)
            return hole;
    }
    return bins_search(size);
}

/* Moves every hole to the bins whose heads are to be at `table`. */
static void bins_rebuild(offset table, uint32_t shift)
{
    word holes = 0;
    for (uint32_t bin = 0; bin < bin_count(heap.bin_shift); bin++)
        while (*word_at(bin_head(bin)))
            stack_push(&holes, stack_pop(word_at(bin_head(bin))));
    heap.bins = table;
    heap.bin_shift = shift;
    memset(address_of(table), 0, bin_count(shift) * WORD);
    memset(heap.bin_bits, 0, sizeof heap.bin_bits);
    while (holes) {
        offset hole = stack_pop(&holes);
        bins_insert(hole, block_size(hole));
    }
}

/* Follows the heads after they were copied to `table`. */
static void bins_moved(offset table)
{
    heap.bins = table;
    for (uint32_t bin = 0; bin < bin_count(heap.bin_shift); bin++)
        *hole_back(*word_at(bin_head(bin))) = bin_head(bin);
}

static void bins_init(void)
{
    heap.bins = FIRST_BIN_AT;
    heap.bin_shift = BIN_SHIFT_SINGLE;
}

#endif
