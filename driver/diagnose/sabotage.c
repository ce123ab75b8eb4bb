#include "driver/diagnose/sabotage.h"

#include <stdlib.h>

/* Blocks of one size, so that the holes share a list. Every fourth is freed. */
enum { SETTING_BLOCKS = 17, HOLE_SPACING = 4, SIZE_ERROR = 16 };

static trace setting_of(uint64_t size)
{
    trace_builder builder = {0};
    for (uint32_t id = 0; id < SETTING_BLOCKS; id++)
        free(trace_add(&builder, OP_ALLOC, id, size, TRACE_FIRST_LINE + builder.built.count));
    for (uint32_t id = HOLE_SPACING; id + 1 < SETTING_BLOCKS; id += HOLE_SPACING)
        free(trace_add(&builder, OP_FREE, id, 0, TRACE_FIRST_LINE + builder.built.count));
    return trace_finish(&builder, "sabotage");
}

typedef struct {
    sabotage_plan *plan;
    const heap_layout *l;
    const heap_mirror *m;
    heap_walk walk;
    bool holes_never_touch;
} saboteur;

static void begin_damage(saboteur *s, sabotage_kind kind)
{
    s->plan->all[s->plan->count++] = (sabotage){.kind = kind};
}

static void poke(saboteur *s, uint64_t address, uint64_t value, unsigned width)
{
    sabotage *damage = &s->plan->all[s->plan->count - 1];
    for (unsigned done = 0; done < width && done < sizeof value && damage->count < MAX_POKES;
         done += 4)
        damage->pokes[damage->count++] = (runner_poke){
            (uint32_t)(address + done - s->m->heap_start), (uint32_t)(value >> 8 * done)};
}

static uint32_t word_at(const saboteur *s, uint64_t address)
{
    return mirror_word(s->m, address).value;
}

static void poke_size(saboteur *s, uint64_t tag_address, uint32_t bytes_more)
{
    poke(s, tag_address,
         word_at(s, tag_address) + bytes_more * s->l->code.divisor / s->l->code.multiplier, 4);
}

/* A target of 0 is NULL. */
static void poke_link(saboteur *s, const heap_block *hole, unsigned link, uint64_t target)
{
    link_code code = s->l->links[link];
    uint64_t base = code.base == LINK_POINTER  ? 0
                    : code.base == LINK_OFFSET ? s->m->heap_start
                                               : hole->at;
    int64_t value = (int64_t)(target - base - (uint64_t)(int64_t)code.bias) / (int64_t)code.scale;
    poke(s, link_address(s->l, hole, link), target ? (uint64_t)value : 0, code.width);
}

/* A used block becomes a hole, or a hole a used block, in every tag that tells of it. */
static void turn_over(saboteur *s, const heap_block *b)
{
    const heap_layout *l = s->l;
    uint64_t next = b->at + b->size;
    uint32_t flip = l->flag == l->header && l->footer_has_flag ? l->flag_bit : 0;
    poke(s, b->at - l->flag, word_at(s, b->at - l->flag) ^ l->flag_bit, 4);
    if (l->has_footer[b->used ? BLOCK_HOLE : BLOCK_USED]) {
        uint32_t tag = word_at(s, b->at - l->header);
        poke(s, next - l->footer, l->footer_has_flag ? tag ^ flip : tag & ~l->code.flags,
             l->footer - l->header < 8 ? 4 : 8);
    }
    if (l->previous_bit)
        poke(s, next - l->header, word_at(s, next - l->header) ^ l->previous_bit, 4);
    if (l->previous_bit && l->has_footer[BLOCK_USED] &&
        word_at(s, next + b[1].size - l->footer) == word_at(s, next - l->header))
        poke(s, next + b[1].size - l->footer, word_at(s, next - l->header) ^ l->previous_bit, 4);
}

static void damage_tags(saboteur *s, const heap_block *hole, const heap_block *used)
{
    const heap_layout *l = s->l;
    for (int in_use = 0; in_use < 2; in_use++) {
        const heap_block *b = in_use ? used : hole;
        if (l->has_footer[in_use ? BLOCK_USED : BLOCK_HOLE] && !l->footer_is_doubtful) {
            begin_damage(s, SABOTAGE_FOOTER);
            poke_size(s, b->at + b->size - l->footer, SIZE_ERROR);
        }
        begin_damage(s, SABOTAGE_SIZE);
        poke_size(s, b->at - l->header, SIZE_ERROR);
    }
}

