/* memlib for a real program: the allocator's heap, mapped as it grows. Callers hold the lock. */
#ifndef PRELOAD_LOCKED_REGION_H
#define PRELOAD_LOCKED_REGION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What 32-bit offsets reach, or half of a 32-bit address space. */
#define REGION_LIMIT ((size_t)(SIZE_MAX > UINT32_MAX ? UINT32_MAX : INT32_MAX))

typedef struct {
    char *start;
    size_t mapped;
    size_t size; /* up to the break */
    bool frozen; /* mem_sbrk refuses to grow */
} region_state;

extern region_state region __attribute__((visibility("hidden")));

static inline size_t region_offset(const void *ptr)
{
    return (uintptr_t)ptr - (uintptr_t)region.start;
}

/* False for NULL. */
static inline bool region_holds(const void *ptr)
{
    return region_offset(ptr) < region.mapped;
}

/* Maps the first pages. False if there is no room. */
bool region_open(void);

#endif
