/* Links, list heads, rovers and size classes. */
#include "driver/study/infer.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

/* Links are looked for from 32 bytes before a payload to 32 after it. */
enum {
    POSITIONS = 16,
    LOWEST_POSITION = -32,
    BIAS_REACH = 32,
    FEWEST_LINKS = 4,
    FEWEST_BRANCHES = 40
};

static const struct {
    link_base base;
    uint32_t scale;
} LINK_FORMS[] = {{LINK_POINTER, 1}, {LINK_OFFSET, 1},   {LINK_OFFSET, 4},   {LINK_OFFSET, 8},
                  {LINK_OFFSET, 16}, {LINK_RELATIVE, 1}, {LINK_RELATIVE, 4}, {LINK_RELATIVE, 8}};
enum { LINK_FORM_COUNT = sizeof LINK_FORMS / sizeof *LINK_FORMS };

typedef struct {
    const heap_layout *layout;
    heap_walk walk;
    tally codes; /* by position, form and bias */
    uint32_t values[POSITIONS], wide[POSITIONS];
    habit written[POSITIONS]; /* in a new hole */
} link_votes;

static uint64_t link_key(uint64_t position, uint64_t form, int64_t bias)
{
    return position << 40 | form << 32 | (uint32_t)(bias + BIAS_REACH);
}

/*
 * Each reading by which the value would lead to another hole gets a vote; so does one that leads to
 * a block just taken, which a bug may have left on the list. A size leads to the next block.
 */
static void vote_on_value(link_votes *v, const heap_mirror *m, const heap_block *hole,
                          unsigned position, uint32_t value)
{
    const heap_walk *w = &v->walk;
    for (const heap_block *other = w->blocks; other < w->blocks + w->count; other++) {
        bool counts =
            other != hole && (!other->used || (other->live == m->op && other != hole + 1));
        for (unsigned form = 0; counts && form < LINK_FORM_COUNT; form++) {
            link_base base = LINK_FORMS[form].base;
            uint64_t from = base == LINK_POINTER  ? 0
                            : base == LINK_OFFSET ? m->heap_start
                                                  : hole->at;
            int64_t bias = (int32_t)(uint32_t)(other->at - from - value * LINK_FORMS[form].scale);
            int64_t most = BIAS_REACH + (base == LINK_OFFSET ? (int64_t)v->layout->first : 0);
            if (bias >= -BIAS_REACH && bias <= most)
                tally_add(&v->codes, link_key(position, form, bias), 1);
        }
    }
}

static void vote_on_links(void *context, heap_mirror *m)
{
    link_votes *v = context;
    const heap_layout *l = v->layout;
    heap_walk *w = &v->walk;
    if (!infer_walk(w, l, m))
        return;
    for (const heap_block *hole = w->blocks; hole < w->blocks + w->count; hole++) {
        int64_t end = (int64_t)hole->size - (l->footer ? l->footer : l->header);
        for (unsigned position = 0; !hole->used && position < POSITIONS; position++) {
            int64_t offset = LOWEST_POSITION + 4 * (int64_t)position;
            uint64_t address = hole->at + (uint64_t)offset, value;
            if (offset >= end || offset == -(int64_t)l->header ||
                (l->footer && offset < -(int64_t)l->header))
                continue;
            bool is_set = mirror_read(m, address, 4, &value) && infer_is_fresh(m, address);
            if (infer_is_fresh(m, hole->at - l->header))
                habit_note(&v->written[position], is_set);
            if (!is_set || value == 0)
                continue;
            v->values[position]++;
            v->wide[position] += mirror_width_at(m, address) == 8;
            vote_on_value(v, m, hole, position, (uint32_t)value);
        }
    }
}

/* A word beside the link that every new hole gets, but only ever as NULL, was meant as a link too.
 */
static void assume_back_link(heap_layout *l, const link_votes *v)
{
    link_code back = l->links[LINK_FORWARD];
    int32_t forward = back.position;
    for (int side = -1; side <= 1 && l->link_count == 1; side += 2) {
        back.position = forward + side * (int32_t)back.width;
        uint32_t position = (uint32_t)(back.position - LOWEST_POSITION) / 4;
        if (position < POSITIONS && habit_holds(v->written[position], 70) &&
            v->values[position] < v->written[position].kept / 4) {
            l->links[l->link_count++] = back;
            l->lists_are_doubtful = true;
        }
    }
}

