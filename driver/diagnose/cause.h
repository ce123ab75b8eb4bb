/* The first call that did harm, what it did, and the lines to look at. From a traced build. */
#ifndef DIAGNOSE_CAUSE_H
#define DIAGNOSE_CAUSE_H

#include "driver/study/picture.h"
#include "driver/study/survey.h"

/* A breach, with the names that its addresses and frames stand for. Any of them may be empty. */
typedef struct {
    breach_facts facts;
    char *word_name, *other_name, *expected_name; /* of variables */
    code_place writer;                            /* of the word at fault */
} named_breach;

typedef struct {
    code_place suspects[MAX_SUSPECTS];
    unsigned count;

    /* Lines of one function that the calls which go wrong ran, and hardly any other. */
    code_place branch;
    unsigned branch_end, wrong_calls, sound_calls, sound_calls_in_branch;
} blame;

typedef struct {
    heap_picture after;
    code_place place;
    uint64_t address, size;
} pictured_store;

enum { MAX_PICTURED_STORES = 48 };

/* One call, with the heap before and after it. */
typedef struct {
    uint32_t op;
    uint64_t heap_start, heap_size;
    uint64_t *addresses; /* of each block so far */
    bool began, returned;
    heap_picture before, after;
    pictured_store *stores; /* only if they were asked for */
    size_t store_count;
} pictured_call;

typedef struct {
    named_breach main, aside;
    uint64_t heap_start, heap_size;
    blame blame;
    bool knows_blocks, knows_lists; /* whether the layout was understood that far */

    trace smallest; /* that shows the same; it has no operations if none was looked for */
    breach_facts in_smallest;
    pictured_call example;
} bug_cause;

/* What the causes of one build's failures share. Start from {0}. */
typedef struct {
    bool has_surveyed;
    allocator_survey *survey; /* NULL if the build cannot be traced */
    int64_t spent;            /* events */
    bool has_example;
    bool is_too_slow; /* a traced replay has run out of time, as the next would */
    uint32_t unfinished;
} cause_finder;

/* Makes the survey the first time. NULL if the build cannot be traced. */
allocator_survey *cause_finder_survey(cause_finder *finder, const trial *t);

/*
 * Both allocate, and give NULL if there is nothing to say. The first is for a replay that failed:
 * `circumstance` and `trail` are those of its diagnosis. The second is for one that passed.
 */
bug_cause *cause_find(cause_finder *finder, const trial *t, const replay *failed,
                      failure_kind circumstance, const code_trail *trail);
bug_cause *cause_inspect(cause_finder *finder, const trial *t);

/* How much the inferred checker could check. */
typedef struct {
    bool ran, knows_blocks, knows_lists;
    uint32_t unfinished; /* traces that it could not follow to their end */
} inspection_reach;

inspection_reach cause_finder_reach(const cause_finder *finder);

failure_cause cause_summary(const bug_cause *cause, const trace *t);
void cause_free(bug_cause *cause);
void cause_finder_free(cause_finder *finder);

/* example.c: replays as far as operation `op`, or as far as it can. */
pictured_call example_picture_call(allocator_survey *s, const trace *t, const replay_plan *plan,
                                   uint32_t op, bool with_stores);
void example_free(pictured_call *call);

/* Fills in the cause's last three members. */
void example_find(allocator_survey *s, const trial *t, const replay_plan *plan, const breach *b,
                  bug_cause *cause);

/* blame.c */
blame blame_rank(allocator_survey *s, const inspection *in, const breach *b,
                 const code_trail *trail);
void blame_free(blame *b);

#endif
