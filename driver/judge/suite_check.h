/* One entry at one word size, checked on a suite as far as its first failure, or to the end. */
#ifndef JUDGE_SUITE_CHECK_H
#define JUDGE_SUITE_CHECK_H

#include "driver/judge/entry.h"

/* Start with `settings` and `entry`. It must not move once a trace has been checked. */
typedef struct {
    const run_settings *settings;
    judge_entry entry;
    size_t checked; /* the traces before this one are settled */
    replay failed;  /* of the next trace, if it has failed and is not diagnosed yet */
    diagnoser diagnoser;
    double patience;
    bool has_tried_calloc;
} suite_check;

/* Checks traces until one fails, and leaves that one undiagnosed. */
bool suite_check_passes(suite_check *c);

/* Diagnoses and records the failure that suite_check_passes left, if there is one. */
void suite_check_diagnose(suite_check *c);

/* For -D: fails each trace that has passed, but on which the inferred checker finds a breach. */
void suite_check_inspect(suite_check *c);

/* Marks the allocator's own heap checker. */
void suite_check_mark(suite_check *c);

/* Checks the later traces too, diagnosing nothing. Returns how many calls went well, in all. */
uint64_t suite_check_count_calls(suite_check *c);

/* Whether it would pass under --checks stock. */
bool suite_check_passes_stock(const suite_check *c);

judge_entry suite_check_end(suite_check *c);

#endif
