/* The one result type. Every table, line, file and page is a rendering of it. */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/base/text.h"
#include "driver/heap/map.h"
#include "driver/heap/waste.h"
#include "driver/result/breakdown.h"
#include "driver/result/cause.h"
#include "driver/result/checker_mark.h"
#include "driver/result/time_account.h"
#include "driver/trace/trace.h"

typedef enum {
    FAIL_NONE,
    FAIL_BUILD,
    FAIL_RULE,
    FAIL_SUBMISSION, /* there is no one file to judge */
    FAIL_INIT,
    FAIL_NULL,
    FAIL_OUT_OF_MEMORY,
    FAIL_MISALIGNED,
    FAIL_OUTSIDE_HEAP,
    FAIL_OVERLAP,
    FAIL_PAYLOAD,
    FAIL_REALLOC,
    FAIL_GUARD,
    FAIL_BREAK_RESET,
    FAIL_CHECKHEAP,
    FAIL_CALLOC,
    FAIL_CRASH,
    FAIL_STACK_OVERFLOW,
    FAIL_ABORT,
    FAIL_EXIT,
    FAIL_SYSCALL,
    FAIL_HANG,
    FAIL_TIMEOUT,
    FAIL_OUTPUT,
    FAIL_MEMORY,
    /* Causes, which show as one of the symptoms above. */
    FAIL_STALE_STATE,
    FAIL_UNINITIALIZED,
    FAIL_TIMED,
    FAIL_KIND_COUNT,
} failure_kind;

/* Whether it is a byte that changed when it should not have. */
static inline bool failure_is_damage(failure_kind kind)
{
    return kind == FAIL_PAYLOAD || kind == FAIL_REALLOC || kind == FAIL_GUARD;
}

const char *failure_kind_name(failure_kind kind);
failure_kind failure_kind_named(const char *name); /* FAIL_NONE if there is none */

typedef enum { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } answer;

/* Its strings hold text that the allocator's author chose. */
typedef struct {
    failure_kind kind;
    failure_kind symptom;
    uint32_t line;          /* of the trace: the operation at fault; 0 if there is none */
    uint32_t detected_line; /* the operation at which the damage was noticed */
    char *source;           /* "mm.c:212", or NULL */
    char *function;
    char *summary; /* one line; NULL until the report has explained it */
    char *details; /* further lines, or NULL */
    answer stock_passes;
    failure_cause cause;
    text_list steps;     /* for a page: the heap after each store of the harmful call */
    uint32_t op, victim; /* for the heap map: the operation at fault, and the block it harmed */
} failure;

/* Splits a message into the summary, which is its first line, and the details. */
void failure_set_message(failure *f, const char *message);

/* In both result types, a figure that was not measured is NaN. */
typedef struct {
    char *name;
    uint32_t ops;
    trace_weight weight;
    bool valid;
    uint64_t peak_payload, least_heap, heap;
    bool repeatable;     /* both checked replays returned the same addresses */
    bool checker_spared; /* the course's calls of the heap checker ended early */
    bool grew_late;      /* the heap grew after the first operation */
    uint64_t digest;     /* of those addresses, or 0 */
    double util;
    uint64_t resident;    /* as a program: how far its process grew; 0 if it was not weighed */
    double resident_util; /* peak_payload over that */
    double secs, libc_secs;
    uint64_t steps; /* 0 if they were not counted */
    failure error;
    char *printed; /* the allocator's own output, abridged; or NULL */
    heap_waste waste;
    heap_map *map; /* NULL unless the settings ask for one */
} trace_result;

/* A remainder, so that the parts still sum to a heap that the timed replays have raised. */
static inline uint64_t trace_result_tail(const trace_result *t)
{
    return t->heap - t->waste.payload - t->waste.padding - t->waste.overhead - t->waste.holes;
}

typedef struct result {
    char *allocator;
    char *course;
    unsigned bits;
    bool strict;
    bool is_peer;
    char *library, *version; /* a peer's file, and what it says that it is; or NULL */
    bool as_program;         /* it was timed so, and is ranked by resident_util */
    bool by_highest_address; /* that is its heap's measure, and not the break */
    text_list sweep;         /* "NAME=VALUE" for each macro that was swept */
    char *swept_file;        /* with those, `allocator` without them */
    bool has_team;
    char *team[TEAM_FIELDS];
    text_list notes;
    failure error; /* one that belongs to no trace */
    trace_result *traces;
    size_t trace_count;
    double penalty;
    double uncertainty; /* of speed_ratio, as a fraction of it */
    double doubt;       /* how many points of the grade noise leaves open */
    bool machine_busy;
    char *compiler;  /* whose code the steps were counted in; or NULL */
    char *uncounted; /* why they were not, if they were wanted; or NULL */
    checker_mark checker;
    struct result
        *under_stock; /* if only the strict checks fail it, and it was run again; or NULL */
    breakdown breakdown;
    time_account time; /* empty unless the settings ask for it */

    /* Set by score_result. */
    bool valid;
    size_t valid_count;
    double util, resident_util, ceiling, kops, libc_kops, speed_ratio;
    double util_points, speed_points, perf_index, relative_index;
    bool scored_by_steps;
    uint64_t steps;      /* 0 if they were not counted */
    double steps_per_op; /* the geometric mean over traces */
    double mean_steps;   /* the same, by the course's mean */
} result;

/* The utilization that it is ranked by. */
static inline double result_space(const result *r)
{
    return r->as_program ? r->resident_util : r->util;
}

/* One with nothing measured, and room for `trace_count` traces, of which it has none yet. */
result result_begin(const char *allocator, const char *course_name, size_t trace_count);
trace_result *result_add_trace(result *r, const char *name);

/* Whether it has no failure, and no trace that is still to be checked. */
bool result_passed(const result *r);
size_t result_traces_passed(const result *r);

/* Whether an attempt was made to count the steps of any of them. */
bool results_have_steps(const result *results, size_t count);

/* The first failure, or NULL. */
const failure *result_failure(const result *r);

/* Whether the course's own driver would have passed the allocator. */
answer result_stock_passes(const result *r);

/* Whether only the strict checks fail it, on a trace and not for a broken rule. */
bool result_fails_only_strict(const result *r);

/* Takes over `stock`, which is of the same allocator under the stock checks. */
void result_set_under_stock(result *r, result stock);

void failure_free(failure *f);
void result_free(result *r);

#endif
