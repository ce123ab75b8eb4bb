/* The heap checker, for the invariants in hybrid.c. It follows no link until it has checked it. */
#ifndef HYBRID_CHECK_H
#define HYBRID_CHECK_H

#include "merge.h"
#include "slabs.h"

/* A set of offsets. Two tallies of different sets all but never agree. */
typedef struct {
    size_t count;
    uint64_t digest;
} tally;

/* What the walk of the blocks saw, for the lists and totals to be compared with. */
typedef struct {
    tally holes, anchors;
    size_t hole_bytes, slab_bytes, stranded, owned_pages, used_blocks, tables;
    word class_units[SLOT_MAX / ALIGNMENT + 1];
    const char *broken;
    offset where;
} inspection;

static void tally_add(tally *set, offset member)
{
    uint64_t mixed = member * UINT64_C(0x9e3779b97f4a7c15);
    set->count++;
    set->digest += mixed ^ mixed >> 32;
}

static bool tally_equal(tally a, tally b)
{
    return a.count == b.count && a.digest == b.digest;
}

static bool broken(inspection *seen, offset where, const char *invariant)
{
    seen->broken = invariant;
    seen->where = where;
    return false;
}

/* Whether `bytes` may be read at an offset that is meant to be a payload's. */
static bool in_heap(offset at, size_t bytes)
{
    return at >= FIRST_BLOCK && at % ALIGNMENT == 0 && at < heap.top && bytes <= heap.top - at;
}

static bool table_is_sound(offset table, size_t bytes)
{
    return in_heap(table, bytes) && *block_tag(table) & USED && block_size(table) >= bytes + WORD;
}

static bool is_table(offset block)
{
    return block == heap.bins || block == heap.rack_table || block == directory_block();
}

static bool check_tiling(inspection *seen)
{
    if (heap.top > heap.end || address_of(heap.end) - 1 != mem_heap_hi())
        return broken(seen, heap.top, "I1: the top or the break is not where it is thought to be");
    bool prev_used = true;
    for (offset block = FIRST_BLOCK; block != heap.top; block += block_size(block)) {
        word tag = *block_tag(block);
        size_t size = tag_size(tag);
        if (size < BLOCK_MIN || size % ALIGNMENT != 0 || size > heap.top - block)
            return broken(seen, block, "I1: a block is too small, misaligned or past the top");
        if (!(tag & PREV_USED) == prev_used)
            return broken(seen, block, "I2: PREV_USED disagrees with the block before");
        if (tag & USED) {
            seen->used_blocks++;
            seen->tables += is_table(block);
        } else if (!prev_used || block + size == heap.top) {
            return broken(seen, block, "I3: a hole touches another, or the top");
        } else if (*footer_before(block + size) != hole_size(block)) {
            return broken(seen, block, "I3: a hole's footer differs from its size");
        } else {
            tally_add(&seen->holes, block);
            seen->hole_bytes += size;
        }
        prev_used = tag & USED;
    }
    return true;
}

static bool check_tables(inspection *seen)
{
    offset directory = directory_block();
    if (heap.bins && !table_is_sound(heap.bins, (heap.last_bin + (size_t)1) * WORD))
        return broken(seen, heap.bins, "I6: the bins are not in a block that holds them");
    if (directory && !table_is_sound(directory, directory_bytes(last_class(), mapped_pages())))
        return broken(seen, directory, "I6: the directory is not in a block that holds it");
    if (heap.rack_table && !table_is_sound(heap.rack_table, RACK_TABLE_BYTES))
        return broken(seen, heap.rack_table, "I6: the racks are not in a block that holds them");
    if (seen->tables != (size_t) !!heap.bins + !!directory + !!heap.rack_table)
        return broken(seen, 0, "I6: a table does not start a block");
    return true;
}

