/* Why a counted replay took the steps that it did. */
#ifndef DIAGNOSE_COST_H
#define DIAGNOSE_COST_H

#include "driver/heap/log.h"
#include "driver/result/time_account.h"
#include "runner/runner.h"

/* Sets the cause and the growth. `counts` is the runner's job, and `log` what it placed. */
void cost_explain(trace_cost *cost, const trace *t, const runner_job *counts, const heap_log *log);

#endif
