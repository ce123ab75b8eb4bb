#include <math.h>

#include "driver/result/score.h"
#include "tests/unit/unit.h"

static bool near(double value, double wanted)
{
    return fabs(value - wanted) < 1e-6;
}

static void test_steps(void)
{
    /* 50 and 200 steps an operation, and never timed. */
    trace_result traces[] = {
        {.ops = 100, .weight = WEIGHT_BOTH, .valid = true, .util = 1, .secs = NAN, .steps = 5000},
        {.ops = 200, .weight = WEIGHT_BOTH, .valid = true, .util = 1, .secs = NAN, .steps = 40000}};
    result r = {.traces = traces, .trace_count = 2};
    course c = {.final = {60, 40, {0, 1}, {0, STEPS_PER_SECOND / 75e3}, .reference = {1, false}},
                .speed = SPEED_COUNTED};
    score_result(&r, &c, false);
    expect("the means of steps",
           r.steps == 45000 && near(r.steps_per_op, 100) && near(r.mean_steps, 150));
    expect("without a ramp of their own, steps stand for time",
           near(r.perf_index, 80) && isnan(r.relative_index));
    c.final.steps_ramp = (ramp){300, 75};
    score_result(&r, &c, false);
    expect("a ramp in steps is straight in speed", near(r.speed_points, 40.0 / 3));
    c.final.steps_ramp = (ramp){INFINITY, 1.5};
    c.final.steps_reference.amount = 25;
    score_result(&r, &c, false);
    expect("a ramp in multiples of a reference", near(r.speed_points, 10));
    traces[0].steps = traces[1].steps = 0;
    r.uncounted = "it uses assembly";
    score_result(&r, &c, false);
    expect("what cannot be counted earns nothing for speed", near(r.perf_index, 60) && !r.steps);
}

void test_score(void)
{
    test_steps();

    /* 100 and 400 Kops, where libc makes 1,000 and 4,000; the third counts for nothing. */
    trace_result traces[] = {{.ops = 1000,
                              .weight = WEIGHT_BOTH,
                              .valid = true,
                              .util = 0.8,
                              .secs = 0.01,
                              .libc_secs = 0.001},
                             {.ops = 4000,
                              .weight = WEIGHT_SPEED,
                              .valid = true,
                              .util = 0.1,
                              .secs = 0.01,
                              .libc_secs = 0.001},
                             {.ops = 9,
                              .weight = WEIGHT_NONE,
                              .valid = true,
                              .util = 0.1,
                              .secs = NAN,
                              .libc_secs = NAN}};
    result r = {.traces = traces, .trace_count = 3};
    course c = {.final = {60, 40, {0, 1}, {0, 600}, .reference = {1, false}}};

    score_result(&r, &c, false);
    expect("weights select the traces", near(r.util, 0.8) && near(r.kops, 250));
    expect("the classic formula", near(r.perf_index, 48 + 40 * 250.0 / 600));
    expect("the relative index", near(r.relative_index, 48 + 40.0 / 3));

    c.speed_mean = MEAN_HARMONIC;
    c.final = (formula){60, 40, {0.6, 1}, {0.5, 1.5}, {0.1, true}, .pass_mark = 51};
    score_result(&r, &c, false);
    expect("the harmonic mean", near(r.kops, 160));
    expect("ramps, and a reference that is a multiple of libc", near(r.perf_index, 30 + 20));
    expect("below the pass mark the grade is 0", score_grade(&r, &c, false) == 0);
    c.checkpoint.pass_mark = 49;
    expect("a checkpoint with only a pass mark gives full marks", score_grade(&r, &c, true) == 100);

    c.speed_mean = MEAN_GEOMETRIC;
    r.penalty = 2;
    score_result(&r, &c, false);
    expect("the geometric mean, and a penalty", near(r.kops, 200) && near(r.perf_index, 48));
    c.final.minimum_util = 0.9;
    score_result(&r, &c, false);
    expect("below a minimum the index is 0", r.perf_index == 0);

    c.final.minimum_util = 0;
    traces[2].valid = false;
    score_result(&r, &c, false);
    expect("a failure on an unscored trace still zeroes both indexes",
           !r.valid && r.perf_index == 0 && r.relative_index == 0);
}
