#include "driver/judge/standings.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"

/* The relative index gives this many points for each factor of e in speed. */
static const double POINTS_PER_LOG = 40.0 / 3 / M_LN10;

/* Where the linker puts a loop can move its speed by this much, and no repetition shows it. */
static const double LEAST_NOISE = 0.03;

static bool is_scored(const result *r)
{
    return r->valid && !r->is_peer;
}

static double noise_between(const result *a, const result *b)
{
    return fmax(LEAST_NOISE, hypot(fmax(0, a->uncertainty), fmax(0, b->uncertainty)));
}

bool standings_same_speed(const result *a, const result *b)
{
    return fabs(log(a->speed_ratio / b->speed_ratio)) <= noise_between(a, b);
}

static bool same_index(const result *a, const result *b)
{
    return fabs(a->relative_index - b->relative_index) <= POINTS_PER_LOG * noise_between(a, b);
}

static int descending(double a, double b, const standing *first, const standing *second)
{
    return a != b ? (a < b) - (a > b)
                  : (first->result > second->result) - (first->result < second->result);
}

static double speed_key(const result *r)
{
    return r->valid ? r->speed_ratio : -1;
}

static int by_speed(const void *first, const void *second)
{
    const standing *a = first, *b = second;
    return descending(speed_key(a->result), speed_key(b->result), a, b);
}

static double index_key(const result *r)
{
    return is_scored(r) ? r->relative_index : r->valid ? -1 / r->speed_ratio : -INFINITY;
}

static int by_index(const void *first, const void *second)
{
    const standing *a = first, *b = second;
    return descending(index_key(a->result), index_key(b->result), a, b);
}

static bool beats(const result *a, const result *b)
{
    return is_scored(a) && a->speed_ratio > b->speed_ratio &&
           (a->util > b->util || (a->util == b->util && !standings_same_speed(a, b)));
}

standing *standings_of(const result *results, size_t count)
{
    standing *table = must_calloc(count, sizeof *table);
    for (size_t i = 0; i < count; i++) {
        table[i] = (standing){.result = &results[i], .frontier = is_scored(&results[i])};
        for (size_t j = 0; j < count; j++)
            table[i].frontier &= !beats(&results[j], &results[i]);
    }

    /* A tie is with the head of its group, so that a chain of small steps is not one tie. */
    qsort(table, count, sizeof *table, by_speed);
    for (size_t i = 0, head = 0; i < count && table[i].result->valid; i++) {
        head = standings_same_speed(table[head].result, table[i].result) ? head : i;
        table[i].speed_rank = (unsigned)head + 1;
        table[i].speed_tied = table[head].speed_tied = head != i;
    }
    qsort(table, count, sizeof *table, by_index);
    for (size_t i = 0, head = 0; i < count && is_scored(table[i].result); i++) {
        head = same_index(table[head].result, table[i].result) ? head : i;
        table[i].rank = (unsigned)head + 1;
        table[i].rank_tied = table[head].rank_tied = head != i;
    }
    return table;
}
