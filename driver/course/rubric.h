/* A profile's rubric: what earns points, and what costs them. docs/profiles.md describes it. */
#ifndef COURSE_RUBRIC_H
#define COURSE_RUBRIC_H

#include "driver/base/text.h"

enum { RUBRIC_MAX_MANUAL = 20 };

typedef struct {
    double amount;
    bool is_percent; /* of the points earned; otherwise it is in points */
} deduction;

/* {0} is no rubric: the grade is the perf index. */
typedef struct {
    bool is_set;
    double correctness_points, performance_points, checker_points;
    bool sets_performance; /* otherwise the perf index keeps its own points */
    text_list manual_names;
    double manual_points[RUBRIC_MAX_MANUAL];

    bool has_strict_penalty; /* otherwise such a failure costs what any other does */
    double strict_penalty;

    char *deadline; /* as written; NULL for none */
    double deadline_seconds;
    deduction late_penalty, late_cap;
    bool has_late_penalty, has_late_cap;
    double late_period; /* the seconds for which the penalty is taken once; 0 for all time */
} rubric;

extern const char *const RUBRIC_SETTINGS[]; /* their names, and then NULL */

bool rubric_has_setting(const char *name);
bool rubric_setting_repeats(const char *name);

/* Returns NULL, or what the setting takes if `value` is not that. */
const char *rubric_set(rubric *r, const char *name, const char *value);

/* Returns NULL, or what a rubric that has been read to its end still needs. */
const char *rubric_lack(const rubric *r);

void rubric_free(rubric *r);

#endif
