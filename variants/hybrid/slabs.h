/*
 * A slab is a used block cut into equal slots that have no tags.
 *
 *   | tag | slot | slot | slot ...... | less than a slot | trailer |
 *
 * A free slot is idle, on its class's quick list, where the slab knows nothing of it; or stranded,
 * on the slab's own list, which makes the slab partial. A slab that has all its slots back is
 * freed.
 */
#ifndef HYBRID_SLABS_H
#define HYBRID_SLABS_H

#include "pagemap.h"
#include "space.h"

typedef struct __attribute__((may_alias)) {
    word next, prev;     /* the trailers of the class's other partial slabs */
    uint16_t first_free; /* bytes back from here to the top of the slab's own list */
    uint16_t free_units; /* that list's size */
} trailer;

enum { SLAB_OVERHEAD = sizeof(trailer) + WORD, SLAB_MAX = 32768 };
_Static_assert(SLAB_OVERHEAD == 16, "the trailer and a tag must keep the next block aligned");
_Static_assert(offsetof(trailer, prev) == WORD, "`prev` of no trailer must be the spill word");
_Static_assert(SLAB_MAX <= UINT16_MAX && SLAB_MAX / PAGE < SCHAR_MAX, "distances must fit");

INLINE trailer *trailer_at(offset at)
{
    return (trailer *)address_of(at);
}

/* The distance from a slab to its trailer. */
INLINE size_t slab_room(offset slab)
{
    return block_size(slab) - SLAB_OVERHEAD;
}

INLINE size_t slab_slots(offset slab, size_t class)
{
    return (uint32_t)slab_room(slab) / (uint32_t)(class * ALIGNMENT);
}

INLINE stack own_list(offset at)
{
    return stack_make(at - trailer_at(at)->first_free, trailer_at(at)->free_units);
}

INLINE void partial_insert(offset at, size_t class)
{
    word next = info_of(class)->partial;
    trailer_at(at)->next = next;
    trailer_at(at)->prev = 0;
    trailer_at(next)->prev = (word)at;
    info_of(class)->partial = (word)at;
}

/* Also empties the slab's own list. */
INLINE void partial_remove(offset at, size_t class)
{
    word next = trailer_at(at)->next, prev = trailer_at(at)->prev;
    *(prev ? &trailer_at(prev)->next : &info_of(class)->partial) = next;
    trailer_at(next)->prev = prev;
    heap.stranded -= (word)trailer_at(at)->free_units * ALIGNMENT;
    trailer_at(at)->free_units = 0;
}

/* Makes a used block a slab whose slots are all handed out. Returns how many there are. */
INLINE size_t slab_enrol(offset slab, size_t class)
{
    size_t room = slab_room(slab), slots = slab_slots(slab, class);
    trailer_at(slab + room)->free_units = 0;
    map_mark(slab, slab + room + SLAB_OVERHEAD, class);
    info_of(class)->demand += (word)(slots * class);
    return slots;
}

/* Makes a slab an ordinary used block. */
INLINE void slab_retire(offset slab, size_t class)
{
    offset at = slab + slab_room(slab);
    if (trailer_at(at)->free_units)
        partial_remove(at, class);
    map_unmark(slab, at + SLAB_OVERHEAD);
    info_of(class)->demand -= (word)(slab_slots(slab, class) * class);
}

OUTLINE void slab_release(offset slab, size_t class)
{
    slab_retire(slab, class);
    block_release(slab);
}

/* Makes a used block a slab, and puts its slots on the quick list, which must be empty. */
INLINE void slab_open(offset slab, size_t class)
{
    size_t size = class * ALIGNMENT, slots = slab_enrol(slab, class);
    stack below = *quick_list(class) = stack_make(slab, slots * class);
    stack step = stack_make(size, 0) - class;
    unsigned char *slot = address_of(slab), *last = slot + (slots - 1) * size;
    for (; slot != last; slot += size)
        *(stack *)slot = below += step;
    *(stack *)last = 0;
}

/* Moves a partial slab's free slots to the quick list, which must be empty. */
INLINE void slab_reopen(size_t class)
{
    offset at = info_of(class)->partial;
    *quick_list(class) = own_list(at);
    partial_remove(at, class);
}

/* Gives a free slot back to its slab. */
INLINE void slab_return(offset slot, size_t class)
{
    offset slab = map_slab_of(slot);
    size_t room = slab_room(slab);
    offset at = slab + room;
    size_t units = trailer_at(at)->free_units;
    if (likely(units)) {
        *stack_below(slot) = own_list(at);
    } else {
        *stack_below(slot) = 0;
        partial_insert(at, class);
    }
    trailer_at(at)->first_free = (uint16_t)(at - slot);
    trailer_at(at)->free_units = (uint16_t)(units + class);
    heap.stranded += (word)(class * ALIGNMENT);
    if (unlikely((units + 2 * class) * ALIGNMENT > room))
        slab_release(slab, class);
}

#endif
