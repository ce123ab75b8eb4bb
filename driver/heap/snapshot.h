/* The heap at one moment, and what each stretch of it is for. docs/heap.md gives the method. */
#ifndef HEAP_SNAPSHOT_H
#define HEAP_SNAPSHOT_H

#include "driver/heap/log.h"

typedef struct {
    uint64_t offset;
    uint32_t block;
    uint32_t slack; /* the bytes after its payload that are its own, padding included */
} live_block;

typedef struct {
    const trace *trace;
    uint64_t alignment, heap_size;
    live_block *blocks; /* by address */
    uint32_t count;
    uint64_t preamble; /* what the allocator keeps at the heap's start */
} heap_snapshot;

/* After `ops` operations, in a heap of `heap_size` bytes. The caller frees `blocks`. */
heap_snapshot heap_snapshot_take(const trace *t, const heap_log *log, uint32_t alignment,
                                 uint32_t ops, uint64_t heap_size);

/* One block and the hole before it. The stretches tile the heap from its preamble to its tail. */
typedef struct {
    uint64_t hole, payload, padding, overhead;
    uint64_t size; /* as requested; more than `payload` only if blocks overlap */
    uint64_t end;
    uint32_t next;
} heap_stretch;

/* Steps to the next stretch, from {0}. After the last it returns false, and `end` stays set. */
bool heap_snapshot_next(const heap_snapshot *s, heap_stretch *stretch);

#endif
