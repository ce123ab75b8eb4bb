/* What the 2016 CMU lab and its descendants added to memlib. */
#ifndef MEMLIB_EXTRAS_H
#define MEMLIB_EXTRAS_H

#include <stddef.h>
#include <stdint.h>

void *mem_memcpy(void *to, const void *from, size_t length);
void *mem_memset(void *to, int byte, size_t length);
uint64_t mem_read(const void *from, size_t length); /* up to 8 bytes */
void mem_write(void *to, uint64_t value, size_t length);
void hprobe(void *base, int offset, size_t count); /* prints heap bytes */

/* Penn State's names for the same functions. */
void *mm_sbrk(intptr_t increment);
void *mm_heap_lo(void);
void *mm_heap_hi(void);
size_t mm_heapsize(void);
size_t mm_pagesize(void);
void *mm_memcpy(void *to, const void *from, size_t length);
void *mm_memset(void *to, int byte, size_t length);

#endif
