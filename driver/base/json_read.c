#include "driver/base/json_read.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

enum { MAX_DEPTH = 32 };

typedef struct {
    const char *at;
    unsigned line;
    const char *problem;
} parser;

static bool refuse(parser *p, const char *problem)
{
    p->problem = *p->at ? problem : "the text ends too early";
    return false;
}

static void skip_space(parser *p)
{
    for (; *p->at && strchr(" \t\r\n", *p->at); p->at++)
        p->line += *p->at == '\n';
}

static bool take(parser *p, const char *token)
{
    skip_space(p);
    if (!text_starts(p->at, token))
        return false;
    p->at += strlen(token);
    return true;
}

/* Steps past \uXXXX, if that comes next. */
static bool take_code_unit(parser *p, uint32_t *unit)
{
    char digits[5] = {0};
    if (!text_starts(p->at, "\\u"))
        return false;
    for (int i = 0; i < 4; i++)
        if (!isxdigit((unsigned char)(digits[i] = p->at[2 + i])))
            return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    p->at += 6;
    return true;
}

static bool parse_escape(parser *p, FILE *out)
{
    static const char NAMES[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    uint32_t high, low;
    if (take_code_unit(p, &high)) {
        if (high >> 10 == 0xd800 >> 10 && take_code_unit(p, &low))
            high = 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
        text_put_char(out, high);
        return true;
    }
    const char *name = *++p->at ? strchr(NAMES, *p->at) : NULL;
    if (!name)
        return refuse(p, "a string holds an unknown escape");
    fputc(MEANINGS[name - NAMES], out);
    p->at++;
    return true;
}

static bool parse_string(parser *p, char **string)
{
    if (!take(p, "\""))
        return refuse(p, "expected a string");
    text_builder built;
    FILE *out = text_begin(&built);
    bool fine = true;
    while (fine && *p->at != '"') {
        if ((unsigned char)*p->at < 0x20)
            fine = refuse(p, "a string is not closed");
        else if (*p->at == '\\')
            fine = parse_escape(p, out);
        else
            fputc(*p->at++, out);
    }
    *string = text_finish(&built);
    return fine && take(p, "\"");
}

static bool parse_value(parser *p, json_value *value, int depth);

static bool parse_items(parser *p, json_value *value, json_type type, int depth)
{
    const char *closer = type == JSON_OBJECT ? "}" : "]";
    value->type = type;
    if (depth == MAX_DEPTH)
        return refuse(p, "values are nested more than 32 deep");
    if (take(p, closer))
        return true;
    do {
        value->items = must_grow(value->items, value->count, sizeof *value->items);
        json_value *item = &value->items[value->count++];
        *item = (json_value){0};
        if (type == JSON_OBJECT &&
            !(parse_string(p, &item->key) && (take(p, ":") || refuse(p, "expected a colon"))))
            return false;
        if (!parse_value(p, item, depth + 1))
            return false;
    } while (take(p, ","));
    return take(p, closer) || refuse(p, "expected a comma or a closing bracket");
}

static bool parse_value(parser *p, json_value *value, int depth)
{
    skip_space(p);
    value->line = p->line;
    if (take(p, "{"))
        return parse_items(p, value, JSON_OBJECT, depth);
    if (take(p, "["))
        return parse_items(p, value, JSON_ARRAY, depth);
    if (take(p, "null"))
        return true;
    if (*p->at == '"') {
        value->type = JSON_STRING;
        return parse_string(p, &value->string);
    }
    value->number = *p->at == 't';
    value->type = JSON_BOOL;
    if (take(p, "true") || take(p, "false"))
        return true;

    char *rest;
    value->type = JSON_NUMBER;
    value->number = strtod(p->at, &rest);
    if (rest == p->at || !isfinite(value->number))
        return refuse(p, "expected a value");
    p->at = rest;
    return true;
}

bool json_parse(const char *name, const char *text, size_t length, json_value *root, char **error)
{
    parser p = {.at = text_skip_bom(text), .line = 1};
    *root = (json_value){0};
    if (parse_value(&p, root, 0)) {
        skip_space(&p);
        if (p.at == text + length)
            return true;
        p.problem = "more text follows the value";
    }
    *error = text_format("%s:%u: not JSON: %s", name, p.line, p.problem);
    json_free(root);
    return false;
}

void json_free(json_value *value)
{
    for (size_t i = 0; i < value->count; i++)
        json_free(&value->items[i]);
    free(value->items);
    free(value->key);
    free(value->string);
    *value = (json_value){0};
}

const json_value *json_get(const json_value *object, const char *key, json_type type)
{
    for (size_t i = 0; object && i < object->count; i++)
        if (text_equal(object->items[i].key, key))
            return object->items[i].type == type ? &object->items[i] : NULL;
    return NULL;
}

const char *json_get_string(const json_value *object, const char *key)
{
    const json_value *value = json_get(object, key, JSON_STRING);
    return value ? value->string : NULL;
}

double json_get_real(const json_value *object, const char *key)
{
    const json_value *value = json_get(object, key, JSON_NUMBER);
    return value ? value->number : NAN;
}

bool json_get_bool(const json_value *object, const char *key)
{
    const json_value *value = json_get(object, key, JSON_BOOL);
    return value && value->number != 0;
}
