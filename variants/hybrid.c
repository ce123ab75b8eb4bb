/* hybrid: tagless slabs for small requests, inside a best-fit heap of tagged blocks. */
#define MM_EXTRAS
#include "mm.h"

#include "hybrid/check.h"
#include "hybrid/refill.h"
#include "hybrid/resize.h"

int mm_init(void)
{
    return heap_init() ? 0 : -1;
}

/*
 * The steps of malloc, from the rarest to the commonest. Each handles what it can without a call
 * and otherwise ends by passing the request to one above it, which the compiler makes a jump.
 */

OUTLINE void *malloc_anywhere(size_t size)
{
    review_bins();
    offset block = place_block(size);
    return block ? address_of(block) : NULL;
}

OUTLINE void *malloc_past_break(size_t size)
{
    if (unlikely(first_pending() || audit_due(size) || !heap_grow(heap.top + size)))
        return malloc_anywhere(size);
    return address_of(top_take(size));
}

OUTLINE void *malloc_in_hole(size_t size)
{
    offset hole = bins_glance(size);
    return likely(hole) ? address_of(place_in(hole, size)) : malloc_anywhere(size);
}

/* Holes go first, so that the unclaimed space stays whole. */
INLINE void *malloc_in_free_space(size_t size)
{
    if (size <= heap.hole_limit)
        return malloc_in_hole(size);
    return size <= heap_unclaimed() ? address_of(top_take(size)) : malloc_past_break(size);
}

OUTLINE void *malloc_after_merging(size_t size)
{
    size_t budget = size <= K(DRAINAT, 256) ? K(DRAINS, 4) : K(DRAIN, 128);
    do
        block_release(stack_pop(quick_list(PENDING)));
    while (first_pending() && --budget);
    return malloc_in_free_space(size);
}

INLINE bool pending_fits(size_t size)
{
    return first_pending() && (*block_tag(first_pending()) | PREV_USED) == size + USED + PREV_USED;
}

INLINE void *malloc_block(size_t size)
{
    if (!first_pending())
        return malloc_in_free_space(size);
    if (pending_fits(size))
        return address_of(stack_pop(quick_list(PENDING)));
    return malloc_after_merging(size);
}

OUTLINE void *malloc_classless(size_t bytes)
{
    review_classes(bytes);
    return malloc_block(block_size_for(bytes));
}

OUTLINE void *malloc_refill(size_t bytes)
{
    offset slot = refill(bytes);
    return slot ? address_of(slot) : malloc_block(block_size_for(bytes));
}

HOT void *mm_malloc(size_t size)
{
    if (likely(size - 1 < heap.slot_limit)) {
        stack *quick = quick_list(class_for(size));
        if (unlikely(!stack_top(*quick)))
            return malloc_refill(size);
        offset slot = stack_pop(quick);
        if (K(PF, 1))
            __builtin_prefetch(address_of(stack_top(*quick))); /* the next call reads it */
        return address_of(slot);
    }
    if (likely(size - 1 - SLOT_MAX < HEAP_LIMIT - SLOT_MAX))
        return malloc_block(block_size_for(size));
    if (size == 0 || size > SLOT_MAX)
        return NULL;
    if (pending_fits(block_size_for(size)))
        return address_of(stack_pop(quick_list(PENDING)));
    return malloc_classless(size);
}

INLINE void push_free(void *ptr, size_t class)
{
    stack below = *quick_list(class);
    *(stack *)ptr = below;
    *quick_list(class) = stack_make(offset_of(ptr), stack_units(below) + class);
}

HOT void mm_free(void *ptr)
{
    offset at = offset_of(ptr);
    if (map_covers(at))
        push_free(ptr, map_at(at / PAGE)->class);
    else if (ptr)
        push_free(ptr, PENDING);
}

size_t mm_usable_size(void *ptr)
{
    if (!ptr)
        return 0;
    size_t class = map_class(offset_of(ptr));
    return class == PENDING ? block_usable_size(offset_of(ptr)) : class * ALIGNMENT;
}

OUTLINE void *realloc_by_moving(void *ptr, size_t bytes, size_t room)
{
    void *moved = mm_malloc(bytes);
    if (!moved)
        return bytes <= room ? ptr : NULL;
    memcpy(moved, ptr, smaller(bytes, room));
    mm_free(ptr);
    return moved;
}

OUTLINE void *realloc_block(void *ptr, size_t bytes)
{
    offset block = offset_of(ptr);
    size_t size = block_size_for(bytes);
    if (size <= block_size(block)) {
        *block_tag(block) &= ~(word)WAS_SLOT;
        block_trim(block, size);
        return ptr;
    }
    offset grown = block_grow(block, size);
    return grown ? address_of(grown) : realloc_by_moving(ptr, bytes, block_size(block) - WORD);
}

OUTLINE void *realloc_past_break(void *ptr, size_t bytes)
{
    offset block = offset_of(ptr);
    size_t size = block_size_for(bytes);
    if (unlikely(!last_block_is_snug(block, size) || !heap_grow(block + size)))
        return realloc_block(ptr, bytes);
    last_block_resize(block, size);
    return ptr;
}

HOT void *mm_realloc(void *ptr, size_t size)
{
    if (unlikely(!ptr))
        return mm_malloc(size);
    if (unlikely(size - 1 >= HEAP_LIMIT)) {
        if (size == 0)
            mm_free(ptr);
        return NULL;
    }
    offset at = offset_of(ptr);
    size_t slot_size = map_class(at) * ALIGNMENT;
    if (slot_size) {
        bool fits = size <= slot_size && size + ALIGNMENT > slot_size / 2;
        return fits ? ptr : realloc_by_moving(ptr, size, slot_size);
    }
    if (at + block_size(at) != heap.top)
        return realloc_block(ptr, size);
    if (at + block_size_for(size) > heap.end)
        return realloc_past_break(ptr, size);
    last_block_resize(at, block_size_for(size));
    return ptr;
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *ptr = mm_malloc(bytes);
    return ptr ? memset(ptr, 0, bytes) : NULL;
}

bool mm_checkheap(int line)
{
    const char *broken = first_broken_invariant();
    if (broken)
        fprintf(stderr, "mm_checkheap, line %d: %s\n", line, broken);
    return !broken;
}
