/* Why a valid replay's utilization is what it is. */
#ifndef HEAP_WASTE_H
#define HEAP_WASTE_H

#include "driver/heap/log.h"

/* The heap at a trace's peak, in bytes. The rest of it is the tail. */
typedef struct {
    bool measured;
    uint64_t payload, padding, overhead, holes;
    char *evidence; /* a sentence on the largest waste; NULL if there is little */
} heap_waste;

/* Splits the heap at the trace's peak, and gives the evidence if much of it is wasted. */
heap_waste heap_waste_of(const trace *t, const heap_log *log, uint32_t alignment);

#endif
