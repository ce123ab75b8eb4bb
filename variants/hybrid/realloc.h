/* The steps of realloc after its fast path. A block grows where it lies, if it can. */
#ifndef HYBRID_REALLOC_H
#define HYBRID_REALLOC_H

#include "malloc.h"
#include "mm.h"

enum { SLIDE_GAP_MIN = 256, SLIDE_GAP_SHARE = 128, INLINE_COPY_MAX = 128, SHRINK_MOVE_MIN = 32 };
enum { HEADROOM_SHARE = 8, HEADROOM_HEAP_SHARE = 128, HEADROOM_STEPS_MIN = 2 };

/*
 * What a large block may keep beyond `size`. Without it, blocks that take turns to grow by small
 * steps would each be copied at every step.
 */
INLINE size_t headroom(size_t size)
{
    size_t most = smaller(size / HEADROOM_SHARE, heap.end / HEADROOM_HEAP_SHARE);
    return size > SLOT_MAX ? round_down(most, ALIGNMENT) : 0;
}

/* Resizes the last block, which must have room below the break. */
INLINE void last_block_resize(offset block, size_t size)
{
    block_set_size(block, size);
    heap.top = (word)(block + size);
}

/* Sliding down costs a copy, so the hole before the block must be worth it. */
INLINE bool worth_sliding(size_t gap, size_t size)
{
    return gap >= larger(SLIDE_GAP_MIN, size / SLIDE_GAP_SHARE);
}

/*
 * Grows the last block. Half of the hole before it stays for other requests, which would otherwise
 * land after the block and force it to move.
 */
INLINE offset last_block_grow(offset block, size_t size)
{
    size_t gap = hole_size_before(block), slide = 0;
    if (block + size > heap.end && worth_sliding(gap, size))
        slide = smaller(larger(round_down(gap / 2, ALIGNMENT), size - block_size(block)), gap);
    if (block - slide + size > heap.end && !heap_grow(block - slide + size))
        return 0;
    if (slide)
        block = block_slide_down(block, slide);
    last_block_resize(block, size);
    return block;
}

/*
 * Grows a block into the free space after it. Returns where it now starts, or none. Racked
 * neighbours count if the block is costly to copy, or would make the heap grow.
 */
INLINE offset block_grow(offset block, size_t size)
{
    offset next = block + block_size(block);
    merge_freed(size, size >= RACK_LIMIT || next == heap.top ? RACKED_TOO : PENDING_ONLY);
    if (next == heap.top)
        return last_block_grow(block, size);
    if (*block_tag(next) & USED || next + hole_size(next) - block < size)
        return 0;
    block_absorb_next(block);
    block_trim(block, size);
    return block;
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

/* A slot stays while it is at least half used. A small one is copied faster by a loop. */
OUTLINE void *realloc_slot(void *ptr, size_t bytes, size_t cls)
{
    size_t room = cls * ALIGNMENT;
    if (bytes <= room)
        return bytes + ALIGNMENT > room / 2 ? ptr : realloc_by_moving(ptr, bytes, room);
    if (room > INLINE_COPY_MAX || !has_class(bytes) || !*quick_list_for(bytes))
        return realloc_by_moving(ptr, bytes, room);
    unsigned char *moved = address_of(stack_pop(quick_list_for(bytes)));
    for (size_t i = 0; i < room; i += ALIGNMENT)
        memcpy(moved + i, (unsigned char *)ptr + i, ALIGNMENT);
    free_slot(ptr, cls);
    return moved;
}

/* Blocks trimmed in place would stay scattered, so one that shrinks prefers a tighter hole. */
OUTLINE void *realloc_smaller(void *ptr, size_t size)
{
    offset block = offset_of(ptr);
    offset hole = block_size(block) - size >= SHRINK_MOVE_MIN ? bins_search(size) : 0;
    if (!hole || hole_size(hole) >= block_size(block)) {
        block_trim(block, size);
        return ptr;
    }
    void *moved = memcpy(address_of(hole_take(hole, size)), ptr, size - WORD);
    block_release(block);
    return moved;
}

OUTLINE void *realloc_block(void *ptr, size_t bytes)
{
    offset block = offset_of(ptr);
    size_t size = block_size_for(bytes);
    if (size <= block_size(block)) {
        block_forget_slot(block);
        return block_size(block) - size > headroom(size) ? realloc_smaller(ptr, size) : ptr;
    }
    offset grown = block_grow(block, size);
    if (grown)
        return address_of(grown);
    size_t room = block_usable_size(block), extra = headroom(size);
    bool would_last = size - block_size(block) <= extra / HEADROOM_STEPS_MIN;
    void *moved = would_last ? realloc_by_moving(ptr, bytes + extra, room) : NULL;
    return moved ? moved : realloc_by_moving(ptr, bytes, room);
}

OUTLINE void *realloc_by_stepping(void *ptr, size_t size)
{
    if (unlikely(!heap_step(offset_of(ptr) + size)))
        return realloc_block(ptr, size - WORD);
    last_block_resize(offset_of(ptr), size);
    return ptr;
}

/* For the last block. Free space just before it, merged or not, is used before the heap grows. */
INLINE void *realloc_past_break(void *ptr, size_t size)
{
    offset block = offset_of(ptr);
    if (unlikely(worth_sliding(hole_size_before(block), size) || heap.rack_table ||
                 (heap.pending && first_pending() + tag_size(first_pending_tag()) == block)))
        return realloc_block(ptr, size - WORD);
    return realloc_by_stepping(ptr, size);
}

#endif
