/*
 * Size classes and their quick lists. Class c has slots of c * ALIGNMENT bytes. A heap starts
 * with no classes, and gets more as requests show the need.
 */
#ifndef HYBRID_CLASSES_H
#define HYBRID_CLASSES_H

#include "directory.h"

enum { SLOT_LIMIT_MIN = 64 };

/*
 * A stack of free slots or blocks: the top member's offset in the high half, and the size of all
 * members, in units of ALIGNMENT, in the low half. Each member holds the stack below it, so the
 * size is always known and popping needs no arithmetic.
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

_Static_assert(sizeof(stack) == LIST_BYTES && sizeof(class_info) == INFO_BYTES, "see directory.h");

enum { EARNED = 4096 };

INLINE size_t class_for(size_t bytes)
{
    return (bytes - 1) / ALIGNMENT + 1;
}

/* `bytes` may be any number. */
INLINE bool has_class(size_t bytes)
{
    return bytes - 1 < slot_limit();
}

INLINE stack *quick_list(size_t cls)
{
    return (stack *)origin_in(heap.lists) - cls;
}

/* quick_list(class_for(bytes)), in a form that compiles to fewer steps. */
INLINE stack *quick_list_for(size_t bytes)
{
    return (stack *)origin_in(heap.lists) - 1 - (bytes - 1) / ALIGNMENT;
}

/* Finds the list through heap.map, which the caller has just read. */
INLINE void free_slot(void *slot, size_t cls)
{
    stack *quick = (stack *)origin_in(heap.map) - cls, below = *(stack *)slot = *quick;
    *quick = stack_make(offset_of(slot), stack_units(below) + cls);
}

INLINE class_info *info_of(size_t cls)
{
    return (class_info *)quick_list(last_class()) - cls;
}

/* The size of all the class's slots, free or not. It must have earned slabs. */
INLINE size_t class_units(size_t cls)
{
    return info_of(cls)->demand - (size_t)EARNED;
}

/* The bytes on all quick lists. Summing whole stacks, four at a time, lets it be vectorized. */
INLINE size_t idle_bytes(void)
{
    stack sums[4] = {0};
    for (const stack *lists = quick_list(last_class()); lists != origin_in(heap.lists); lists += 4)
        for (size_t i = 0; i < 4; i++)
            sums[i] += lists[i];
    return stack_units(sums[0] + sums[1] + sums[2] + sums[3]) * ALIGNMENT;
}

#endif
