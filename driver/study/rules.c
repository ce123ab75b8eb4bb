/* The rules that a heap keeps between calls, as far as its layout has them. */
#include "driver/study/inspection.h"

typedef struct {
    inspection *in;
    heap_mirror *m;
    const heap_layout *l;
    heap_walk *w;
} heap_check;

static void suspect_header(const heap_check *c, breach *b, uint64_t block, double weight)
{
    breach_suspect_writer(b, c->m, block - c->l->header, weight);
    breach_suspect_writer(b, c->m, block - c->l->flag, weight);
}

/* The header is wrong, or the size that led to it is, or one a little before that. */
static void report_tiling(const heap_check *c, heap_rule rule)
{
    const heap_walk *w = c->w;
    breach b = breach_begin(c->m, rule, w->stop - c->l->header);
    b.facts.block = w->stop;
    b.facts.expected = layout_size(c->l, b.facts.found);
    b.facts.other = w->count > 0 ? w->blocks[w->count - 1].at : 0;
    bool is_fresh = mirror_is_fresh(c->m, b.facts.source);
    suspect_header(c, &b, w->stop, 1);
    for (size_t i = w->count, fresh = 0; i-- > 0 && w->count - i < 16 && fresh < 2;) {
        uint64_t header = w->blocks[i].at - c->l->header;
        if (mirror_is_fresh(c->m, mirror_word(c->m, header).origin))
            suspect_header(c, &b, w->blocks[i].at, fresh++ > 0 ? 0.4 : is_fresh ? 0.7 : 1);
    }
    breach_suspect_writer(&b, c->m, w->stop - c->l->footer, 0.6);
    if (rule == RULE_END_TAG)
        breach_suspect(&b, c->in->end_writer, 1.1);
    if (c->in->growth.facts.rule)
        breach_suspect(&b, c->in->growth.leads[0].frame, 0.5);
    if (c->in->lowest_store.size > 0 && c->in->lowest_store.source.op == OP_INIT &&
        c->in->lowest_store.address < c->m->heap_start + c->l->first - c->l->header &&
        c->l->root_count < 2)
        breach_suspect(&b, c->in->lowest_store.source.frame,
                       0.9); /* it took the prologue for a hole */
    if (rule == RULE_TILING && !c->in->is_sound)
        inspection_note(c->in, &b);
    else if (inspection_is_news(c->in, rule, b.facts.word))
        inspection_open(c->in, &b);
}

/* A payload within a used block that is nobody's lies in a slab, or some other inner structure. */
static void report_lost_block(const heap_check *c)
{
    const heap_mirror *m = c->m;
    for (uint32_t op = m->op + 1; op-- > 0;) {
        const heap_block *holder = m->live[op] ? walk_find(c->w, c->l, m->addresses[op]) : NULL;
        if (!m->live[op] || (holder && holder->live == op))
            continue;
        if (op == m->op &&
            (c->in->is_sound || (holder && holder->used && holder->live == OP_NONE))) {
            c->in->lost = true;
            return;
        }
        if (!holder || holder->at == m->addresses[op])
            return; /* the driver's own checks say it better */
        breach b = breach_begin(m, RULE_LIVE_LOST, holder->at - c->l->header);
        b.facts.owner = op;
        b.facts.block = m->addresses[op];
        b.facts.other = holder->at;
        b.facts.found = holder->size;
        suspect_header(c, &b, holder->at, 1);
        suspect_header(c, &b, b.facts.block, 0.6);
        if (holder > c->w->blocks)
            suspect_header(c, &b, holder[-1].at, 0.4);
        if (op == m->op)
            breach_suspect_recent(&b, m, 0, 0.7);
        inspection_note(c->in, &b);
        return;
    }
}

static void check_live(const heap_check *c, const heap_block *block)
{
    uint64_t request = c->m->trace->ops[block->live].size;
    if (block->live == c->m->op && block->size < layout_least_hole(c->l) &&
        c->in->undersized.lead_count == 0)
        inspection_suspect_opening(c->in, &c->in->undersized, 1.6);
    if (block->used && block->size >= request + layout_overhead(c->l))
        return;
    /* A payload may cover the footer of a used block, if that is never read. */
    bool covers_footer = block->used && block->size >= request + c->l->header;
    breach b = breach_begin(
        c->m, block->used ? RULE_LIVE_SMALL : RULE_LIVE_FREE,
        block->at + (covers_footer ? block->size - c->l->footer : -(uint64_t)c->l->header));
    b.facts.owner = block->live;
    b.facts.block = block->at;
    b.facts.found = block->size;
    b.facts.expected = layout_overhead(c->l);
    suspect_header(c, &b, block->at, block->used ? 0.7 : 1);
    if (block->live == c->m->op) {
        inspection_suspect_opening(c->in, &b, block->used ? 1 : 0);
        breach_suspect_recent(&b, c->m, 0, block->used ? 0.4 : 0.9);
    }
    if (!covers_footer || !c->in->is_sound)
        inspection_note(c->in, &b);
}

