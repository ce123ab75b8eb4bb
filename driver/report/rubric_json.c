#include "driver/report/rubric_json.h"

#include <stdlib.h>

#include "driver/report/json.h"
#include "driver/report/quote.h"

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

void rubric_json_put_breakdown(json_writer *json, const breakdown *b)
{
    if (b->count == 0)
        return;
    json_begin_object(json, "rubric");
    json_put_real(json, "grade", b->grade);
    json_put_real(json, "out_of", b->out_of);
    json_put_bool(json, "overridden", b->overridden);
    json_put_bool(json, "past_deadline", b->is_late);
    json_put_string(json, "comment", b->comment);
    json_begin_array(json, "items");
    for (const breakdown_item *item = b->items; item < b->items + b->count; item++) {
        char *harmless = quote_defused(item->note);
        json_begin_object(json, NULL);
        json_put_string(json, "name", item->name);
        json_put_real(json, "points", item->points);
        json_put_real(json, "out_of", item->out_of);
        json_put_bool(json, "to_mark", item->to_mark);
        json_put_string(json, "note", harmless);
        json_end_object(json);
        free(harmless);
    }
    json_end_array(json);
    json_end_object(json);
}

static breakdown read_breakdown(const json_value *object)
{
    breakdown b = {.grade = json_get_real(object, "grade"),
                   .out_of = json_get_real(object, "out_of"),
                   .overridden = json_get_bool(object, "overridden"),
                   .is_late = json_get_bool(object, "past_deadline"),
                   .comment = text_copy(json_get_string(object, "comment"))};
    const json_value *items = json_get(object, "items", JSON_ARRAY);
    for (size_t i = 0; items && i < items->count; i++) {
        const json_value *saved = &items->items[i];
        const char *name = json_get_string(saved, "name"), *note = json_get_string(saved, "note");
        breakdown_item *item = breakdown_add(&b, name ? name : "", json_get_real(saved, "points"),
                                             json_get_real(saved, "out_of"));
        item->to_mark = json_get_bool(saved, "to_mark");
        item->note = text_copy(note ? note : "");
    }
    return b;
}

void rubric_json_put(json_writer *json, const result *r)
{
    if (r->checker.state != CHECKER_NOT_MARKED)
        put_checker_mark(json, &r->checker);
    if (r->under_stock) {
        json_begin_object(json, "under_stock");
        report_json_members(json, r->under_stock);
        json_end_object(json);
    }
    rubric_json_put_breakdown(json, &r->breakdown);
}

void rubric_json_read(const json_value *object, result *r)
{
    const json_value *checker = json_get(object, "checker", JSON_OBJECT);
    if (checker)
        r->checker = read_checker_mark(checker);
    const json_value *stock = json_get(object, "under_stock", JSON_OBJECT);
    result lenient;
    char *error = NULL;
    if (stock && result_from_json("", stock, &lenient, &error))
        result_set_under_stock(r, lenient);
    free(error);
    const json_value *points = json_get(object, "rubric", JSON_OBJECT);
    if (points)
        r->breakdown = read_breakdown(points);
}