/* Ends even on a damaged list: re-entering a hole would find a false back link. */
static bool check_bins(inspection *seen)
{
    tally listed = {0, 0};
    for (size_t bin = 0; bin <= heap.last_bin; bin++) {
        offset back = bin_head(bin);
        for (offset hole; (hole = *word_at(back)) != 0; back = hole) {
            if (!in_heap(hole, BLOCK_MIN) || *block_tag(hole) & USED)
                return broken(seen, back, "I4: a bin leads to something that is not a hole");
            if (*hole_back(hole) != back || bin_of(block_size(hole)) != bin)
                return broken(seen, hole, "I4: a hole has a false back link or the wrong bin");
            if (block_size(hole) > heap.hole_limit)
                return broken(seen, hole, "I5: hole_limit hides a hole");
            tally_add(&listed, hole);
        }
    }
    if (!tally_equal(listed, seen->holes))
        return broken(seen, heap.bins, "I4: the bins and the heap hold different holes");
    for (size_t bin = 0; bin < BINS_MAX; bin++) {
        bool marked = bins_used[bin / 64] & bin_bit(bin);
        bool has_hole = bin <= heap.last_bin && bin_first(bin);
        if (marked != has_hole)
            return broken(seen, heap.bins, "I5: the bitmap disagrees with a bin");
    }
    return seen->hole_bytes == heap.hole_bytes || broken(seen, 0, "I5: hole_bytes is wrong");
}

/* Needs a map that is known to be sound. */
static bool is_slot(offset at, size_t cls)
{
    return in_heap(at, GRAIN) && map_class(at) == cls &&
           (at - map_slab_of(at)) % (cls * ALIGNMENT) == 0 &&
           at + cls * ALIGNMENT <= map_slab_of(at) + slab_room(map_slab_of(at));
}

/* `slab` is none for a quick list, which alone may be uncounted. */
static bool check_stack(inspection *seen, stack members, size_t cls, offset slab)
{
    size_t units = 0;
    for (stack rest = members; rest; stack_pop(&rest), units += cls) {
        offset slot = stack_top(rest);
        if (!is_slot(slot, cls) || (slab && map_slab_of(slot) != slab))
            return broken(seen, slot, "I8: a stack holds something that is not one of its slots");
        if (units >= seen->class_units[cls])
            return broken(seen, slot, "I8: a stack is a loop, as after a double free");
    }
    for (; members; stack_pop(&members), units -= cls)
        if (stack_units(members) != units && (slab || !stack_is_uncounted(members)))
            return broken(seen, stack_top(members), "I8: a stack's size is wrong");
    return true;
}

static bool check_slab_pages(inspection *seen, offset slab, size_t cls)
{
    size_t first = slab / PAGE, end = (slab + block_size(slab)) / PAGE;
    if (!(*block_tag(slab) & USED) || entry_back(*map_at(first)) || map_slab_from(first) != slab)
        return broken(seen, slab, "I7: a block starts in a page that a slab owns");
    if (cls > last_class() || slab_slots(slab, cls) == 0 || block_size(slab) > SLAB_MAX ||
        end > mapped_pages() ||
        (slab + (slab_slots(slab, cls) - 1) * cls * ALIGNMENT) / PAGE >= end)
        return broken(seen, slab, "I7: a slab's class and size do not match its pages");
    for (size_t page = first + 1; page < end; page++)
        if (*map_at(page) != entry_make(cls, smaller(page - first, BACK_MAX), 0))
            return broken(seen, page * PAGE, "I7: a slab does not own one of its pages");
    seen->owned_pages += end - first;
    seen->slab_bytes += block_size(slab);
    seen->class_units[cls] += (word)(slab_slots(slab, cls) * cls);
    return true;
}

static bool check_map(inspection *seen)
{
    for (offset block = FIRST_BLOCK; block != heap.top; block += block_size(block)) {
        size_t cls = map_class(block);
        if (cls && !check_slab_pages(seen, block, cls))
            return false;
    }
    size_t owned = 0;
    for (size_t page = 0; page < mapped_pages(); page++)
        owned += *map_at(page) != UNOWNED;
    return owned == seen->owned_pages || broken(seen, 0, "I7: a page outside any slab is owned");
}

