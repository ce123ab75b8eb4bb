/* What changed since a saved result. Speeds are compared relative to libc, so machines may differ.
 */
#include "driver/report/comparison.h"

#include <math.h>

#include "driver/result/standings.h"

/* The least change in utilization that shows in two decimals of a percentage. */
static const double LEAST_UTIL = 0.00005;

/* Under more noise than this, two speeds that cannot be told apart may well differ. */
static const double QUIET_NOISE = 0.05;

/* One trace is noisier than the mean of many: it must move by twice their noise, and this factor.
 */
static const double LEAST_TRACE_FACTOR = 1.5;

static const result *find_result(const result *results, size_t count, const char *allocator)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(results[i].allocator, allocator))
            return &results[i];
    return NULL;
}

static const trace_result *find_trace(const result *r, const trace_result *like)
{
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++)
        if (text_equal(t->name, like->name) && t->ops == like->ops)
            return t;
    return NULL;
}

static bool same_suite(const result *before, const result *now)
{
    for (size_t i = 0; i < now->trace_count; i++)
        if (!find_trace(before, &now->traces[i]))
            return false;
    return before->trace_count == now->trace_count && text_equal(before->course, now->course);
}

static void put_util_change(FILE *out, double before, double now)
{
    if (fabs(now - before) < LEAST_UTIL)
        fprintf(out, "utilization unchanged at %.2f%%", 100 * now);
    else
        fprintf(out, "utilization %.2f%% -> %.2f%% (%+.2f)", 100 * before, 100 * now,
                100 * (now - before));
}

/* The logarithm of the factor; not finite unless both speeds were measured. */
static double gain(double before, double now)
{
    return before > 0 ? log(now / before) : NAN;
}

static void put_speed_change(FILE *out, double before, double now)
{
    fprintf(out, "%.3gx -> %.3gx libc (%+.0f%%)", before, now, 100 * (now / before - 1));
}

static double speed_on(const trace_result *t)
{
    return t->libc_secs / t->secs;
}

static bool speed_moved_on(const result *before, const result *now, const trace_result *t)
{
    const trace_result *old = find_trace(before, t);
    bool comparable = before->valid && now->valid && before->as_program == now->as_program;
    double change = old && comparable ? gain(speed_on(old), speed_on(t)) : NAN;
    return isfinite(change) &&
           fabs(change) > fmax(log(LEAST_TRACE_FACTOR), 2 * standings_noise(before, now));
}

static void put_speed(FILE *out, const result *before, const result *now)
{
    double change = gain(before->speed_ratio, now->speed_ratio);
    double noise = standings_noise(before, now);
    bool noise_known = isfinite(before->uncertainty + now->uncertainty);
    size_t moved = 0;
    for (size_t i = 0; i < now->trace_count; i++)
        moved += speed_moved_on(before, now, &now->traces[i]);

    if (!isfinite(change)) {
        fputs("speed not measured in both", out);
    } else if (fabs(change) > noise) {
        fputs("speed ", out);
        put_speed_change(out, before->speed_ratio, now->speed_ratio);
    } else if (!noise_known || noise > QUIET_NOISE) {
        fprintf(out, "%sspeed too noisy to tell: %.3gx -> %.3gx libc", moved ? "overall " : "",
                before->speed_ratio, now->speed_ratio);
        if (noise_known)
            fprintf(out, ", +/-%.0f%%", ceil(100 * noise));
    } else if (moved) {
        fprintf(out, "speed changed on %zu trace%s, but not in the mean", moved,
                moved == 1 ? "" : "s");
    } else {
        fputs("speed the same, within the noise", out);
    }
}

static bool counted_alike(const result *before, const result *now)
{
    return before->steps && now->steps && before->bits == now->bits &&
           text_equal(before->compiler, now->compiler);
}

static void put_steps_change(FILE *out, uint64_t before, uint64_t now)
{
    fprintf(out, "steps %s -> %s (%+.2f%%)", text_grouped(before).text, text_grouped(now).text,
            100 * ((double)now / (double)before - 1));
}

