#include "driver/diagnose/evidence.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

static const double SHORT_PATIENCE = 0.1;

evidence *evidence_keep(const trial *t, const finding *found, diagnosis why)
{
    evidence *e = must_calloc(1, sizeof *e);
    *e = (evidence){.trace = t->trace, .found = *found, .why = why};
    const heap_log *log = &found->log;
    size_t slots = (size_t)t->trace->count + 1;
    size_t addresses = slots * sizeof *log->addresses;
    size_t growths = log->growth_count * sizeof *log->growths;
    e->found.log.addresses = memcpy(must_calloc(addresses, 1), log->addresses, addresses);
    e->found.log.growths = memcpy(must_calloc(growths, 1), log->growths, growths);
    return e;
}

/* A read of garbage can end a replay before it reaches the bug that the stock driver reports. */
static evidence *evidence_behind(diagnoser *d, const trial *t, const evidence *e)
{
    if (!e->cause || e->cause->main.facts.rule != RULE_UNWRITTEN_READ || !e->cause->example.began ||
        !t->settings->strict || e->why.stock_passes == ANSWER_YES)
        return NULL;
    run_settings stock = *t->settings;
    stock.strict = stock.check_always = false;
    trial lenient = {&stock, t->build, t->trace, SHORT_PATIENCE};
    replay_plan plan = replay_plan_for(&lenient);
    replay r = replay_run(&lenient, &plan);
    evidence *behind = NULL;
    if (r.found.kind != FAIL_NONE && r.found.op + 1 > e->found.op + 1 && !r.found.reply.limit)
        behind = evidence_keep(&lenient, &r.found, diagnose_replay(d, &lenient, &r));
    replay_free(&r);
    return behind;
}

evidence *evidence_of_replay(diagnoser *d, const trial *t, const replay *failed)
{
    finding found = failed->found;
    if (found.kind == FAIL_CRASH && found.op < t->trace->count &&
        t->build->lacks[t->trace->ops[found.op].kind]) {
        found.kind = FAIL_BUILD;
        return evidence_keep(t, &found, (diagnosis){.stock_passes = ANSWER_NO});
    }
    diagnosis why = diagnose_replay(d, t, failed);
    diagnose_against_stock(t, failed, &why);
    evidence *e = evidence_keep(t, &found, why);
    if (!diagnose_is_costly(t, &found) && !d->symptoms_only)
        e->cause = cause_find(&d->causes, t, failed, why.cause, diagnosis_trail(&why));
    e->behind = evidence_behind(d, t, e);
    return e;
}

evidence *evidence_of_inspection(diagnoser *d, const trial *t)
{
    bug_cause *cause = cause_inspect(&d->causes, t);
    if (!cause)
        return NULL;
    evidence *e = must_calloc(1, sizeof *e);
    *e = (evidence){t->trace,
                    {.kind = FAIL_CHECKHEAP, .op = cause->main.facts.op},
                    {.stock_passes = ANSWER_UNKNOWN},
                    cause,
                    .is_inferred = true};
    return e;
}

void evidence_free(evidence *e)
{
    if (!e)
        return;
    free((void *)e->found.log.addresses);
    free((void *)e->found.log.growths);
    diagnosis_free(&e->why);
    cause_free(e->cause);
    evidence_free(e->behind);
    free(e);
}

failure evidence_failure(const evidence *e)
{
    const finding *found = &e->found;
    const damage *harm = &e->why.damage;
    bool stopped_by_damage = failure_is_damage(found->kind);
    uint32_t op = stopped_by_damage && harm->op != OP_NONE ? harm->op : found->op;
    failure f = {.symptom = stopped_by_damage ? harm->kind : found->kind,
                 .line = trace_line_of(e->trace, op),
                 .detected_line = trace_line_of(e->trace, found->op),
                 .stock_passes = e->why.stock_passes,
                 .op = op,
                 .victim = found->kind == FAIL_OVERLAP  ? found->misplaced.other
                           : harm->kind == FAIL_PAYLOAD ? harm->block
                                                        : OP_NONE};
    f.kind = e->why.cause ? e->why.cause : f.symptom;
    const code_trail *trail = diagnosis_trail(&e->why);
    if (trail->count > 0) {
        f.source = text_format("%s:%u", path_name(trail->places->path), trail->places->line);
        f.function = text_copy(trail->places->function);
    }
    if (e->cause)
        f.cause = cause_summary(e->cause, e->trace);
    return f;
}
