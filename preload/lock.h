/* The one lock around the allocator. It is held across fork, so a child's heap is whole. */
#ifndef PRELOAD_LOCK_H
#define PRELOAD_LOCK_H

#include <stdbool.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SINGLE_THREADED __libc_single_threaded
#else
#define SINGLE_THREADED false /* this libc does not say */
#endif

/* Neither does anything while there is one thread. */
void lock_acquire(void);
void lock_release(void);

#endif
