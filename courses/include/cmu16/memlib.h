/* The 2016 memlib. prelude.h renames mem_sbrk to a version that takes this wider increment. */
#ifndef MEMLIB_H
#define MEMLIB_H

#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "../memlib_extras.h"

void *mem_sbrk(intptr_t increment);
void mem_reset_brk(void);
void *mem_heap_lo(void);
void *mem_heap_hi(void);
size_t mem_heapsize(void);
size_t mem_pagesize(void);

#endif
