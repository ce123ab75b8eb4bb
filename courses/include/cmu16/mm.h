/* The 2016 interface. A submission renames malloc and the rest to these when DRIVER is defined. */
#ifndef MM_H
#define MM_H

#include <stdbool.h>
#include <stdio.h>

bool mm_init(void); /* true on success */
void *mm_malloc(size_t size);
void mm_free(void *ptr);
void *mm_realloc(void *ptr, size_t size);
void *mm_calloc(size_t count, size_t size);
bool mm_checkheap(int line);

#endif
