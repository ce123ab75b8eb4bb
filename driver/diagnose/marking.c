#include "driver/diagnose/marking.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/diagnose/sabotage.h"

enum { SOUND_PROBES = 6 };
static const double CHECKER_PATIENCE = 0.25;

static replay run_with_checker(allocator_survey *s, const trace *t, uint32_t checks,
                               const sabotage *damage)
{
    traced_program *p = &s->program;
    replay_plan plan = program_plan(p, t);
    plan.passes[0].checks = (plan.passes[0].checks | checks) & ~(uint32_t)CHECK_AT_END;
    if (damage) {
        memcpy(plan.passes[0].pokes, damage->pokes, sizeof damage->pokes);
        plan.passes[0].poke_count = damage->count;
    }
    return replay_run(&(trial){&p->settings, &p->build, t, CHECKER_PATIENCE}, &plan);
}

/*
 * Adds the words of a text to those `known`, and returns whether any was new. A checker that only
 * prints the heap prints other numbers when it is damaged, but no other words.
 */
static bool learn_words(tally *known, const char *text)
{
    bool any_new = false;
    for (size_t length; text && *text; text += length + (length == 0)) {
        length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] & 0x80)
            length++;
        uint64_t word = text_hash(TEXT_HASH_START, text, length);
        if (strspn(text, "0123456789abcdefABCDEFx") >= length || text_starts(text, "nil)"))
            continue;
        any_new |= tally_count(known, word) == 0;
        tally_add(known, word, 1);
    }
    return any_new;
}

/* One that cannot stand an empty heap is still marked, on the others. */
static bool accepts_probes(allocator_survey *s)
{
    bool accepts = true;
    for (unsigned i = 0, tried = 0; i < PROBE_COUNT && tried < SOUND_PROBES && accepts; i++) {
        if (s->verdicts[i].main.facts.rule || s->inspections[i]->open_count > 0 ||
            probe_is_inverted(i))
            continue;
        replay r = run_with_checker(s, &s->probes.all[i].trace, CHECK_ALWAYS, NULL);
        accepts = !r.found.reply.report.in_checker || r.found.op == OP_INIT ||
                  r.found.kind == FAIL_OUTPUT;
        replay_free(&r);
        tried++;
    }
    return accepts;
}

/* A checker that crashes or loops on the damage has not reported it. */
static bool notices(allocator_survey *s, const trace *setting, const sabotage *damage,
                    const char *when_sound)
{
    replay r = run_with_checker(s, setting, CHECK_SABOTAGE, damage);
    tally words = {0};
    learn_words(&words, when_sound);
    failure_kind kind = r.found.kind;
    bool noticed = kind == FAIL_CHECKHEAP || kind == FAIL_ABORT || kind == FAIL_EXIT ||
                   (kind != FAIL_OUTPUT && learn_words(&words, r.printed));
    tally_free(&words);
    replay_free(&r);
    return noticed;
}

static checker_mark mark_by_sabotage(allocator_survey *s, const sabotage_plan *plan)
{
    replay sound = run_with_checker(s, &plan->setting, CHECK_SABOTAGE, NULL);
    checker_mark mark = {.state = sound.found.kind == FAIL_NONE         ? CHECKER_MARKED
                                  : sound.found.reply.report.in_checker ? CHECKER_REJECTS_SOUND_HEAP
                                                                        : CHECKER_NOT_MARKED};
    for (const sabotage *d = plan->all; mark.state == CHECKER_MARKED && d < plan->all + plan->count;
         d++) {
        mark.damage[d->kind].applied = true;
        if (!mark.damage[d->kind].noticed)
            mark.damage[d->kind].noticed = notices(s, &plan->setting, d, sound.printed);
    }
    replay_free(&sound);
    return mark;
}

/* Spares the traced build, for the many files that have no checker. */
static bool may_have_checker(const build *b)
{
    const char *source = b->request.allocator->source;
    char *text = source ? file_read(source, SOURCE_MAX_BYTES, NULL) : NULL;
    bool named =
        text && (strstr(text, "mm_check") || strstr(text, b->interface->functions[CALL_CHECK]));
    free(text);
    return named || !b->lacks[CALL_CHECK];
}

checker_mark marking_of_checker(cause_finder *finder, const trial *t)
{
    if (!may_have_checker(t->build))
        return (checker_mark){.state = CHECKER_ABSENT};
    allocator_survey *s = cause_finder_survey(finder, t);
    if (!s)
        return (checker_mark){.state = CHECKER_NOT_MARKED};
    bool callable = false, defined = false;
    for (int kind = 0; kind < OWN_CHECKER_COUNT; kind++) {
        callable |= s->program.build.checkers[kind].state == OWN_CALLED;
        defined |= s->program.build.checkers[kind].state != OWN_ABSENT;
    }
    if (!callable)
        return (checker_mark){.state = defined ? CHECKER_NOT_MARKED : CHECKER_ABSENT};
    if (!accepts_probes(s))
        return (checker_mark){.state = CHECKER_REJECTS_SOUND_HEAP};
    sabotage_plan plan = sabotage_plan_for(s);
    checker_mark mark = plan.count > 0 ? mark_by_sabotage(s, &plan)
                                       : (checker_mark){.state = CHECKER_LAYOUT_UNKNOWN};
    trace_free(&plan.setting);
    return mark;
}
