/*
 * Size classes and their quick lists. Class c has slots of c * ALIGNMENT bytes. A heap starts
 * with no classes, and gets more as requests show the need.
 */
#ifndef HYBRID_CLASSES_H
#define HYBRID_CLASSES_H

#include "directory.h"

enum { SLOT_LIMIT_MIN = 64 };

/*
 * A stack of free slots or blocks: the top member's offset in the low half, and the size of all
 * members, in units of ALIGNMENT, in the high half. Each member holds the stack below it, so
 * popping needs no arithmetic.
 *
 * Nor does pushing on a quick list, which leaves the size 0 for a later count to fill in. Adding it
 * up in free would make a run of small calls a tenth slower.
 */
typedef uint64_t __attribute__((may_alias)) stack;

enum { UNCOUNTED = 0 };

INLINE stack stack_make(offset top, size_t units)
{
    return ((stack)units << 32) + top;
}

INLINE offset stack_top(stack members)
{
    return (uint32_t)members;
}

INLINE size_t stack_units(stack members)
{
    return (size_t)(members >> 32);
}

/* An empty stack needs no count. */
INLINE bool stack_is_uncounted(stack members)
{
    return members != 0 && members <= stack_make(UINT32_MAX, UNCOUNTED);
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
    word demand;  /* requests so far with no slab; from EARNED up, the units of all its slots */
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
    return bytes - 1 < heap.slot_limit;
}

INLINE stack *quick_list(size_t cls)
{
    return (stack *)heap.origin - cls;
}

/* quick_list(class_for(bytes)), in a form that compiles to fewer steps. */
INLINE stack *quick_list_for(size_t bytes)
{
    return (stack *)heap.origin - 1 - (bytes - 1) / ALIGNMENT;
}

/*
 * The next malloc may have to wait until the processor knows which list this writes. The empty asm
 * keeps the compiler from working out that address in a step of its own, to use it twice.
 */
INLINE void free_slot(void *slot, size_t cls)
{
    stack *lists = heap.origin;
    ptrdiff_t index = -(ptrdiff_t)cls;
    *(stack *)slot = lists[index];
    __asm__("" : "+r"(index));
    lists[index] = stack_make(offset_of(slot), UNCOUNTED);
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

/*
 * Fills in the size of a quick list, if a slot that knows the rest is within `most` steps of the
 * top. Returns how many steps it took.
 */
INLINE size_t count_idle(size_t cls, size_t most)
{
    stack *quick = quick_list(cls), rest = *quick;
    size_t steps = 0;
    for (; stack_is_uncounted(rest); stack_pop(&rest), steps++)
        if (steps == most)
            return steps;
    *quick = stack_make(stack_top(*quick), steps * cls + stack_units(rest));
    return steps;
}

/* Whether the quick lists hold no more than `bytes`, if `budget` steps can show that. */
INLINE bool idle_within(size_t bytes, size_t budget)
{
    size_t allowed = bytes / ALIGNMENT;
    for (size_t cls = last_class(); cls > 0; cls--) {
        const stack *quick = quick_list(cls);
        if (!*quick)
            continue;
        if (stack_is_uncounted(*quick))
            budget -= count_idle(cls, smaller(budget, (word)allowed / (word)cls));
        if (stack_is_uncounted(*quick) || stack_units(*quick) > allowed)
            return false;
        allowed -= stack_units(*quick);
    }
    return true;
}

#endif
