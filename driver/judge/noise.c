#include "driver/judge/noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "driver/base/fatal.h"
#include "driver/os/tool.h"
#include "driver/result/score.h"

/* An epoch that takes this many times its CPU time was kept waiting for a core. */
static const double BUSY_FACTOR = 1.4;

/* What a busy machine can cost every sample alike, by way of shared cores and caches. */
static const double BUSY_SLOWDOWN = 2;

/* What a trace that was timed only once is taken to be off by. */
static const double LONE_SLOWDOWN = 1.03;

void noise_add_time(best_times *times, double seconds)
{
    if (isnan(seconds))
        return;
    for (unsigned i = 0; i < times->count; i++) {
        double slower = fmax(seconds, times->seconds[i]);
        times->seconds[i] = fmin(seconds, times->seconds[i]);
        seconds = slower;
    }
    if (times->count < NOISE_KEPT_TIMES)
        times->seconds[times->count++] = seconds;
}

static double cpu_seconds(int whose)
{
    struct rusage usage = {0};
    getrusage(whose, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

void noise_begin_epoch(machine_load *load)
{
    load->clock = tool_clock();
    load->cpu = cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN);
    load->asleep = 0;
}

void noise_end_epoch(machine_load *load)
{
    machine_load began = *load;
    noise_begin_epoch(load);
    bool busy = load->clock - began.clock > BUSY_FACTOR * (load->cpu - began.cpu + began.asleep);
    load->busy_epochs = busy ? load->busy_epochs + 1 : 0;
    load->calm_epochs = busy ? 0 : load->calm_epochs + 1;
    load->was_busy |= busy;
}

/* One calm epoch among busy ones is luck. */
static bool is_busy(const machine_load *load)
{
    return load->was_busy && load->calm_epochs < NOISE_KEPT_TIMES;
}

/*
 * How much slower it would seem had each trace's best epoch not happened: the mean of those gaps,
 * which a busy spell widens for every trace at once, with twice their standard error.
 */
static double spread_of(timed_result of)
{
    double sum = 0, squares = 0, traces = 0;
    for (const best_times *t = of.times; t < of.times + of.result->trace_count; t++) {
        double gap = t->count > 1 ? log(t->seconds[1] / t->seconds[0]) : 0;
        sum += gap;
        squares += gap * gap;
        traces += t->count > 0;
    }
    return hypot(sum, 2 * sqrt(squares)) / traces;
}

/* The factor by which the course's mean speed falls with the slowest kept time of each trace. */
static double disagreement_of(timed_result of, const course *c)
{
    result slower = *of.result;
    slower.traces = must_calloc(slower.trace_count, sizeof *slower.traces);
    for (size_t i = 0; i < slower.trace_count; i++) {
        const best_times *t = &of.times[i];
        slower.traces[i] = of.result->traces[i];
        if (t->count > 0)
            slower.traces[i].secs =
                t->seconds[t->count - 1] * pow(LONE_SLOWDOWN, NOISE_KEPT_TIMES - t->count);
    }
    double factor = score_mean_kops(of.result, c) / score_mean_kops(&slower, c);
    free(slower.traces);
    return factor;
}

bool noise_assess(timed_result own, timed_result libc, const machine_load *load,
                  const run_settings *settings, bool too_early)
{
    const course *c = settings->course;
    result *r = own.result, so_far = *r;
    score_result(&so_far, c, settings->checkpoint);
    r->doubt = 0;
    if (!so_far.valid)
        return false;
    r->uncertainty = r == libc.result ? 0 : hypot(spread_of(own), spread_of(libc));
    if (r->is_peer || r->as_program)
        return false;
    double least = is_busy(load) ? BUSY_SLOWDOWN : 1;
    r->doubt = score_doubt(&so_far, c, settings->checkpoint, fmax(least, disagreement_of(own, c)),
                           fmax(least, disagreement_of(libc, c)));
    r->machine_busy = r->doubt > NOISE_TOLERANCE ? is_busy(load) : load->busy_epochs > 1;
    return r->doubt > NOISE_TOLERANCE / 2 ||
           (too_early && score_doubt(&so_far, c, settings->checkpoint, BUSY_SLOWDOWN,
                                     BUSY_SLOWDOWN) > NOISE_TOLERANCE);
}
