/* The statistics of traces, as text and as data. */
#ifndef REPORT_STATS_H
#define REPORT_STATS_H

#include "driver/base/json_write.h"
#include "driver/trace/stats.h"

/* Each trace in full, if asked; then, for several, a table with a line for each. */
void report_stats(FILE *out, const trace_stats *stats, size_t count, bool in_full);

void report_stats_json(FILE *out, const trace_stats *stats, size_t count);
void report_stats_members(json_writer *json, const trace_stats *stats, size_t count);

#endif
