#include <math.h>

#include "driver/result/score.h"
#include "tests/unit/unit.h"

static bool near(double value, double wanted)
{
    return fabs(value - wanted) < 1e-6;
}

void test_score(void)
{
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
    course c = {.final = {60, 40, {0, 1}, {0, 600}, {1, false}, 0, 0, 0}};

    score_result(&r, &c, false);
    expect("weights select the traces", near(r.util, 0.8) && near(r.kops, 250));
    expect("the classic formula", near(r.perf_index, 48 + 40 * 250.0 / 600));
    expect("the relative index", near(r.relative_index, 48 + 40.0 / 3));

    c.speed_mean = MEAN_HARMONIC;
    c.final = (formula){60, 40, {0.6, 1}, {0.5, 1.5}, {0.1, true}, 0, 0, 51};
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
