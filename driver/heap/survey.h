/* The totals of a snapshot, and the sizes that most of each kind of waste goes with. */
#ifndef HEAP_SURVEY_H
#define HEAP_SURVEY_H

#include "driver/heap/log.h"

/* `count` things of `size` bytes, which waste `bytes` between them. */
typedef struct {
    uint64_t size, count, bytes;
} size_tally;

typedef struct {
    uint64_t payload, padding, overhead, holes, tail;
    uint64_t block_count, hole_count, largest_hole;
    size_tally most_padding, most_overhead; /* by the size requested */
    size_tally most_holes;                  /* by the hole's size */
} heap_survey;

/* After `ops` operations. The five parts sum to `heap_size`, whatever the log holds. */
heap_survey heap_survey_take(const trace *t, const heap_log *log, uint32_t alignment, uint32_t ops,
                             uint64_t heap_size);

#endif
