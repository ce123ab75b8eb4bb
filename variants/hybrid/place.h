/* Placement: where a new block or slab goes, and when the heap grows or gains a table. */
#ifndef HYBRID_PLACE_H
#define HYBRID_PLACE_H

#include "reclaim.h"

INLINE bool takes_high_end(uint32_t size)
{
    return size >= K(HIGH, 256);
}

/* Cuts a block from the space that the heap has. Holes go first, so the top stays whole. */
INLINE offset place_within(uint32_t size)
{
    offset hole = bins_find(size);
    if (hole)
        return hole_take(hole, size, takes_high_end(size));
    return size <= heap_unclaimed() ? top_take(size) : 0;
}

/* The heap cannot grow, so any amount of work is better than failing. */
OUTLINE offset place_last_resort(uint32_t size)
{
    flush(UINT32_MAX);
    offset hole = list_best_fit(*word_at(bin_head(bin_of(size))), size, UINT32_MAX);
    if (hole)
        return hole_take(hole, size, false);
    offset block = place_within(size);
    return block || !heap_grow(size) ? block : top_take(size);
}

OUTLINE offset place_anywhere(uint32_t size)
{
    offset block = place_within(size);
    if (!block && flush_if_worthwhile(size))
        block = place_within(size);
    if (block)
        return block;
    return heap_grow(size) ? top_take(size) : place_last_resort(size);
}

/* Cuts a run of blocks, as long as the best hole for one allows, and returns one of them. */
OUTLINE offset place_run(run *entry)
{
    uint32_t size = entry->size, length = run_length(entry);
    offset hole = bins_find(size);
    if (!hole && size > heap_unclaimed() && flush_if_worthwhile(size))
        hole = bins_find(size);
    if (hole) {
        length = min32(length, block_size(hole) / size);
        return run_cut(entry, hole_take(hole, length * size, takes_high_end(size)));
    }
    if (size <= heap_unclaimed())
        length = min32(length, heap_unclaimed() / size);
    else if (!heap_grow(length * size))
        return place_anywhere(size);
    return run_cut(entry, top_take(length * size));
}

OUTLINE void tables_create(void)
{
    offset block = place_anywhere(block_size_for(sizeof(tables)));
    if (!block)
        return;
    offset pending = *quick_list(PENDING);
    heap.tables = memset(address_of(block), 0, sizeof(tables));
    heap.slot_limit = SLOT_MAX;
    *quick_list(PENDING) = pending;
}

OUTLINE void bins_refine(void)
{
    heap.bin_steps = 0;
    uint32_t shift = heap.bin_shift;
    while (shift > BIN_SHIFT_FINEST && bin_count(shift - 2) * WORD <= heap.end / K(BINSH, 128))
        shift -= 2;
    offset table =
        shift < heap.bin_shift ? place_anywhere(block_size_for(bin_count(shift) * WORD)) : 0;
    if (!table)
        return;
    offset old_table = heap.bins;
    bins_rebuild(table, shift);
    if (old_table != FIRST_BIN_AT)
        block_discard(old_table);
}

/* A used block of `size` bytes or a little more; none if the heap is full. */
INLINE offset place_block(uint32_t size)
{
    run *entry = have_tables() ? run_for(size) : NULL;
    if (entry && (entry->size == size) & (entry->ready != 0))
        return stack_pop(&entry->ready);
    drain_pending();
    if (unlikely(heap.bin_steps > K(STEPS, 256)) && heap.blocks > 8)
        bins_refine();
    if (entry) {
        run_vote(entry, size);
        if (run_is_for(entry, size) && size > K(RUNMIN, SLOT_MAX))
            return entry->ready ? stack_pop(&entry->ready) : place_run(entry);
    } else if (unlikely(heap.blocks >= K(YOUNG, 32) && heap.end >= K(YOUNGSZ, 16384))) {
        tables_create();
    }
    offset block = place_within(size);
    if (block)
        return block;
    return place_anywhere(size);
}

/* A hole with a whole page in it, and if possible with `pages`. */
INLINE offset hole_for_slab(uint32_t pages)
{
    offset hole = bins_find(pages * PAGE);
    if (!hole && pages > 1)
        hole = bins_find(PAGE);
    return !hole || slab_pages_in(hole) ? hole : bins_find(2 * PAGE + BLOCK_MIN);
}

static bool map_cover(offset end)
{
    if (end / PAGE <= heap.last_page)
        return true;
    uint32_t size = block_size_for(end / PAGE + end / PAGE / 4 + 32);
    offset block = place_anywhere(size);
    if (!block)
        return false;
    offset old_block = map_block();
    map_move(block, size - WORD);
    if (old_block)
        block_discard(old_block);
    return true;
}

/* Fills a class's empty quick list from a slab, old or new. False if the heap is full. */
INLINE bool place_slab(uint32_t class)
{
    uint32_t pages = slab_pages_wanted(class);
    offset hole = hole_for_slab(pages);
    if (!hole && heap_unclaimed() < pages * PAGE && flush_if_worthwhile(pages * PAGE))
        hole = hole_for_slab(pages);
    if (hole)
        pages = min32(pages, slab_pages_in(hole));

    offset block = hole ? hole : heap.top;
    offset slab = slab_start_from(block);
    uint32_t size = slab - block + pages * PAGE;
    if (hole)
        hole_take(hole, size, false);
    else if (size <= heap_unclaimed() || heap_grow(size))
        top_take(size);
    else
        return false;
    if (slab != block) {
        block_split(block, slab - block);
        block_discard(block);
    }
    if (!map_cover(slab + pages * PAGE)) {
        block_discard(slab);
        return false;
    }
    slab_format(slab, pages, class);
    return true;
}

/* A slot of `class`, whose quick list is empty, or none if a block would serve better. */
INLINE offset place_slot(uint32_t class)
{
    tables *all = the_tables();
    if (all->partial[class]) {
        slab_reopen(class);
        return stack_pop(quick_list(class));
    }
    if (all->demand[class] < min32(K(EARN, 16) + heap.end / K(EARNSH, 8192), PAGE - 1)) {
        all->demand[class]++;
        return 0;
    }
    for (uint32_t other = class + 1; other < CLASSES && other <= class + class / K(BORROW, 8);
         other++)
        if (*quick_list(other))
            return stack_pop(quick_list(other));
    drain_pending();
    if (K(FILL, 1)) {
        uint32_t size = block_size_for(class * ALIGNMENT);
        offset hole = class >= K(FILLMIN, 1) ? bins_find(size) : 0;
        if (hole && !slab_pages_in(hole))
            return hole_take(hole, size, false);
    }
    return place_slab(class) ? stack_pop(quick_list(class)) : 0;
}

#endif
