/*
 * A phrase is a run of PHRASE_TOKENS tokens, in which a name counts only by where else in the run
 * it occurs. So renaming changes no phrase, and a move or an edit only those that cross it.
 *
 * A token is a student's own unless it lies in a phrase that was given, or that is common in the
 * class. The similarity of two sources is the share of their own tokens that lie in a phrase of the
 * other's. No common phrase is followed to its holders, which keeps a large class quick.
 */
#include "driver/grade/similarity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/allocator/token.h"
#include "driver/base/fatal.h"

/*
 * On real hand-ins, a disguised copy with one line in ten edited scores about 0.9, and two students
 * who built on the textbook's allocator up to 0.7. A line of C has about ten tokens.
 */
enum { PHRASE_TOKENS = 20, LEAST_SHARED_TOKENS = 100 };
static const double LEAST_SIMILARITY = 0.75;

/* These are told from names, and those that a disguise can add or drop freely are passed over. */
static const char KEYWORDS[] = " break case char continue default define do else enum for goto if "
                               "int long return short sizeof struct switch typedef union unsigned "
                               "void while ";
static const char IDLE_TOKENS[] = " { } const extern inline register signed static volatile ";

/* One phrase at one place. Sorted, those of the same phrase lie together. */
typedef struct {
    uint64_t phrase;
    uint32_t source, start;
} occurrence;

typedef struct {
    uint32_t first, count; /* within `holders`; the count is 0 for a given or common phrase */
} holder_range;

typedef struct {
    size_t phrases, own_tokens;
    holder_range *held_by; /* one for each phrase */
} phrased_source;

/* How many of the own tokens of `a` or of `b` lie in a phrase of the other. */
typedef struct {
    uint32_t a, b, tokens;
} overlap;

typedef struct {
    phrased_source *sources; /* the given code is one more, at the end */
    uint32_t count;
    occurrence *occurrences;
    size_t occurrence_count;
    uint32_t *holders;
    overlap *overlaps;
    size_t overlap_count;
} class_phrases;

static bool is_among(token t, const char *words)
{
    for (const char *at = words; (at = strchr(at + 1, *t.start));)
        if (at[-1] == ' ' && strncmp(at, t.start, t.length) == 0 && at[t.length] == ' ')
            return true;
    return false;
}

typedef struct {
    uint64_t hash;
    bool is_name;
    uint32_t since; /* for a name, the tokens since it last came, if that is within a phrase */
} symbol;

static symbol symbol_of(token t)
{
    unsigned char first = (unsigned char)*t.start;
    if (token_is_literal(t))
        return (symbol){.hash = first};
    if (isdigit(first))
        return (symbol){.hash = text_hash(TEXT_HASH_START + strtoull(t.start, NULL, 0), "0", 1)};
    return (symbol){.hash = text_hash(TEXT_HASH_START, t.start, t.length),
                    .is_name = (first == '_' || !ispunct(first)) && !is_among(t, KEYWORDS)};
}

