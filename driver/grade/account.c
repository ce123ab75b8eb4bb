#include "driver/grade/account.h"

#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

static const char *const FATES[] = {
    [FATE_PASSED_OVER] = "passed_over", [FATE_SUPERSEDED] = "superseded", [FATE_GRADED] = "graded"};

void account_add(account *a, const char *file, file_fate fate, const char *reason)
{
    a->lines = must_grow(a->lines, a->count, sizeof *a->lines);
    a->lines[a->count++] = (account_line){text_copy(file), fate, text_copy(reason)};
}

void account_free(account *a)
{
    for (size_t i = 0; i < a->count; i++) {
        free(a->lines[i].file);
        free(a->lines[i].reason);
    }
    free(a->lines);
    *a = (account){0};
}

void account_to_json(json_writer *json, const char *key, const account *a)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < a->count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "file", a->lines[i].file);
        json_put_string(json, "fate", FATES[a->lines[i].fate]);
        json_put_string(json, "reason", a->lines[i].reason);
        json_end_object(json);
    }
    json_end_array(json);
}

account account_from_json(const json_value *object, const char *key)
{
    account a = {0};
    const json_value *list = json_get(object, key, JSON_ARRAY);
    for (size_t i = 0; list && i < list->count; i++) {
        const json_value *line = &list->items[i];
        file_fate fate = FATE_GRADED;
        while (fate > FATE_PASSED_OVER && !text_equal(json_get_string(line, "fate"), FATES[fate]))
            fate--;
        account_add(&a, json_get_string(line, "file"), fate, json_get_string(line, "reason"));
    }
    return a;
}
