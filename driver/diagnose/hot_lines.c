#include "driver/diagnose/hot_lines.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

/* More places than this are not looked up; an allocator has hundreds. */
enum { MOST_HOT_SITES = 4000 };

static const double LEAST_LINE_SHARE = 0.01;

void hot_lines_add(code_costs *sums, const site_tally *sites, uint64_t steps, double weight)
{
    for (size_t i = 0; i < SITE_SLOTS; i++) {
        if (sites[i].steps > 0) {
            sums->codes[i] = sites[i].code;
            sums->costs[i] += weight * (double)sites[i].steps / (double)steps;
        }
    }
    sums->total += weight;
}

static bool is_same_line(const code_place *a, const code_place *b)
{
    return a->line == b->line && text_equal(a->path, b->path);
}

static bool has_other_lines(const code_place *place, const code_trail *trails, size_t count)
{
    for (const code_trail *t = trails; t < trails + count; t++)
        for (const code_place *other = t->places; other < t->places + t->count; other++)
            if (other->line != place->line && text_equal(other->function, place->function))
                return true;
    return false;
}

/* An inlined function of one line, such as block_size, says less than the line that uses it. */
static const code_place *telling_place(const code_trail *own, const code_trail *trails,
                                       size_t count)
{
    unsigned depth = 0;
    while (depth + 1 < own->count && !has_other_lines(&own->places[depth], trails, count))
        depth++;
    return own->count > 0 ? &own->places[depth] : NULL;
}

typedef struct {
    const code_place *place;
    double share;
} line_sum;

static int by_line_share(const void *first, const void *second)
{
    const line_sum *a = first, *b = second;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : (a->place > b->place) - (a->place < b->place);
}

static void keep_hottest(time_account *account, line_sum *lines, size_t count)
{
    qsort(lines, count, sizeof *lines, by_line_share);
    for (size_t i = 0; i < count && i < TIME_LINES && lines[i].share >= LEAST_LINE_SHARE; i++)
        account->lines[account->line_count++] =
            (hot_line){code_place_copy(lines[i].place), .share = lines[i].share};
}

void hot_lines_find(time_account *account, const code_costs *sums, const build *counted)
{
    uint64_t *codes = must_calloc(MOST_HOT_SITES, sizeof *codes);
    size_t count = 0, line_count = 0;
    line_sum *lines = must_calloc(MOST_HOT_SITES, sizeof *lines);
    for (size_t i = 0; i < SITE_SLOTS && count < MOST_HOT_SITES; i++) {
        lines[count].share = sums->costs[i] / sums->total;
        codes[count] = sums->codes[i];
        count += sums->costs[i] > 0;
    }
    code_trail *trails = must_calloc(count + 1, sizeof *trails);
    text_list readable = build_readable(counted);
    symbolize_trails(counted->executable, &readable, codes, count, trails);

    /* The sums of lines gather at the front, over the shares of places that have been read. */
    for (size_t i = 0; i < count; i++) {
        line_sum own = {telling_place(&trails[i], trails, count), lines[i].share};
        if (!own.place)
            continue;
        if (codes[i] == account->traces->why.code && !account->loop_function)
            account->loop_function = text_copy(own.place->function);
        size_t at = 0;
        while (at < line_count && !is_same_line(lines[at].place, own.place))
            at++;
        if (at < line_count)
            lines[at].share += own.share;
        else
            lines[line_count++] = own;
    }
    keep_hottest(account, lines, line_count);
    for (hot_line *l = account->lines; l < account->lines + account->line_count; l++)
        l->text = build_quote_line(&counted->request, l->place.path, l->place.line);
    if (trails->tool_missing)
        account->obstacle = text_copy("addr2line is not installed (on Debian: binutils)");

    for (size_t i = 0; i < count; i++)
        code_trail_free(&trails[i]);
    text_list_free(&readable);
    free(trails);
    free(lines);
    free(codes);
}
