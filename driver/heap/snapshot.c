/*
 * The gap after a block is partly the block's own (padding, tags, rounding) and partly a hole.
 * Addresses cannot show where the one ends, but they bound it: a block owns nothing that another
 * held while it lived, and takes no more room than a larger request was seen to need.
 */
#include "driver/heap/snapshot.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

enum {
    MAX_PREAMBLE = 1024,     /* more room than this before the lowest block is a hole */
    MAX_WITNESSES = 1 << 17, /* how many earlier operations are consulted, in runs of: */
    WITNESS_RUN = 256,
    CLASS_QUORUM = 3, /* so many blocks with one stride make it a size class */
    FINE_BITS = 9,    /* sizes are told apart to this many bits */
    SIZE_BINS = (65 - FINE_BITS + 1) << (FINE_BITS - 1),
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t size_of(const heap_snapshot *s, const live_block *b)
{
    return s->trace->ops[b->block].size;
}

static void insertion_sort(live_block *blocks, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        live_block moved = blocks[i];
        uint32_t at = i;
        for (; at > 0 && blocks[at - 1].offset > moved.offset; at--)
            blocks[at] = blocks[at - 1];
        blocks[at] = moved;
    }
}

/* A radix sort on the low `bits` of the offset: linear, and unlike qsort it takes no copy. */
static void sort_by_offset(live_block *blocks, uint32_t count, int bits)
{
    if (count < 48 || bits == 0) {
        insertion_sort(blocks, count);
        return;
    }
    int shift = bits > 8 ? bits - 8 : 0;
    uint32_t next[256], ends[256] = {0};
    for (uint32_t i = 0; i < count; i++)
        ends[(uint8_t)(blocks[i].offset >> shift)]++;
    for (uint32_t digit = 0, start = 0; digit < 256; digit++) {
        next[digit] = start;
        start = ends[digit] += start;
    }
    for (uint32_t digit = 0, start = 0; digit < 256; start = ends[digit++]) {
        while (next[digit] < ends[digit]) {
            live_block *here = &blocks[next[digit]], moved = *here;
            live_block *home = &blocks[next[(uint8_t)(moved.offset >> shift)]++];
            *here = *home;
            *home = moved;
        }
        sort_by_offset(blocks + start, ends[digit] - start, shift);
    }
}

static void gather(heap_snapshot *s, const heap_log *log, uint32_t ops)
{
    const trace *t = s->trace;
    uint8_t *ended = must_calloc(t->count / 8 + 1, 1);
    uint64_t lowest = UINT64_MAX, offset;
    for (uint32_t op = ops; op-- > 0;) {
        ended[t->ops[op].from / 8] |= (uint8_t)(1U << t->ops[op].from % 8);
        if (!heap_log_block(t, log, op, &offset))
            continue;
        lowest = least(lowest, offset);
        if (ended[op / 8] >> op % 8 & 1)
            continue;
        s->blocks = must_grow(s->blocks, s->count, sizeof *s->blocks);
        s->blocks[s->count++] = (live_block){offset, op, UINT32_MAX};
    }
    free(ended);
    s->preamble = lowest <= MAX_PREAMBLE ? least(lowest, s->heap_size) : 0;
    sort_by_offset(s->blocks, s->count, 64 - __builtin_clzll(log->heap_size | 1));
}

static void bound_slack(const heap_snapshot *s, live_block *b, uint64_t neighbour)
{
    uint64_t end = b->offset + size_of(s, b);
    b->slack = (uint32_t)least(b->slack, neighbour > end ? neighbour - end : 0);
}

