/* Scores, as pure functions of what was measured. docs/scoring.md gives the formulas. */
#ifndef RESULT_SCORE_H
#define RESULT_SCORE_H

#include "driver/course/course.h"
#include "driver/result/result.h"

/* Turns a profile's Kops, and a limit's seconds, into steps. About what a processor of today does.
 */
static const double STEPS_PER_SECOND = 2e9;

/* The formula in force. */
const formula *score_formula(const course *c, bool checkpoint);

/* What a trace adds to the course's mean cost, in steps or seconds; 0 if it does not count. */
double score_delay(const trace_result *t, const course *c);

/* Sets the totals and indexes of `r` from its traces. */
void score_result(result *r, const course *c, bool checkpoint);

/* The speed over the traces that count, averaged as the course does. */
double score_mean_kops(const result *r, const course *c);

typedef struct {
    double util, speed;
} score_parts;

/* For a result whose totals are set. Nothing, if it is not valid. */
score_parts score_relative(const result *r);

/* What the course would record: the index, after its pass mark. And the most it can be. */
double score_grade(const result *r, const course *c, bool checkpoint);
double score_full_marks(const course *c, bool checkpoint);

/* How far the grade could move if the speed, and libc's, are up to these factors higher. */
double score_doubt(const result *r, const course *c, bool checkpoint, double own, double libc);

/* Graders give points for each correct trace, and a broken rule forfeits those too. */
size_t score_credited_traces(const result *r);

/* Penn State's two checkpoints, of which the first is for correctness alone, and its final. */
enum { PSU_FIRST_POINTS = 50 };

typedef struct {
    double first, second, final;
} psu_scores;

psu_scores score_psu(const result *r, const course *c);

#endif
