#include "driver/report/rubric_json.h"

static void put_checker_mark(json_writer *json, const checker_mark *mark)
{
    json_begin_object(json, "checker");
    json_put_string(json, "state", CHECKER_STATE_NAMES[mark->state]);
    json_begin_object(json, "damage");
    for (size_t i = 0; i < SABOTAGE_COUNT; i++) {
        json_begin_object(json, SABOTAGE_NAMES[i]);
        json_put_bool(json, "applied", mark->damage[i].applied);
        json_put_bool(json, "noticed", mark->damage[i].noticed);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
}

static checker_mark read_checker_mark(const json_value *object)
{
    checker_mark mark = {0};
    for (size_t i = 0; i < CHECKER_STATE_COUNT; i++)
        if (text_equal(json_get_string(object, "state"), CHECKER_STATE_NAMES[i]))
            mark.state = (checker_state)i;
    const json_value *kinds = json_get(object, "damage", JSON_OBJECT);
    for (size_t i = 0; kinds && i < SABOTAGE_COUNT; i++) {
        const json_value *kind = json_get(kinds, SABOTAGE_NAMES[i], JSON_OBJECT);
        mark.damage[i].applied = kind && json_get_bool(kind, "applied");
        mark.damage[i].noticed = kind && json_get_bool(kind, "noticed");
    }
    return mark;
}

void rubric_json_put(json_writer *json, const result *r)
{
    if (r->checker.state != CHECKER_NOT_MARKED)
        put_checker_mark(json, &r->checker);
}

void rubric_json_read(const json_value *object, result *r)
{
    const json_value *checker = json_get(object, "checker", JSON_OBJECT);
    if (checker)
        r->checker = read_checker_mark(checker);
}
