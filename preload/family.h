/* malloc's whole family, with the members that some libcs do not declare. */
#ifndef PRELOAD_FAMILY_H
#define PRELOAD_FAMILY_H

#include <malloc.h>
#include <stdlib.h>

/* From C23. */
void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t alignment, size_t size);

#ifndef __GLIBC__
void *pvalloc(size_t size);
int malloc_trim(size_t pad);
#endif

#if !defined __GLIBC__ || (__GLIBC__ == 2 && __GLIBC_MINOR__ < 33)
struct mallinfo2 {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
struct mallinfo2 mallinfo2(void);
#endif

#endif
