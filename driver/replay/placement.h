/* Judges the addresses that an allocator returned: alignment, bounds and overlap. */
#ifndef REPLAY_PLACEMENT_H
#define REPLAY_PLACEMENT_H

#include "driver/heap/log.h"
#include "driver/result/result.h"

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
