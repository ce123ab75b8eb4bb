/* What a trace asks of any allocator. docs/trace-format.md defines each figure. */
#ifndef TRACE_STATS_H
#define TRACE_STATS_H

#include "driver/trace/trace.h"

enum {
    STATS_BINS = 64,    /* bin k has the values up to 2^k that no earlier bin has */
    STATS_SLICES = 240, /* the most parts that time is cut into */
    STATS_COMMONEST = 10,
    STATS_HEAVY = 10, /* a size is heavy if it holds one part in this many of the peak */
    STATS_NEAR = 4,   /* how many live blocks a run of frees may advance by */
};

/* A summary of some numbers. All is 0 if there are none. */
typedef struct {
    uint32_t count;
    uint64_t least, median, ninth_decile, most;
    uint64_t commonest; /* the least of those that tie */
    uint32_t commonest_count;
    uint32_t bins[STATS_BINS];
} distribution;

typedef struct {
    uint64_t size;
    uint32_t requests;
    uint64_t peak_bytes;
} size_demand;

/* Where a freed block stood among the live ones, by age. The first that fits is the one counted. */
typedef enum {
    FREED_NEWEST,
    FREED_OLDEST,
    FREED_BACKWARD, /* a little older than the block that was freed before it */
    FREED_FORWARD,  /* a little newer than that */
    FREED_SCATTERED,
    FREED_PLACES
} freed_place;

/* A block has at least one byte, and stays the same block when it is resized. */
typedef struct {
    const trace *trace;
    uint32_t calls[OP_REALLOC + 1]; /* by op_kind */

    distribution sizes; /* of every malloc and realloc */
    uint32_t distinct_sizes;
    /* The commonest sizes, then any other heavy ones. The spare place is used in ranking them. */
    size_demand leading[STATS_COMMONEST + STATS_HEAVY + 1];
    uint32_t leading_count;
    uint64_t peak_bins[STATS_BINS]; /* the bytes live at the peak, by the size of their block */

    uint32_t blocks;
    distribution lifetimes; /* in operations, of the blocks that are freed */
    uint64_t unfreed_bytes;
    uint32_t freed[FREED_PLACES];

    distribution resizes;        /* how often, for each block that is resized */
    distribution steps, factors; /* of each growth: in bytes, and in hundredths */
    uint32_t shrinks, unchanged;

    uint32_t peak_blocks;
    uint64_t live[STATS_SLICES]; /* the most bytes live in each slice */
    uint32_t slices;
} trace_stats;

/* `t` is from a suite, so its live bytes are far from overflowing. The result points at it. */
trace_stats trace_stats_of(const trace *t);

static inline bool stats_is_heavy(const trace_stats *s, const size_demand *d)
{
    return d->peak_bytes > 0 && d->peak_bytes * STATS_HEAVY >= s->trace->peak_payload;
}

#endif
