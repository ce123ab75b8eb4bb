/* Several results side by side. */
#ifndef REPORT_COMPARISON_H
#define REPORT_COMPARISON_H

#include "driver/result/result.h"

/* The ranked table; and a row of utilization and a row of speed for each allocator and trace. */
void report_comparison(FILE *out, const result *results, size_t count);
void report_matrix(FILE *out, const result *results, size_t count);

/* A row for each allocator. With `by_trace`, a row for each of its traces instead. */
void report_csv(FILE *out, const result *results, size_t count, bool by_trace);

/* What changed since `before`, which was read from `name`. */
void report_changes(FILE *out, const char *name, const result *before, size_t before_count,
                    const result *now, size_t count);

#endif
