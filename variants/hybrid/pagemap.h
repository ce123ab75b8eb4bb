/*
 * The page map tells a slot, which has no tag, from a block. It has a byte for each 512-byte page
 * up to the highest slab, and lives in a block.
 *
 *   bits 7..6  pages from here to the slab's last, or 3 if there are more
 *   bits 5..0  the slab's class; PENDING for a page that is in no slab
 */
#ifndef HYBRID_PAGEMAP_H
#define HYBRID_PAGEMAP_H

#include "tables.h"

enum { PAGE = 512, MAP_CLASS_BITS = 6, MAP_HOP_MAX = 3, SLAB_PAGES_MAX = 3 * MAP_HOP_MAX + 1 };
_Static_assert(CLASSES <= 1 << MAP_CLASS_BITS, "a class must fit in a map entry");

INLINE uint32_t map_class(offset at)
{
    return heap.map[min32(at / PAGE, heap.last_page)] % (1U << MAP_CLASS_BITS);
}

/* Where the slab that holds `slot` ends. A hop from its last page goes nowhere. */
INLINE offset map_slab_end(offset slot)
{
    uint32_t page = slot / PAGE;
    page += heap.map[page] >> MAP_CLASS_BITS;
    page += heap.map[page] >> MAP_CLASS_BITS;
    page += heap.map[page] >> MAP_CLASS_BITS;
    return (page + 1) * PAGE;
}

INLINE offset map_block(void)
{
    return heap.last_page ? offset_of(heap.map) : 0;
}

INLINE void map_mark(offset slab, uint32_t pages, uint32_t class)
{
    unsigned char *entry = address_of(map_block()) + slab / PAGE;
    while (pages--)
        *entry++ = (unsigned char)(min32(pages, MAP_HOP_MAX) << MAP_CLASS_BITS | class);
}

INLINE void map_unmark(offset slab, uint32_t pages)
{
    memset(address_of(map_block()) + slab / PAGE, PENDING, pages);
}

/* Copies the map to a larger block, which has room for `entries`. */
static void map_move(offset block, uint32_t entries)
{
    unsigned char *map = address_of(block);
    memcpy(map, heap.map, heap.last_page);
    memset(map + heap.last_page, PENDING, entries - heap.last_page);
    heap.map = map;
    heap.last_page = entries - 1;
}

static void map_init(void)
{
    static const unsigned char no_slabs = PENDING;
    heap.map = &no_slabs;
}

#endif
