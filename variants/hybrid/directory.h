/*
 * The directory: the tables that the fast paths read, in one block, on either side of its origin.
 *
 *   | class_info of class n .. 1 | quick list of class n .. 1 | map entry of page 0, 1 .. |
 *                                                             ^ origin
 *
 * One pointer then serves both the lists and the map. Until there is a directory, there are no
 * classes and no pages, and the origin is the heap's base.
 */
#ifndef HYBRID_DIRECTORY_H
#define HYBRID_DIRECTORY_H

#include "heap.h"

enum { PAGE = 512, SLOT_MAX = 1024, LIST_BYTES = 8, INFO_BYTES = 8, ENTRY_BYTES = 2 };

INLINE void directory_set(offset origin, size_t classes, size_t pages)
{
    heap.origin = address_of(origin);
    heap.slot_limit = (word)(classes * ALIGNMENT);
    heap.map_reach = pages * PAGE;
}

INLINE size_t last_class(void)
{
    return heap.slot_limit / ALIGNMENT;
}

INLINE size_t mapped_pages(void)
{
    return heap.map_reach / PAGE;
}

INLINE size_t class_table_bytes(size_t classes)
{
    return classes * (LIST_BYTES + INFO_BYTES);
}

INLINE size_t directory_bytes(size_t classes, size_t pages)
{
    return class_table_bytes(classes) + pages * ENTRY_BYTES;
}

/* The directory's block, or none. */
INLINE offset directory_block(void)
{
    return THREADED ? 0 : offset_of(heap.origin) - class_table_bytes(last_class());
}

/* Follows the tables after they were copied to `block`. */
INLINE void directory_moved(offset block)
{
    directory_set(block + class_table_bytes(last_class()), last_class(), mapped_pages());
}

/* Moves to a block for no fewer classes and pages. New classes are zeros, new entries ones. */
static void directory_widen(offset block, size_t classes, size_t pages)
{
    size_t old_lists = last_class() * LIST_BYTES, lists = classes * LIST_BYTES;
    size_t old_infos = last_class() * INFO_BYTES;
    size_t old_map = mapped_pages() * ENTRY_BYTES;
    const unsigned char *from = heap.origin;
    directory_set(block + class_table_bytes(classes), classes, pages);
    unsigned char *to = heap.origin;

    memset(address_of(block), 0, class_table_bytes(classes));
    memcpy(to - lists - old_infos, from - old_lists - old_infos, old_infos);
    memcpy(to - old_lists, from - old_lists, old_lists + old_map);
    memset(to + old_map, UCHAR_MAX, pages * ENTRY_BYTES - old_map);
}

#endif
