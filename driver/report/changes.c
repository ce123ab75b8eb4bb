/* What changed since a saved result. Speeds are compared relative to libc, so machines may differ.
 */
#include "driver/report/comparison.h"

#include <math.h>

#include "driver/judge/standings.h"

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
    if (fabs(now - before) < 0.00005)
        fprintf(out, "utilization unchanged at %.2f%%", 100 * now);
    else
        fprintf(out, "utilization %.2f%% -> %.2f%% (%+.2f)", 100 * before, 100 * now,
                100 * (now - before));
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
    if (!isnan(before->util + now->util)) {
        put_util_change(out, before->util, now->util);
        fputs("; ", out);
    }
    double factor = now->speed_ratio / before->speed_ratio;
    if (isnan(factor))
        fputs("speed not measured in both", out);
    else if (standings_same_speed(before, now))
        fputs("speed the same, within the noise", out);
    else
        fprintf(out, "speed %.3gx -> %.3gx libc (%+.0f%%)", before->speed_ratio, now->speed_ratio,
                100 * (factor - 1));
    if (!isnan(before->perf_index + now->perf_index))
        fprintf(out, "; perf %.1f -> %.1f; relative %.1f -> %.1f", before->perf_index,
                now->perf_index, before->relative_index, now->relative_index);
}

static void put_traces(FILE *out, const result *before, const result *now)
{
    for (const trace_result *t = now->traces; t < now->traces + now->trace_count; t++) {
        const trace_result *old = find_trace(before, t);
        if (!old || (old->valid == t->valid && !(fabs(t->util - old->util) >= 0.00005)))
            continue;
        fputs("      ", out);
        text_put_line(out, t->name);
        fputs(": ", out);
        if (old->valid != t->valid)
            fputs(t->valid ? "now valid" : "now fails", out);
        else
            put_util_change(out, old->util, t->util);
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
