/*
 * How blocks and arenas pass between threads. Neither takes a lock.
 *
 * A block that is freed by a thread other than its arena's holder goes on the arena's inbox, which
 * the holder empties on its slow paths. An idle arena has no holder to do that. So the thread whose
 * free fills its inbox far enough pays it a visit. For a holder that sleeps, see tending.h.
 */
#ifndef PRELOAD_THREADED_SHARING_H
#define PRELOAD_THREADED_SHARING_H

#include "preload/threaded/ledger.h"

enum { IDLE_PATIENCE_MAX = (128 << 10) / ALIGNMENT, WARM_ARENAS_MAX = 4 };

/* How many idle arenas are keeping their free pages for threads to come. */
static atomic_size_t warm_arenas;

OUTLINE void inbox_empty(void)
{
    stack waiting = atomic_exchange_explicit(&held->inbox, 0, memory_order_acquire);
    heap.credit -= (ptrdiff_t)stack_units(waiting);
    while (stack_top(waiting)) {
        offset at = stack_pop(&waiting);
        size_t cls = map_class(at);
        if (cls)
            free_slot(address_of(at), cls);
        else
            free_block(address_of(at));
    }
    if (heap.credit < 0)
        ledger_review();
}

INLINE void inbox_check(void)
{
    if (unlikely(atomic_load_explicit(&held->inbox, memory_order_relaxed)))
        inbox_empty();
}

/* Makes this thread the holder of an arena that has none. */
static void take_over(arena *a)
{
    a->holder_heap = &heap;
    a->holder_bins_used = bins_used;
    if (a->warm)
        warm_arenas--;
    a->warm = false;
}

/* False unless the arena was idle. */
INLINE bool adopt(arena *a)
{
    if (!a->idle || !atomic_exchange(&a->idle, false))
        return false;
    take_over(a);
    return true;
}

/* An idle arena gives back even a little, unless threads keep coming back for it. */
static void cool_down(void)
{
    if (ledger_is_cycling()) {
        held->warm = warm_arenas++ < WARM_ARENAS_MAX;
        if (held->warm)
            return;
        warm_arenas--;
    }
    if (ledger_live() <= ledger.peak / 2)
        give_back();
}

/* Leaves the held arena idle, and turns to `next`, which is this thread's or NULL. */
static void leave_for(arena *next)
{
    for (arena *left = held;; arena_switch(left)) {
        inbox_check();
        cool_down();
        size_t live = (size_t)ledger_live(), patience = smaller(live / 2 + 1, IDLE_PATIENCE_MAX);
        publish_amount(&left->live, live);
        publish_amount(&left->live_at_most, live);
        arena_switch(next);
        left->patience = patience;
        left->idle = true;
        /* A thread that filled the inbox just now found the arena held, and did not visit. */
        if (stack_units(left->inbox) < patience || !adopt(left))
            return;
    }
}

/*
 * Empties the inbox of an arena just adopted. A thread that is freeing a much larger heap than its
 * own has probably inherited a dead thread's work, so it stays.
 */
static void visit(arena *a)
{
    size_t own_size = heap.top / ALIGNMENT;
    arena *own = arena_switch(a);
    inbox_check();
    bool stays = own && (size_t)ledger_live() / 2 > own_size && heap.top < ARENA_LIMIT / 2;
    if (stays)
        arena_switch(own);
    leave_for(stays ? a : own);
}

/* Returns whether the inbox has outgrown the arena's patience. */
INLINE bool send_home(arena *home, void *ptr)
{
    offset at = (offset)((unsigned char *)ptr - home->base);
    size_t units = (size_t)units_of(arena_usable_size(home, ptr));
    uint64_t waiting = atomic_load_explicit(&home->inbox, memory_order_relaxed), with_this;
    do {
        *(stack *)ptr = waiting;
        with_this = stack_make(at, stack_units(waiting) + units);
    } while (!atomic_compare_exchange_weak(&home->inbox, &waiting, with_this));
    return stack_units(with_this) >= home->patience;
}

#endif
