#include "driver/base/json_write.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "driver/base/text.h"

static void put_quoted(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        uint32_t character = text_next(&text);
        if (character == '"' || character == '\\')
            fprintf(out, "\\%c", (int)character);
        else if (character == '\n')
            fputs("\\n", out);
        else if (character < 0x20 || character == '<' || (character >= 0x7f && character < 0xa0))
            fprintf(out, "\\u%04" PRIx32, character);
        else
            text_put_char(out, character);
    }
    fputc('"', out);
}

static FILE *begin_value(json_writer *json, const char *key)
{
    if (json->needs_comma)
        fputs(", ", json->out);
    if (key) {
        put_quoted(json->out, key);
        fputs(": ", json->out);
    }
    json->needs_comma = true;
    return json->out;
}

void json_begin_object(json_writer *json, const char *key)
{
    fputc('{', begin_value(json, key));
    json->needs_comma = false;
}

void json_end_object(json_writer *json)
{
    fputc('}', json->out);
    json->needs_comma = true;
}

void json_begin_array(json_writer *json, const char *key)
{
    fputc('[', begin_value(json, key));
    json->needs_comma = false;
}

void json_end_array(json_writer *json)
{
    fputc(']', json->out);
    json->needs_comma = true;
}

void json_put_string(json_writer *json, const char *key, const char *value)
{
    if (value)
        put_quoted(begin_value(json, key), value);
    else
        json_put_null(json, key);
}

void json_put_real(json_writer *json, const char *key, double value)
{
    if (!isfinite(value)) {
        json_put_null(json, key);
        return;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) { /* the shortest that reads back */
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    fputs(digits, begin_value(json, key));
}

void json_put_count(json_writer *json, const char *key, uint64_t value)
{
    fprintf(begin_value(json, key), "%" PRIu64, value);
}

void json_put_bool(json_writer *json, const char *key, bool value)
{
    fputs(value ? "true" : "false", begin_value(json, key));
}

void json_put_null(json_writer *json, const char *key)
{
    fputs("null", begin_value(json, key));
}
