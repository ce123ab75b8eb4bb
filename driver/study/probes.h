/* Small seeded traces, each replayed once, whose events can be gone through again and again. */
#ifndef STUDY_PROBES_H
#define STUDY_PROBES_H

#include "driver/study/mirror.h"

enum { PROBE_COUNT = 40 };

/* Whether its heap starts with the other garbage, which sets other flags. */
static inline bool probe_is_inverted(unsigned number)
{
    return number / 2 % 2 == 1;
}

typedef struct {
    trace trace;
    runner_event *events;
    size_t event_count;
    finding found;
} probe;

typedef struct {
    traced_program *program;
    probe all[PROBE_COUNT];
} probe_set;

void probes_run(probe_set *set, traced_program *p);
void probes_free(probe_set *set);

/* Goes through every probe with a new mirror. */
void probes_watch(const probe_set *set, mirror_watcher watcher);

#endif
