/* Headers, the ends of the heap, footers, the previous-used bit and merging. */
#include "driver/study/infer.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

enum { HEADER_WORDS = 12, MOST_EXTRA = 64, MOST_TAIL = 64, MOST_FIRST_HOLE = 1 << 20 };
enum { FOOTER_WORDS = 4, FLAG_BITS = 32, PREVIOUS_BITS = 4, FEWEST_READS = 3 };
enum { HOLE_BEFORE = 1, HOLE_AFTER = 2, NEIGHBOURHOODS = 4 };

/* The usual ones first, which win a tie. */
static const size_code SIZE_CODES[] = {{7, 1, 1}, {15, 1, 1}, {3, 1, 1}, {0xc0000003, 1, 1},
                                       {1, 1, 2}, {3, 1, 2},  {1, 4, 1}, {1, 8, 1},
                                       {1, 2, 1}, {0, 8, 1}};
enum { SIZE_CODE_COUNT = sizeof SIZE_CODES / sizeof *SIZE_CODES };

/* Each array is indexed by how many words before the payload a word is, less one. */
typedef struct {
    uint32_t allocations, frees;
    struct {
        uint32_t fits;
        uint32_t gaps[MOST_EXTRA / 4]; /* how far short of another block the size falls */
    } sizes[HEADER_WORDS][SIZE_CODE_COUNT];
    uint32_t wide[HEADER_WORDS], written[HEADER_WORDS];
    uint32_t set_in_use[HEADER_WORDS][FLAG_BITS], freed_as[HEADER_WORDS][FLAG_BITS][2];
} header_votes;

static void vote_on_sizes(header_votes *v, const heap_mirror *m, unsigned word, uint64_t tag)
{
    uint64_t request = mirror_op(m).size;
    for (unsigned c = 0; c < SIZE_CODE_COUNT; c++) {
        uint64_t size = size_decode(SIZE_CODES[c], tag);
        v->sizes[word][c].fits += size + 8 > request && size < 16 * request + 8192;
        for (uint32_t other = 0; other < m->op; other++) {
            uint64_t at = m->addresses[other], below;
            uint64_t gap = at - m->result - size;
            if (at < m->result && mirror_read(m, at - 4 * (word + 1), 4, &below))
                gap = m->result - at - size_decode(SIZE_CODES[c], below);
            if (m->live[other] && gap < MOST_EXTRA && gap % 4 == 0)
                v->sizes[word][c].gaps[gap / 4]++;
        }
    }
}

static void vote_on_headers(void *context, heap_mirror *m)
{
    header_votes *v = context;
    bool allocated = mirror_op(m).kind == OP_ALLOC && m->result;
    bool freed = mirror_op(m).kind == OP_FREE && m->argument;
    v->allocations += allocated;
    v->frees += freed;
    for (unsigned word = 0; (allocated || freed) && word < HEADER_WORDS; word++) {
        uint64_t address = (allocated ? m->result : m->argument) - 4 * (word + 1), tag;
        if (!mirror_read(m, address, 4, &tag))
            continue;
        for (unsigned bit = 0; bit < FLAG_BITS; bit++) {
            v->set_in_use[word][bit] += allocated && tag >> bit & 1;
            v->freed_as[word][bit][tag >> bit & 1] += freed && infer_is_fresh(m, address);
        }
        if (allocated) {
            v->written[word]++;
            v->wide[word] += mirror_width_at(m, address) == 8 && address % 8 == 0;
            vote_on_sizes(v, m, word, tag);
        }
    }
}

/* With a bug in every call, no two blocks may ever lie side by side: then the usual header wins. */
static bool choose_size(heap_layout *l, const header_votes *v)
{
    uint32_t best = 0;
    for (unsigned word = 0; word < HEADER_WORDS; word++) {
        for (unsigned c = 0; c < SIZE_CODE_COUNT; c++) {
            if (!habit_holds((habit){v->sizes[word][c].fits, v->allocations}, 80))
                continue;
            for (unsigned gap = 0; gap < MOST_EXTRA / 4; gap++) {
                uint32_t votes = v->sizes[word][c].gaps[gap] + (c == 0 && gap == 0);
                if (votes <= best)
                    continue;
                best = votes;
                l->header = 4 * (word + 1);
                l->header_width = 2 * v->wide[word] > v->written[word] ? 8 : 4;
                l->code = SIZE_CODES[c];
                l->extra = 4 * gap;
            }
        }
    }
    return best > 0;
}

