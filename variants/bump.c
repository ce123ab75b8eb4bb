/*
 * Every block comes from the heap's end, and free does nothing.
 * Cost: the heap grows to the sum of all requests, however few blocks are live.
 */
#include "parts/plain.h"

static inline word size_for(word request)
{
    return aligned_size(request + WORD);
}

static inline bool core_init(void)
{
    return heap_init(0, 0);
}

static inline block core_allocate(word request)
{
    block b = heap_grow(size_for(request));
    if (b != NONE)
        set_tag(b, size_for(request) | USED);
    return b;
}

static inline void core_release(block b)
{
    (void)b;
}

static inline bool core_check(audit *a)
{
    return check_blocks(a, NULL) && check_none_missing(a);
}
