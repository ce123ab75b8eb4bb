/*
 * The directory: the tables that the fast paths read, in one block, on either side of its origin.
 *
 *   | class_info of class n .. 1 | quick list of class n .. 1 | map entry of page 0, 1 .. |
 *                                                             ^ origin
 *
 * A load costs the fast paths as much as several sums. So each finds the origin, and the bound that
 * it has to test, in the two halves of one number. Both are 0 until there is a directory.
 */
#ifndef HYBRID_DIRECTORY_H
#define HYBRID_DIRECTORY_H

#include "heap.h"

enum { PAGE = 512, SLOT_MAX = 1024, LIST_BYTES = 8, INFO_BYTES = 8, ENTRY_BYTES = 2 };

INLINE void directory_set(offset origin, size_t classes, size_t pages)
{
    heap.lists = (uint64_t)origin << 32 | classes * ALIGNMENT;
    heap.map = (uint64_t)origin << 32 | pages * PAGE;
}

/* For heap.lists or heap.map. The empty statement keeps the compiler from redoing the sum. */
INLINE void *origin_in(uint64_t bounds)
{
    void *origin = address_of((offset)(bounds >> 32));
    __asm__("" : "+r"(origin));
    return origin;
}

INLINE size_t slot_limit(void)
{
    return (uint32_t)heap.lists;
}

INLINE size_t last_class(void)
{
    return slot_limit() / ALIGNMENT;
}

INLINE size_t map_reach(void)
{
    return (uint32_t)heap.map;
}

INLINE size_t mapped_pages(void)
{
    return map_reach() / PAGE;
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
    return offset_of(origin_in(heap.lists)) - class_table_bytes(last_class());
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
    const unsigned char *from = origin_in(heap.lists);
    directory_set(block + class_table_bytes(classes), classes, pages);
    unsigned char *to = origin_in(heap.lists);

    memset(address_of(block), 0, class_table_bytes(classes));
    memcpy(to - lists - old_infos, from - old_lists - old_infos, old_infos);
    memcpy(to - old_lists, from - old_lists, old_lists + old_map);
    memset(to + old_map, UCHAR_MAX, pages * ENTRY_BYTES - old_map);
}

#endif
