/* Where memory goes: the first call to waste it in each way, and which way has wasted most. */
#include "driver/study/inspection.h"

/* More than any header, padding and remainder too small to split off. */
enum { GENEROUS_OVERHEAD = 128, SEARCH_STEPS = 12 };

/* A block that stays marked used on purpose is written to, or its address is kept somewhere. */
static bool is_put_aside(const heap_mirror *m, const heap_block *b)
{
    enum { TAG_REACH = 16 };
    for (uint32_t back = 0; back < mirror_step_count(m); back++) {
        const call_step *step = mirror_step(m, back);
        if (step->kind == EVENT_STORE &&
            (step->address + TAG_REACH - b->at < b->size ||
             step->value + TAG_REACH - b->at <= TAG_REACH ||
             step->value + TAG_REACH - (b->at - m->heap_start) <= TAG_REACH))
            return true;
    }
    return m->step_count > MIRROR_STEPS;
}

static void check_leak(inspection *in)
{
    heap_mirror *m = &in->mirror;
    const heap_layout *l = &in->known->layout;
    for (const heap_block *b = in->walk.blocks; b < in->walk.blocks + in->walk.count; b++) {
        uint64_t header = b->at - l->header;
        bool was_given_up = b->at == m->argument;
        if (!b->used || b->live != OP_NONE || m->op == OP_INIT || b->at == m->result ||
            !(was_given_up || mirror_is_fresh(m, mirror_word(m, header).origin)))
            continue;
        breach leak = breach_begin(m, RULE_LEAK, header);
        leak.facts.block = b->at;
        leak.facts.found = b->size;
        leak.facts.may_be_meant = !was_given_up || is_put_aside(m, b);
        breach_suspect_writer(&leak, m, header, 1);
        if (was_given_up)
            breach_suspect_recent(&leak, m, 0, 1);
        inspection_note(in, &leak);
    }
}

static void check_merged(inspection *in)
{
    heap_mirror *m = &in->mirror;
    uint32_t header = in->known->layout.header;
    for (size_t i = 1; i < in->walk.count; i++) {
        const heap_block *b = &in->walk.blocks[i];
        if (b->used || b[-1].used ||
            !(mirror_is_fresh(m, mirror_word(m, b->at - header).origin) ||
              mirror_is_fresh(m, mirror_word(m, b[-1].at - header).origin)))
            continue;
        breach apart = breach_begin(m, RULE_UNMERGED, 0);
        apart.facts.block = b[-1].at;
        apart.facts.other = b->at;
        breach_suspect_writer(&apart, m, b->at - header, 0.8);
        breach_suspect_writer(&apart, m, b[-1].at - header, 0.8);
        breach_suspect_recent(&apart, m, 0, 0.5);
        inspection_note(in, &apart);
        return;
    }
}

static void check_size(inspection *in, const heap_block *given)
{
    heap_mirror *m = &in->mirror;
    uint64_t request = mirror_op(m).size;
    if (given->size < request + request / 2 + GENEROUS_OVERHEAD)
        return;
    breach b = breach_begin(m, RULE_OVERSIZED, given->at - in->known->layout.header);
    b.facts.block = given->at;
    b.facts.found = given->size;
    breach_suspect_writer(&b, m, b.facts.word, 0.7);
    inspection_suspect_opening(in, &b, 1);
    inspection_note(in, &b);
}

static bool frame_is_within(const traced_program *p, uint32_t frame, uint32_t caller)
{
    while (frame != 0 && frame != caller)
        frame = p->frames[frame].caller;
    return frame == caller;
}

/* The search is the last thing that the call did before it went to grow the heap. */
static void suspect_search(breach *b, const heap_mirror *m)
{
    const traced_program *p = m->program;
    uint32_t back = 0;
    while (back < mirror_step_count(m) && mirror_step(m, back)->kind != EVENT_GROW)
        back++;
    uint32_t growing = back < mirror_step_count(m) ? mirror_step(m, back)->caller : 0;
    uint32_t entry = growing;
    while (p->frames[entry].caller != 0) {
        growing = entry;
        entry = p->frames[entry].caller;
    }
    while (growing != entry && back < mirror_step_count(m) &&
           (frame_is_within(p, mirror_step(m, back)->caller, growing) ||
            mirror_step(m, back)->caller == entry))
        back++;
    breach_suspect_recent(b, m, back, 1);
    double weight = 0.95;
    for (uint32_t end = back + SEARCH_STEPS; back < end && back < mirror_step_count(m);
         back++, weight *= 0.97)
        if (mirror_step(m, back)->kind == EVENT_LOAD)
            breach_suspect(b, mirror_frame(m, mirror_step(m, back)), weight);
}

