#include "driver/result/standings.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"

/* The relative index gives this many points for each factor of e in speed. */
static const double POINTS_PER_LOG = 40.0 / 3 / M_LN10;

/* Where the linker puts a loop can move its speed by this much, and no repetition shows it. */
static const double LEAST_NOISE = 0.03;

static bool is_scored(const result *r)
{
    return r->valid && (r->as_program ? !isnan(r->resident_util) : !r->is_peer);
}

double standings_noise(const result *a, const result *b)
{
    return fmax(LEAST_NOISE, hypot(fmax(0, a->uncertainty), fmax(0, b->uncertainty)));
}

/* How far `a` is ahead of `b`, in units of their noise. Steps have none. */
static double speed_lead(const result *a, const result *b, bool by_steps)
{
    if (by_steps && !(a->steps && b->steps))
        return NAN;
    if (by_steps && a->steps_per_op == b->steps_per_op)
        return 0;
    if (by_steps)
        return a->steps_per_op < b->steps_per_op ? INFINITY : -INFINITY;
    return log(a->speed_ratio / b->speed_ratio) / standings_noise(a, b);
}

static double index_lead(const result *a, const result *b)
{
    return (a->relative_index - b->relative_index) / POINTS_PER_LOG / standings_noise(a, b);
}

static double index_key(const result *r)
{
    return is_scored(r) ? r->relative_index : r->valid ? -1 / r->speed_ratio : -INFINITY;
}

static int by_index(const void *first, const void *second)
{
    const standing *a = first, *b = second;
    double x = index_key(a->result), y = index_key(b->result);
    return x != y ? (x < y) - (x > y) : (a->result > b->result) - (a->result < b->result);
}

static bool beats(const result *a, const result *b, bool by_steps)
{
    double lead = speed_lead(a, b, by_steps);
    double denser = result_space(a) - result_space(b);
    return lead > 0 && (denser > 0 || (denser == 0 && lead > 1));
}

static standing standing_of(const result *r, const result *results, size_t count)
{
    bool by_steps = results_have_steps(results, count) && !r->as_program;
    bool has_speed = by_steps ? r->steps > 0 : r->valid;
    standing s = {r, .rank = is_scored(r), .speed_rank = has_speed,
                  .frontier = is_scored(r) && has_speed};
    for (const result *other = results; other < results + count; other++) {
        if (other == r || !other->valid || !r->valid)
            continue;
        s.speed_rank += speed_lead(other, r, by_steps) > 1;
        s.speed_tied |= fabs(speed_lead(other, r, by_steps)) <= 1;
        if (is_scored(other) && is_scored(r)) {
            s.rank += index_lead(other, r) > 1;
            s.rank_tied |= fabs(index_lead(other, r)) <= 1;
            s.frontier &= !beats(other, r, by_steps);
        }
    }
    return s;
}

standing *standings_of(const result *results, size_t count)
{
    standing *table = must_calloc(count, sizeof *table);
    for (size_t i = 0; i < count; i++)
        table[i] = standing_of(&results[i], results, count);
    qsort(table, count, sizeof *table, by_index);
    return table;
}