static void check_footer(const heap_check *c, const heap_block *block)
{
    const heap_layout *l = c->l;
    uint64_t address = block->at + block->size - l->footer, footer;
    if (block->size < l->least_with_footer ||
        (mirror_read(c->m, address, 4, &footer) && layout_size(l, footer) == block->size &&
         (!l->footer_has_flag || layout_says_used(l, footer) == block->used)) ||
        !inspection_is_news(c->in, RULE_FOOTER, address))
        return;
    breach b = breach_begin(c->m, RULE_FOOTER, address);
    b.facts.block = block->at;
    b.facts.expected = mirror_word(c->m, block->at - l->header).value;
    /* Which of two tags comes first is a matter of taste, if they are written together. */
    enum { TOGETHER_STEPS = 4 };
    uint32_t since_footer = mirror_steps_since_store(c->m, address);
    uint32_t since_header = mirror_steps_since_store(c->m, block->at - l->header);
    b.facts.was_just_written =
        since_footer != UINT32_MAX &&
        (since_footer < since_header || since_footer - since_header <= TOGETHER_STEPS);
    breach_suspect_writer(&b, c->m, address, b.facts.was_just_written ? 1 : 0.5);
    suspect_header(c, &b, block->at, b.facts.was_just_written ? 0.8 : 1);
    inspection_open(c->in, &b);
}

static void check_previous_bit(const heap_check *c, uint64_t at, const heap_block *before)
{
    const heap_layout *l = c->l;
    uint64_t tag;
    if (!mirror_read(c->m, at - l->header, 4, &tag) ||
        (((tag & l->previous_bit) != 0) == l->previous_means_used) == before->used ||
        !inspection_is_news(c->in, RULE_PREVIOUS_BIT, at - l->header))
        return;
    breach b = breach_begin(c->m, RULE_PREVIOUS_BIT, at - l->header);
    b.facts.block = at;
    b.facts.other = before->at;
    b.facts.target = before->used ? TARGET_LIVE : TARGET_HOLE;
    suspect_header(c, &b, at, 1);
    suspect_header(c, &b, before->at, mirror_is_fresh(c->m, b.facts.source) ? 0.5 : 1);
    inspection_open(c->in, &b);
}

/* Code that read a hole's links meant to take it off its list. */
static void suspect_unlinking(const heap_check *c, breach *b, uint64_t hole, double weight)
{
    for (unsigned link = 0; link < c->l->link_count; link++) {
        uint64_t address = link_address(c->l, &(heap_block){.at = hole}, link);
        if (c->l->link_count == 1 || link == LINK_BACK)
            breach_suspect_reader(b, c->m, address, weight);
    }
}

/* An old link was innocent: the store that took or swallowed its target made it stale. */
static void report_link(const heap_check *c, heap_rule rule, uint64_t word, const heap_block *from,
                        link_target to)
{
    if (!inspection_is_news(c->in, rule, word))
        return;
    breach b = breach_begin(c->m, rule, word);
    b.facts.block = from ? from->at : 0;
    b.facts.other = to.at;
    b.facts.target = to.kind;
    b.facts.expected = to.block ? to.block->at : 0;
    const heap_walk *before = inspection_heap_before(c->in);
    const heap_block *was = before ? walk_find(before, c->l, to.at) : NULL;
    bool was_block = was && was->at == to.at && (rule == RULE_ROVER || !was->used);
    bool is_fresh = mirror_is_fresh(c->m, b.facts.source);
    b.facts.was_just_written =
        !was_block && (is_fresh || to.kind == TARGET_UNWRITTEN || to.kind == TARGET_WILD);
    breach_suspect_writer(&b, c->m, word, was_block ? 0.6 : 1);
    if (to.block)
        suspect_header(c, &b, to.block->at, b.facts.was_just_written ? 0.6 : 1);
    if (rule == RULE_ROVER)
        breach_suspect_reader(&b, c->m, word, 1.2);
    else
        suspect_unlinking(c, &b, to.at, 1.1);
    if (from && !is_fresh) {
        breach_suspect_writer(&b, c->m, link_address(c->l, from, LINK_BACK), 1);
        suspect_header(c, &b, from->at, 0.3);
    }
    inspection_open(c->in, &b);
}

static bool is_astray(link_target to)
{
    return to.kind != TARGET_NONE && to.kind != TARGET_HOLE && to.kind != TARGET_END;
}

