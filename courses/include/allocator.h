/* Stanford's interface: an allocator that manages one fixed segment. */
#ifndef COURSE_ALLOCATOR_H
#define COURSE_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

#if !defined ALIGNMENT && defined COURSE_ALIGNMENT
#define ALIGNMENT COURSE_ALIGNMENT
#elif !defined ALIGNMENT
#define ALIGNMENT 8
#endif

/* No request is larger. */
#define MAX_REQUEST_SIZE (1 << 30)

/* Forgets every earlier block, and starts on these `size` bytes. True on success. */
bool myinit(void *start, size_t size);

/* As their namesakes in C, with payloads aligned to ALIGNMENT. */
void *mymalloc(size_t size);
void myfree(void *ptr);
void *myrealloc(void *ptr, size_t size);

/* True if the heap is sound. The driver asks after every request. */
bool validate_heap(void);

#endif