static void check_search(inspection *in, uint64_t needed)
{
    const heap_walk *before = inspection_heap_before(in);
    for (size_t i = 0; before && in->growth.facts.rule && i < before->count; i++) {
        const heap_block *hole = &before->blocks[i];
        if (hole->used || hole->size < needed)
            continue;
        breach b = in->growth;
        b.facts.rule = RULE_MISSED_HOLE;
        b.facts.block = hole->at;
        b.facts.expected = hole->size;
        b.lead_count = 0;
        suspect_search(&b, &in->mirror);
        if (!hole->listed_by && in->known->layout.root_count == 0)
            breach_suspect(&b, mirror_word(&in->mirror, hole->at).origin.frame, 0.7);
        inspection_note(in, &b);
        return;
    }
}

static void keep_sure_waste(inspection *in)
{
    bool is_free = mirror_op(&in->mirror).kind == OP_FREE && in->mirror.argument;
    if (in->sure_waste.facts.rule || !in->is_sound)
        return;
    if (inspection_has_now(in, RULE_LEAK) && !in->now[RULE_LEAK].facts.may_be_meant && !is_free &&
        in->known->layout.marks_free)
        in->sure_waste = in->now[RULE_LEAK];
    if (inspection_has_now(in, RULE_UNMERGED) && is_free && in->known->layout.forgets_to_merge)
        in->sure_waste = in->now[RULE_UNMERGED];
    if (inspection_has_now(in, RULE_UNLISTED))
        in->sure_waste = in->now[RULE_UNLISTED];
}

void shortage_check_heap(inspection *in)
{
    heap_mirror *m = &in->mirror;
    if (!inspection_follows_layout(in) || in->walked_op != m->op || !in->walk.whole)
        return;
    check_leak(in);
    check_merged(in);
    const heap_block *given = walk_find(&in->walk, &in->known->layout, m->result);
    if (given && given->at == m->result && m->result != m->argument) {
        check_size(in, given);
        check_search(in, given->size);
    }
    if (in->was_refused && !m->result)
        check_search(in,
                     mirror_op(m).size + 2 * (uint64_t)layout_overhead(&in->known->layout) + 16);
    keep_sure_waste(in);
}

typedef struct {
    uint64_t bytes[RULE_COUNT]; /* that each rule's breaches could account for */
    uint64_t holes;
} waste_census;

static waste_census take_census(const inspection *in)
{
    const heap_walk *w = &in->walk;
    const heap_layout *l = &in->known->layout;
    waste_census census = {0};
    for (size_t i = 0; i < w->count; i++) {
        const heap_block *b = &w->blocks[i];
        bool touches = (i > 0 && !b[-1].used) || (i + 1 < w->count && !b[1].used);
        if (b->used && b->live == OP_NONE)
            census.bytes[RULE_LEAK] += b->size;
        else if (b->used)
            census.bytes[RULE_OVERSIZED] += b->size - in->mirror.trace->ops[b->live].size;
        else if (l->link_count > 0 && !b->listed_by)
            census.bytes[RULE_UNLISTED] += b->size;
        else if (touches)
            census.bytes[RULE_UNMERGED] += b->size;
        else
            census.bytes[RULE_MISSED_HOLE] += b->size;
    }
    return census;
}

breach shortage_verdict(inspection *in)
{
    const heap_mirror *m = &in->mirror;
    uint64_t request = mirror_op(m).size, increment = in->growth.facts.found;
    uint64_t limit = m->program->settings.course->heap;
    breach growth = in->growth;
    growth.call = in->call_count - 1;
    for (unsigned i = 0;
         inspection_has_now(in, RULE_MISSED_HOLE) && i < in->now[RULE_MISSED_HOLE].lead_count; i++)
        breach_suspect(&growth, in->now[RULE_MISSED_HOLE].leads[i].frame,
                       1.4 * in->now[RULE_MISSED_HOLE].leads[i].weight);
    if (in->was_refused && ((int64_t)increment < 0 || increment > 2 * request + limit / 2))
        return growth;

    breach full = growth;
    full.facts.rule = RULE_HEAP_TOO_SMALL;
    full.facts.expected = m->live_bytes + request;
    full.facts.other = m->heap_size;
    uint64_t waste = m->heap_size - m->live_bytes;
    if (in->was_refused &&
        (m->live_bytes >= m->heap_size || waste < (m->heap_size + increment) / 4))
        return full;
    full.facts.is_wasteful = true;
    if (!inspection_follows_layout(in) || !in->walk.whole)
        return in->was_refused ? full : (breach){0};

    waste_census census = take_census(in);
    const breach *worst = NULL;
    for (int rule = 0; rule < RULE_COUNT; rule++)
        if (in->first[rule].facts.rule && census.bytes[rule] > waste / 4 &&
            (!worst || census.bytes[rule] > census.bytes[worst->facts.rule]))
            worst = &in->first[rule];
    /* Holes that touch only because each was passed over are the search's fault. */
    if (worst && worst->facts.rule == RULE_UNMERGED && in->first[RULE_MISSED_HOLE].facts.rule &&
        in->first[RULE_MISSED_HOLE].facts.op < worst->facts.op)
        worst = &in->first[RULE_MISSED_HOLE];
    return worst ? *worst : in->was_refused ? full : (breach){0};
}
