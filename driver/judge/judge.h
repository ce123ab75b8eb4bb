/* Judging: check an allocator on a suite, then time or count it. None scores or explains. */
#ifndef JUDGE_JUDGE_H
#define JUDGE_JUDGE_H

#include "driver/judge/entry.h"

/* Builds the allocator, at whichever word size suits it, and checks it on every trace. */
judge_entry judge_check(const run_settings *settings, const trace_suite *suite, const allocator *a);

/* Under `as_program`, measures an entry that has passed for its resident memory. It can fail. */
void judge_weigh(const run_settings *settings, judge_entry *e);

typedef enum {
    TIMING_QUICK,    /* for each of a class */
    TIMING_ORDINARY, /* also times the valid traces of an allocator that failed others */
    TIMING_THOROUGH, /* for a comparison */
} timing_effort;

/*
 * Times the entries in turns, never at once. libc takes its turn whether or not it is one of them.
 * An entry can still fail here, by behaving differently. While noise leaves a grade in doubt it
 * goes on, for up to `spare_seconds`.
 */
void judge_time(const run_settings *settings, judge_entry *entries, size_t count,
                timing_effort effort, double spare_seconds);

/*
 * As far as the settings ask: counts the steps of each valid trace, or sets why they cannot be
 * counted; and for an entry that has passed and been timed, accounts for its time.
 */
void judge_count(const run_settings *settings, judge_entry *e);

/* Under a debugger: becomes the entry's runner, on the first trace that fails or else the first. */
_Noreturn void judge_hand_over(const run_settings *settings, const judge_entry *e);

#endif
