/* Gives every student of a class a result: checks them side by side, then times them one by one. */
#ifndef GRADE_STAGES_H
#define GRADE_STAGES_H

#include "driver/grade/store.h"
#include "driver/report/explain.h"

typedef struct {
    const run_settings *settings;
    const audience *students;
    const trace_suite *suite;
    const trace_suite *hidden; /* NULL for none */
    const grade_store *store;
    double time_limit; /* the seconds that one submission's own code may take */
    bool must_answer;  /* within that time by the clock, and however noisy the timing is */
} stages_plan;

/* Returns how many results were taken from an earlier run. */
size_t stages_run(const stages_plan *plan, roster *students);

#endif
