/*
 * Works out a layout by votes over the probes. The allocator may have a bug, so a majority is
 * enough; and it may keep none of the usual rules, so each needs its own.
 */
#ifndef STUDY_INFER_H
#define STUDY_INFER_H

#include "driver/study/layout.h"
#include "driver/study/probes.h"

heap_layout infer_layout(const probe_set *probes);

/* The rest serves that. */
void infer_lists(heap_layout *l, const probe_set *probes);

typedef struct {
    uint32_t kept, seen;
} habit;

static inline void habit_note(habit *h, bool kept)
{
    h->kept += kept;
    h->seen++;
}

static inline bool habit_holds(habit h, unsigned percent)
{
    return h.kept > 0 && 100 * (uint64_t)h.kept >= percent * (uint64_t)h.seen;
}

/* Walks the heap after a call. One that does not tile can teach nothing more, and is stopped. */
static inline bool infer_walk(heap_walk *w, const heap_layout *l, heap_mirror *m)
{
    walk_heap(w, l, m);
    m->stopped |= !w->whole || w->live_count != m->live_count;
    return !m->stopped;
}

static inline bool infer_is_fresh(const heap_mirror *m, uint64_t address)
{
    return mirror_is_fresh(m, mirror_word(m, address).origin);
}

#endif
