/* One allocator at one word size, checked on a suite as far as its first failure, or to the end. */
#ifndef JUDGE_ATTEMPT_H
#define JUDGE_ATTEMPT_H

#include "driver/judge/diagnose.h"

/* An allocator that has hung once gets this long for a call, unless --timeout says otherwise. */
static const double ATTEMPT_PATIENCE_AFTER_HANG = 0.25;

typedef struct {
    const judge_settings *settings;
    const trace_suite *suite;
    contestant entry;
    char *no_toolchain; /* why it could not be tried at all */
    size_t checked;     /* the traces before this one are settled */
    replay failed;      /* of the next trace, if it has failed and is not explained yet */
    diagnoser diagnoser;
    double patience;
} attempt;

/* Builds the subject, and takes it over. */
attempt *attempt_begin(const judge_settings *settings, const trace_suite *suite, subject s,
                       unsigned bits);

/* Checks traces until one fails, and leaves that one unexplained. */
bool attempt_passes(attempt *a);

/* The failure that attempt_passes left. The caller frees it. */
failure attempt_explain(attempt *a);

/* Checks the later traces too, explaining nothing. Returns how many calls went well, in all. */
uint64_t attempt_survey(attempt *a);

/* Whether it would pass under --checks stock. */
bool attempt_passes_stock(const attempt *a);

/* Checks the rest, and explains every failure. */
void attempt_finish(attempt *a);

contestant attempt_end(attempt *a);
void attempt_discard(attempt *a);

#endif
