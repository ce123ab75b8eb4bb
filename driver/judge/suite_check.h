/* One allocator at one word size, checked on a suite as far as its first failure, or to the end. */
#ifndef JUDGE_SUITE_CHECK_H
#define JUDGE_SUITE_CHECK_H

#include "driver/diagnose/diagnose.h"

/* An allocator that has hung once gets this long for a call, unless --timeout says otherwise. */
static const double SUITE_CHECK_PATIENCE_AFTER_HANG = 0.25;

typedef struct {
    const judge_settings *settings;
    const trace_suite *suite;
    judge_entry entry;
    char *no_toolchain; /* why it could not be tried at all */
    size_t checked;     /* the traces before this one are settled */
    replay failed;      /* of the next trace, if it has failed and is not explained yet */
    diagnoser diagnoser;
    double patience;
} suite_check;

/* Builds the subject, and takes it over. */
suite_check *suite_check_begin(const judge_settings *settings, const trace_suite *suite, subject s,
                               unsigned bits);

/* Checks traces until one fails, and leaves that one unexplained. */
bool suite_check_passes(suite_check *a);

/* The failure that suite_check_passes left. The caller frees it. */
failure suite_check_explain(suite_check *a);

/* Checks the later traces too, explaining nothing. Returns how many calls went well, in all. */
uint64_t suite_check_count_calls(suite_check *a);

/* Whether it would pass under --checks stock. */
bool suite_check_passes_stock(const suite_check *a);

/* Checks the rest, and explains every failure. */
void suite_check_finish(suite_check *a);

judge_entry suite_check_end(suite_check *a);
void suite_check_discard(suite_check *a);

#endif
