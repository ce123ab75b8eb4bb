/*
 * How blocks and arenas pass between threads. Neither takes a lock.
 *
 * A block that is freed by a thread other than its arena's holder goes on the arena's inbox, which
 * the holder empties on its slow paths. An idle arena has no holder to do that. So the thread whose
 * free fills its inbox far enough pays it a visit.
 */
#ifndef PRELOAD_THREADED_SHARING_H
#define PRELOAD_THREADED_SHARING_H

#include "preload/threaded/ledger.h"

enum { WAKE_MAX = (256 << 10) / ALIGNMENT, WARM_MAX = (8 << 20) / ALIGNMENT };

/* The free memory that idle arenas keep for threads to come, in units of ALIGNMENT. */
static atomic_size_t warm_total;

static _Atomic(arena *) last_idle;

OUTLINE void inbox_empty(void)
{
    stack waiting = atomic_exchange_explicit(&held->inbox, 0, memory_order_acquire);
    heap.credit -= (ptrdiff_t)stack_units(waiting);
    while (waiting) {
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

/* Claims an idle arena. Returns whether it could. */
INLINE bool adopt(arena *a)
{
    if (!arena_claim(a))
        return false;
    if (a->warm)
        warm_total -= a->warm;
    a->warm = 0;
    return true;
}

/* An arena that is used again and again may stay warm, while there are few such. */
static void cool_down(void)
{
    size_t spare = (size_t)(ledger.peak + ledger.spare - ledger_live()) + MAP_STEP_MIN / ALIGNMENT;
    if (ledger_has_regrown()) {
        if (atomic_fetch_add(&warm_total, spare) + spare <= WARM_MAX) {
            held->warm = spare;
            return;
        }
        warm_total -= spare;
    }
    give_back();
}

/* Leaves the held arena idle, and turns to `next`, which is claimed or NULL. */
static void leave_for(arena *next)
{
    for (arena *left = held;; arena_switch(left)) {
        inbox_check();
        cool_down();
        size_t live = (size_t)ledger_live(), wake_at = smaller(live / 2 + 1, WAKE_MAX);
        atomic_store_explicit(&left->in_use, live * ALIGNMENT, memory_order_relaxed);
        arena_switch(next);
        left->wake_at = wake_at;
        /* A thread that filled the inbox just now found the arena held, and did not visit. */
        if (stack_units(left->inbox) < wake_at || !adopt(left))
            return;
    }
}

OUTLINE void visit(arena *a)
{
    if (adopt(a))
        leave_for(arena_switch(a));
}

INLINE void send_home(arena *home, void *ptr)
{
    offset at = (offset)((unsigned char *)ptr - home->base);
    size_t units = (size_t)units_of(arena_usable_size(home, ptr));
    uint64_t waiting = atomic_load_explicit(&home->inbox, memory_order_relaxed), with_this;
    do {
        *(stack *)ptr = waiting;
        with_this = stack_make(at, stack_units(waiting) + units);
    } while (!atomic_compare_exchange_weak(&home->inbox, &waiting, with_this));
    size_t wake_at = home->wake_at;
    if (unlikely(wake_at && stack_units(with_this) >= wake_at))
        visit(home);
}

#endif
