/* What a graded class is written as: the table, the JSON, each student's feedback, and a summary.
 */
#ifndef GRADE_SHEETS_H
#define GRADE_SHEETS_H

#include "driver/grade/student.h"
#include "driver/judge/judge.h"

typedef struct {
    const roster *roster;
    const judge_settings *settings;
    bool has_hidden;
} graded_class;

/* What the course would record. NaN for a student who was not graded. */
double sheets_grade(const student *s, const judge_settings *settings);

void sheets_csv(FILE *out, const graded_class *graded);
void sheets_json(FILE *out, const graded_class *graded);

#define FEEDBACK_FIRST_WORD "Student"

/* For the student's eyes, so it has nothing of the hidden traces. */
void sheets_feedback(FILE *out, const student *s, const judge_settings *settings);

/* For staff: whoever needs a look, and the class in figures. */
void sheets_summary(FILE *out, const graded_class *graded);

#endif
