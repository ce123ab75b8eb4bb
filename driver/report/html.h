/* Results as one self-contained page. docs/heap.md describes it. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "driver/result/result.h"
#include "driver/trace/stats.h"
#include "driver/trace/suite.h"

/* The run_settings.map_cells that keeps a page of so many allocators within its size. */
uint32_t report_html_map_cells(size_t allocators, const trace_suite *suite);

/* The results are of `suite`, and bring their heap maps. */
void report_html_run(FILE *out, const result *r, const trace_suite *suite, double full_marks);
void report_html_comparison(FILE *out, const result *results, size_t count,
                            const trace_suite *suite);

typedef struct {
    const char *name;
    const result *result;
    double grade;
    const char *set_aside; /* why there was nothing to judge, in a word; or NULL */
    bool late;
    double hidden_util, hidden_change; /* on the look-alike traces; NaN if not measured */
    size_t hidden_failed;
} html_student;

void report_html_class(FILE *out, const html_student *students, size_t count,
                       const char *course_name, double full_marks);

void report_html_stats(FILE *out, const trace_stats *stats, size_t count);

#endif