static bool check_own_slots(inspection *seen, offset slab, size_t cls)
{
    offset anchor = slab_anchor(slab);
    if (!anchor)
        return !slab_own_stack(slab) || broken(seen, slab, "I9: a partial slab has no anchor");
    if (!is_slot(anchor, cls) || map_slab_of(anchor) != slab)
        return broken(seen, slab, "I9: a slab's anchor is not one of its slots");
    if (slab_stranded(slab, cls) + cls * ALIGNMENT > slab_room(slab))
        return broken(seen, slab, "I9: a slab has all its slots back");
    tally_add(&seen->anchors, anchor);
    seen->stranded += slab_stranded(slab, cls);
    return check_stack(seen, slab_own_stack(slab), cls, slab);
}

static bool check_class(inspection *seen, size_t cls, tally *listed)
{
    offset prev = 0;
    for (offset at = info_of(cls)->partial; at; prev = at, at = links_in(at)->next) {
        if (!is_slot(at, cls) || links_in(at)->prev != prev)
            return broken(seen, at, "I9: a partial list has a false link");
        tally_add(listed, at);
    }
    if (seen->class_units[cls] != (info_of(cls)->demand < EARNED ? 0 : class_units(cls)))
        return broken(seen, offset_of(info_of(cls)), "I10: a class's total is wrong");
    return check_stack(seen, *quick_list(cls), cls, 0);
}

static bool check_slots(inspection *seen)
{
    for (offset block = FIRST_BLOCK; block != heap.top; block += block_size(block)) {
        size_t cls = map_class(block);
        if (cls && !check_own_slots(seen, block, cls))
            return false;
    }
    tally listed = {0, 0};
    for (size_t cls = 1; cls <= last_class(); cls++)
        if (!check_class(seen, cls, &listed))
            return false;
    if (!tally_equal(listed, seen->anchors))
        return broken(seen, 0, "I9: the partial lists and the heap hold different slabs");
    if (seen->slab_bytes != heap.slab_bytes || seen->stranded != heap.stranded)
        return broken(seen, 0, "I10: the total of slab bytes or of stranded bytes is wrong");
    return true;
}

static bool is_plain_block(offset at)
{
    return in_heap(at, BLOCK_MIN) && *block_tag(at) & USED && in_heap(at, block_size(at)) &&
           !map_class(at) && !is_table(at);
}

static bool check_pending(inspection *seen)
{
    size_t count = 0;
    for (void *at = heap.pending; at; at = *(pending_link *)at) {
        offset block = offset_of(at);
        if (!is_plain_block(block))
            return broken(seen, block, "I11: something pending is not a used block");
        if (++count > seen->used_blocks)
            return broken(seen, block, "I11: the pending list is a loop, as after a double free");
    }
    return true;
}

static bool check_racks(inspection *seen)
{
    size_t count = 0;
    for (size_t rack = 0; heap.rack_table && rack <= RACK_COUNT; rack++) {
        for (stack members = *rack_at(rack); members; stack_pop(&members)) {
            offset block = stack_top(members);
            if (!is_plain_block(block) || *block_tag(block) & WAS_SLOT)
                return broken(seen, block, "I12: something racked is not a used block");
            size_t size = block_size(block);
            if (size != stack_units(members) || size >= RACK_LIMIT || size_range(size) != rack)
                return broken(seen, block, "I12: a block has a false size or the wrong rack");
            if (++count > seen->used_blocks)
                return broken(seen, block, "I12: a rack is a loop, as after a double free");
        }
    }
    return true;
}

/* Each check relies on what those before it have shown. */
static bool inspect_heap(inspection *seen)
{
    return check_tiling(seen) && check_tables(seen) && check_bins(seen) && check_map(seen) &&
           check_slots(seen) && check_pending(seen) && check_racks(seen);
}

#endif
