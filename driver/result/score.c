#include "driver/result/score.h"

#include <math.h>

static double climb(double value, ramp r)
{
    return fmin(1, fmax(0, (value - r.low) / (r.high - r.low)));
}

/* A checkpoint with no formula of its own is pass or fail, by the final one. */
const formula *score_formula(const course *c, bool checkpoint)
{
    return checkpoint && formula_points(&c->checkpoint) > 0 ? &c->checkpoint : &c->final;
}

static double own_seconds(const trace_result *t)
{
    return t->secs;
}

static double libc_seconds(const trace_result *t)
{
    return t->libc_secs;
}

static double counted_seconds(const trace_result *t)
{
    return t->steps ? (double)t->steps / STEPS_PER_SECOND : NAN;
}

static double mean_kops(const result *r, unsigned mean, double (*seconds)(const trace_result *))
{
    double ops = 0, secs = 0, inverses = 0, logs = 0, count = 0;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (!weight_counts_speed(t->weight))
            continue;
        double taken = seconds(t), kops = t->ops / taken / 1e3;
        ops += t->ops;
        secs += taken;
        inverses += 1 / kops;
        logs += log(kops);
        count++;
    }
    if (mean == MEAN_TOTAL)
        return ops / secs / 1e3;
    return mean == MEAN_HARMONIC ? count / inverses : exp(logs / count);
}

/* Only a total gives a long trace more say than a short one. */
double score_delay(const trace_result *t, const course *c)
{
    double cost = c->speed == SPEED_COUNTED && t->steps ? (double)t->steps : t->secs;
    return !weight_counts_speed(t->weight) ? 0 : c->speed_mean == MEAN_TOTAL ? cost : cost / t->ops;
}

double score_mean_kops(const result *r, const course *c)
{
    return mean_kops(r, c->speed_mean, own_seconds);
}

static uint64_t whole_percent(const trace_result *t)
{
    return t->heap ? 100 * t->peak_payload / t->heap : 0;
}

static void total_util(result *r, unsigned mean)
{
    double util = 0, resident = 0, ceiling = 0, count = 0;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (!weight_counts_util(t->weight))
            continue;
        double share = mean == UTIL_BY_OPS ? t->ops : 1;
        util += mean == UTIL_WHOLE_PERCENT ? (double)whole_percent(t) : share * t->util;
        resident += share * t->resident_util;
        ceiling += share * (t->least_heap ? (double)t->peak_payload / (double)t->least_heap : 1);
        count += share;
    }
    r->util = r->valid && !r->is_peer ? util / count : NAN;
    r->util = mean == UTIL_WHOLE_PERCENT ? floor(r->util) / 100 : r->util;
    r->resident_util = r->valid ? resident / count : NAN;
    r->ceiling = ceiling / count;
}

static void total_steps(result *r, const course *c)
{
    double per_kop = r->valid ? STEPS_PER_SECOND / 1e3 : NAN;
    r->scored_by_steps = c->speed == SPEED_COUNTED;
    r->steps_per_op = per_kop / mean_kops(r, MEAN_GEOMETRIC, counted_seconds);
    r->mean_steps = per_kop / mean_kops(r, c->speed_mean, counted_seconds);
    r->steps = 0;
    for (size_t i = 0; i < r->trace_count && !isnan(r->mean_steps); i++)
        r->steps += weight_counts_speed(r->traces[i].weight) ? r->traces[i].steps : 0;
}

/*
 * A ramp in steps is laid over the one in Kops so that their tops meet, which keeps the meaning of
 * minimum_speed. With no such ramp, steps stand for time.
 */
static double counted_speed(const result *r, const formula *f, ramp *slope)
{
    if (isnan(r->mean_steps))
        return 0;
    if (!formula_has_steps(f))
        return STEPS_PER_SECOND / 1e3 / r->mean_steps / f->reference.amount;
    ramp steps = f->steps_ramp.high > 0 ? f->steps_ramp : (ramp){INFINITY, 1};
    double unit = f->steps_reference.amount > 0 ? f->steps_reference.amount : 1;
    slope->low = slope->high * steps.high / steps.low;
    return slope->high * (steps.high * unit / r->mean_steps);
}

