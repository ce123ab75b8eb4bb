/* Where an allocator's time went, over a suite. It is data; report/time.c has the words. */
#ifndef RESULT_TIME_ACCOUNT_H
#define RESULT_TIME_ACCOUNT_H

#include "driver/toolchain/symbolize.h"

enum { TIME_TRACES = 3, TIME_LINES = 5 };

/* Why one trace takes the steps that it does. */
typedef struct {
    enum { COST_UNKNOWN, COST_INIT, COST_COPYING, COST_WALKING, COST_LOOPING, COST_CALLS } cause;
    op_kind kind;    /* the call that takes most of them */
    double share;    /* that it takes, or that mm_init does */
    double amount;   /* bytes copied; or for each call, the turns of its busiest loop, or steps */
    double had_room; /* the share of the copies whose blocks could have stayed; NaN if unknown */
    uint64_t code;   /* of the loop */
} cost_cause;

/* A call's mean steps, with few blocks live and with many. All 0 unless they grow. */
typedef struct {
    op_kind kind;
    double few_live, few_steps, many_live, many_steps;
} cost_growth;

typedef struct {
    size_t index; /* in the suite */
    double share; /* of the time, as the course's mean weighs it */
    double steps_per_op;
    cost_cause why;
    cost_growth growth;
} trace_cost;

typedef struct {
    code_place place;
    char *text; /* of that line, or NULL */
    double share;
} hot_line;

typedef struct {
    trace_cost *traces; /* those that count for speed, the dearest first */
    size_t trace_count;
    hot_line lines[TIME_LINES];
    size_t line_count;
    char *loop_function; /* of the first trace's loop; NULL if it is not known */
    char *obstacle;      /* why there are no lines; or NULL */
} time_account;

#endif