/* The bit that is one way in a new block, and that a free sets the other way. */
static bool choose_flag(heap_layout *l, const header_votes *v)
{
    uint32_t best = 0;
    for (unsigned word = 0; word < HEADER_WORDS; word++) {
        bool is_header = 4 * (word + 1) == l->header;
        for (unsigned bit = 0; bit < FLAG_BITS; bit++) {
            uint32_t set = v->set_in_use[word][bit];
            bool in_use = 2 * set > v->written[word];
            uint32_t steady = in_use ? set : v->written[word] - set;
            uint32_t flips = v->freed_as[word][bit][!in_use];
            bool usual = is_header && bit == 0 && in_use;
            bool possible = is_header ? l->code.flags >> bit & 1 : bit % 8 == 0;
            uint32_t votes = (steady + flips) * (is_header ? 2 : 1);
            if (!possible || votes <= best ||
                !(usual || (habit_holds((habit){steady, v->allocations}, 90) &&
                            habit_holds((habit){flips, v->frees}, 40))))
                continue;
            best = votes;
            l->flag = 4 * (word + 1);
            l->flag_bit = 1U << bit;
            l->flag_means_used = in_use;
            l->marks_free = habit_holds((habit){flips, v->frees}, 40);
        }
    }
    return best > 0;
}

typedef struct {
    const heap_layout *layout;
    uint64_t lowest; /* block of the present probe */
    tally firsts, tails, end_tags;
    uint32_t heaps;
    habit end_is_used;
} extent_votes;

/* The first payload need not be the first block: some designs take the far end of a hole. */
static uint64_t lowest_block(const heap_layout *l, const heap_mirror *m, uint64_t lowest)
{
    uint64_t tag, flags;
    for (uint64_t at = lowest - 4; at - l->header >= m->heap_start && lowest - at < MOST_FIRST_HOLE;
         at -= 4)
        if (mirror_read(m, at - l->header, 4, &tag) && mirror_read(m, at - l->flag, 4, &flags) &&
            at + layout_size(l, tag) == lowest && lowest - at >= 16 && !layout_says_used(l, flags))
            lowest = at;
    return lowest;
}

static void vote_on_extent(void *context, heap_mirror *m)
{
    extent_votes *v = context;
    const heap_layout *l = v->layout;
    uint64_t end = m->heap_start + m->heap_size, tag;
    if (m->op == OP_INIT || m->result - m->heap_start >= m->heap_size) {
        m->stopped = m->op != OP_INIT;
        return;
    }
    uint64_t at = lowest_block(l, m, m->result);
    tally_add(&v->firsts, at - m->heap_start, 1);
    while (at - l->header < end && mirror_read(m, at - l->header, 4, &tag) &&
           size_decode(l->code, tag) > 0 && layout_size(l, tag) + at - l->header <= end)
        at += layout_size(l, tag);

    /* A header of size 0 at the break shows where the blocks should end, even if they do not. */
    if (end + l->header - at > MOST_TAIL && mirror_read(m, end - l->header, 4, &tag) && tag < 8 &&
        tag & 1)
        at = end;
    v->heaps++;
    tally_add(&v->tails, end + l->header - at, 1);
    if (mirror_read(m, at - l->header, 4, &tag) && size_decode(l->code, tag) == 0) {
        tally_add(&v->end_tags, end + l->header - at, 1);
        habit_note(&v->end_is_used, l->flag == l->header && layout_says_used(l, tag));
    }
    m->stopped = true;
}

static bool infer_extent(heap_layout *l, const probe_set *probes)
{
    extent_votes v = {.layout = l};
    probes_watch(probes, (mirror_watcher){&v, .after_call = vote_on_extent});
    tally_entry first = tally_winner(&v.firsts, 0, UINT64_MAX);
    tally_entry tail = tally_winner(&v.tails, 0, MOST_TAIL + 1);
    l->first = first.key;
    l->tail = (uint32_t)tail.key;
    l->has_end_tag = habit_holds((habit){tally_count(&v.end_tags, tail.key), tail.count}, 90);
    l->end_tag_is_used = habit_holds(v.end_is_used, 90);
    tally_free(&v.firsts);
    tally_free(&v.tails);
    tally_free(&v.end_tags);
    return habit_holds((habit){first.count, v.heaps}, 70) &&
           habit_holds((habit){tail.count, v.heaps}, 50);
}

