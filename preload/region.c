/*
 * Nothing is reserved ahead, because a reservation counts against `ulimit -v`. Instead the region
 * starts a little above the program's own break, in the gap that the kernel leaves for a heap and
 * fills last.
 */
#include "preload/region.h"

#include <errno.h>
#include <sys/mman.h>

#include "memlib.h"

enum { STEP = 1 << 20, CLEARANCE = 64 * STEP, PLACES_TO_TRY = 16 };

region_state region;

static bool map_at(char *address, size_t length)
{
    int saved = errno;
    void *got = mmap(address, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (got != address && got != MAP_FAILED)
        munmap(got, length);
    errno = saved;
    return got == address;
}

bool region_open(void)
{
    uintptr_t place = (uintptr_t)sbrk(0) / STEP * STEP;
    for (int i = 0; i < PLACES_TO_TRY; i++) {
        place += CLEARANCE;
        if (map_at((char *)place, STEP)) {
            region.start = (char *)place;
            region.mapped = STEP;
            return true;
        }
    }
    return false;
}

void *mem_sbrk(int incr)
{
    if (incr < 0 || (size_t)incr > (region.frozen ? 0 : REGION_LIMIT - region.size))
        return (void *)-1;
    size_t size = region.size + (size_t)incr, mapped = region.mapped;
    if (size > mapped) {
        size_t more = (size - mapped + STEP - 1) / STEP * STEP;
        if (!map_at(region.start + mapped, more))
            return (void *)-1;
        region.mapped = mapped + more;
    }
    region.size = size;
    return region.start + size - incr;
}

void *mem_heap_lo(void)
{
    return region.start;
}

void *mem_heap_hi(void)
{
    return region.start + region.size - 1;
}

size_t mem_heapsize(void)
{
    return region.size;
}

size_t mem_pagesize(void)
{
    return (size_t)getpagesize();
}

/* Some allocators call these from mm_init, when the heap is open and empty already. */
void mem_init(void)
{
}

void mem_reset_brk(void)
{
}
