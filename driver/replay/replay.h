/* Checked replays, and what they find: the symptom, before any search for its cause. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "driver/replay/runner_process.h"

typedef struct {
    failure_kind kind; /* FAIL_NONE if all is well */
    uint32_t op;       /* or OP_INIT, or the trace's count for after the last */
    misplacement misplaced;
    runner_reply reply;
    heap_log log; /* readable while the process is open */
} finding;

/* Judges a reply. Addresses with the request's `trusted_digest` have been judged before. */
finding replay_judge(const trial *t, const runner_request *request, const runner_reply *reply,
                     const heap_log *log);

/* Sends one request, and judges its reply. */
finding replay_request(const trial *t, runner_process *s, const runner_request *request);

enum { REPLAY_PASSES = 2 };

/* The requests that one runner gets, in order. */
typedef struct {
    runner_request passes[REPLAY_PASSES];
    unsigned count;
} replay_plan;

/* The two passes that the trial's settings call for. */
replay_plan replay_plan_for(const trial *t);

typedef struct {
    runner_process *process;
    finding found;   /* by the last pass that ran */
    unsigned passes; /* how many ran */
    uint64_t largest_heap;
    uint64_t first_digest; /* a timed replay is a first one too */
    bool repeatable, checker_spared;
    char *printed; /* during the first pass, or the one that failed */
} replay;

/*
 * For a finding whose runner was killed, as for want of memory: whether to try once more. One that
 * kills itself does so at the same place, and is at fault; after several others it is fatal.
 */
typedef struct {
    unsigned count;
    uint32_t op;
} kill_record;

bool replay_deserves_retry(const trial *t, const finding *found, kill_record *kills);

/* Runs the plan in a new runner, up to the first failure. */
replay replay_run(const trial *t, const replay_plan *plan);
void replay_free(replay *r);

/* The same, for its verdict alone. */
bool replay_passes(const trial *t, const replay_plan *plan);
bool replay_passes_stock(const trial *t);

/* The bytes that utilization divides by, as the course measures them. */
uint64_t replay_heap_used(const trial *t, const finding *found);

#endif
