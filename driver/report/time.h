/* Where the time went, in words: for a terminal, and for the JSON that pages are made from. */
#ifndef REPORT_TIME_H
#define REPORT_TIME_H

#include "driver/base/json_write.h"
#include "driver/result/result.h"

/* The first prints nothing, and the second null, for a result that has no account of its time. */
void report_time(FILE *out, const result *r);
void report_json_time(json_writer *json, const result *r);

#endif
