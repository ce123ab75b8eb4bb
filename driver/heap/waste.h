/* Why a valid replay's utilization is what it is. */
#ifndef HEAP_WASTE_H
#define HEAP_WASTE_H

#include "driver/heap/log.h"

/*
 * A heap's parts, in bytes; the rest of it is the tail. Payload and padding together are the least
 * heap that the trace allows, so that the other parts are only what the allocator added.
 */
typedef struct {
    bool measured;
    uint64_t payload, padding, overhead, holes;
    uint32_t line;  /* of the trace, where the blocks need most room; 0 if that is at the peak */
    char *evidence; /* a sentence on the largest waste; NULL if there is little */
} heap_waste;

/* Splits the heap, and gives the evidence if much of it is wasted. */
heap_waste heap_waste_of(const trace *t, const heap_log *log, uint32_t alignment);

#endif
