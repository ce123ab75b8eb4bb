/*
 * When the held arena gives memory back to the system. Every call adds to or takes from the amount
 * that is live. Each time that halves, and leaves enough free, the free pages go back.
 *
 * Fresh pages are slow, though. So an arena that has grown back after giving pages up keeps them
 * from then on, unless it is large.
 */
#ifndef PRELOAD_THREADED_LEDGER_H
#define PRELOAD_THREADED_LEDGER_H

#include "preload/threaded/arena.h"

enum { KEEP_MIN = (512 << 10) / ALIGNMENT, CYCLE_MAX = (32 << 20) / ALIGNMENT };

/* A block's entry in the ledger. A slot's is its class, even after it has become a block. */
INLINE ptrdiff_t units_of(size_t usable_size)
{
    return (ptrdiff_t)((usable_size + WORD) / ALIGNMENT);
}

INLINE ptrdiff_t ledger_live(void)
{
    return ledger.mark + heap.credit;
}

/* Sets the mark for the next review, as if `live` were the peak. */
INLINE void ledger_restart(ptrdiff_t live)
{
    ptrdiff_t half = (live + 1) / 2, worthwhile = live + ledger.spare - KEEP_MIN - ledger.keep;
    ledger.peak = live;
    ledger.mark = half < worthwhile ? half : worthwhile;
    heap.credit = live - ledger.mark;
}

/* For the slow paths. They do not see what the fast ones hand out, so they report it as in use. */
INLINE void ledger_add(ptrdiff_t units)
{
    heap.credit += units;
    if (ledger_live() > ledger.peak)
        ledger_restart(ledger_live());
    atomic_store_explicit(&held->in_use, heap.top - heap.hole_bytes - heap.stranded,
                          memory_order_relaxed);
}

static size_t drop_holes(void)
{
    size_t dropped = 0;
    for (size_t bin = bin_of(whole_pages(1)); bin <= heap.last_bin; bin++)
        for (offset hole = bin_first(bin); hole; hole = *hole_next(hole))
            dropped += pages_drop(hole_back(hole) + 1, hole_size(hole) - BLOCK_MIN);
    return dropped;
}

/* Gives back every free page. Returns whether there were any. */
static bool give_back(void)
{
    ptrdiff_t live = ledger_live();
    size_t dropped = 0, unmapped;
    if (live == 0) {
        unmapped = arena_close();
    } else {
        while (merge_freed(HEAP_LIMIT, RACKED_TOO))
            continue;
        flush(SIZE_MAX);
        dropped = drop_holes();
        unmapped = arena_unmap_down_to(whole_pages(heap.top));
    }
    ledger.spare = (ptrdiff_t)((heap.top - dropped) / ALIGNMENT) - live;
    ledger.regrown = 2 * live + 1;
    ledger_restart(live);
    ledger_add(0);
    return dropped || unmapped;
}

INLINE bool ledger_has_regrown(void)
{
    return ledger.regrown && ledger.peak >= ledger.regrown;
}

OUTLINE void ledger_review(void)
{
    ptrdiff_t live = ledger_live(), peak = ledger.peak;
    if (ledger_has_regrown() && peak - live <= CYCLE_MAX / 2) {
        ledger.spare = 0;
        ledger.keep = 2 * peak;
        ledger_restart(peak);
        heap.credit = live - ledger.mark;
    } else {
        ledger.keep = 0;
        give_back();
    }
}

#endif
