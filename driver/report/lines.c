/* The lines that grading scripts read. Their wording and rounding are each course's own. */
#include "driver/report/terminal.h"

#include <math.h>

#include "driver/judge/noise.h"
#include "driver/report/quote.h"
#include "driver/result/score.h"

static void put_member(FILE *out, int number, const char *name, const char *id)
{
    fprintf(out, "Member %d :", number);
    quote_inline(out, name);
    fputc(':', out);
    quote_inline(out, id);
    fputc('\n', out);
}

static bool refuse_team(FILE *out, const char *complaint)
{
    fprintf(out, "%s\n(The -a option skips this test.)\n", complaint);
    return false;
}

bool report_team(FILE *out, const result *r)
{
    char *const *team = r->team;
    if (!r->has_team)
        return true;
    if (!*team[0])
        return refuse_team(out, "ERROR: Please provide the information about your team in mm.c.");
    fputs("Team Name:", out);
    quote_inline(out, team[0]);
    fputc('\n', out);
    if (!*team[1] || !*team[2])
        return refuse_team(out, "ERROR.  You must fill in all team member 1 fields!");
    put_member(out, 1, team[1], team[2]);
    if (!*team[3] != !*team[4])
        return refuse_team(out,
                           "ERROR.  You must fill in all or none of the team member 2 ID fields!");
    if (*team[3])
        put_member(out, 2, team[3], team[4]);
    return true;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static void put_psu_score(FILE *out, const result *r, const course *c)
{
    psu_scores points = score_psu(r, c);
    fprintf(out, "Score: Checkpoint 1: %.0f / %d, Checkpoint 2: %.0f / %.0f, Final: %.0f / %.0f\n",
            points.first, PSU_FIRST_POINTS, points.second, formula_points(&c->checkpoint),
            points.final, formula_points(&c->final));
}

static void put_counted_speed(FILE *out, const result *r, const course *c)
{
    fprintf(out, "Counted speed = %.2f steps an operation", r->steps_per_op);
    if (r->scored_by_steps && c->speed_mean != MEAN_GEOMETRIC)
        fprintf(out, " (%.2f by the course's mean)", r->mean_steps);
    fprintf(out, "; %s in all\nCounted with ", text_grouped(r->steps).text);
    quote_inline(out, r->compiler);
    fprintf(out, ", at %u bits\n", r->bits);
}

static void put_index(FILE *out, const result *r, const course *c, bool checkpoint)
{
    score_parts relative = score_relative(r);
    bool cmu16 = c->lines == LINES_CMU16;
    if ((cmu16 || c->lines == LINES_PSU) && r->scored_by_steps && isnan(r->kops))
        fprintf(out, "Average utilization = %.1f%%.\n", 100 * r->util);
    else if (cmu16 || c->lines == LINES_PSU)
        fprintf(out, "Average utilization = %.1f%%.%sAverage throughput %s= %.0f%s\n",
                100 * r->util, cmu16 ? "\n" : " ", cmu16 ? "(Kops/sec) " : "", r->kops,
                cmu16 ? "." : " Kops/sec");
    if (r->steps && r->compiler)
        put_counted_speed(out, r, c);
    if (r->machine_busy && r->doubt <= NOISE_TOLERANCE)
        fputs("The machine was busy, so the next figure is uncertain.\n", out);
    if (!r->scored_by_steps || !isnan(r->relative_index))
        fprintf(out,
                "Relative index = %.1f (%.1f for space, %.1f for speed at %.3g times libc's)\n",
                r->relative_index, relative.util, relative.speed, r->speed_ratio);
    if (c->lines != LINES_PSU)
        fprintf(out, "%sPerf index = %.*f (util) %c %.*f (thru) = %.*f/%.0f\n",
                cmu16 && checkpoint ? "Checkpoint " : "", cmu16, r->util_points,
                c->lines == LINES_CMU14 || c->lines == LINES_PKU ? '&' : '+', cmu16,
                r->speed_points, cmu16, r->perf_index, score_full_marks(c, checkpoint));
}

static void put_stanford_scripts(FILE *out, const result *r)
{
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (!t->valid)
            continue;
        fputs("Evaluating allocator on ", out);
        text_put_line(out, t->name);
        fprintf(out, "...successfully serviced %ju requests. (payload/segment = %ju/%ju)\n",
                (uintmax_t)t->ops, (uintmax_t)t->peak_payload, (uintmax_t)t->heap);
    }
}

void report_indexes(FILE *out, const result *r, const course *c, bool checkpoint)
{
    bool stanford = c->lines == LINES_STANFORD && !r->is_peer;
    if (stanford)
        put_stanford_scripts(out, r);
    if (r->valid && r->is_peer)
        fprintf(out, "Speed = %.3g times libc's. A peer has no simulated heap, and so no index.\n",
                r->speed_ratio);
    else if (r->valid)
        put_index(out, r, c, checkpoint);
    else
        fprintf(out, "Terminated with %zu errors\n",
                r->trace_count - r->valid_count + (r->error.kind != FAIL_NONE));
    if (stanford && r->valid)
        fprintf(out, "Utilization averaged %.0f%%\n", 100 * r->util);
    if (c->lines == LINES_PSU)
        put_psu_score(out, r, c);
    if (c->lines == LINES_PKU && checkpoint)
        fprintf(out, "Checkpoint score = %f\n", score_grade(r, c, checkpoint));
}

void report_grader_lines(FILE *out, const result *r)
{
    fprintf(out, "correct:%zu\nperfidx:%.0f\n", score_credited_traces(r), or_zero(r->perf_index));
}

void report_autograder_line(FILE *out, const result *r, const course *c, bool checkpoint)
{
    static const char SCORES[] = "{\"scores\": {\"Autograded Score\": ";
    double index = or_zero(r->perf_index), grade = score_grade(r, c, checkpoint);
    double kops = or_zero(r->kops), percent = or_zero(100 * r->util);
    if (c->lines == LINES_CLASSIC)
        report_grader_lines(out, r);
    else if (c->lines == LINES_CMU14)
        fprintf(out, "AUTORESULT_STRING=%zu:%.0f:%.0f:%.0f\n", score_credited_traces(r), index,
                kops, percent);
    else if (c->lines == LINES_PKU)
        fprintf(out, "%s%.0f}, \"scoreboard\": [%.0f, %.0f, %.0f, %.0f]}\n", SCORES, grade, grade,
                index, kops, percent);
    else if (c->lines == LINES_CMU16)
        fprintf(out, "%s%.1f}, \"scoreboard\": [%.1f, %.0f, %.0f, %.1f]}\n", SCORES, grade, grade,
                0 - round(r->penalty), kops, percent);
    /* The lines that Penn State's and Stanford's graders read are always printed. */
}