typedef struct {
    const heap_layout *layout;
    heap_walk walk;
    struct {
        habit of_kind[BLOCK_KINDS], has_flag;
        uint64_t least;
    } footers[FOOTER_WORDS];
    habit bits[PREVIOUS_BITS][BLOCK_KINDS][2]; /* set, after a hole and after a used block */
    uint32_t footer_reads;                     /* by a free, of the word before the header */
    habit merges[NEIGHBOURHOODS];
    unsigned beside; /* the block that is being freed: HOLE_BEFORE and HOLE_AFTER */
} habit_votes;

/* Only tags that the call wrote vote, so that one stale tag does not vote after every call. */
static void vote_on_footer(habit_votes *v, const heap_mirror *m, size_t index, uint64_t tag)
{
    const heap_layout *l = v->layout;
    const heap_block *b = &v->walk.blocks[index];
    for (unsigned word = 0; word < FOOTER_WORDS; word++) {
        uint64_t distance = l->header + 4 * (word + 1), footer;
        if (b->size < distance)
            continue;
        bool same = mirror_read(m, b->at + b->size - distance, 4, &footer) &&
                    layout_size(l, footer) == b->size;
        habit_note(&v->footers[word].of_kind[walk_kind(&v->walk, index)], same);
        if (same && l->flag == l->header)
            habit_note(&v->footers[word].has_flag, !((footer ^ tag) & l->flag_bit));
        if (same && !b->used && b->size - 1 <= v->footers[word].least - 1)
            v->footers[word].least = b->size;
    }
}

static void count_holes_beside(void *context, heap_mirror *m)
{
    habit_votes *v = context;
    const heap_walk *w = &v->walk;
    const heap_block *b = m->op == OP_INIT ? NULL : walk_find(w, v->layout, m->argument);
    v->beside = 0;
    if (b && mirror_op(m).kind == OP_FREE)
        v->beside = (b > w->blocks && !b[-1].used ? HOLE_BEFORE : 0U) |
                    (b + 1 < w->blocks + w->count && !b[1].used ? HOLE_AFTER : 0U);
}

static void count_footer_reads(void *context, heap_mirror *m, const call_step *step)
{
    habit_votes *v = context;
    const heap_layout *l = v->layout;
    v->footer_reads += step->kind == EVENT_LOAD && mirror_op(m).kind == OP_FREE &&
                       l->flag == l->header && step->size == l->header_width &&
                       step->address == m->argument - l->header - l->header_width;
}

static void vote_on_habits(void *context, heap_mirror *m)
{
    habit_votes *v = context;
    const heap_layout *l = v->layout;
    heap_walk *w = &v->walk;
    size_t before = w->count;
    if (!infer_walk(w, l, m))
        return;
    if (v->beside)
        habit_note(&v->merges[v->beside], w->count + v->beside / 2 + v->beside % 2 <= before);
    for (size_t i = 0; i <= w->count; i++) {
        uint64_t header = (i < w->count ? w->blocks[i].at : w->stop) - l->header, tag;
        if (!mirror_read(m, header, 4, &tag))
            continue;
        if (i < w->count && infer_is_fresh(m, header))
            vote_on_footer(v, m, i, tag);
        if (i == 0 ||
            !(infer_is_fresh(m, header) || infer_is_fresh(m, w->blocks[i - 1].at - l->header)))
            continue;
        for (unsigned bit = 0; bit < PREVIOUS_BITS; bit++)
            habit_note(&v->bits[bit][walk_kind(w, i)][w->blocks[i - 1].used], tag >> bit & 1);
    }
}

static habit habit_sum(habit a, habit b)
{
    return (habit){a.kept + b.kept, a.seen + b.seen};
}

