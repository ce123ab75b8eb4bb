/* Writes JSON on one line. `key` is the member's name within an object, and NULL elsewhere. */
#ifndef BASE_JSON_WRITE_H
#define BASE_JSON_WRITE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    bool needs_comma;
} json_writer;

void json_begin_object(json_writer *json, const char *key);
void json_end_object(json_writer *json);
void json_begin_array(json_writer *json, const char *key);
void json_end_array(json_writer *json);

/* NULL is written as null. `<` is escaped, so the output is safe within a script element. */
void json_put_string(json_writer *json, const char *key, const char *value);
void json_put_real(json_writer *json, const char *key, double value); /* NaN is written as null */
void json_put_count(json_writer *json, const char *key, uint64_t value);
void json_put_bool(json_writer *json, const char *key, bool value);
void json_put_null(json_writer *json, const char *key);

#endif
