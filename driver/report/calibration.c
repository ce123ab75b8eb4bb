#include "driver/report/calibration.h"

#include <math.h>

#include "driver/report/quote.h"
#include "driver/result/score.h"

/* The share of its best time's speed that earns everything, so that a worse day does too. */
static const double TIMED_MARGIN = 0.8;

typedef struct {
    FILE *out;
    const result *result;
    const formula *formula;
    const char *prefix; /* of each setting's name */
} calibration;

static void put_util_lines(const calibration *c)
{
    const formula *f = c->formula;
    double util = floor(1000 * c->result->util) / 1000;
    util = util > 0 ? util : c->result->util / 2;
    fprintf(c->out, "\n# Its utilization is %.2f%%%s.\n", 100 * c->result->util,
            util < f->util_ramp.high ? "" : ", which has full marks already");
    if (util < f->util_ramp.high)
        fprintf(c->out, "%sutil_ramp = %.3g %.3g\n", c->prefix,
                f->util_ramp.low * (util > f->util_ramp.low ? 1 : util / f->util_ramp.high), util);
    if (util < f->minimum_util)
        fprintf(c->out, "%sminimum_util = %.3g\n", c->prefix, util);
}

static void put_timed_lines(const calibration *c)
{
    const result *r = c->result;
    const formula *f = c->formula;
    double scale = TIMED_MARGIN * r->kops / f->speed_ramp.high;
    fprintf(c->out, "\n# Timed: %s Kops on this machine, less %.0f%% for noise.\n",
            text_grouped((uint64_t)r->kops).text, 100 * (1 - TIMED_MARGIN));
    if (r->machine_busy)
        fputs("# The machine was busy, so the speed may be too low.\n", c->out);
    if (f->reference.of_libc)
        fprintf(c->out, "%sspeed_reference = %.4g libc\n", c->prefix, scale / r->libc_kops);
    else if (f->reference.amount != 1)
        fprintf(c->out, "%sspeed_reference = %.*f\n", c->prefix, scale < 100 ? 3 : 0, scale);
    else
        fprintf(c->out, "%sspeed_ramp = %.0f %.0f\n", c->prefix, floor(scale * f->speed_ramp.low),
                ceil(scale * f->speed_ramp.high));
}

static void put_counted_lines(const calibration *c)
{
    const result *r = c->result;
    const formula *f = c->formula;
    if (!r->steps) {
        fputs("\n# Its steps cannot be counted, so there are no lines for a counted score.\n",
              c->out);
        return;
    }
    double best = (floor(100 * r->mean_steps) + 1) / 100;
    double spread = f->steps_ramp.high > 0 ? f->steps_ramp.low / f->steps_ramp.high
                                           : f->speed_ramp.high / f->speed_ramp.low;
    fprintf(c->out, "\n# Counted, at %u bits, with ", r->bits);
    quote_inline(c->out, r->compiler);
    fputs(".\n# To score by it, also set: speed = counted\n", c->out);
    fprintf(c->out, "%ssteps_ramp = ", c->prefix);
    if (isfinite(spread))
        fprintf(c->out, "%.2f ", fmax(best * spread, best + 0.01));
    fprintf(c->out, "%.2f\n", best);
    if (f->steps_reference.allocator || f->steps_reference.amount > 0)
        fprintf(c->out, "%ssteps_reference = 1\n", c->prefix);
}

void report_calibration(FILE *out, const result *r, const course *c, bool checkpoint)
{
    const formula *f = score_formula(c, checkpoint);
    calibration lines = {out, r, f, f == &c->checkpoint ? "checkpoint_" : ""};
    fputs("# Full marks for ", out);
    quote_inline(out, r->allocator);
    fputs(" under ", out);
    quote_inline(out, c->name);
    fprintf(out, ", on %zu trace%s.\n# These lines replace any of the same names in the profile.\n",
            r->trace_count, r->trace_count == 1 ? "" : "s");
    put_util_lines(&lines);
    put_timed_lines(&lines);
    put_counted_lines(&lines);
}
