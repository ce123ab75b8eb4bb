/* How far a timing can be trusted: whether its epochs agree, and whether the machine was busy. */
#ifndef JUDGE_NOISE_H
#define JUDGE_NOISE_H

#include "driver/replay/settings.h"
#include "driver/result/result.h"

/* A grade in no more doubt than this is settled: noise only slows, so two such are this close. */
static const double NOISE_TOLERANCE = 1;

enum { NOISE_KEPT_TIMES = 3 };

/* One trace's quickest epochs, in rising order. Start from {0}. */
typedef struct {
    double seconds[NOISE_KEPT_TIMES];
    unsigned count;
} best_times;

void noise_add_time(best_times *times, double seconds); /* NaN is no time */

/* Start from {0}. Every runner of an epoch must have ended before the epoch does. */
typedef struct {
    double clock, cpu;
    double asleep;                     /* what allocators have slept during this epoch */
    unsigned busy_epochs, calm_epochs; /* how many of each have come last, in a row */
    bool was_busy;
} machine_load;

void noise_begin_epoch(machine_load *load);
void noise_end_epoch(machine_load *load);

typedef struct {
    result *result;
    const best_times *times; /* for each trace */
} timed_result;

/*
 * Sets the result's uncertainty and doubt, and returns whether more epochs are worth their time.
 * With `too_early`, epochs that agree prove nothing yet.
 */
bool noise_assess(timed_result own, timed_result libc, const machine_load *load,
                  const run_settings *settings, bool too_early);

#endif
