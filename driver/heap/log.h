/* The addresses and heap sizes of one replay, which may be anything, and how to read them. */
#ifndef HEAP_LOG_H
#define HEAP_LOG_H

#include "driver/trace/trace.h"

/* What a runner logged. The counts and sizes are within their limits; the rest may be anything. */
typedef struct {
    uint64_t heap_start, heap_size;
    const uint64_t *addresses; /* one for each of the first `logged` operations; 0 for a free */
    const heap_growth *growths;
    uint32_t logged, growth_count; /* a timed replay logs no growths */
} heap_log;

static inline uint64_t heap_padded(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* Whether the block has bytes, all within the heap. If so, they start at *offset. */
static inline bool heap_log_block(const trace *t, const heap_log *log, uint32_t block,
                                  uint64_t *offset)
{
    if (block >= log->logged)
        return false;
    uint64_t size = t->ops[block].size;
    *offset = log->addresses[block] - log->heap_start;
    return size > 0 && *offset < log->heap_size && size <= log->heap_size - *offset;
}

/* Follows the heap's size through a replay. Start from {0}. */
typedef struct {
    uint64_t size;
    uint32_t next; /* the first growth not yet taken in */
} heap_extent;

/* The most the heap has held once `ops` operations have returned. `ops` must not go back. */
static inline uint64_t heap_log_size_after(const heap_log *log, heap_extent *extent, uint32_t ops)
{
    /* OP_INIT + 1 wraps to come first. */
    for (; extent->next < log->growth_count && log->growths[extent->next].op + 1 <= ops;
         extent->next++) {
        uint64_t size = log->growths[extent->next].size;
        if (size > extent->size)
            extent->size = size < log->heap_size ? size : log->heap_size;
    }
    return extent->size;
}

#endif
