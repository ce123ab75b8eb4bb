/*
 * Slabs pay while a program keeps asking for the same sizes. When it moves on to others, the old
 * slabs' free slots serve nobody, and new slabs would scatter the next survivors more widely than
 * best fit does. So a heap that strands many slots becomes wary for a number of requests: it
 * prefers tagged blocks (refill.h), and tolerates less waste (reclaim.h). Only requests that could
 * have had a slot count, since a phase of large blocks most needs the space in the old slabs.
 */
#ifndef HYBRID_WARY_H
#define HYBRID_WARY_H

#include "heap.h"

enum {
    USUAL_STRANDED_SHARE = 24, /* few programs strand more while their sizes stay the same */
    USUAL_STRANDED_ALLOWANCE = 4096,
    BYTES_PER_WARY_REQUEST = 2,
    GROWTH_PER_WARY_REQUEST = 16, /* bytes */
    WARY_STRICTNESS = 8,
};

/* Tagged blocks are slower than slots, so the wariness is in proportion to the waste. */
INLINE void wary_review(void)
{
    size_t usual = heap.end / USUAL_STRANDED_SHARE + USUAL_STRANDED_ALLOWANCE;
    if (heap.stranded <= usual)
        return;
    size_t requests = (heap.stranded - usual) / BYTES_PER_WARY_REQUEST;
    heap.wary = (uint16_t)smaller(heap.wary + requests, UINT16_MAX);
}

/* Wariness is for filling holes. Without this, it could last while the heap grows tenfold. */
INLINE void wary_found_no_hole(size_t size)
{
    heap.wary -= (uint16_t)smaller(heap.wary, size / GROWTH_PER_WARY_REQUEST);
}

/* How much of a usual limit on waste holds now. */
INLINE size_t tolerated(size_t bytes)
{
    return heap.wary ? bytes / WARY_STRICTNESS : bytes;
}

#endif
