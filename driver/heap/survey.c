#include "driver/heap/survey.h"

#include <stdlib.h>

#include "driver/heap/snapshot.h"

enum { CANDIDATES = 61 };

/*
 * A weighted majority vote among the sizes that share a slot. A size with a large share of the
 * bytes is left holding its slot, in constant space; a second pass then counts it exactly.
 */
typedef struct {
    size_tally slots[CANDIDATES];
} election;

static void vote(election *e, uint64_t size, uint64_t bytes)
{
    size_tally *slot = &e->slots[size % CANDIDATES];
    if (slot->size == size)
        slot->bytes += bytes;
    else if (slot->bytes >= bytes)
        slot->bytes -= bytes;
    else
        *slot = (size_tally){.size = size, .bytes = bytes - slot->bytes};
}

static size_tally winner(const election *e)
{
    const size_tally *best = e->slots;
    for (const size_tally *slot = e->slots; slot < e->slots + CANDIDATES; slot++)
        best = slot->bytes > best->bytes ? slot : best;
    return (size_tally){.size = best->size};
}

static void recount(size_tally *tally, uint64_t size, uint64_t bytes)
{
    if (tally->size == size) {
        tally->count++;
        tally->bytes += bytes;
    }
}

heap_survey heap_survey_take(const trace *t, const heap_log *log, uint32_t alignment, uint32_t ops,
                             uint64_t heap_size)
{
    heap_snapshot snapshot = heap_snapshot_take(t, log, alignment, ops, heap_size);
    heap_survey found = {.block_count = snapshot.count};
    election padding = {0}, overhead = {0}, holes = {0};
    heap_stretch at = {0};
    while (heap_snapshot_next(&snapshot, &at)) {
        found.payload += at.payload;
        found.padding += at.padding;
        found.holes += at.hole;
        found.hole_count += at.hole > 0;
        found.largest_hole = at.hole > found.largest_hole ? at.hole : found.largest_hole;
        vote(&padding, at.size, at.padding);
        vote(&overhead, at.size, at.overhead);
        vote(&holes, at.hole, at.hole);
    }
    found.overhead = at.end - found.payload - found.padding - found.holes;
    found.tail = heap_size - at.end;

    found.most_padding = winner(&padding);
    found.most_overhead = winner(&overhead);
    found.most_holes = winner(&holes);
    for (at = (heap_stretch){0}; heap_snapshot_next(&snapshot, &at);) {
        recount(&found.most_padding, at.size, at.padding);
        recount(&found.most_overhead, at.size, at.overhead);
        recount(&found.most_holes, at.hole, at.hole);
    }
    free(snapshot.blocks);
    return found;
}
