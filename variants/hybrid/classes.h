/*
 * Size classes and their quick lists. Class c has slots of c * ALIGNMENT bytes. Class 0, PENDING,
 * has no slots: its list holds the tagged blocks that were freed and are not yet merged.
 *
 *   table   | quick list of class 0, 1 .. n | class_info of class 0, 1 .. n |
 *
 * A heap starts with only class 0, and gets more as requests show the need.
 */
#ifndef HYBRID_CLASSES_H
#define HYBRID_CLASSES_H

#include "heap.h"

enum { PENDING = 0, SLOT_LIMIT_MIN = 64, SLOT_MAX = 1024 };

/*
 * A stack of free slots or blocks: the top member's offset in the high half, and the size of all
 * members, in units of ALIGNMENT, in the low half. Each member holds the stack below it, so the
 * size is always known and popping needs no arithmetic. Pending blocks count as size 0.
 */
typedef uint64_t __attribute__((may_alias)) stack;

INLINE stack stack_make(offset top, size_t units)
{
    return ((stack)top << 32) + (uint32_t)units;
}

INLINE offset stack_top(stack members)
{
    return (offset)(members >> 32);
}

INLINE size_t stack_units(stack members)
{
    return (uint32_t)members;
}

INLINE stack *stack_below(offset member)
{
    return (stack *)address_of(member);
}

INLINE offset stack_pop(stack *members)
{
    offset top = stack_top(*members);
    *members = *stack_below(top);
    return top;
}

typedef struct __attribute__((may_alias)) {
    word partial; /* the anchor of its first partial slab */
    word demand;  /* recent requests with no slab; from EARNED up, the units of all its slots */
} class_info;

enum { EARNED = 4096 };

INLINE size_t class_for(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT;
}

INLINE size_t last_class(void)
{
    return heap.slot_limit / ALIGNMENT;
}

INLINE stack *quick_list(size_t cls)
{
    return (stack *)heap.classes + cls;
}

INLINE offset first_pending(void)
{
    return stack_top(*quick_list(PENDING));
}

INLINE void free_slot(void *slot, size_t cls)
{
    stack below = *(stack *)slot = *quick_list(cls);
    *quick_list(cls) = stack_make(offset_of(slot), stack_units(below) + cls);
}

INLINE void free_block(void *block)
{
    *(stack *)block = *quick_list(PENDING);
    *quick_list(PENDING) = stack_make(offset_of(block), 0);
}

INLINE class_info *info_of(size_t cls)
{
    return (class_info *)quick_list(last_class() + 1) + cls;
}

/* The size of all the class's slots, free or not. It must have earned slabs. */
INLINE size_t class_units(size_t cls)
{
    return info_of(cls)->demand - (size_t)EARNED;
}

INLINE size_t class_table_bytes(size_t slot_limit)
{
    return (slot_limit / ALIGNMENT + 1) * (sizeof(stack) + sizeof(class_info));
}

/* The bytes on all quick lists. Summing whole stacks, four at a time, lets it be vectorized. */
INLINE size_t idle_bytes(void)
{
    stack sums[4] = {0};
    for (size_t first = 1; first <= last_class(); first += 4)
        for (size_t i = 0; i < 4; i++)
            sums[i] += quick_list(first)[i];
    return stack_units(sums[0] + sums[1] + sums[2] + sums[3]) * ALIGNMENT;
}

/* Moves to a table with classes up to `slot_limit`. */
static void classes_widen(offset table, size_t slot_limit)
{
    const stack *old_lists = quick_list(0);
    size_t old_count = last_class() + 1;
    heap.classes = memset(address_of(table), 0, class_table_bytes(slot_limit));
    heap.slot_limit = slot_limit;
    memcpy(quick_list(0), old_lists, old_count * sizeof(stack));
    if (old_count > 1)
        memcpy(info_of(0), old_lists + old_count, old_count * sizeof(class_info));
}

#endif