static void find_links(heap_layout *l, const probe_set *probes)
{
    link_votes v = {.layout = l};
    probes_watch(probes, (mirror_watcher){&v, .after_call = vote_on_links});
    tally_entry winners[POSITIONS];
    uint32_t most = 0;
    for (unsigned position = 0; position < POSITIONS; position++) {
        winners[position] =
            tally_winner(&v.codes, (uint64_t)position << 40, (uint64_t)(position + 1) << 40);
        bool is_relative = LINK_FORMS[winners[position].key >> 32 & 0xff].base == LINK_RELATIVE;
        if (!habit_holds((habit){winners[position].count, v.values[position]},
                         is_relative ? 60 : 25) ||
            !habit_holds(v.written[position], 15))
            winners[position].count = 0;
        most = winners[position].count > most ? winners[position].count : most;
    }
    for (unsigned position = 0; position < POSITIONS; position++) {
        bool is_wide = 2 * v.wide[position] > v.values[position];
        tally_entry best = winners[position];
        if (best.count < FEWEST_LINKS || best.count < most / 16)
            continue;
        unsigned form = best.key >> 32 & 0xff;
        l->has_other_links |= l->link_count == 2;
        if (l->link_count < 2)
            l->links[l->link_count++] = (link_code){
                LINK_FORMS[form].base, LINK_FORMS[form].scale, is_wide ? 8 : 4,
                (int32_t)(uint32_t)best.key - BIAS_REACH, LOWEST_POSITION + 4 * (int32_t)position};
        position += is_wide; /* its upper half is no link */
    }
    if (l->link_count == 1)
        assume_back_link(l, &v);
    l->has_link_words = habit_holds(v.written[-LOWEST_POSITION / 4], 15) || l->link_count > 0;
    tally_free(&v.codes);
    walk_free(&v.walk);
}

/* A root points at a payload, at a header, or is written as one of the links is. */
enum { ROOT_CODES = 4 };

typedef struct {
    heap_root root;
    uint32_t targets[ROOT_CODES][TARGET_KINDS]; /* of each value that it was given */
    uint32_t changes;
} root_votes;

typedef struct {
    const heap_layout *layout;
    heap_walk walk;
    link_code codes[ROOT_CODES];
    unsigned code_count;
    root_votes *roots;
    uint32_t root_count;
    tally numbers;
    habit mutual;
} outside_votes;

static root_votes *votes_for_word(outside_votes *v, const heap_mirror *m, uint64_t address)
{
    bool in_heap = shadow_covers(&m->heap, address);
    heap_root root = {in_heap, .offset = address - (in_heap ? m->heap_start : m->bias)};
    uint64_t key = 2 * root.offset + in_heap;
    if (tally_count(&v->numbers, key) == 0) {
        v->roots = must_grow(v->roots, v->root_count, sizeof *v->roots);
        v->roots[v->root_count++] = (root_votes){.root = root};
        tally_add(&v->numbers, key, v->root_count);
    }
    return &v->roots[tally_count(&v->numbers, key) - 1];
}

static void vote_on_roots(void *context, heap_mirror *m)
{
    outside_votes *v = context;
    const heap_layout *l = v->layout;
    heap_walk *w = &v->walk;
    if (!infer_walk(w, l, m))
        return;
    for (size_t i = 0; i < walk_outside_count(l, m); i++) {
        uint64_t address = walk_outside_word(m, i);
        if (!infer_is_fresh(m, address))
            continue;
        root_votes *of_word = votes_for_word(v, m, address);
        of_word->changes += m->op != OP_INIT;
        for (unsigned c = 0; c < v->code_count; c++)
            of_word->targets[c][walk_follow(w, l, m, v->codes[c], address).kind]++;
    }
    for (const heap_block *b = w->blocks; l->link_count == 2 && b < w->blocks + w->count; b++) {
        for (unsigned link = 0; !b->used && link < 2; link++) {
            link_target next = walk_link(w, l, m, b, link);
            if (next.kind == TARGET_HOLE && infer_is_fresh(m, link_address(l, b, link)))
                habit_note(&v->mutual, walk_link(w, l, m, next.block, !link).at == b->at);
        }
    }
}

static void choose_root(heap_layout *l, const outside_votes *v, const root_votes *of_word)
{
    heap_root root = of_word->root;
    uint32_t best = 0;
    for (unsigned c = 0; c < v->code_count; c++) {
        const uint32_t *to = of_word->targets[c];
        uint32_t blocks = to[TARGET_HOLE] + to[TARGET_LIVE] + to[TARGET_END];
        habit sensible = {blocks, blocks + to[TARGET_INSIDE] + to[TARGET_WILD]};
        if (blocks <= best || !habit_holds(sensible, 70))
            continue;
        best = blocks;
        root.code = v->codes[c];
        root.is_head = l->has_link_words && habit_holds((habit){to[TARGET_HOLE], blocks}, 70);
    }
    if (best == 0 || of_word->changes == 0 || (!root.is_head && best < FEWEST_LINKS))
        return;
    l->roots = must_grow(l->roots, l->root_count, sizeof *l->roots);
    l->roots[l->root_count++] = root;
}

static void find_roots(heap_layout *l, const probe_set *probes)
{
    uint32_t width = probes->program->build.request.bits / 8;
    outside_votes v = {
        l, .code_count = 2,
        .codes = {{LINK_POINTER, 1, width, 0, 0}, {LINK_POINTER, 1, width, (int32_t)l->header, 0}}};
    for (unsigned link = 0; link < l->link_count && link <= LINK_BACK; link++)
        v.codes[v.code_count++] = l->links[link];
    probes_watch(probes, (mirror_watcher){&v, .after_call = vote_on_roots});
    /* The two links of a tree never lead back to each other; those of a faulty list do at times. */
    l->has_other_links |=
        v.mutual.seen >= FEWEST_BRANCHES && !l->lists_are_doubtful && !habit_holds(v.mutual, 5);
    l->lists_are_doubtful |= v.mutual.seen > 0 && !habit_holds(v.mutual, 60);
    l->link_count = l->has_other_links ? 0 : l->link_count;
    for (uint32_t i = 0; i < v.root_count && !l->has_other_links; i++)
        choose_root(l, &v, &v.roots[i]);
    free(v.roots);
    tally_free(&v.numbers);
    walk_free(&v.walk);
}

