#include "driver/diagnose/cause.h"

#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

/*
 * Budgets are in events, not seconds, so that a report does not depend on the machine's load. The
 * first failure of a build may take the most; later ones share what is left, or get the least.
 */
enum {
    MOST_EVENTS = 40 * 1000 * 1000,
    SHARED_EVENTS = 12 * 1000 * 1000,
    LEAST_EVENTS = 300 * 1000
};

allocator_survey *cause_finder_survey(cause_finder *finder, const trial *t)
{
    if (!finder->has_surveyed)
        finder->survey = survey_allocator(t);
    finder->has_surveyed = true;
    return finder->survey;
}

typedef struct {
    const trace *trace;
    replay_plan plan;
    const finding *failure; /* NULL for a replay that passed */
    failure_kind circumstance;
    int64_t budget;
} inquiry;

/* A heap that passes is broken only if that is beyond doubt. */
static breach sure_breach(const inspection *in)
{
    static const heap_rule RULES[] = {RULE_COPY_OVERRUN, RULE_COPY_OVERLAP};
    breach sure = in->harm;
    for (size_t i = 0; i < sizeof RULES / sizeof *RULES; i++)
        if (!sure.facts.rule)
            sure = in->first[RULES[i]];
    return sure.facts.rule ? sure : in->sure_waste;
}

static inspection *inspect_once(cause_finder *finder, const inquiry *q, const breach *roughly,
                                verdict *v)
{
    allocator_survey *s = finder->survey;
    inspection *in = inspection_begin(&s->program, &s->known, q->trace, q->budget);
    in->failure = q->failure;
    in->is_sound = !q->failure;
    in->is_short_of_memory = q->failure && q->failure->reply.report.refused_sbrk > 0;
    in->exact_from = roughly ? roughly->sound_op + 1 : 1;
    in->exact_to = roughly ? roughly->facts.op : 0;
    finding found = survey_replay(s, &in->mirror, &q->plan);
    finder->is_too_slow |= found.kind == FAIL_TIMEOUT;
    in->mirror.stopped |= found.kind == FAIL_TIMEOUT; /* that is no failure of the allocator */
    *v = inspection_verdict(in, &found, q->circumstance);
    if (in->is_sound)
        *v = (verdict){.main = sure_breach(in)};
    finder->spent += q->budget - in->mirror.budget;
    return in;
}

static named_breach name_breach(const inspection *in, breach_facts facts)
{
    const heap_mirror *m = &in->mirror;
    const code_place *writer = program_telling_place(m->program, facts.source.frame);
    named_breach named = {facts, picture_name_of(m, facts.word), picture_name_of(m, facts.other),
                          picture_name_of(m, facts.expected), .writer = {0}};
    if (writer)
        named.writer = code_place_copy(writer);
    return named;
}

static bug_cause *inquire(cause_finder *finder, const trial *t, const inquiry *q,
                          const code_trail *trail)
{
    allocator_survey *s = finder->survey;
    verdict v;
    inspection *in = inspect_once(finder, q, NULL, &v);
    if (v.main.facts.rule && v.main.sound_op + 1 != v.main.facts.op) {
        breach roughly = v.main;
        inspection_free(in);
        in = inspect_once(finder, q, &roughly, &v);
    }
    finder->unfinished += in->is_sound && !v.main.facts.rule &&
                          (in->mirror.stopped || in->mirror.in_call ||
                           inspection_follows_layout(in) != s->known.layout.understood);
    bug_cause *cause = v.main.facts.rule ? must_calloc(1, sizeof *cause) : NULL;
    if (cause) {
        program_locate(&s->program);
        *cause = (bug_cause){name_breach(in, v.main.facts),
                             name_breach(in, v.aside),
                             in->mirror.heap_start,
                             in->mirror.heap_size,
                             blame_rank(s, in, &v.main, trail),
                             inspection_follows_layout(in),
                             .knows_lists = !s->known.layout.has_other_links};
    }
    inspection_free(in);
    if (cause && !finder->has_example)
        example_find(s, t, &q->plan, &v.main, cause);
    finder->has_example |= cause != NULL;
    return cause;
}

bug_cause *cause_find(cause_finder *finder, const trial *t, const replay *failed,
                      failure_kind circumstance, const code_trail *trail)
{
    failure_kind kind = failed->found.kind;
    if (kind == FAIL_SYSCALL || kind == FAIL_BREAK_RESET || finder->is_too_slow ||
        !cause_finder_survey(finder, t))
        return NULL;
    inquiry q = {t->trace, replay_plan_for(t), &failed->found, circumstance, MOST_EVENTS};
    if (finder->spent > 0)
        q.budget = SHARED_EVENTS - finder->spent > LEAST_EVENTS ? SHARED_EVENTS - finder->spent
                                                                : LEAST_EVENTS;
    q.plan.count = failed->passes;
    if (circumstance != FAIL_STALE_STATE)
        q.plan = (replay_plan){{q.plan.passes[failed->passes - 1]}, 1};
    return inquire(finder, t, &q, trail);
}

bug_cause *cause_inspect(cause_finder *finder, const trial *t)
{
    if (!cause_finder_survey(finder, t))
        return NULL;
    inquiry q = {t->trace, program_plan(&finder->survey->program, t->trace), NULL, FAIL_NONE,
                 MOST_EVENTS};
    return inquire(finder, t, &q, &(code_trail){.count = 0});
}

inspection_reach cause_finder_reach(const cause_finder *finder)
{
    if (!finder->survey)
        return (inspection_reach){0};
    const heap_layout *l = &finder->survey->known.layout;
    return (inspection_reach){true, l->understood, !l->has_other_links, finder->unfinished};
}

failure_cause cause_summary(const bug_cause *cause, const trace *t)
{
    failure_cause summary = {cause->main.facts.rule, trace_line_of(t, cause->main.facts.op),
                             .suspect_count = cause->blame.count};
    for (unsigned i = 0; i < summary.suspect_count; i++) {
        const code_place *place = &cause->blame.suspects[i];
        summary.suspects[i].source = text_format("%s:%u", path_name(place->path), place->line);
        summary.suspects[i].function = text_copy(place->function);
    }
    return summary;
}

static void named_breach_free(named_breach *b)
{
    free(b->word_name);
    free(b->other_name);
    free(b->expected_name);
    code_place_free(&b->writer);
}

void cause_free(bug_cause *cause)
{
    if (!cause)
        return;
    named_breach_free(&cause->main);
    named_breach_free(&cause->aside);
    blame_free(&cause->blame);
    trace_free(&cause->smallest);
    example_free(&cause->example);
    free(cause);
}

void cause_finder_free(cause_finder *finder)
{
    survey_free(finder->survey);
    *finder = (cause_finder){0};
}