static score_parts score_by_formula(const result *r, const formula *f)
{
    ramp slope = f->speed_ramp;
    double speed =
        r->scored_by_steps
            ? counted_speed(r, f, &slope)
            : r->kops / (f->reference.amount * (f->reference.of_libc ? r->libc_kops : 1));
    if (!r->valid || r->util < f->minimum_util || speed < f->minimum_speed)
        return (score_parts){0, 0};
    return (score_parts){f->util_points * climb(r->util, f->util_ramp),
                         f->speed_points * climb(speed, slope)};
}

score_parts score_relative(const result *r)
{
    if (!r->valid)
        return (score_parts){0, 0};
    return (score_parts){60 * result_space(r), 40 * climb(log10(r->speed_ratio), (ramp){-2, 1})};
}

static double perf_index_of(const result *r, const course *c, bool checkpoint)
{
    score_parts perf = score_by_formula(r, score_formula(c, checkpoint));
    return fmax(0, perf.util + perf.speed - r->penalty);
}

void score_result(result *r, const course *c, bool checkpoint)
{
    if (r->under_stock)
        score_result(r->under_stock, c, checkpoint);
    r->valid_count = result_traces_passed(r);
    r->valid = result_passed(r);
    total_util(r, c->util_mean);
    total_steps(r, c);
    r->kops = r->valid ? score_mean_kops(r, c) : NAN;
    r->libc_kops = mean_kops(r, c->speed_mean, libc_seconds);
    r->speed_ratio = r->valid ? mean_kops(r, MEAN_GEOMETRIC, own_seconds) /
                                    mean_kops(r, MEAN_GEOMETRIC, libc_seconds)
                              : NAN;

    score_parts perf = score_by_formula(r, score_formula(c, checkpoint));
    score_parts relative = score_relative(r);
    bool untimed = r->is_peer || (r->valid && isnan(r->kops));
    bool unscored =
        r->scored_by_steps ? r->is_peer || (r->valid && !r->steps && !r->uncounted) : untimed;
    r->util_points = perf.util;
    r->speed_points = perf.speed;
    r->perf_index = unscored || r->as_program ? NAN : perf_index_of(r, c, checkpoint);
    r->relative_index = untimed && !r->as_program ? NAN : relative.util + relative.speed;
}

double score_full_marks(const course *c, bool checkpoint)
{
    return formula_points(score_formula(c, checkpoint));
}

double score_grade(const result *r, const course *c, bool checkpoint)
{
    if (!(r->perf_index >= (checkpoint ? c->checkpoint.pass_mark : c->final.pass_mark)))
        return 0;
    bool pass_or_fail = checkpoint && formula_points(&c->checkpoint) == 0;
    return pass_or_fail && r->valid ? score_full_marks(c, checkpoint) : r->perf_index;
}

double score_doubt(const result *r, const course *c, bool checkpoint, double own, double libc)
{
    result best = *r, worst = *r;
    best.kops *= own;
    worst.libc_kops *= libc;
    best.perf_index = perf_index_of(&best, c, checkpoint);
    worst.perf_index = perf_index_of(&worst, c, checkpoint);
    return score_grade(&best, c, checkpoint) - score_grade(&worst, c, checkpoint);
}

size_t score_credited_traces(const result *r)
{
    return r->error.kind == FAIL_NONE ? r->valid_count : 0;
}

static double rounded_up(const result *r, const formula *f)
{
    score_parts parts = score_by_formula(r, f);
    return ceil(parts.util + parts.speed);
}

psu_scores score_psu(const result *r, const course *c)
{
    double share = r->trace_count ? (double)score_credited_traces(r) / (double)r->trace_count : 0;
    return (psu_scores){ceil((double)PSU_FIRST_POINTS * share), rounded_up(r, &c->checkpoint),
                        rounded_up(r, &c->final)};
}
