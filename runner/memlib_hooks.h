/* The side of memlib that only the runner sees. */
#ifndef MEMLIB_HOOKS_H
#define MEMLIB_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef MAP_NORESERVE /* where it is missing, nothing is reserved anyway */
#define MAP_NORESERVE 0
#endif

/* Mapped bytes on each side of the heap, so that a small overrun can be seen instead of felt. */
enum { MEMLIB_MARGIN = 64 * 1024 };

typedef struct {
    void (*growing)(size_t old_size, size_t new_size); /* before the break moves */
    void (*refused)(intptr_t increment);               /* mem_sbrk is about to fail */
    /* Replaces mem_init (`fresh`), mem_reset_brk and mem_deinit, should the allocator call one. */
    void (*resetting)(bool fresh);
    bool fail_with_null; /* as one course's mem_sbrk does */
} memlib_hooks;

/* Any function in `hooks` may be NULL. */
void memlib_set_hooks(memlib_hooks hooks);

/* Empties the heap without telling the hooks. */
void memlib_rewind(void);

/* mem_sbrk for the courses whose increment is as wide as a pointer. */
void *mem_sbrk_wide(intptr_t increment);

#endif
