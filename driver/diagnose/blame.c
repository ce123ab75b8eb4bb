/*
 * Ranks source lines by two kinds of evidence. A breach has leads: the stores that had a hand in
 * it. But many bugs are a missing statement, with no store to blame; so code also counts for how
 * exactly it runs in the calls that go wrong and in no others (Ochiai's measure).
 */
#include "driver/diagnose/cause.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"

static const double COVERAGE_WEIGHT = 0.9, TRAIL_WEIGHT = 0.4;
static const double ACCESSOR_SHARE = 0.3, CALLER_SHARE = 0.45, OTHER_RULE_SHARE = 0.25;

/* Three suspects say more if they are not all in one place. */
static const double SAME_FUNCTION_SHARE = 0.6;
enum { NEARBY_LINES = 3, LONG_TRACE_CALLS = 300, FEWEST_WRONG_CALLS = 3 };

typedef struct {
    double wrong, sound; /* calls that ran it */
    unsigned same_rule, probes_sound;
    bool ran;
    double lead, score;
} site_score;

typedef struct {
    const traced_program *program;
    site_score *sites;
    double wrong;
    unsigned same_rule, probes_sound;
} ranking;

static void count_wrong(ranking *r, const inspection *in, const breach *b, heap_rule rule)
{
    const kept_call *call = &in->calls[b->call];
    double weight = b->facts.rule == rule ? 1 : OTHER_RULE_SHARE;
    r->wrong += weight;
    r->same_rule += b->facts.rule == rule;
    for (size_t i = 0; i < call->site_count; i++) {
        site_score *site = &r->sites[in->sites[call->first_site + i]];
        site->wrong += weight;
        site->same_rule += b->facts.rule == rule;
    }
}

static void count_probe(ranking *r, const inspection *in, const verdict *v, heap_rule rule)
{
    const breach *b = in->first[rule].facts.rule ? &in->first[rule] : &v->main;
    if (b->facts.rule && (b->facts.rule == rule || rule < RULE_UNMERGED))
        count_wrong(r, in, b, rule);
    for (const kept_call *call = in->calls; call < in->calls + in->call_count; call++) {
        if ((b->facts.rule && call->op == b->facts.op) ||
            (v->main.facts.rule && call->op == v->main.facts.op))
            break;
        r->probes_sound++;
        for (size_t i = 0; i < call->site_count; i++)
            r->sites[in->sites[call->first_site + i]].probes_sound++;
    }
}

static void count_calls(ranking *r, const allocator_survey *s, const inspection *in,
                        const breach *b)
{
    count_wrong(r, in, b, b->facts.rule);
    const kept_call *call = &in->calls[b->call];
    for (size_t i = 0; i < call->site_count && i < b->sites_before; i++)
        r->sites[in->sites[call->first_site + i]].ran = true;
    for (unsigned i = 0; i < PROBE_COUNT; i++)
        count_probe(r, s->inspections[i], &s->verdicts[i], b->facts.rule);

    /* Only the failing trace may have reached some code, such as that for very large blocks. */
    const heap_mirror *m = &in->mirror;
    double share = fmin(1, (double)LONG_TRACE_CALLS / ((double)(m->op + 1) + 1));
    for (uint32_t i = 0; i < r->program->site_count; i++) {
        uint32_t calls = i < m->use_count && m->op == b->facts.op ? m->uses[i].calls : 0;
        r->sites[i].sound = r->sites[i].probes_sound + share * (calls > 0 ? calls - 1 : 0);
    }
}

/* Nearly every call runs an accessor, so a bug there would leave few calls sound. */
static double accessor_share(const ranking *r)
{
    double wrong_share = r->wrong / (r->wrong + r->probes_sound);
    return fmin(1, ACCESSOR_SHARE + 3 * wrong_share);
}

static void follow_lead(ranking *r, breach_lead lead)
{
    const traced_program *p = r->program;
    double weight = lead.weight;
    for (uint32_t frame = lead.frame; frame != 0; frame = p->frames[frame].caller) {
        uint32_t site = p->frames[frame].site;
        bool passes_on = p->sites[site].in_accessor && !(lead.is_direct && frame == lead.frame);
        r->sites[site].lead =
            fmax(r->sites[site].lead, weight * (passes_on ? accessor_share(r) : 1));
        weight *= passes_on ? 1 : CALLER_SHARE;
    }
}

