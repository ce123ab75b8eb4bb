/*
 * Dissolving a slab that a few survivors keep alive, so that other sizes can use the rest of it.
 *
 *   before   | . . . X . . . . . . X X . . . . . . . . X . . . trailer |
 *   after    | hole |X|  hole     |X X . . trailer| hole |X| hole      |
 *
 * No payload moves. A lone survivor becomes an ordinary block, with its tag in the free slot before
 * it. Neighbours have no room for tags between them, so they become a smaller slab.
 *
 * A page is given up only when its survivors have their tags, so each has a size at every moment.
 */
#ifndef HYBRID_DISSOLVE_H
#define HYBRID_DISSOLVE_H

#include "slabs.h"

/* A slab's slots as they were before it was cut up. */
typedef struct {
    offset start, end; /* of the block */
    offset marked;     /* from here on, the map is as it was */
    size_t size, count;
    uint64_t free[SLAB_MAX / GRAIN / 64];
} census;

INLINE void census_set_free(census *slots, offset slot)
{
    size_t i = (slot - slots->start) / slots->size;
    slots->free[i / 64] |= (uint64_t)1 << i % 64;
}

INLINE bool census_is_free(const census *slots, size_t i)
{
    return slots->free[i / 64] >> i % 64 & 1;
}

/* Where the first survivor from slot `i` on starts; the end of the block if there is none. */
INLINE offset census_next_live(const census *slots, size_t i)
{
    while (i < slots->count && census_is_free(slots, i))
        i++;
    return i < slots->count ? slots->start + i * slots->size : slots->end;
}

/* Whether a block may end at `end` when the next one in use starts at `live`. */
INLINE bool may_end_at(offset end, offset live)
{
    return end == live || end + BLOCK_MIN <= live;
}

/* The nearest end for a smaller slab that starts at slot `first`. */
static offset census_slab_end(const census *slots, size_t first)
{
    for (size_t i = first; i + 1 < slots->count; i++) {
        offset last = slots->start + i * slots->size, end = last + slots->size + SLAB_OVERHEAD;
        if (last / PAGE < end / PAGE && may_end_at(end, census_next_live(slots, i + 1)))
            return end;
    }
    return slots->end;
}

/* Cuts the piece that starts with slot `first` off a used block. Returns where the rest starts. */
static offset dissolve_piece(census *slots, size_t first)
{
    offset piece = slots->start + first * slots->size, end = piece + slots->size + ALIGNMENT;
    offset live = census_next_live(slots, first + 1);
    bool alone = !census_is_free(slots, first) && may_end_at(end, live);
    if (!alone)
        end = census_slab_end(slots, first);
    if (end != slots->end)
        block_split(piece, end - piece);
    if (alone) {
        *block_tag(piece) |= WAS_SLOT;
        return end;
    }

    map_unmark(slots->marked, piece);
    slots->marked = end;
    size_t cls = slots->size / ALIGNMENT;
    size_t count = slab_enrol(piece, cls);
    stack idle = 0;
    for (size_t i = count; i-- > 0;) {
        if (census_is_free(slots, first + i)) {
            *stack_below(piece + i * slots->size) = idle;
            idle = stack_make(piece + i * slots->size, UNCOUNTED);
        }
    }
    if (idle)
        slab_return(&idle, cls);
    if (map_class(piece) && slab_anchor(piece)) /* slab_return may have freed it */
        *slab_trailer(piece) |= SETTLED;
    return end;
}

/* None of the slab's slots may be on the quick list. Returns how many it had. */
static size_t slab_dissolve(offset slab, size_t cls)
{
    census slots = {slab, slab + block_size(slab), slab, cls * ALIGNMENT, 0, {0}};
    slots.count = slab_slots(slab, cls);
    census_set_free(&slots, slab_anchor(slab));
    for (stack own = slab_own_stack(slab); own;)
        census_set_free(&slots, stack_pop(&own));
    slab_retire(slab, cls);

    for (offset rest = slab; rest != slots.end;) {
        offset live = census_next_live(&slots, (rest - slab + slots.size - 1) / slots.size);
        if (live - rest >= BLOCK_MIN) {
            if (live != slots.end)
                block_split(rest, live - rest);
            block_release(rest);
            rest = live;
        }
        if (rest != slots.end)
            rest = dissolve_piece(&slots, (rest - slab) / slots.size);
    }
    map_unmark(slots.marked, slots.end);
    return slots.count;
}

#endif
