/* The simulated heap: one region that grows at its end, the break, and never shrinks. */
#if defined COURSE_MEMLIB_H /* another course's interface stands in for this one */
#include COURSE_MEMLIB_H
#elif !defined MEMLIB_H
#define MEMLIB_H

#include <unistd.h> /* many allocators count on this for size_t and intptr_t */

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Moves the break up by `incr` bytes and returns where it was. The new bytes hold garbage.
 * Returns (void *)-1 and sets errno to ENOMEM if `incr` is negative or the heap would pass its
 * limit.
 */
void *mem_sbrk(int incr);

void *mem_heap_lo(void);   /* the heap's first byte, aligned to a page */
void *mem_heap_hi(void);   /* its last byte: the break minus 1 */
size_t mem_heapsize(void); /* the bytes between the two, inclusive */
size_t mem_pagesize(void); /* the system's page size */

/* For the program that owns the heap, not for the allocator. */
void mem_init(void);      /* maps an empty heap of MAX_HEAP bytes; exits if it cannot */
void mem_reset_brk(void); /* empties the heap; call mm_init next */
void mem_deinit(void);    /* unmaps it */

/*
 * mem_init with a limit of the caller's choice, placed at `hint` if that is free (NULL: anywhere).
 * Replaces any earlier heap. Returns 0, or -1 with errno set.
 */
int mem_init_sized(size_t limit, void *hint);

#ifdef __cplusplus
}
#endif

#endif
