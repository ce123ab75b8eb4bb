/* The members that a rubric adds to a result's JSON. A result that has none of them gains none. */
#ifndef REPORT_RUBRIC_JSON_H
#define REPORT_RUBRIC_JSON_H

#include "driver/base/json_read.h"
#include "driver/base/json_write.h"
#include "driver/result/result.h"

void rubric_json_put(json_writer *json, const result *r);
void rubric_json_put_breakdown(json_writer *json, const breakdown *b); /* one of them */
void rubric_json_read(const json_value *object, result *r);

#endif