/* `before` is the hole or the root whose word leads to `hole`. */
static void check_back_link(const heap_check *c, const heap_block *hole, const heap_block *before,
                            uint64_t leading_word)
{
    const heap_layout *l = c->l;
    link_target back = walk_link(c->w, l, c->m, hole, LINK_BACK);
    uint64_t word = link_address(l, hole, LINK_BACK);
    bool is_right =
        before ? back.at == before->at
               : !(is_astray(back) && (l->first_has_no_back_link || back.kind == TARGET_UNWRITTEN));
    /* A hole that is kept aside may still hold the links that it had. */
    if (back.kind == TARGET_HOLE &&
        (before ? c->in->is_sound && !is_right : l->first_has_no_back_link))
        is_right = walk_link(c->w, l, c->m, back.block, LINK_FORWARD).at == hole->at;
    if (is_right || !inspection_is_news(c->in, RULE_BACK_LINK, word))
        return;
    breach b = breach_begin(c->m, RULE_BACK_LINK, word);
    b.facts.block = hole->at;
    b.facts.other = back.at;
    b.facts.target = back.kind;
    b.facts.expected = before ? before->at : 0;
    breach_suspect_writer(&b, c->m, word, 1);
    breach_suspect_writer(&b, c->m, leading_word, mirror_is_fresh(c->m, b.facts.source) ? 0.7 : 1);
    breach_suspect_writer(&b, c->m, link_address(l, hole, LINK_FORWARD), 0.8);
    inspection_open(c->in, &b);
}

static void check_class(const heap_check *c, const heap_block *hole)
{
    const heap_root *own = NULL, *right = NULL;
    for (const heap_root *r = c->l->roots; r < c->l->roots + c->l->root_count; r++) {
        own = root_address(r, c->m) == hole->listed_by && r->most ? r : own;
        right = hole->size >= r->least && hole->size <= r->most ? r : right;
    }
    uint64_t word = link_address(c->l, hole, LINK_FORWARD);
    if (!own || !right || own == right || !inspection_is_news(c->in, RULE_SIZE_CLASS, word))
        return;
    breach b = breach_begin(c->m, RULE_SIZE_CLASS, word);
    b.facts.block = hole->at;
    b.facts.found = hole->size;
    b.facts.other = hole->listed_by;
    b.facts.expected = root_address(right, c->m);
    suspect_header(c, &b, hole->at, 1);
    breach_suspect_writer(&b, c->m, word, 0.7);
    inspection_open(c->in, &b);
}

/* A new hole was never put on a list. An old one was cut off, by a store to some link or head. */
static void report_unlisted(const heap_check *c, const heap_block *hole)
{
    uint64_t word = link_address(c->l, hole, LINK_FORWARD);
    if (!inspection_is_news(c->in, RULE_UNLISTED, word))
        return;
    breach b = breach_begin(c->m, RULE_UNLISTED, word);
    b.facts.block = hole->at;
    b.facts.found = hole->size;
    b.facts.was_just_written =
        mirror_is_fresh(c->m, mirror_word(c->m, hole->at - c->l->header).origin);
    suspect_header(c, &b, hole->at, 1);
    breach_suspect_writer(&b, c->m, word, 1);
    const heap_walk *before = inspection_heap_before(c->in);
    const heap_block *was = before ? walk_find(before, c->l, hole->at) : NULL;
    if (was && was->listed_by && !b.facts.was_just_written) {
        breach_suspect_writer(&b, c->m, was->listed_by, 1);
        for (const heap_block *each = c->w->blocks; each < c->w->blocks + c->w->count; each++)
            if (!each->used &&
                mirror_word(c->m, link_address(c->l, each, LINK_FORWARD)).origin.op == c->m->op)
                breach_suspect_writer(&b, c->m, link_address(c->l, each, LINK_FORWARD), 0.8);
    }
    inspection_open(c->in, &b);
}

static void check_roots(const heap_check *c)
{
    for (const heap_root *root = c->l->roots; root < c->l->roots + c->l->root_count; root++) {
        uint64_t word = root_address(root, c->m);
        link_target to = walk_follow(c->w, c->l, c->m, root->code, word);
        if (to.kind == TARGET_UNWRITTEN)
            continue;
        if (is_astray(to) && (root->is_head || to.kind != TARGET_LIVE))
            report_link(c, root->is_head ? RULE_STALE_LINK : RULE_ROVER, word, NULL, to);
        if (root->is_head && to.kind == TARGET_HOLE && c->l->link_count == 2 &&
            (!c->in->is_sound || to.block->size <= c->l->most_listed))
            check_back_link(c, to.block, NULL, word);
    }
}

