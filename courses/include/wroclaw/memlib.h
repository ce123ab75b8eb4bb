/* Wroclaw's memlib. prelude.h renames mem_sbrk to a version that takes this wider increment. */
#ifndef MEMLIB_H
#define MEMLIB_H

#include <unistd.h>

#if !defined ALIGNMENT && defined COURSE_ALIGNMENT
#define ALIGNMENT COURSE_ALIGNMENT
#elif !defined ALIGNMENT
#define ALIGNMENT 16
#endif

#ifndef MAX_HEAP
#define MAX_HEAP (100 << 20)
#endif

void *mem_sbrk(long increment);
void mem_reset_brk(void);
void *mem_heap_lo(void);
void *mem_heap_hi(void);
size_t mem_heapsize(void);
size_t mem_pagesize(void);

#endif
