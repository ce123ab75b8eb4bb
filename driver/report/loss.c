/* The last line of a default run. It is made from the result alone, so it costs no replay. */
#include "driver/report/terminal.h"

#include "driver/report/quote.h"
#include "driver/result/score.h"

/* A smaller loss would be printed as 0.0. */
static const double LEAST_LOSS = 0.05;

static double waste_on(const trace_result *t, const course *c)
{
    (void)c;
    return weight_counts_util(t->weight) ? 1 - t->util : -1;
}

static void put_worst(FILE *out, const result *r, const course *c,
                      double (*harm)(const trace_result *, const course *))
{
    const trace_result *worst = r->traces;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++)
        worst = harm(t, c) > harm(worst, c) ? t : worst;
    fputs(", worst on ", out);
    quote_inline(out, worst->name);
    fputs("; -V says why.\n", out);
}

void report_largest_loss(FILE *out, const result *r, const course *c, bool checkpoint)
{
    if (!r->valid || r->is_peer)
        return;
    const formula *f = score_formula(c, checkpoint);
    double space = f->util_points - r->util_points, speed = f->speed_points - r->speed_points;
    if (r->breakdown.count > 0)
        fputs("The points for performance follow the perf index", out);
    else
        fprintf(out, "The course's score is the %s",
                c->lines == LINES_PSU ? "line above" : "perf index");
    if (r->util_points + r->speed_points == 0 && r->util < f->minimum_util) {
        fprintf(out, ". It is 0 because space is below the minimum of %g%%", 100 * f->minimum_util);
        put_worst(out, r, c, waste_on);
    } else if (r->scored_by_steps && r->uncounted && f->speed_points > 0) {
        fputs(". It has no points for speed, because the steps cannot be counted.\n", out);
    } else if (r->util_points + r->speed_points == 0 && r->util > f->util_ramp.low &&
               f->minimum_speed > 0) {
        fputs(". It is 0 because speed is below the minimum", out);
        put_worst(out, r, c, score_delay);
    } else if (r->penalty > space && r->penalty > speed) {
        fprintf(out, ". Its largest loss is %.1f points for static data.\n", r->penalty);
    } else if (space < LEAST_LOSS && speed < LEAST_LOSS) {
        fputs(", and it has full marks.\n", out);
    } else {
        fprintf(out, ". Its largest loss is %.1f points for %s", space >= speed ? space : speed,
                space >= speed ? "space" : "speed");
        put_worst(out, r, c, space >= speed ? waste_on : score_delay);
    }
}