static live_block *last_below(const heap_snapshot *s, uint64_t offset)
{
    uint32_t low = 0, high = s->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (s->blocks[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &s->blocks[low - 1] : NULL;
}

/* Bounds each block's slack by the blocks that were freed above it during its life. */
static void consult_freed(const heap_snapshot *s, const heap_log *log, uint32_t ops)
{
    uint32_t step = WITNESS_RUN * (ops / MAX_WITNESSES + 1);
    for (uint32_t run = 0; run < ops; run += step) {
        for (uint32_t op = run; op < ops && op < run + WITNESS_RUN; op++) {
            uint64_t offset;
            if (!heap_log_block(s->trace, log, s->trace->ops[op].from, &offset))
                continue;
            live_block *below = last_below(s, offset);
            if (below && below->block < op)
                bound_slack(s, below, offset);
        }
    }
}

/* The closest spacing, from a block's start to the next one's, seen for sizes of one bin. */
typedef struct {
    uint64_t stride; /* 0 if none was seen */
    uint32_t votes;  /* how many blocks have just that stride */
} spacing;

typedef struct {
    spacing *bins;
    uint64_t tag; /* the least slack of any block: what every block is taken to carry */
} spacings;

static uint32_t bin_of(uint64_t size)
{
    int spare = 64 - __builtin_clzll(size) - FINE_BITS;
    return (uint32_t)(spare <= 0 ? size : ((uint64_t)spare << (FINE_BITS - 1)) + (size >> spare));
}

static void merge_spacing(spacing *into, spacing other)
{
    if (into->stride == 0 || other.stride < into->stride)
        *into = other;
    else if (other.stride == into->stride)
        into->votes += other.votes;
}

static void observe(spacings *seen, uint64_t size, uint64_t slack)
{
    merge_spacing(&seen->bins[bin_of(size)], (spacing){size + slack, 1});
    seen->tag = least(seen->tag, slack);
}

/* Blocks made one after the other tend to touch, which helps when few are live now. */
static void observe_successors(spacings *seen, const trace *t, const heap_log *log)
{
    for (uint32_t op = 1; op < log->logged && op < MAX_WITNESSES; op++) {
        uint64_t earlier, later;
        if (t->ops[op].from == op - 1 || !heap_log_block(t, log, op - 1, &earlier) ||
            !heap_log_block(t, log, op, &later))
            continue;
        uint64_t size = t->ops[earlier < later ? op - 1 : op].size;
        uint64_t stride = earlier < later ? later - earlier : earlier - later;
        if (stride >= size)
            observe(seen, size, stride - size);
    }
}

/* Leaves a stride only in the bins that a size class accounts for, from its least size up. */
static void find_classes(spacing *bins)
{
    spacing larger = {0};
    uint32_t top = SIZE_BINS; /* the bins from here up are settled */
    for (uint32_t bin = SIZE_BINS; bin-- > 0;) {
        spacing own = bins[bin];
        bins[bin].stride = 0;
        if (own.stride == 0 || (larger.stride && own.stride > larger.stride))
            continue;
        top = own.stride == larger.stride ? top : bin + 1;
        merge_spacing(&larger, own);
        while (larger.votes >= CLASS_QUORUM && top > bin)
            bins[--top].stride = larger.stride;
    }
}

/* Turns each block's bound into an estimate. */
static void settle_slack(const heap_snapshot *s, const heap_log *log)
{
    spacings seen = {must_calloc(SIZE_BINS, sizeof(spacing)), UINT32_MAX};
    observe_successors(&seen, s->trace, log);
    for (uint32_t i = 0; i + 1 < s->count; i++)
        observe(&seen, size_of(s, &s->blocks[i]), s->blocks[i].slack);
    uint64_t sliver = 2 * s->alignment; /* less than this cannot be a free block */
    for (uint32_t bin = 1; bin < sliver && bin < SIZE_BINS; bin++)
        sliver = seen.bins[bin].stride ? least(sliver, seen.bins[bin].stride) : sliver;
    find_classes(seen.bins);

    uint64_t tag = seen.tag <= MAX_PREAMBLE ? seen.tag : 0;
    for (live_block *b = s->blocks; b < s->blocks + s->count; b++) {
        uint64_t size = size_of(s, b), class_stride = seen.bins[bin_of(size)].stride;
        uint64_t slack =
            (class_stride >= size + tag ? class_stride : heap_padded(size + tag, s->alignment)) -
            size;
        if (b->slack >= slack + sliver)
            b->slack = (uint32_t)slack;
    }
    free(seen.bins);
}

heap_snapshot heap_snapshot_take(const trace *t, const heap_log *log, uint32_t alignment,
                                 uint32_t ops, uint64_t heap_size)
{
    heap_snapshot s = {.trace = t, .alignment = alignment, .heap_size = heap_size};
    gather(&s, log, ops);
    if (s.count == 0)
        return s;
    for (uint32_t i = 0; i < s.count; i++)
        bound_slack(&s, &s.blocks[i], i + 1 < s.count ? s.blocks[i + 1].offset : heap_size);
    consult_freed(&s, log, ops);
    settle_slack(&s, log);
    return s;
}

/* Moves the stretch's end up to `to`, and returns how far that was. */
static uint64_t advance(const heap_snapshot *s, heap_stretch *stretch, uint64_t to)
{
    uint64_t from = stretch->end;
    stretch->end = to > from ? least(to, s->heap_size) : from;
    return stretch->end - from;
}

bool heap_snapshot_next(const heap_snapshot *s, heap_stretch *stretch)
{
    advance(s, stretch, s->preamble);
    if (stretch->next == s->count)
        return false;
    const live_block *b = &s->blocks[stretch->next++];
    stretch->size = size_of(s, b);
    uint64_t end = b->offset + stretch->size;
    stretch->hole = advance(s, stretch, b->offset);
    stretch->payload = advance(s, stretch, end);
    stretch->padding = advance(
        s, stretch, least(b->offset + heap_padded(stretch->size, s->alignment), end + b->slack));
    stretch->overhead = advance(s, stretch, end + b->slack);
    return true;
}
