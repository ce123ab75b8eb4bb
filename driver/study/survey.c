#include "driver/study/survey.h"

#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/study/infer.h"

static void inspect_probes(allocator_survey *s)
{
    for (unsigned i = 0; i < PROBE_COUNT; i++) {
        const probe *one = &s->probes.all[i];
        inspection_free(s->inspections[i]);
        inspection *in = inspection_begin(&s->program, &s->known, &one->trace, INT64_MAX);
        in->keeps_every_call = true;
        in->failure = one->found.misplaced.kind != FAIL_NONE ? &one->found : NULL;
        mirror_hear(&in->mirror, one->events, one->event_count);
        s->verdicts[i] = inspection_verdict(in, &one->found, FAIL_NONE);
        s->inspections[i] = in;
    }
}

/* A design that often leaves headers unwritten, and comes to no harm, is not what it seemed. */
static bool tiles_loosely(const allocator_survey *s)
{
    unsigned untiled = 0;
    for (unsigned i = 0; i < PROBE_COUNT; i++) {
        if (s->probes.all[i].found.kind != FAIL_NONE)
            return false;
        untiled += s->inspections[i]->harm.facts.rule == RULE_TILING;
    }
    return untiled >= PROBE_COUNT / 8;
}

/* A site is merely careless if it does no harm, whichever garbage it reads. */
static void learn_from_probes(allocator_survey *s)
{
    tally harmless[2] = {{0}};
    for (unsigned i = 0; i < PROBE_COUNT; i++) {
        const inspection *in = s->inspections[i];
        s->known.relies_on[in->harm.facts.rule] =
            s->known.relies_on[in->harm.facts.rule] || in->harm_was_read;
        for (size_t slot = 0; slot < in->dirty_sites.slots && !s->verdicts[i].main.facts.rule;
             slot++) {
            tally_entry site = in->dirty_sites.entries[slot];
            if (site.count > 0)
                tally_add(&harmless[probe_is_inverted(i)], site.key, 1);
            if (site.count > 0 && tally_count(&harmless[!probe_is_inverted(i)], site.key) > 0)
                tally_add(&s->known.careless_sites, site.key, 1);
        }
    }
    tally_free(&harmless[0]);
    tally_free(&harmless[1]);
}

allocator_survey *survey_allocator(const trial *t)
{
    allocator_survey *s = must_calloc(1, sizeof *s);
    if (!program_build(&s->program, t)) {
        survey_free(s);
        return NULL;
    }
    probes_run(&s->probes, &s->program);
    s->known.layout = infer_layout(&s->probes);
    inspect_probes(s);
    if (tiles_loosely(s)) {
        layout_free(&s->known.layout);
        inspect_probes(s);
    }
    learn_from_probes(s);
    inspect_probes(s);
    return s;
}

void survey_free(allocator_survey *s)
{
    if (!s)
        return;
    for (unsigned i = 0; i < PROBE_COUNT; i++)
        inspection_free(s->inspections[i]);
    layout_free(&s->known.layout);
    tally_free(&s->known.careless_sites);
    probes_free(&s->probes);
    program_free(&s->program);
    free(s);
}

finding survey_replay(allocator_survey *s, heap_mirror *m, const replay_plan *plan)
{
    return program_replay(&s->program, m->trace, plan, &(event_listener){mirror_hear, m});
}