typedef struct {
    heap_layout *layout;
    heap_walk walk;
    uint32_t reached;
    habit listed[BLOCK_KINDS], circular, no_back_link, leads_to_hole;
    uint64_t least, most;
} list_votes;

static void vote_on_head(list_votes *v, const heap_mirror *m, heap_root *head)
{
    const heap_layout *l = v->layout;
    link_target first = walk_follow(&v->walk, l, m, head->code, root_address(head, m)),
                next = first;
    if (first.kind != TARGET_HOLE || !infer_is_fresh(m, root_address(head, m)))
        return;
    head->least = first.block->size - 1 < head->least - 1 ? first.block->size : head->least;
    head->most = first.block->size > head->most ? first.block->size : head->most;
    if (l->link_count == 2) {
        target_kind back = walk_link(&v->walk, l, m, first.block, LINK_BACK).kind;
        habit_note(&v->no_back_link, back == TARGET_NONE);
    }
    size_t steps = 0;
    do
        next = walk_link(&v->walk, l, m, next.block, LINK_FORWARD);
    while (next.kind == TARGET_HOLE && next.at != first.at && ++steps < v->walk.count);
    habit_note(&v->circular, next.at == first.at);
}

static void vote_on_lists(void *context, heap_mirror *m)
{
    list_votes *v = context;
    heap_layout *l = v->layout;
    heap_walk *w = &v->walk;
    if (!infer_walk(w, l, m))
        return;
    walk_lists(w, l, m);
    for (heap_root *root = l->roots; root < l->roots + l->root_count; root++)
        if (root->is_head)
            vote_on_head(v, m, root);
    for (size_t i = 0; i < w->count; i++) {
        const heap_block *b = &w->blocks[i];
        v->reached += b->listed_by != 0;
        if (!b->used && infer_is_fresh(m, b->at - l->header))
            habit_note(&v->listed[walk_kind(w, i)], b->listed_by);
        if (!b->listed_by)
            continue;
        v->least = b->size - 1 < v->least - 1 ? b->size : v->least;
        link_target after = walk_link(w, l, m, b, LINK_FORWARD);
        target_kind next = after.kind;
        if (next == TARGET_HOLE && b->size > v->most &&
            (l->link_count == 1 || walk_link(w, l, m, after.block, LINK_BACK).at == b->at))
            v->most = b->size;
        if (infer_is_fresh(m, link_address(l, b, LINK_FORWARD)))
            habit_note(&v->leads_to_hole,
                       next == TARGET_HOLE || next == TARGET_NONE || next == TARGET_END);
    }
}

static list_votes list_votes_of(heap_layout *l, const probe_set *probes)
{
    list_votes v = {.layout = l};
    probes_watch(probes, (mirror_watcher){&v, .after_call = vote_on_lists});
    walk_free(&v.walk);
    return v;
}

static void swap_links(heap_layout *l)
{
    link_code forward = l->links[LINK_FORWARD];
    l->links[LINK_FORWARD] = l->links[LINK_BACK];
    l->links[LINK_BACK] = forward;
}

/* Whether the heads, but for a few, were given sizes that no other was. */
static bool has_classes(const heap_layout *l)
{
    habit apart = {0};
    for (const heap_root *a = l->roots; a < l->roots + l->root_count; a++)
        for (const heap_root *b = l->roots; b < a; b++)
            if (a->most && b->most)
                habit_note(&apart, a->most < b->least || b->most < a->least);
    return habit_holds(apart, 100);
}

void infer_lists(heap_layout *l, const probe_set *probes)
{
    find_links(l, probes);
    find_roots(l, probes);
    l->lists_are_doubtful |= l->link_count == 0 && l->has_link_words;
    if (l->link_count == 0)
        return;
    list_votes v = list_votes_of(l, probes);
    if (l->link_count == 2) { /* the forward link is the one by which the heads reach more */
        swap_links(l);
        list_votes swapped = list_votes_of(l, probes);
        if (swapped.reached > v.reached)
            v = swapped;
        else
            swap_links(l);
    }
    l->is_circular = habit_holds(v.circular, 50);
    l->first_has_no_back_link = habit_holds(v.no_back_link, 30);
    l->is_listed[BLOCK_HOLE] = habit_holds(v.listed[BLOCK_HOLE], 20);
    l->is_listed[BLOCK_LAST_HOLE] = habit_holds(v.listed[BLOCK_LAST_HOLE], 30);
    l->least_listed = v.least;
    l->most_listed = v.most;
    l->has_classes = has_classes(l);
    l->lists_are_doubtful |= !habit_holds(v.leads_to_hole, 80);
}
