/* The 2014 interface. A submission renames malloc and the rest to these when DRIVER is defined. */
#ifndef MM_H
#define MM_H

#include <stdio.h>

int mm_init(void);
void *mm_malloc(size_t size);
void mm_free(void *ptr);
void *mm_realloc(void *ptr, size_t size);
void *mm_calloc(size_t count, size_t size);

/* Editions differ in what this returns; the driver passes what the submission says. */
#ifdef MM_CHECKHEAP_TYPE
MM_CHECKHEAP_TYPE mm_checkheap(int verbose);
#endif

#endif
