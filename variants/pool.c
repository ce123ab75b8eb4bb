/*
 * A pool of equal blocks for each size class. Nothing is ever split or merged, so malloc pops a
 * list and free pushes one.
 * Cost: rounding wastes up to a fifth of each block, and no class can use another's free blocks.
 */
#include "parts/list.h"
#include "parts/plain.h"

/* Each power of two is divided into STEPS classes. An empty pool gets about BATCH bytes. */
enum { STEPS = 4, POOLS = OCTAVES * STEPS, BATCH = 4096 };

/* The distance between the class sizes near `size`. */
static inline word step(word size)
{
    return ((word)1 << floor_log2(size)) / STEPS;
}

static inline word size_for(word request)
{
    word size = aligned_size(request + WORD);
    return round_up(size, step(size));
}

static inline place pool_for(word size)
{
    return octave_list(size) * STEPS + root((size >> floor_log2(step(size))) - STEPS);
}

static inline bool refill(word size)
{
    block first = heap_grow(larger(BATCH / size, 1) * size);
    if (first == NONE)
        return false;
    for (block b = heap.end; b != first;) { /* downwards, so that the lowest is used first */
        b -= size;
        set_tag(b, size);
        list_push(pool_for(size), b);
    }
    return true;
}

static inline bool core_init(void)
{
    return heap_init(POOLS, 0);
}

static inline block core_allocate(word request)
{
    word size = size_for(request);
    place pool = pool_for(size);
    if (list_first(pool) == NONE && !refill(size))
        return NONE;
    block b = list_first(pool);
    list_remove(b);
    set_tag(b, size | USED);
    return b;
}

static inline void core_release(block b)
{
    word size = size_of(b);
    set_tag(b, size);
    list_push(pool_for(size), b);
}

static inline bool check_class(const audit *a, block b)
{
    return expect(a, size_of(b) % step(size_of(b)) == 0, b, "a block's size is not a class size");
}

static inline bool core_check(audit *a)
{
    return check_blocks(a, check_class) && check_lists(a, POOLS, pool_for);
}
