/*
 * Binary buddies: every size is a power of two, and a block merges only with the other half of
 * the block it was split from. One XOR finds that buddy, so there are no footers and no searching.
 * Cost: rounding wastes up to half of each block, and holes that are not buddies never merge.
 */
#include "parts/list.h"
#include "parts/plain.h"

/* The distance from the first block, which is always a multiple of the block's size. */
static inline word position(block b)
{
    return b - heap.first;
}

static inline word size_for(word request)
{
    return (word)2 << floor_log2(aligned_size(request + WORD) - 1);
}

/* The buddy of a block of `size` bytes at `b`, if it exists and is one whole hole; else NONE. */
static inline block free_buddy(block b, word size)
{
    word other = position(b) ^ size;
    if (other >= position(heap.end))
        return NONE;
    return tag_of(heap.first + other) == size ? heap.first + other : NONE;
}

static inline void add_hole(block b, word size)
{
    set_tag(b, size);
    list_push(octave_list(size), b);
}

static inline void add_merged_hole(block b, word size)
{
    for (block buddy; (buddy = free_buddy(b, size)) != NONE; size *= 2) {
        list_remove(buddy);
        b = buddy < b ? buddy : b;
    }
    add_hole(b, size);
}

static inline block smallest_hole(word size)
{
    for (place list = octave_list(size); list != root(OCTAVES); list += WORD)
        if (list_first(list) != NONE)
            return list_first(list);
    return NONE;
}

/* Adds a hole of `size` bytes, or the largest smaller one that may start at the heap's end. */
static inline bool extend_heap(word size)
{
    while (position(heap.end) & (size - 1))
        size /= 2;
    block b = heap_grow(size);
    if (b != NONE)
        add_merged_hole(b, size);
    return b != NONE;
}

static inline bool core_init(void)
{
    return heap_init(OCTAVES, 0);
}

static inline block core_allocate(word request)
{
    word size = size_for(request);
    block b;
    while ((b = smallest_hole(size)) == NONE)
        if (!extend_heap(size))
            return NONE;
    list_remove(b);
    for (word half = size_of(b) / 2; half >= size; half /= 2)
        add_hole(b + half, half);
    set_tag(b, size | USED);
    return b;
}

static inline void core_release(block b)
{
    add_merged_hole(b, size_of(b));
}

static inline bool check_buddy(const audit *a, block b)
{
    word size = size_of(b);
    return expect(a, (size & (size - 1)) == 0, b, "a block's size is not a power of two") &&
           expect(a, position(b) % size == 0, b, "a block is not at a multiple of its size") &&
           expect(a, is_used(b) || free_buddy(b, size) == NONE, b, "two buddies are both free");
}

static inline bool core_check(audit *a)
{
    return check_blocks(a, check_buddy) && check_lists(a, OCTAVES, octave_list);
}
