/* Scoring by a rubric: a pure function of a result and its circumstances. */
#ifndef RESULT_RUBRIC_SCORE_H
#define RESULT_RUBRIC_SCORE_H

#include "driver/course/course.h"
#include "driver/result/result.h"

typedef struct {
    bool given;
    double value;
} staff_figure;

/* What staff say of one student. {0} is nothing. Times are in seconds. */
typedef struct {
    staff_figure manual[RUBRIC_MAX_MANUAL], checker, override;
    staff_figure extension; /* past the profile's deadline */
    staff_figure late_by;   /* past the same; it stands in for the download's time */
    const char *comment;
} staff_marks;

typedef enum { TIME_UNKNOWN, TIME_CANVAS, TIME_GRADESCOPE, TIME_COMMIT } time_source;

/* When the work came, as far as the download says. Canvas says only whether it was late. */
typedef struct {
    time_source source;
    double seconds; /* since 1970 */
} arrival;

typedef struct {
    bool has_no_score; /* the machine failed */
    bool has_no_work;  /* there was no one file to judge, so there is nothing to mark by hand */
    bool marked_late;
    arrival arrived;
    staff_marks marks;
} circumstances;

breakdown breakdown_of(const result *r, const course *c, bool checkpoint, const circumstances *of);

/* The most that a grade can be, with or without a rubric. */
double breakdown_full_marks(const course *c, bool checkpoint);

/* Seconds past the student's own deadline; 0 or less is on time. NaN if nothing says. */
double breakdown_seconds_late(const rubric *rules, const circumstances *of);

/* How many traces earn points, and the result whose perf index does. */
size_t breakdown_credited_traces(const result *r, const rubric *rules);
const result *breakdown_scored_result(const result *r, const rubric *rules);

#endif