static bool same_function(const code_place *a, const code_place *b)
{
    return text_equal(a->function, b->function) && text_equal(a->path, b->path);
}

static double coverage_of(const ranking *r, const site_score *site)
{
    return site->ran ? site->wrong / sqrt(r->wrong * (site->wrong + site->sound)) : 0;
}

static void score_sites(ranking *r, const breach *b, const code_trail *trail)
{
    const traced_program *p = r->program;
    double best = 1e-9;
    for (uint32_t i = 0; i < p->site_count; i++)
        best = p->sites[i].place.path ? fmax(best, coverage_of(r, &r->sites[i])) : best;
    for (uint32_t i = 0; i < p->site_count; i++) {
        const code_place *place = &p->sites[i].place;
        site_score *site = &r->sites[i];
        if (!place->path)
            continue;
        double coverage = coverage_of(r, site) / best;
        /* A call that missed a hole goes on to grow the heap, which is not its fault. */
        double weight = b->facts.rule == RULE_MISSED_HOLE ? COVERAGE_WEIGHT / 3 : COVERAGE_WEIGHT;
        site->score = site->lead + weight * coverage * coverage * sqrt(best);
        if (text_equal(place->function, p->build.interface->functions[CALL_INIT]))
            site->score += b->init_weight * (p->sites[i].width ? 1 + 1e-4 * place->line : 0.8);
        if (trail->count > 0 && trail->places->line == place->line &&
            same_function(trail->places, place) && b->facts.rule >= RULE_PAYLOAD_STORE)
            site->score += TRAIL_WEIGHT;
    }
}

static void choose_suspects(ranking *r, blame *found)
{
    const traced_program *p = r->program;
    while (found->count < MAX_SUSPECTS) {
        uint32_t best = 0;
        for (uint32_t i = 0; i < p->site_count; i++)
            best = r->sites[i].score > r->sites[best].score ? i : best;
        if (best == 0)
            return;
        const code_place *chosen = &p->sites[best].place;
        found->suspects[found->count++] = code_place_copy(chosen);
        for (uint32_t i = 0; i < p->site_count; i++) {
            const code_place *place = &p->sites[i].place;
            if (place->path && same_function(place, chosen))
                r->sites[i].score *= abs((int)place->line - (int)chosen->line) <= NEARBY_LINES
                                         ? 0
                                         : SAME_FUNCTION_SHARE;
        }
    }
}

static bool is_telltale(const ranking *r, uint32_t site)
{
    const site_score *s = &r->sites[site];
    return r->program->sites[site].place.path && s->ran && s->same_rule == r->same_rule &&
           s->probes_sound * 4 <= s->same_rule;
}

static void find_branch(const ranking *r, blame *found)
{
    const traced_program *p = r->program;
    const code_place *first = NULL;
    bool has_other_ways = false;
    for (uint32_t i = 0; i < p->site_count && found->count > 0; i++) {
        const code_place *place = &p->sites[i].place;
        if (!place->path || !same_function(place, &found->suspects[0]))
            continue;
        has_other_ways |= r->sites[i].probes_sound * 4 > r->same_rule;
        if (!is_telltale(r, i))
            continue;
        first = first && first->line < place->line ? first : place;
        found->branch_end = place->line > found->branch_end ? place->line : found->branch_end;
        if (r->sites[i].probes_sound > found->sound_calls_in_branch)
            found->sound_calls_in_branch = r->sites[i].probes_sound;
    }
    found->wrong_calls = r->same_rule;
    found->sound_calls = r->probes_sound;
    if (first && has_other_ways && r->same_rule >= FEWEST_WRONG_CALLS)
        found->branch = code_place_copy(first);
}

blame blame_rank(allocator_survey *s, const inspection *in, const breach *b,
                 const code_trail *trail)
{
    ranking r = {&s->program, .sites = must_calloc(s->program.site_count, sizeof *r.sites)};
    blame found = {0};
    count_calls(&r, s, in, b);
    for (unsigned i = 0; i < b->lead_count; i++)
        follow_lead(&r, b->leads[i]);
    score_sites(&r, b, trail);
    if (b->facts.rule != RULE_HEAP_TOO_SMALL || b->facts.is_wasteful) {
        choose_suspects(&r, &found);
        find_branch(&r, &found);
    }
    free(r.sites);
    return found;
}

void blame_free(blame *b)
{
    for (unsigned i = 0; i < b->count; i++)
        code_place_free(&b->suspects[i]);
    code_place_free(&b->branch);
}