static void choose_footer(heap_layout *l, const habit_votes *v)
{
    uint32_t best = 0;
    for (unsigned word = 0; word < FOOTER_WORDS; word++) {
        const habit *of = v->footers[word].of_kind;
        habit holes = habit_sum(of[BLOCK_HOLE], of[BLOCK_LAST_HOLE]);
        if (holes.kept + of[BLOCK_USED].kept <= best ||
            !(habit_holds(holes, 20) || habit_holds(of[BLOCK_USED], 90)))
            continue;
        best = holes.kept + of[BLOCK_USED].kept;
        l->footer = l->header + 4 * (word + 1);
        l->footer_has_flag = habit_holds(v->footers[word].has_flag, 60);
        l->least_with_footer = v->footers[word].least;
        /* A hole that is taken whole keeps the size in its footer, by chance. */
        l->has_footer[BLOCK_USED] = habit_holds(of[BLOCK_USED], 70) && l->footer_has_flag;
        l->footer_is_doubtful = !habit_holds(holes, 50);
    }
    /* Code that reads footers means to have them. */
    if (!l->footer && v->footer_reads >= FEWEST_READS) {
        l->footer = l->header + l->header_width;
        l->footer_is_doubtful = true;
    }
    l->has_footer[BLOCK_HOLE] = l->has_footer[BLOCK_LAST_HOLE] = l->footer != 0;
}

static habit habit_turned(habit h, bool as_it_is)
{
    return (habit){as_it_is ? h.kept : h.seen - h.kept, h.seen};
}

/* A bit that is set only after a used block, or only after a hole; and is so often. */
static void choose_previous_bit(heap_layout *l, const habit_votes *v)
{
    for (unsigned choice = 0; choice < 2 * PREVIOUS_BITS && !l->previous_bit; choice++) {
        unsigned bit = choice / 2;
        bool means_used = choice % 2 == 0;
        const habit(*of)[2] = v->bits[bit];
        habit when = {0}, otherwise = {0};
        for (int kind = 0; kind < BLOCK_KINDS; kind++) {
            when = habit_sum(when, of[kind][means_used]);
            otherwise = habit_sum(otherwise, of[kind][!means_used]);
        }
        if (!(l->code.flags >> bit & 1) || (l->flag == l->header && l->flag_bit == 1U << bit) ||
            !habit_holds(when, 30) ||
            2 * (uint64_t)otherwise.kept * when.seen > (uint64_t)when.kept * otherwise.seen ||
            otherwise.seen == 0)
            continue;
        l->previous_bit = 1U << bit;
        l->previous_means_used = means_used;
        l->previous_bit_is_doubtful = !habit_holds(when, 70) || habit_holds(otherwise, 30);
        for (int kind = 0; kind < BLOCK_KINDS; kind++)
            l->has_previous_bit[kind] = kind == BLOCK_USED ||
                                        habit_holds(of[kind][means_used], 10) ||
                                        (kind == BLOCK_END && l->has_end_tag);
    }
}

static void choose_merging(heap_layout *l, const habit *merges)
{
    bool always = false, never = false;
    l->merges = merges[HOLE_BEFORE].seen + merges[HOLE_AFTER].seen > 0;
    for (unsigned beside = 1; beside < NEIGHBOURHOODS; beside++) {
        always |= habit_holds(merges[beside], 100);
        never |= habit_holds(habit_turned(merges[beside], false), 100);
        l->merges &= merges[beside].seen == 0 || habit_holds(merges[beside], 80);
    }
    /* Without footers, a design cannot find the block before. */
    l->forgets_to_merge = always && never && l->footer;
}

heap_layout infer_layout(const probe_set *probes)
{
    heap_layout l = {0};
    header_votes *headers = must_calloc(1, sizeof *headers);
    probes_watch(probes, (mirror_watcher){headers, .after_call = vote_on_headers});
    l.understood = choose_size(&l, headers) && choose_flag(&l, headers) && infer_extent(&l, probes);
    free(headers);
    if (!l.understood)
        return (heap_layout){0};

    habit_votes habits = {.layout = &l};
    probes_watch(probes, (mirror_watcher){&habits, count_holes_beside, count_footer_reads,
                                          .after_call = vote_on_habits});
    choose_footer(&l, &habits);
    choose_previous_bit(&l, &habits);
    choose_merging(&l, habits.merges);
    walk_free(&habits.walk);
    infer_lists(&l, probes);
    return l;
}
