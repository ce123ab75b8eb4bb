/* Results as JSON, and back. docs/json.md describes the fields. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "driver/base/json_read.h"
#include "driver/base/json_write.h"
#include "driver/result/result.h"

enum { RESULT_FORMAT = 1, RESULT_FILE_MAX_MB = 256 };

/* The members of a result's object, which the caller opens, may add to, and closes. */
void report_json_members(json_writer *json, const result *r);

/* Single members: "error"; and "results", each with its rank. */
void report_json_failure(json_writer *json, const failure *f);
void report_json_standings(json_writer *json, const result *results, size_t count);

/* Whole documents, each on one line. */
void report_json(FILE *out, const result *r);
void report_json_comparison(FILE *out, const result *results, size_t count);

/* Reads one result's object. On failure sets *error to an allocated "NAME:LINE: cause". */
bool result_from_json(const char *name, const json_value *object, result *r, char **error);

/* Reads a saved document, of one result or of many. */
typedef struct {
    result *results;
    size_t count;
} saved_results;

bool saved_results_parse(const char *name, const char *text, size_t length, saved_results *saved,
                         char **error);
saved_results saved_results_load(const char *path); /* errors are fatal */
void saved_results_free(saved_results *saved);

#endif
