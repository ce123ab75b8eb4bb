/*
 * The page map tells a slot, which has no tag, from a block. It has an entry for each 512-byte
 * page up to the highest slab.
 *
 * A slab starts anywhere. It owns every page in which one of its slots starts, from its own start
 * to the page's end, and its last slot hangs over into the next page. So nothing is lost to
 * aligning slabs, whatever the slot size:
 *
 *   pages     |               |               |               |               |
 *   blocks    .. block | slot | slot | slot | slot | slot | slot | trailer | block ..
 *   entries    class, start    class, -1       class, -2       UNOWNED
 */
#ifndef HYBRID_PAGEMAP_H
#define HYBRID_PAGEMAP_H

#include "classes.h"

enum { PAGE = 512, GRAIN = 8, UNOWNED = SCHAR_MAX };

typedef struct {
    unsigned char cls;
    signed char start; /* GRAINs to the slab; if negative, pages back to its first; or UNOWNED */
} map_entry;
_Static_assert(SLOT_MAX / ALIGNMENT <= UCHAR_MAX, "a class must fit in a map entry");

INLINE map_entry *map_at(size_t page)
{
    return (map_entry *)heap.map + page;
}

/* Whether what starts at `at`, which may be any number, is a slot. */
INLINE bool map_has_slot(offset at)
{
    return likely(at < heap.mapped) &&
           likely((signed char)(at % PAGE / GRAIN) >= map_at(at / PAGE)->start);
}

INLINE size_t map_class(offset slot)
{
    return map_at(slot / PAGE)->cls;
}

/* The slab whose first page this is. */
INLINE offset map_slab_from(size_t page)
{
    return page * PAGE + (size_t)map_at(page)->start * GRAIN;
}

INLINE offset map_slab_of(offset slot)
{
    ptrdiff_t start = (ptrdiff_t)map_at(slot / PAGE)->start;
    return map_slab_from(slot / PAGE + (size_t)(start < 0 ? start : 0));
}

/* Gives a slab its pages. `end` is the start of the next block. */
INLINE void map_mark(offset slab, offset end, size_t cls)
{
    map_entry *entry = map_at(slab / PAGE);
    int pages = (int)(end / PAGE - slab / PAGE);
    entry[0] = (map_entry){(unsigned char)cls, (signed char)(slab % PAGE / GRAIN)};
    for (int i = 1; i < pages; i++)
        entry[i] = (map_entry){(unsigned char)cls, (signed char)-i};
}

INLINE void map_unmark(offset slab, offset end)
{
    memset(map_at(slab / PAGE), UNOWNED, (end / PAGE - slab / PAGE) * sizeof(map_entry));
}

/* Moves to a table with more entries. */
static void map_widen(offset table, size_t pages)
{
    size_t old_pages = heap.mapped / PAGE;
    if (old_pages)
        memcpy(address_of(table), heap.map, old_pages * sizeof(map_entry));
    heap.map = address_of(table);
    heap.mapped = pages * PAGE;
    memset(map_at(old_pages), UNOWNED, (pages - old_pages) * sizeof(map_entry));
}

#endif
