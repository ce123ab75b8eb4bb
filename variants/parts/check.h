/* What the heap checkers share. None of it follows a size or a link before checking it. */
#ifndef PARTS_CHECK_H
#define PARTS_CHECK_H

#include <stdio.h>

#include "heap.h"

typedef struct {
    int line;         /* of the call to mm_checkheap */
    uint64_t missing; /* fingerprints of the holes in the heap, less those in the index */
} audit;

/* Names a broken invariant unless `holds`, which it returns. */
static inline bool expect(const audit *a, bool holds, block b, const char *otherwise)
{
    if (!holds)
        fprintf(stderr, "mm_checkheap (line %d): %s, at heap offset %lu\n", a->line, otherwise,
                (unsigned long)b);
    return holds;
}

/* Scatters offsets, so that different sets of blocks all but never have the same sum. */
static inline uint64_t fingerprint(block b)
{
    uint64_t bits = b * UINT64_C(0xff51afd7ed558ccd);
    return (bits ^ bits >> 32) * UINT64_C(0xc4ceb9fe1a85ec53);
}

/* Walks the blocks, which must tile the heap, and puts each to `check_block` unless it is NULL. */
static inline bool check_blocks(audit *a, bool (*check_block)(const audit *, block))
{
    for (block b = heap.first; b != heap.end; b += size_of(b)) {
        word size = size_of(b);
        if (!expect(a, size >= MIN_BLOCK && size % ALIGNMENT == 0, b,
                    "a block's size is too small or misaligned") ||
            !expect(a, size <= heap.end - b, b, "a block runs past the heap's end") ||
            (check_block && !check_block(a, b)))
            return false;
        if (!is_used(b))
            a->missing += fingerprint(b);
    }
    bool at_break = heap.base + heap.end - 1 == mem_heap_hi();
    return expect(a, at_break && size_of(heap.end) == 0 && is_used(heap.end), heap.end,
                  "the heap does not end in a used tag of size 0");
}

/* Checks that a link leads to a hole, and counts that hole as indexed. */
static inline bool check_link(audit *a, block b)
{
    a->missing -= fingerprint(b);
    return expect(a, b >= heap.first && b < heap.end && b % ALIGNMENT == 0, b,
                  "a link points at no block") &&
           expect(a, !is_used(b), b, "a used block is indexed as free");
}

static inline bool check_none_missing(const audit *a)
{
    return expect(a, a->missing == 0, NONE, "the index and the heap hold different holes");
}

#endif
