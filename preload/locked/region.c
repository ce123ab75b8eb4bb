#include "preload/locked/region.h"

#include "memlib.h"
#include "preload/pages.h"

enum { STEP = 1 << 20 };

region_state region;

bool region_open(void)
{
    char *site = pages_find_site(0, STEP);
    if (!site || !pages_map(site, STEP))
        return false;
    region.start = site;
    region.mapped = STEP;
    return true;
}

void *mem_sbrk(int incr)
{
    if (incr < 0 || (size_t)incr > (region.frozen ? 0 : REGION_LIMIT - region.size))
        return (void *)-1;
    size_t size = region.size + (size_t)incr, mapped = region.mapped;
    if (size > mapped) {
        size_t more = (size - mapped + STEP - 1) / STEP * STEP;
        if (!pages_map(region.start + mapped, more))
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