static void put_counts(FILE *out, const result *before, const result *now)
{
    if (!before->steps || !now->steps) {
        fputs("steps not counted in both", out);
    } else if (!counted_alike(before, now)) {
        fputs("steps counted with another compiler or word size", out);
    } else if (before->steps == now->steps) {
        fprintf(out, "steps unchanged at %s", text_grouped(now->steps).text);
    } else {
        put_steps_change(out, before->steps, now->steps);
        fprintf(out, ", or %.2f -> %.2f an operation (%+.2f%%)", before->steps_per_op,
                now->steps_per_op, 100 * (now->steps_per_op / before->steps_per_op - 1));
    }
}

static void put_totals(FILE *out, const result *before, const result *now)
{
    if (!now->valid || !before->valid) {
        fputs(now->valid      ? "now valid"
              : before->valid ? "was valid, now fails"
                              : "still fails",
              out);
        return;
    }
    if (!same_suite(before, now)) {
        fputs("the traces or the course differ, so the totals cannot be compared", out);
        return;
    }
    if (isfinite(before->util + now->util)) {
        put_util_change(out, before->util, now->util);
        if (before->by_highest_address != now->by_highest_address)
            fputs(", by another --heap-measure", out);
        fputs("; ", out);
    }
    if (before->as_program != now->as_program) {
        fputs("only one was run --as-program, so the speeds cannot be compared", out);
        return;
    }
    if (isfinite(before->resident_util + now->resident_util)) {
        fputs("resident ", out);
        put_util_change(out, before->resident_util, now->resident_util);
        fputs("; ", out);
    }
    if (before->steps || now->steps) {
        put_counts(out, before, now);
        fputs("; ", out);
    }
    put_speed(out, before, now);
    if (isfinite(before->perf_index + now->perf_index))
        fprintf(out, "; perf %.1f -> %.1f", before->perf_index, now->perf_index);
    if (isfinite(before->relative_index + now->relative_index))
        fprintf(out, "; relative %.1f -> %.1f", before->relative_index, now->relative_index);
}

static void put_traces(FILE *out, const result *before, const result *now)
{
    for (const trace_result *t = now->traces; t < now->traces + now->trace_count; t++) {
        const trace_result *old = find_trace(before, t);
        if (!old)
            continue;
        bool util_moved = isfinite(t->util - old->util) && fabs(t->util - old->util) >= LEAST_UTIL;
        bool speed_moved = speed_moved_on(before, now, t);
        bool steps_moved =
            counted_alike(before, now) && old->steps && t->steps && old->steps != t->steps;
        if (old->valid == t->valid && !util_moved && !steps_moved && !speed_moved)
            continue;
        fputs("      ", out);
        text_put_line(out, t->name);
        fputs(": ", out);
        if (old->valid != t->valid)
            fputs(t->valid ? "now valid" : "now fails", out);
        else if (util_moved)
            put_util_change(out, old->util, t->util);
        if (steps_moved) {
            fputs(util_moved ? "; " : "", out);
            put_steps_change(out, old->steps, t->steps);
        }
        if (speed_moved) {
            fputs(util_moved || steps_moved ? "; speed " : "speed ", out);
            put_speed_change(out, speed_on(old), speed_on(t));
        }
        fputc('\n', out);
    }
}

static void begin_entry(FILE *out, const result *r)
{
    fputs("  ", out);
    text_put_line(out, r->allocator);
    fputs(": ", out);
}

void report_changes(FILE *out, const char *name, const result *before, size_t before_count,
                    const result *now, size_t count)
{
    fputs("Changes since the baseline, ", out);
    text_put_line(out, name);
    fputs(":\n", out);
    for (const result *r = now; r < now + count; r++) {
        /* One against one is meant as a comparison, whatever their names. */
        const result *old = count == 1 && before_count == 1
                                ? before
                                : find_result(before, before_count, r->allocator);
        begin_entry(out, r);
        if (old)
            put_totals(out, old, r);
        fputs(old ? "\n" : "not in the baseline\n", out);
        if (old)
            put_traces(out, old, r);
    }
    for (size_t i = 0; count > 1 && i < before_count; i++) {
        if (!find_result(now, count, before[i].allocator)) {
            begin_entry(out, &before[i]);
            fputs("only in the baseline\n", out);
        }
    }
}