static void damage_lists(saboteur *s, const heap_block *hole, const heap_block *used)
{
    const heap_layout *l = s->l;
    begin_damage(s, SABOTAGE_LINK);
    poke_link(s, hole, LINK_FORWARD, s->walk.stop + 4 * SIZE_ERROR);
    if (l->link_count == 2) {
        begin_damage(s, SABOTAGE_LINK);
        poke_link(s, hole, LINK_BACK, walk_link(&s->walk, l, s->m, hole, LINK_FORWARD).at);
    }
    begin_damage(s, SABOTAGE_USED_ON_LIST);
    turn_over(s, hole);
    begin_damage(s, SABOTAGE_HOLE_OFF_LIST);
    turn_over(s, used);
    for (unsigned link = 0; link < l->link_count; link++)
        poke_link(s, used, link, 0);
}

/* The new hole is listed next to the old one, so that only their touching is wrong. */
static void damage_merging(saboteur *s, const heap_block *hole, bool has_lists)
{
    const heap_layout *l = s->l;
    begin_damage(s, SABOTAGE_ADJACENT_HOLES);
    turn_over(s, hole + 1);
    if (!has_lists)
        return;
    const heap_block *after = walk_link(&s->walk, l, s->m, hole, LINK_FORWARD).block;
    poke_link(s, hole, LINK_FORWARD, hole[1].at);
    poke_link(s, hole + 1, LINK_FORWARD, after->at);
    if (l->link_count == 2) {
        poke_link(s, hole + 1, LINK_BACK, hole->at);
        poke_link(s, after, LINK_BACK, hole[1].at);
    }
}

/* A hole with three live blocks after it; on a list, one with a hole after it and before it. */
static const heap_block *choose_hole(const saboteur *s, bool has_lists)
{
    const heap_walk *w = &s->walk;
    const heap_block *chosen = NULL;
    for (const heap_block *b = w->blocks; w->count > 3 && b < w->blocks + w->count - 3; b++) {
        if (b->used || b[1].live == OP_NONE || b[2].live == OP_NONE || b[3].live == OP_NONE ||
            b[1].size != b->size)
            continue;
        if (has_lists &&
            (!b->listed_by || walk_link(w, s->l, s->m, b, LINK_FORWARD).kind != TARGET_HOLE))
            continue;
        if (!chosen ||
            (s->l->link_count == 2 && walk_link(w, s->l, s->m, b, LINK_BACK).kind == TARGET_HOLE))
            chosen = b;
    }
    return chosen;
}

static void plan_at_end(void *context, heap_mirror *m)
{
    saboteur *s = context;
    const heap_layout *l = s->l;
    if (m->op + 1 != m->trace->count)
        return;
    bool has_lists = l->link_count > 0 && !l->lists_are_doubtful;
    s->m = m;
    walk_heap(&s->walk, l, m);
    if (has_lists)
        walk_lists(&s->walk, l, m);
    const heap_block *hole = s->walk.whole && !m->blind ? choose_hole(s, has_lists) : NULL;
    if (!hole)
        return;
    damage_tags(s, hole, hole + 2);
    if (has_lists)
        damage_lists(s, hole, hole + 2);
    if (s->holes_never_touch && (has_lists || l->link_count == 0))
        damage_merging(s, hole, has_lists);
}

/* If they can in a sound heap, as after a realloc, a checker is right to let them. */
static bool holes_never_touch(const allocator_survey *s)
{
    for (unsigned i = 0; i < PROBE_COUNT; i++)
        if (s->inspections[i]->first[RULE_UNMERGED].facts.rule)
            return false;
    return s->known.layout.merges;
}

/* Small blocks may be kept in slabs or caches, so a larger size is tried next. */
sabotage_plan sabotage_plan_for(allocator_survey *s)
{
    static const uint64_t SIZES[] = {200, 1000, 72, 6000};
    const heap_layout *l = &s->known.layout;
    sabotage_plan plan = {0};
    for (size_t i = 0; l->understood && !l->has_other_links && plan.count == 0 &&
                       i < sizeof SIZES / sizeof *SIZES;
         i++) {
        trace_free(&plan.setting);
        plan.setting = setting_of(SIZES[i]);
        saboteur planner = {&plan, l, NULL, {0}, holes_never_touch(s)};
        heap_mirror m;
        mirror_begin(&m, &s->program, &plan.setting,
                     (mirror_watcher){&planner, .after_call = plan_at_end}, INT64_MAX);
        replay_plan once = program_plan(&s->program, &plan.setting);
        survey_replay(s, &m, &once);
        mirror_end(&m);
        walk_free(&planner.walk);
    }
    return plan;
}
