/* Reads JSON into a tree. */
#ifndef BASE_JSON_READ_H
#define BASE_JSON_READ_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } json_type;

typedef struct json_value {
    json_type type;
    unsigned line;
    char *key; /* within an object */
    char *string;
    double number; /* 1 and 0 for true and false */
    struct json_value *items;
    size_t count;
} json_value;

/* On failure returns false and sets *error to an allocated "NAME:LINE: cause". */
bool json_parse(const char *name, const char *text, size_t length, json_value *root, char **error);
void json_free(json_value *value);

/* A member of `object`. One that is absent or of another type gives NULL, NULL, NaN and false. */
const json_value *json_get(const json_value *object, const char *key, json_type type);
const char *json_get_string(const json_value *object, const char *key);
double json_get_real(const json_value *object, const char *key);
bool json_get_bool(const json_value *object, const char *key);

#endif
