/*
 * A slab is a used block of whole, aligned pages, cut into equal slots that have no tags.
 *
 *         page boundary                                        page boundary
 *   | tag | slot | slot | slot ...... | unused | trailer | next tag |
 *                                              -16       -4
 *
 * A free slot is on its class's quick list, where the slab knows nothing of it, or, after a flush,
 * on the slab's own list. A slab that has all its slots back is freed.
 */
#ifndef HYBRID_SLABS_H
#define HYBRID_SLABS_H

#include "pagemap.h"
#include "space.h"

typedef struct __attribute__((may_alias)) {
    word next, back;          /* the class's partial list, linked as a bin is */
    unsigned first_free : 14; /* bytes back from the trailer to the first free slot; 0 if none */
    unsigned pages : 4;
    unsigned outstanding : 14; /* the slab's room, less the slots on its own list */
} trailer;

enum { SLAB_OVERHEAD = sizeof(trailer) + WORD };
_Static_assert(SLAB_OVERHEAD == 16, "the trailer and a tag fill one unit of alignment");

INLINE trailer *trailer_at(offset at)
{
    return (trailer *)address_of(at);
}

INLINE uint32_t slab_room(uint32_t pages)
{
    return pages * PAGE - SLAB_OVERHEAD;
}

/* Marks every slot as handed out. */
INLINE void trailer_reset(trailer *slab, uint32_t pages)
{
    slab->first_free = 0;
    slab->pages = pages & 0xf;
    slab->outstanding = slab_room(pages) & 0x3fff;
}

INLINE void partial_insert(offset at, uint32_t class)
{
    word *head = &the_tables()->partial[class];
    trailer_at(at)->next = *head;
    trailer_at(at)->back = offset_of(head);
    *hole_back(*head) = at;
    *head = at;
}

INLINE void partial_remove(const trailer *slab)
{
    *word_at(slab->back) = slab->next;
    *hole_back(slab->next) = slab->back;
}

/*
 * How many pages a class's next slab should have. Long slabs spend less on trailers and odd ends;
 * short ones leave less unused and empty sooner. The balance moves with the class's size.
 */
INLINE uint32_t slab_pages_wanted(uint32_t class)
{
    uint32_t slot = class * ALIGNMENT;
    uint32_t held = min32(the_tables()->demand[class], 1 << 20) / PAGE;
    uint32_t best = 1, best_cost = UINT32_MAX;
    for (uint32_t pages = 1; pages <= SLAB_PAGES_MAX && pages * PAGE < best_cost; pages++) {
        uint32_t waste = SLAB_OVERHEAD + slab_room(pages) % slot;
        uint32_t cost = K(SLABW, 8) * (held + 1) * waste / pages + pages * PAGE;
        best = cost < best_cost ? pages : best;
        best_cost = min32(cost, best_cost);
    }
    return best;
}

/* The first page boundary in free space at `start` that leaves nothing, or a hole, before it. */
INLINE offset slab_start_from(offset start)
{
    return start % PAGE ? round_up(start + BLOCK_MIN, PAGE) : start;
}

INLINE uint32_t slab_pages_in(offset hole)
{
    offset start = slab_start_from(hole), end = hole + block_size(hole);
    return start < end ? (end - start) / PAGE : 0;
}

/* Turns a used block into a slab, and puts its slots on the quick list, which must be empty. */
INLINE void slab_format(offset slab, uint32_t pages, uint32_t class)
{
    uint32_t size = class * ALIGNMENT;
    offset end = slab + slab_room(pages);
    offset slot = slab;
    for (offset next = slot + size; next <= end - size; slot = next, next += size)
        *word_at(slot) = next;
    *word_at(slot) = 0;
    *quick_list(class) = slab;
    trailer_reset(trailer_at(end), pages);
    map_mark(slab, pages, class);
    the_tables()->demand[class] += pages * PAGE;
}

/* Moves a partial slab's free slots to the quick list, which must be empty. */
INLINE void slab_reopen(uint32_t class)
{
    offset at = the_tables()->partial[class];
    trailer *slab = trailer_at(at);
    *quick_list(class) = at - slab->first_free;
    partial_remove(slab);
    trailer_reset(slab, slab->pages);
}

OUTLINE void slab_release(offset at, uint32_t class)
{
    uint32_t pages = trailer_at(at)->pages;
    offset slab = at - slab_room(pages);
    partial_remove(trailer_at(at));
    map_unmark(slab, pages);
    the_tables()->demand[class] -= pages * PAGE;
    block_release(slab);
}

/* Gives a free slot back to its slab. */
INLINE void slab_return(offset slot, uint32_t class)
{
    uint32_t size = class * ALIGNMENT;
    offset at = map_slab_end(slot) - SLAB_OVERHEAD;
    trailer *slab = trailer_at(at);
    if (slab->first_free) {
        *word_at(slot) = at - slab->first_free;
    } else {
        *word_at(slot) = 0;
        partial_insert(at, class);
    }
    uint32_t outstanding = slab->outstanding - size;
    slab->first_free = (at - slot) & 0x3fff;
    slab->outstanding = outstanding & 0x3fff;
    if (outstanding < size)
        slab_release(at, class);
}

#endif