static uint64_t phrase_at(const symbol *run)
{
    uint64_t hash = TEXT_HASH_START;
    for (uint32_t i = 0; i < PHRASE_TOKENS; i++) {
        hash ^= !run[i].is_name ? run[i].hash : run[i].since <= i ? run[i].since : 0;
        hash = (hash ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    }
    return hash;
}

/* False if the text has more tokens than `symbols` can hold. */
static bool add_phrases(class_phrases *c, uint32_t source, const char *text, symbol *symbols)
{
    uint32_t count = 0;
    token t = {text_skip_bom(text), 0};
    while ((t = token_after(t)).length > 0 && count < SIMILARITY_MAX_TOKENS) {
        if (is_among(t, IDLE_TOKENS))
            continue;
        symbol s = symbol_of(t);
        for (uint32_t back = 1; s.is_name && !s.since && back <= count && back < PHRASE_TOKENS;
             back++)
            s.since = symbols[count - back].hash == s.hash ? back : 0;
        symbols[count++] = s;
    }
    phrased_source *s = &c->sources[source];
    for (uint32_t start = 0; start + PHRASE_TOKENS <= count; start++, s->phrases++) {
        c->occurrences = must_grow(c->occurrences, c->occurrence_count, sizeof *c->occurrences);
        c->occurrences[c->occurrence_count++] =
            (occurrence){phrase_at(symbols + start), source, start};
    }
    s->held_by = must_calloc(s->phrases, sizeof *s->held_by);
    return t.length == 0;
}

static int by_phrase(const void *left, const void *right)
{
    const occurrence *a = left, *b = right;
    if (a->phrase != b->phrase)
        return a->phrase < b->phrase ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

/* A phrase with more holders than this is common. What only two share never is. */
static uint32_t most_holders(uint32_t class_size)
{
    return (uint32_t)fmax(1 + sqrt(class_size), class_size / 10.0);
}

static void find_holders(class_phrases *c)
{
    c->holders = must_calloc(c->occurrence_count, sizeof *c->holders);
    if (!c->occurrences)
        return;
    qsort(c->occurrences, c->occurrence_count, sizeof *c->occurrences, by_phrase);
    uint32_t used = 0, most = most_holders(c->count);
    for (size_t i = 0, end = 0; i < c->occurrence_count;) {
        holder_range range = {used, 0};
        const occurrence *all = c->occurrences;
        for (; end < c->occurrence_count && all[end].phrase == all[i].phrase; end++)
            if (end == i || all[end].source != all[end - 1].source)
                c->holders[used + range.count++] = all[end].source;
        if (range.count > most || all[end - 1].source == c->count)
            range.count = 0;
        used += range.count;
        for (; i < end; i++)
            c->sources[all[i].source].held_by[all[i].start] = range;
    }
}

/* For each place in the source, how many own tokens come before it. */
static uint32_t *count_own(phrased_source *s)
{
    size_t tokens = s->phrases ? s->phrases + PHRASE_TOKENS - 1 : 0, common_until = 0;
    uint32_t *before = must_calloc(tokens + 1, sizeof *before);
    for (size_t i = 0; i < tokens; i++) {
        if (i < s->phrases && s->held_by[i].count == 0)
            common_until = i + PHRASE_TOKENS;
        before[i + 1] = before[i] + (i >= common_until);
    }
    s->own_tokens = before[tokens];
    return before;
}

static void add_overlaps(class_phrases *c, uint32_t source)
{
    phrased_source *s = &c->sources[source];
    uint32_t *own_before = count_own(s);
    struct {
        uint32_t tokens, counted_to;
    } *with = must_calloc(c->count, sizeof *with);
    for (uint32_t start = 0; start < s->phrases; start++) {
        const uint32_t *holder = c->holders + s->held_by[start].first;
        uint32_t own_to = own_before[start + PHRASE_TOKENS], own_from = own_before[start];
        for (uint32_t left = own_to > own_from ? s->held_by[start].count : 0; left--; holder++) {
            uint32_t counted_to = with[*holder].counted_to;
            with[*holder].tokens += own_to - (counted_to > own_from ? counted_to : own_from);
            with[*holder].counted_to = own_to;
        }
    }
    for (uint32_t other = 0; other < c->count; other++) {
        if (other == source || with[other].tokens < LEAST_SHARED_TOKENS)
            continue;
        c->overlaps = must_grow(c->overlaps, c->overlap_count, sizeof *c->overlaps);
        c->overlaps[c->overlap_count++] = (overlap){
            other < source ? other : source, other < source ? source : other, with[other].tokens};
    }
    free(with);
    free(own_before);
}

static int by_sources(const void *left, const void *right)
{
    const overlap *x = left, *y = right;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

static int by_similarity(const void *left, const void *right)
{
    const similar_pair *x = left, *y = right;
    if (x->similarity != y->similarity)
        return x->similarity > y->similarity ? -1 : 1;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

/* A pair needs an overlap in each direction. Sorted, the two lie side by side. */
static void find_pairs(class_phrases *c, similarity_report *report)
{
    if (!c->overlaps)
        return;
    qsort(c->overlaps, c->overlap_count, sizeof *c->overlaps, by_sources);
    for (size_t i = 1; i < c->overlap_count; i++) {
        const overlap *one = &c->overlaps[i - 1], *other = &c->overlaps[i];
        size_t own = c->sources[one->a].own_tokens + c->sources[one->b].own_tokens;
        double similarity = (one->tokens + other->tokens) / (double)own;
        if (by_sources(one, other) != 0 || similarity < LEAST_SIMILARITY)
            continue;
        report->pairs = must_grow(report->pairs, report->count, sizeof *report->pairs);
        report->pairs[report->count++] = (similar_pair){one->a, one->b, similarity};
    }
    if (report->pairs)
        qsort(report->pairs, report->count, sizeof *report->pairs, by_similarity);
}

similarity_report similarity_find(const text_list *sources, const char *given)
{
    class_phrases c = {.sources = must_calloc(sources->count + 1, sizeof *c.sources),
                       .count = (uint32_t)sources->count};
    similarity_report report = {.extents = must_calloc(c.count, sizeof *report.extents)};
    symbol *symbols = must_calloc(SIMILARITY_MAX_TOKENS, sizeof *symbols);
    for (uint32_t i = 0; i < c.count; i++)
        if (!add_phrases(&c, i, sources->items[i], symbols))
            report.extents[i] = COMPARED_IN_PART;
    add_phrases(&c, c.count, given, symbols);
    free(symbols);
    find_holders(&c);
    for (uint32_t i = 0; i < c.count; i++) {
        add_overlaps(&c, i);
        if (c.sources[i].own_tokens < LEAST_SHARED_TOKENS && report.extents[i] == COMPARED_WHOLE)
            report.extents[i] = COMPARED_NOTHING;
    }
    find_pairs(&c, &report);

    for (uint32_t i = 0; i <= c.count; i++)
        free(c.sources[i].held_by);
    free(c.sources);
    free(c.occurrences);
    free(c.holders);
    free(c.overlaps);
    return report;
}
