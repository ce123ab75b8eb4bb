/* Why a valid replay's utilization is what it is. */
#ifndef HEAP_WASTE_H
#define HEAP_WASTE_H

#include "driver/judge/placement.h"

/* Splits the heap at the trace's peak, and gives the evidence if much of it is wasted. */
heap_waste heap_waste_of(const trace *t, const heap_log *log, uint32_t alignment);

#endif
