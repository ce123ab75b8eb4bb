/* What `mdriver shrink` keeps: the symptom, the circumstance and the line of a failure. */
#include "driver/diagnose/shrink.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "driver/diagnose/diagnose.h"

typedef struct {
    failure_kind symptom, cause;
    char *place;
} signature;

typedef struct {
    trial trial;
    diagnoser diagnoser;
    signature wanted;
} wanted_failure;

static signature signature_of(wanted_failure *s, const trial *t, const replay *failed)
{
    /* Where a loop is when it is stopped is chance, and each further replay would wait for it. */
    if (failed->found.kind == failed->found.reply.limit)
        return (signature){failed->found.kind, failed->passes > 1 ? FAIL_STALE_STATE : FAIL_NONE,
                           NULL};
    diagnosis why = diagnose_replay(&s->diagnoser, t, failed);
    bool damaged = failure_is_damage(failed->found.kind);
    const code_trail *trail = diagnosis_trail(&why);
    signature sign = {damaged ? why.damage.kind : failed->found.kind, why.cause, NULL};
    if (trail->count > 0)
        sign.place = text_format("%s:%u", trail->places[0].path, trail->places[0].line);
    diagnosis_free(&why);
    return sign;
}

static bool could_match(failure_kind found, failure_kind wanted)
{
    return found == wanted || (failure_is_damage(found) && failure_is_damage(wanted));
}

static uint32_t ops_needed(const trace *t, const finding *found)
{
    return found->op == OP_INIT ? 1 : found->op < t->count ? found->op + 1 : t->count;
}

static uint32_t fails_alike(void *context, const trace *t)
{
    wanted_failure *s = context;
    trial smaller = s->trial;
    smaller.trace = t;
    replay_plan plan = replay_plan_for(&smaller);
    replay r = replay_run(&smaller, &plan);
    bool same = false;
    if (could_match(r.found.kind, s->wanted.symptom)) {
        signature sign = signature_of(s, &smaller, &r);
        same = sign.symptom == s->wanted.symptom && sign.cause == s->wanted.cause &&
               text_equal(sign.place, s->wanted.place);
        free(sign.place);
    }
    /* What survives mm_init may come from the end of the trace, after the failing operation. */
    uint32_t needed = r.passes > 1 ? t->count : ops_needed(t, &r.found);
    replay_free(&r);
    return same ? needed : 0;
}

bool shrink_trace(const trial *t, const char *path, shrunk_trace *outcome)
{
    wanted_failure s = {.trial = *t};
    replay_plan plan = replay_plan_for(t);
    replay first = replay_run(t, &plan);
    s.trial.patience =
        fmax(SHRINK_PATIENCE, first.found.reply.limit ? 0 : 3 * first.found.reply.seconds);
    bool fails = first.found.kind != FAIL_NONE;
    if (fails)
        s.wanted = signature_of(&s, &s.trial, &first);
    replay_free(&first);

    shrink_goal goal = {
        fails_alike,         &s,
        t->settings->course, UINT_MAX,
        SHRINK_SECONDS,      .needs_full_heap = s.wanted.symptom == FAIL_OUT_OF_MEMORY};
    fails = fails && shrink_towards(&goal, t->trace, t->trace->count, path, outcome);
    free(s.wanted.place);
    diagnoser_free(&s.diagnoser);
    return fails;
}
