/*
 * The textbook's boundary-tag core, over an index of holes. The heap starts with one CHUNK and
 * grows by at least one; a hole is split whenever the rest can be a block.
 *
 * An index defines the functions declared below. It may use two words of each hole's payload. A
 * hole's tags are written before index_insert and stay as they are until after index_remove.
 */
#ifndef PARTS_TAGGED_H
#define PARTS_TAGGED_H

#include "fit.h"
#include "guard.h"
#include "interface.h"

enum { CHUNK = 4096 };

static inline word index_roots(void); /* how many it needs at the heap's start */
static inline void index_insert(block hole);
static inline void index_remove(block hole);
static inline block index_find(word size); /* a hole that fits, still indexed; or NONE */
static inline bool index_check(audit *a);  /* after check_blocks has passed */

/* Only with defer_merging: something was freed since the last sweep. */
static bool holes_may_touch;

static inline void add_hole(block b, word size)
{
    set_block(b, size, 0);
    index_insert(b);
}

/* Makes one hole of the `size` unindexed bytes at `b` and the holes beside them. */
static inline block add_merged_hole(block b, word size)
{
    while (!is_used(b + size)) { /* more than once only if merging was deferred */
        index_remove(b + size);
        size += size_of(b + size);
    }
    if (!follows_used(b)) {
        b = hole_before(b);
        index_remove(b);
        size += size_of(b);
    }
    add_hole(b, size);
    rover_leave_inside(b);
    return b;
}

static inline void merge_all_holes(void)
{
    for (block b = heap.first; b != heap.end; b = block_after(b)) {
        if (!is_used(b) && !is_used(block_after(b))) {
            index_remove(b);
            add_merged_hole(b, size_of(b));
        }
    }
    holes_may_touch = false;
}

static inline block extend_heap(word size)
{
    block b = heap_grow(size);
    return b == NONE ? NONE : add_merged_hole(b, size);
}

/* Uses the first `size` of the `span` unindexed bytes at `b`, and makes the rest a hole. */
static inline void carve(block b, word span, word size)
{
    if (span - size < smallest_block())
        size = span;
    set_block(b, size, USED);
    guard_stamp(b, size);
    if (size < span)
        add_hole(b + size, span - size);
}

static inline void clear_payload_after(block b, word kept)
{
    if (RECIPE.clear_payloads)
        memset(heap.base + b + kept, 0, core_capacity(b) - kept);
}

static inline bool core_init(void)
{
    if (RECIPE.fit == FIT_NEXT)
        rover = NONE;
    if (RECIPE.defer_merging)
        holes_may_touch = false;
    if (!heap_init(index_roots(), header_bytes()))
        return false;
    set_footer_before(heap.first, 0, USED); /* the prologue: nothing merges below the first block */
    return extend_heap(CHUNK) != NONE;
}

static inline block core_allocate(word request)
{
    word size = size_for(request);
    block b = index_find(size);
    if (b == NONE && RECIPE.defer_merging && holes_may_touch) {
        merge_all_holes();
        b = index_find(size);
    }
    if (b == NONE)
        b = extend_heap(larger(size, CHUNK));
    if (b != NONE) {
        index_remove(b);
        carve(b, size_of(b), size);
        clear_payload_after(b, 0);
    }
    return b;
}

static inline void core_release(block b)
{
    guard_stamp(b, 0);
    if (RECIPE.defer_merging) {
        add_hole(b, size_of(b));
        holes_may_touch = true;
    } else {
        add_merged_hole(b, size_of(b));
    }
}

static inline bool core_resize(block b, word request)
{
    if (!RECIPE.resize_in_place)
        return false;
    word size = size_for(request);
    block next = block_after(b);
    word span = size_of(b) + (is_used(next) ? 0 : size_of(next));
    if (span < size)
        return false;
    if (!is_used(next))
        index_remove(next);
    if (RECIPE.fit == FIT_NEXT && rover == next && !is_used(next))
        rover = b;
    word kept = request < core_capacity(b) ? request : core_capacity(b);
    carve(b, span, size);
    clear_payload_after(b, kept);
    return true;
}

static inline word core_capacity(block b)
{
    return size_of(b) - overhead();
}

static inline block core_block_of(const void *payload)
{
    if (RECIPE.guard)
        guard_admit(payload);
    return (block)((uintptr_t)payload - (uintptr_t)heap.base);
}

static inline bool check_tagged_block(const audit *a, block b)
{
    bool may_touch = RECIPE.defer_merging && holes_may_touch;
    const char *objection = RECIPE.guard && is_used(b) ? guard_objection(b) : NULL;
    return expect(a, footer_agrees(b), b, "a block's footer disagrees with its tag") &&
           expect(a, may_touch || is_used(b) || follows_used(b), b, "two holes touch") &&
           expect(a, !objection, b, objection);
}

static inline bool core_check(audit *a)
{
    return expect(a, follows_used(heap.first), heap.first, "the prologue is not marked used") &&
           check_blocks(a, check_tagged_block) && index_check(a);
}

#endif
