/*
 * Slabs pay while a program keeps asking for the same sizes. When it moves on to others, the old
 * slabs' free slots serve nobody, and new slabs would scatter the next survivors more widely than
 * best fit does. So a heap that strands many slots prefers tagged blocks for a number of requests
 * (refill.h), and meanwhile tolerates less waste (reclaim.h). Only requests that could have had a
 * slot count, since a phase of large blocks most needs the space in the old slabs.
 *
 * A thread's heap (preload/threaded) never prefers blocks. Slots strand there whenever another
 * thread frees a batch, and blocks would take twice the time to save next to no memory.
 */
#ifndef HYBRID_PREFER_BLOCKS_H
#define HYBRID_PREFER_BLOCKS_H

#include "heap.h"

enum {
    USUAL_STRANDED_SHARE = 24, /* few programs strand more while their sizes stay the same */
    USUAL_STRANDED_ALLOWANCE = 4096,
    STRANDED_PER_REQUEST = 2, /* bytes */
    STRICTNESS = 8,
};

/* Tagged blocks are slower than slots, so the preference lasts in proportion to the waste. */
INLINE void review_preference(void)
{
    size_t usual = heap.end / USUAL_STRANDED_SHARE + USUAL_STRANDED_ALLOWANCE;
    if (heap.stranded <= usual)
        return;
    size_t requests = (heap.stranded - usual) / STRANDED_PER_REQUEST;
    heap.prefer_blocks = (uint16_t)smaller(heap.prefer_blocks + requests, UINT16_MAX);
}

/* How much of a usual limit on waste holds now. */
INLINE size_t tolerated(size_t bytes)
{
    return heap.prefer_blocks ? bytes / STRICTNESS : bytes;
}

#endif
