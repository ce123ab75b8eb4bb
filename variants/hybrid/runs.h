/*
 * Runs: blocks of a popular size are cut several at a time, side by side, and kept when freed.
 * That is quicker, and blocks that are likely to die together leave one large hole.
 */
#ifndef HYBRID_RUNS_H
#define HYBRID_RUNS_H

#include "space.h"
#include "tables.h"

enum { VOTES_POPULAR = 16, VOTES_MAX = 128 };

/* The one entry where `size` may be. */
INLINE run *run_for(uint32_t size)
{
    return &the_tables()->runs[size * 0x9e3779b1U / (UINT32_MAX / RUNS + 1)];
}

INLINE bool run_is_for(const run *entry, uint32_t size)
{
    return (entry->size == size) & (entry->votes >= VOTES_POPULAR);
}

/* Counts a request. For outweighs against, so that one of two rivals for an entry wins it. */
INLINE void run_vote(run *entry, uint32_t size)
{
    if (entry->size == size)
        entry->votes = min32(entry->votes + 2, VOTES_MAX);
    else if (entry->votes)
        entry->votes--;
    else if (!entry->ready)
        entry->size = size;
}

/* How many blocks to cut at once: more as the size proves itself, but little of the heap. */
INLINE uint32_t run_length(const run *entry)
{
    uint32_t bytes = min32(heap.end / K(RUNSH, 64), K(RUNMAX, 16384));
    return max32(min32(entry->votes / 4, bytes / entry->size), 1);
}

/* Cuts a used block into blocks of the entry's size. Returns the last, which keeps any excess. */
INLINE offset run_cut(run *entry, offset block)
{
    while (block_size(block) / 2 >= entry->size) {
        offset rest = block_split(block, entry->size);
        stack_push(&entry->ready, block);
        heap.idle += entry->size / ALIGNMENT;
        block = rest;
    }
    return block;
}

#endif
