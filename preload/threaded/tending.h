/*
 * A thread may sleep while others free what it allocated. When its inbox has grown large, one of
 * them tends its arena: it merges the inbox's blocks and gives the free pages back.
 *
 * The holder's fast paths may run meanwhile, as they share nothing with this work. Its slow paths
 * may not. Each side raises its own flag and then looks at the other's, which needs a memory fence
 * on both sides. The tender has the kernel fence every thread, so the holder pays for none.
 */
#ifndef PRELOAD_THREADED_TENDING_H
#define PRELOAD_THREADED_TENDING_H

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "preload/threaded/sharing.h"

/* A tender holds the lock. */
OUTLINE void await_tender(void)
{
    lock_acquire();
    lock_release();
}

/* These two enclose every slow path. The held arena may change between them. */
INLINE void work_begin(void)
{
    if (!held)
        return;
    atomic_store_explicit(&held->resting, false, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (unlikely(atomic_load_explicit(&held->tended, memory_order_acquire)))
        await_tender();
}

INLINE void work_end(void)
{
    arena *own = held;
    if (!own)
        return;
    /* The inbox should not wait once its blocks alone would bring on a review. */
    size_t patience = (size_t)(ledger.peak - ledger.mark);
    if (atomic_load_explicit(&own->patience, memory_order_relaxed) != patience)
        publish_amount(&own->patience, patience);
    publish_amount(&own->live, (size_t)ledger_live());
    publish_amount(&own->live_at_most, (heap.top - heap.hole_bytes - heap.stranded) / ALIGNMENT);
    atomic_store_explicit(&own->resting, true, memory_order_release);
}

typedef enum { FENCE_EVERY_THREAD = 1 << 3, PREPARE_TO_FENCE = 1 << 4 } membarrier_command;

static bool ask_membarrier(membarrier_command command)
{
    int saved = errno;
    bool done = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved;
    return done;
}

/* The part of the state that no fast path uses. */
static void copy_slow_state(struct heap_state *to, const struct heap_state *from)
{
    size_t start = offsetof(struct heap_state, top), end = offsetof(struct heap_state, credit);
    memcpy((char *)to + start, (const char *)from + start, end - start);
}

/* The inbox keeps its size, for the holder to enter in its ledger. */
static void merge_inbox(void)
{
    stack waiting = atomic_fetch_and(&held->inbox, stack_make(0, UINT32_MAX));
    while (stack_top(waiting)) {
        size_t cls = map_class(stack_top(waiting));
        if (cls)
            slab_return(&waiting, cls);
        else
            block_release(stack_pop(&waiting));
    }
}

static bool tend_resting(arena *a)
{
    a->heap = (struct heap_state){
        .base = a->base, .origin = arena_map(a), .map_reach = a->mapped, .slot_limit = SLOT_MAX};
    copy_slow_state(&a->heap, a->holder_heap);
    memcpy(a->bins_used, a->holder_bins_used, sizeof bins_used);

    arena *own = arena_switch(a);
    merge_inbox();
    merge_freed(HEAP_LIMIT, RACKED_TOO);
    size_t dropped = drop_holes() + pages_drop(address_of(heap.top), heap.map_reach - heap.top);
    arena_switch(own);

    copy_slow_state(a->holder_heap, &a->heap);
    memcpy(a->holder_bins_used, a->bins_used, sizeof bins_used);
    return dropped > 0;
}

/* Returns whether pages went back. None do if the holder is at work, and so awake. */
static bool tend(arena *a)
{
    lock_acquire();
    a->tended = true;
    bool dropped = a->resting && ask_membarrier(FENCE_EVERY_THREAD) && a->resting && a->mapped &&
                   tend_resting(a);
    a->tended = false;
    lock_release();
    return dropped;
}

/* Once each time that what is live halves, as in ledger.h. */
static void tend_if_due(arena *a)
{
    size_t patience = a->patience, waiting = stack_units(a->inbox), live = a->live;
    size_t next = waiting + 1 + (waiting < live ? (live - waiting) / 2 : waiting - live);
    if (waiting >= patience && atomic_compare_exchange_strong(&a->patience, &patience, next))
        tend(a);
}

/* The child of a fork has no other threads, and may put anything where their state was. */
static void forget_holders(void)
{
    for (arena *a = arenas, *end = arenas + arena_count; a < end; a++)
        if (a != held)
            a->resting = false;
}

__attribute__((constructor)) static void prepare_tending(void)
{
    ask_membarrier(PREPARE_TO_FENCE);
    pthread_atfork(NULL, NULL, forget_holders);
}

#endif
