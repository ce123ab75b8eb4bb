/* Damages a sound heap in one way at a time, by its inferred layout, and leaves all else in order.
 */
#ifndef DIAGNOSE_SABOTAGE_H
#define DIAGNOSE_SABOTAGE_H

#include "driver/result/checker_mark.h"
#include "driver/study/survey.h"

typedef struct {
    sabotage_kind kind;
    runner_poke pokes[MAX_POKES];
    uint32_t count;
} sabotage;

enum { MAX_SABOTAGES = 12 };

typedef struct {
    trace setting;               /* that makes the heap to be damaged */
    sabotage all[MAX_SABOTAGES]; /* a kind may have several forms, or none */
    size_t count;
} sabotage_plan;

/* It has none if the layout is not understood. The caller frees `setting`. */
sabotage_plan sabotage_plan_for(allocator_survey *s);

#endif
