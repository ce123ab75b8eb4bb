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
 *   entries    start           back 1          back 2          UNOWNED
 */
#ifndef HYBRID_PAGEMAP_H
#define HYBRID_PAGEMAP_H

#include "classes.h"

enum { GRAIN = 8 };

/*
 * Three fields, named here by their lowest bits. With the start highest, one comparison tells
 * whether an address is in the slab's part of the page.
 */
typedef uint16_t __attribute__((may_alias)) map_entry;
enum {
    ENTRY_CLASS = 1,       /* negated, as the quick lists run downwards */
    ENTRY_BACK = 1 << 7,   /* pages back to an earlier one of the same slab; 0 in its first */
    ENTRY_START = 1 << 10, /* GRAINs from the page's first byte to the slab; 0 after its first */
    BACK_MAX = 6,          /* below all ones, for map_class */
    UNOWNED = UINT16_MAX,
};
_Static_assert(sizeof(map_entry) == ENTRY_BYTES, "see directory.h");
_Static_assert(SLOT_MAX / ALIGNMENT <= ENTRY_BACK, "a class must fit in a map entry");

INLINE map_entry entry_make(size_t cls, size_t back, size_t start)
{
    return (map_entry)(-cls % ENTRY_BACK * ENTRY_CLASS + back * ENTRY_BACK + start * ENTRY_START);
}

INLINE size_t entry_class(map_entry entry)
{
    return -(entry | -(size_t)ENTRY_BACK);
}

INLINE size_t entry_back(map_entry entry)
{
    return entry % ENTRY_START / ENTRY_BACK;
}

INLINE map_entry *map_at(size_t page)
{
    return (map_entry *)heap.origin + page;
}

/* The class of the slot at `at`, given its page's entry; 0 if no slot starts there. */
INLINE size_t entry_class_at(map_entry entry, word at)
{
    /* With `at` as its start and all ones as its back, this passes a slab that starts by then. */
    map_entry key = (map_entry)((at + GRAIN - 1) * (ENTRY_START / GRAIN));
    return likely(key >= entry) ? entry_class(entry) : 0;
}

/* The same for any multiple of GRAIN. */
INLINE size_t map_class(offset at)
{
    if (unlikely(at >= heap.map_reach))
        return 0;
    word narrow = (word)at; /* for shorter instructions: mm_free then fits in one cache line */
    return entry_class_at(OBSERVE(map_at(narrow / PAGE)), narrow);
}

/* The slab whose first page this is. */
INLINE offset map_slab_from(size_t page)
{
    return page * PAGE + (size_t)*map_at(page) / ENTRY_START * GRAIN;
}

/* Few slabs are so long that it takes a second step. */
INLINE offset map_slab_of(offset slot)
{
    size_t page = slot / PAGE;
    do
        page -= entry_back(*map_at(page));
    while (unlikely(entry_back(*map_at(page))));
    return map_slab_from(page);
}

/* Gives a slab its pages. `end` is the start of the next block. */
INLINE void map_mark(offset slab, offset end, size_t cls)
{
    map_entry *entry = map_at(slab / PAGE);
    size_t pages = end / PAGE - slab / PAGE;
    PUBLISH(&entry[0], entry_make(cls, 0, slab % PAGE / GRAIN));
    for (size_t i = 1; i < pages; i++)
        PUBLISH(&entry[i], entry_make(cls, smaller(i, BACK_MAX), 0));
}

INLINE void map_unmark(offset slab, offset end)
{
    map_entry *entry = map_at(slab / PAGE);
    for (size_t i = 0; i < end / PAGE - slab / PAGE; i++)
        PUBLISH(&entry[i], UNOWNED);
}

#endif
