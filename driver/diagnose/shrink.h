/* Cuts a failing trace down to a minimal one that fails the same way. */
#ifndef DIAGNOSE_SHRINK_H
#define DIAGNOSE_SHRINK_H

#include "driver/replay/runner_process.h"

enum { SHRINK_SECONDS = 60 };

/* Many candidates may loop, so a call gets only these CPU seconds, unless the original was slow. */
static const double SHRINK_PATIENCE = 0.01;

typedef struct {
    trace smallest; /* named `path`, and numbered as trace_write will write it */
    unsigned attempts;
    bool out_of_time;
} shrunk_trace;

typedef struct {
    /* How many of a trace's operations it takes to show what is wanted; 0 if it does not. */
    uint32_t (*shows)(void *context, const trace *t);
    void *context;
    const course *course;
    unsigned attempts; /* at most */
    double seconds;
    bool needs_full_heap, quiet;
} shrink_goal;

/* Starts from the first `count` operations. False if they do not show it. */
bool shrink_towards(const shrink_goal *goal, const trace *t, uint32_t count, const char *path,
                    shrunk_trace *outcome);

/* False if the checked replays of the trial's trace do not fail, or not the same way each time. */
bool shrink_trace(const trial *t, const char *path, shrunk_trace *outcome);

#endif
