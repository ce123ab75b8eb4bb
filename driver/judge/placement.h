/* Judges the addresses that an allocator returned: alignment, bounds and overlap. */
#ifndef JUDGE_PLACEMENT_H
#define JUDGE_PLACEMENT_H

#include "driver/judge/result.h"

/* What a runner logged. The counts and sizes are within their limits; the rest may be anything. */
typedef struct {
    uint64_t heap_start, heap_size;
    const uint64_t *addresses; /* one for each of the first `logged` operations; 0 for a free */
    const heap_growth *growths;
    uint32_t logged, growth_count; /* a timed replay logs no growths */
} heap_log;

typedef enum {
    OVERLAP_ANY,
    OVERLAP_EDGES, /* as the older drivers test it: a block that encloses another passes */
    OVERLAP_IGNORED,
} overlap_test;

typedef struct {
    failure_kind kind; /* FAIL_NONE, FAIL_NULL, FAIL_MISALIGNED, FAIL_OUTSIDE_HEAP, FAIL_OVERLAP */
    uint32_t op;
    uint32_t other;     /* the block that is overlapped */
    uint64_t heap_size; /* just after `op` */
} misplacement;

/* The first wrong address, in time linear in the log. */
misplacement placement_judge(const trace *t, const heap_log *log, uint32_t alignment,
                             overlap_test test);

#endif
