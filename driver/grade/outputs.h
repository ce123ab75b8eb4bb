/* What a graded class is written as: the table, the JSON, each student's feedback, and a summary.
 */
#ifndef GRADE_OUTPUTS_H
#define GRADE_OUTPUTS_H

#include "driver/grade/student.h"
#include "driver/judge/judge.h"

typedef struct {
    const roster *roster;
    const run_settings *settings;
    bool has_hidden;
    uint64_t terms;    /* as store_terms gives them */
    const char *marks; /* the path of the staff's file, or NULL */
} graded_class;

/* What the course would record. NaN for a student who was not graded. */
double outputs_grade(const student *s, const run_settings *settings);

/* `grades` is NULL, or has one for each student that was recorded earlier. */
void outputs_csv(FILE *out, const graded_class *graded, const double *grades);
void outputs_json(FILE *out, const graded_class *graded);

/* For the student's eyes, so it has nothing of the hidden traces. */
void outputs_feedback(FILE *out, const student *s, const run_settings *settings);

/* For staff: the entries that have no row; and whoever needs a look, and the class in figures. */
void outputs_passed_over(FILE *out, const account *entries);
void outputs_summary(FILE *out, const graded_class *graded);

#endif