static void check_lists(const heap_check *c)
{
    const heap_layout *l = c->l;
    const heap_block *closing = walk_lists(c->w, l, c->m);
    if (closing && inspection_is_news(c->in, RULE_CYCLE, link_address(l, closing, LINK_FORWARD))) {
        breach b = breach_begin(c->m, RULE_CYCLE, link_address(l, closing, LINK_FORWARD));
        b.facts.block = closing->at;
        b.facts.other = walk_link(c->w, l, c->m, closing, LINK_FORWARD).at;
        breach_suspect_writer(
            &b, c->m, link_address(l, &(heap_block){.at = b.facts.other}, LINK_FORWARD), 0.6);
        breach_suspect_writer(&b, c->m, b.facts.word, 0.7);
        suspect_header(c, &b, b.facts.other, 1);
        inspection_open(c->in, &b);
    }
    for (size_t i = 0; i < c->w->count; i++) {
        const heap_block *hole = &c->w->blocks[i];
        if (c->in->is_sound && hole->size > l->most_listed)
            continue; /* large holes may be kept in a tree */
        if (!hole->listed_by) {
            if (l->is_listed[walk_kind(c->w, i)] && hole->size >= l->least_listed)
                report_unlisted(c, hole);
            continue;
        }
        uint64_t word = link_address(l, hole, LINK_FORWARD);
        link_target next = walk_link(c->w, l, c->m, hole, LINK_FORWARD);
        if (is_astray(next))
            report_link(c, RULE_STALE_LINK, word, hole, next);
        if (next.kind == TARGET_HOLE && l->link_count == 2 && hole->size >= l->least_listed)
            check_back_link(c, next.block, hole, word);
        if (l->has_classes)
            check_class(c, hole);
    }
}

/* A hole too small for its links: they land on its footer, or on the next header. */
static bool report_cramped_hole(const heap_check *c)
{
    const heap_layout *l = c->l;
    uint64_t needed = layout_least_hole(l);
    for (const heap_block *b = c->w->blocks; l->link_count > 0 && b < c->w->blocks + c->w->count;
         b++) {
        if (b->used || b->size >= needed ||
            !mirror_is_fresh(c->m, mirror_word(c->m, b->at - l->header).origin))
            continue;
        /* Some designs give their smallest holes no links, or no footer. */
        uint64_t footer = b->at + b->size - l->footer;
        bool has_lost_footer =
            l->footer && layout_size(l, mirror_word(c->m, footer).value) != b->size &&
            (b->size >= l->least_with_footer || mirror_width_at(c->m, footer) > l->header_width);
        if (c->w->whole && !has_lost_footer)
            continue;
        breach cramped = breach_begin(c->m, RULE_LIVE_SMALL, b->at - l->header);
        cramped.facts.block = b->at;
        cramped.facts.found = b->size;
        cramped.facts.expected = needed;
        const breach *given = &c->in->undersized;
        for (unsigned i = 0; b->at == c->m->argument && i < given->lead_count; i++)
            breach_suspect_itself(&cramped, given->leads[i].frame, given->leads[i].weight);
        suspect_header(c, &cramped, b->at, 1.2);
        if (b > c->w->blocks)
            suspect_header(c, &cramped, b[-1].at, 1.2);
        inspection_note(c->in, &cramped);
        return true;
    }
    return false;
}

void rules_check_heap(inspection *in)
{
    heap_check c = {in, &in->mirror, &in->known->layout, &in->walk};
    const heap_layout *l = c.l;
    const heap_walk *w = c.w;
    if (!in->is_sound && report_cramped_hole(&c))
        return;
    if (w->count == 0 && c.m->op == OP_INIT)
        return; /* the first block may be made by the first malloc */
    if (!w->whole) {
        report_tiling(&c, RULE_TILING);
        return;
    }
    if (w->live_count != c.m->live_count)
        report_lost_block(&c);
    if (in->lost || w->count == 0)
        return;
    uint64_t end_tag;
    if (l->has_end_tag && !(mirror_read(c.m, w->stop - l->header, 4, &end_tag) &&
                            size_decode(l->code, end_tag) == 0 &&
                            (!l->end_tag_is_used || layout_says_used(l, end_tag))))
        report_tiling(&c, RULE_END_TAG);
    for (size_t i = 0; i <= w->count; i++) {
        block_kind kind = walk_kind(w, i);
        if (kind != BLOCK_END && w->blocks[i].live != OP_NONE)
            check_live(&c, &w->blocks[i]);
        if (l->has_footer[kind] && !(in->is_sound && l->footer_is_doubtful))
            check_footer(&c, &w->blocks[i]);
        if (i > 0 && l->has_previous_bit[kind] && !(in->is_sound && l->previous_bit_is_doubtful))
            check_previous_bit(&c, kind == BLOCK_END ? w->stop : w->blocks[i].at,
                               &w->blocks[i - 1]);
    }
    if (in->is_sound && l->lists_are_doubtful)
        return;
    if (l->link_count > 0)
        check_lists(&c);
    check_roots(&c);
}
