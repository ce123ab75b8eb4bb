/* Finds the cause of a failure, by replaying the trace again under other conditions. */
#ifndef DIAGNOSE_DIAGNOSE_H
#define DIAGNOSE_DIAGNOSE_H

#include "driver/diagnose/cause.h"
#include "driver/replay/replay.h"
#include "driver/toolchain/symbolize.h"

/* A byte that should not have changed. */
typedef struct {
    failure_kind kind; /* FAIL_PAYLOAD, FAIL_REALLOC, FAIL_GUARD, or FAIL_NONE for no such byte */
    uint32_t block;
    int64_t offset; /* within the block; for a guard byte, from the heap's start */
    uint32_t expected, found;
    uint32_t op;       /* the operation that changed it, or OP_NONE */
    bool never_copied; /* realloc left it out; the trail leads to the copy it did make */
    code_trail trail;
} damage;

typedef struct {
    failure_kind cause; /* FAIL_STALE_STATE, FAIL_UNINITIALIZED, FAIL_TIMED, or FAIL_NONE */
    code_trail trail;   /* where the allocator was when it crashed or was stopped */
    damage damage;      /* the failure itself, or damage that came before it */
    answer stock_passes;
    bool reads_payloads; /* it harms no payload, yet what they hold decides whether it fails */
} diagnosis;

/* The place to blame: where it crashed, or else the store that did the damage. */
static inline const code_trail *diagnosis_trail(const diagnosis *why)
{
    return why->trail.count > 0 ? &why->trail : &why->damage.trail;
}

/* What the diagnoses of one build share. Start from {0}. */
typedef struct {
    build exact; /* without optimization, so that each instruction has one line */
    cause_finder causes;
    bool symptoms_only; /* no report will show a cause */
} diagnoser;

/* Whether further replays would each take as long as the limit that this one met. */
bool diagnose_is_costly(const trial *t, const finding *found);

/* What can be said from the finding alone. */
diagnosis diagnose_finding(const trial *t, const finding *found);

/* `failed` is what replay_run gave for replay_plan_for. */
diagnosis diagnose_replay(diagnoser *d, const trial *t, const replay *failed);

/* Adds whether the stock checks would have passed it, and what that shows. */
void diagnose_against_stock(const trial *t, const replay *failed, diagnosis *why);

void diagnosis_free(diagnosis *why);
void diagnoser_free(diagnoser *d);

#endif
