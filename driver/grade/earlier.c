#include "driver/grade/earlier.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/moment.h"
#include "driver/grade/roster.h"
#include "driver/report/json.h"

static uint64_t get_count(const json_value *object, const char *key)
{
    double value = json_get_real(object, key);
    return value > 0 && value < 0x1p63 ? (uint64_t)value : 0;
}

/* For results that do not record it, the path of the graded file tells. */
static void infer_origin(student *s)
{
    char *suffix = text_format(" (%s)", s->id ? s->id : "");
    s->called = must_have(
        strndup(s->name, strlen(s->name) - (text_ends(s->name, suffix) ? strlen(suffix) : 0)));
    s->scheme = s->id && text_starts(s->id, "submission_") ? NAMING_GRADESCOPE : NAMING_PLAIN;
    char *path = text_copy(s->file), *rest = path;
    for (char *part; s->scheme == NAMING_PLAIN && (part = strsep(&rest, "/"));) {
        download_name parsed = naming_parse(part);
        if (text_equal(parsed.student, s->called) && text_equal(parsed.id, s->id)) {
            s->scheme = parsed.scheme;
            s->version = parsed.version;
        }
        naming_free(&parsed);
    }
    free(path);
    free(suffix);
}

static void read_origin(const json_value *object, student *s)
{
    if (!(s->called = text_copy(json_get_string(object, "called")))) {
        infer_origin(s);
        return;
    }
    for (size_t i = 0; i < NAMING_COUNT; i++)
        if (text_equal(json_get_string(object, "naming"), NAMING_NAMES[i]))
            s->scheme = (naming_scheme)i;
    s->download = (size_t)get_count(object, "download");
    s->version = get_count(object, "version");
    s->work = text_copy(json_get_string(object, "work"));
    s->replaces = text_copy(json_get_string(object, "replaces"));
    s->late =
        json_get(object, "marked_late", JSON_BOOL) ? json_get_bool(object, "marked_late") : s->late;
    const char *time = json_get_string(object, "handed_in");
    if (time && moment_parse(time, &s->arrived.seconds))
        s->arrived.source = s->scheme == NAMING_GRADESCOPE ? TIME_GRADESCOPE : TIME_COMMIT;
    s->files = account_from_json(object, "files");
    const json_value *people = json_get(object, "submitters", JSON_ARRAY);
    for (size_t i = 0; people && i < people->count; i++)
        *submitter_list_add(&s->submitters) =
            (submitter){text_copy(json_get_string(&people->items[i], "name")),
                        text_copy(json_get_string(&people->items[i], "sid")),
                        text_copy(json_get_string(&people->items[i], "email"))};
}

static bool read_student(const json_value *object, earlier_class *earlier)
{
    student s = {.state = student_state_named(json_get_string(object, "status")),
                 .late = json_get_bool(object, "late"),
                 .hidden = {NAN, NAN, 0}};
    const char *name = json_get_string(object, "student");
    char *error = NULL;
    if (!name || strchr(name, '/') || !result_from_json("", object, &s.result, &error)) {
        free(error);
        return false;
    }
    s.name = text_copy(name);
    s.id = text_copy(json_get_string(object, "id"));
    s.file = text_copy(json_get_string(object, "file"));
    s.remark = text_copy(json_get_string(object, "remark"));
    const json_value *hidden = json_get(object, "hidden", JSON_OBJECT);
    if (hidden)
        s.hidden = (hidden_outcome){json_get_real(hidden, "util"), json_get_real(hidden, "change"),
                                    (size_t)get_count(hidden, "failed")};
    earlier->has_hidden |= hidden != NULL;
    read_origin(object, &s);
    earlier->grades[earlier->roster.count] = json_get_real(object, "grade");
    return roster_add(&earlier->roster, s)->download < earlier->roster.download_count;
}

bool earlier_parse(const char *text, size_t length, earlier_class *earlier)
{
    *earlier = (earlier_class){0};
    json_value root;
    char *error = NULL;
    if (!json_parse("", text, length, &root, &error)) {
        free(error);
        return false;
    }
    const json_value *downloads = json_get(&root, "downloads", JSON_ARRAY);
    for (size_t i = 0; downloads && i < downloads->count; i++)
        roster_add_download(
            &earlier->roster,
            (download_record){text_copy(json_get_string(&downloads->items[i], "folder")),
                              account_from_json(&downloads->items[i], "passed_over")});
    if (!downloads)
        roster_add_download(&earlier->roster, (download_record){0});
    earlier->terms = text_copy(json_get_string(&root, "terms"));
    earlier->marks = text_copy(json_get_string(&root, "marks"));
    const json_value *list = json_get(&root, "results", JSON_ARRAY);
    bool fine = list && list->count > 0 && json_get_real(&root, "format") == (double)RESULT_FORMAT;
    earlier->grades = must_calloc(fine ? list->count : 0, sizeof *earlier->grades);
    for (size_t i = 0; fine && i < list->count; i++)
        fine = read_student(&list->items[i], earlier);
    json_free(&root);
    if (!fine)
        earlier_free(earlier);
    return fine;
}

void earlier_free(earlier_class *earlier)
{
    roster_free(&earlier->roster);
    free(earlier->grades);
    free(earlier->terms);
    free(earlier->marks);
    *earlier = (earlier_class){0};
}
