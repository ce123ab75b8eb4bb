/* Reads results back from JSON. Members that are absent read as not measured. */
#include "driver/report/json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/report/rubric_json.h"

static uint64_t get_count(const json_value *object, const char *key, uint64_t most)
{
    double value = json_get_real(object, key);
    return value > 0 && value < 0x1p63 && (uint64_t)value <= most ? (uint64_t)value : 0;
}

static failure_cause read_cause(const json_value *object)
{
    if (!object)
        return (failure_cause){0};
    failure_cause cause = {heap_rule_named(json_get_string(object, "rule")),
                           (uint32_t)get_count(object, "line", UINT32_MAX), .suspect_count = 0};
    const json_value *suspects = json_get(object, "suspects", JSON_ARRAY);
    for (; suspects && cause.suspect_count < suspects->count && cause.suspect_count < MAX_SUSPECTS;
         cause.suspect_count++) {
        const json_value *each = &suspects->items[cause.suspect_count];
        cause.suspects[cause.suspect_count].source = text_copy(json_get_string(each, "source"));
        cause.suspects[cause.suspect_count].function = text_copy(json_get_string(each, "function"));
    }
    return cause;
}

static failure read_failure(const json_value *owner)
{
    const json_value *object = json_get(owner, "error", JSON_OBJECT);
    if (!object)
        return (failure){0};
    const char *message = json_get_string(object, "message");
    const json_value *stock = json_get(object, "stock_passes", JSON_BOOL);
    failure f = {.kind = failure_kind_named(json_get_string(object, "kind")),
                 .symptom = failure_kind_named(json_get_string(object, "symptom")),
                 .line = (uint32_t)get_count(object, "line", UINT32_MAX),
                 .detected_line = (uint32_t)get_count(object, "detected_line", UINT32_MAX),
                 .source = text_copy(json_get_string(object, "source")),
                 .function = text_copy(json_get_string(object, "function")),
                 .cause = read_cause(json_get(object, "cause", JSON_OBJECT)),
                 .stock_passes = !stock               ? ANSWER_UNKNOWN
                                 : stock->number != 0 ? ANSWER_YES
                                                      : ANSWER_NO};
    failure_set_message(&f, message ? message : "");
    return f;
}

static heap_waste read_waste(const json_value *owner, uint64_t heap)
{
    const json_value *object = json_get(owner, "waste", JSON_OBJECT);
    if (!object)
        return (heap_waste){0};
    heap_waste w = {.measured = true, .evidence = text_copy(json_get_string(object, "evidence"))};
    heap -= w.payload = get_count(object, "payload", heap);
    heap -= w.padding = get_count(object, "padding", heap);
    heap -= w.overhead = get_count(object, "overhead", heap);
    w.holes = get_count(object, "holes", heap);
    return w;
}

static void read_trace(const json_value *object, trace_result *t)
{
    t->valid = json_get_bool(object, "valid");
    t->ops = (uint32_t)get_count(object, "ops", UINT32_MAX);
    if (json_get(object, "weight", JSON_NUMBER))
        t->weight = (trace_weight)get_count(object, "weight", WEIGHT_SPEED);
    t->util = json_get_real(object, "util");
    t->resident = get_count(object, "resident", UINT64_MAX);
    t->resident_util = json_get_real(object, "resident_util");
    t->peak_payload = get_count(object, "peak_payload", UINT64_MAX);
    t->least_heap = get_count(object, "least_heap", UINT64_MAX);
    t->heap = get_count(object, "heap", UINT64_MAX);
    t->repeatable = json_get_bool(object, "repeatable");
    t->secs = json_get_real(object, "secs");
    t->libc_secs = json_get_real(object, "libc_secs");
    t->steps = get_count(object, "steps", UINT64_MAX);
    t->error = read_failure(object);
    t->waste = read_waste(object, t->heap);
}

static void read_totals(const json_value *object, result *r)
{
    r->bits = (unsigned)get_count(object, "bits", 64);
    r->valid = json_get_bool(object, "valid");
    r->util = json_get_real(object, "util");
    r->kops = json_get_real(object, "kops");
    r->perf_index = json_get_real(object, "perf_index");
    r->relative_index = json_get_real(object, "relative_index");
    r->error = read_failure(object);
    r->speed_ratio = json_get_real(object, "speed_ratio");
    r->uncertainty = json_get_real(object, "speed_uncertainty");
    r->libc_kops = json_get_real(object, "libc_kops");
    r->ceiling = json_get_real(object, "ceiling");
    r->penalty = fmax(0, json_get_real(object, "penalty"));
    r->strict = !text_equal(json_get_string(object, "checks"), "stock");
    r->is_peer = json_get_bool(object, "peer");
    r->library = text_copy(json_get_string(object, "library"));
    r->version = text_copy(json_get_string(object, "library_version"));
    const char *measure = json_get_string(object, "heap_measure");
    r->by_highest_address =
        measure ? text_equal(measure, "highest_address") : text_equal(r->course, "stanford");
    r->as_program = json_get_bool(object, "as_program");
    r->resident_util = json_get_real(object, "resident_util");
    r->scored_by_steps = text_equal(json_get_string(object, "speed"), "counted");
    r->steps = get_count(object, "steps", UINT64_MAX);
    r->steps_per_op = json_get_real(object, "steps_per_op");
    r->mean_steps = json_get_real(object, "mean_steps");
    r->compiler = text_copy(json_get_string(object, "compiler"));
    r->uncounted = text_copy(json_get_string(object, "uncounted"));

    const json_value *team = json_get(object, "team", JSON_ARRAY);
    r->has_team = team && team->count == TEAM_FIELDS;
    for (int i = 0; r->has_team && i < TEAM_FIELDS; i++)
        r->team[i] = text_copy(team->items[i].string ? team->items[i].string : "");
    const json_value *notes = json_get(object, "notes", JSON_ARRAY);
    for (size_t i = 0; notes && i < notes->count; i++)
        if (notes->items[i].string)
            text_list_add(&r->notes, notes->items[i].string);
}

static bool refuse(const char *name, const json_value *at, const char *cause, char **error)
{
    *error = text_format("%s:%u: %s", name, at->line, cause);
    return false;
}

bool result_from_json(const char *name, const json_value *object, result *r, char **error)
{
    const char *allocator = json_get_string(object, "allocator");
    const char *course_name = json_get_string(object, "course");
    const json_value *traces = json_get(object, "traces", JSON_ARRAY);
    if (!allocator || !traces || !json_get(object, "valid", JSON_BOOL))
        return refuse(name, object,
                      "not a result: it needs \"allocator\", \"valid\" and \"traces\"", error);
    for (const json_value *t = traces->items; traces->count && t < traces->items + traces->count;
         t++)
        if (!json_get_string(t, "name"))
            return refuse(name, t, "a trace has no \"name\"", error);

    *r = result_begin(allocator, course_name ? course_name : "classic", traces->count);
    read_totals(object, r);
    rubric_json_read(object, r);
    for (size_t i = 0; i < traces->count; i++) {
        trace_result *t = result_add_trace(r, json_get_string(&traces->items[i], "name"));
        read_trace(&traces->items[i], t);
        r->valid_count += t->valid;
    }
    return true;
}

bool saved_results_parse(const char *name, const char *text, size_t length, saved_results *saved,
                         char **error)
{
    *saved = (saved_results){0};
    json_value root;
    if (!json_parse(name, text, length, &root, error))
        return false;
    double format = json_get_real(&root, "format");
    bool fine =
        format == (double)RESULT_FORMAT ||
        refuse(name, &root,
               format > (double)RESULT_FORMAT ? "it was saved by a newer mdriver, in a later format"
                                              : "not a saved result: \"format\": 1 is missing",
               error);
    const json_value *list = json_get(&root, "results", JSON_ARRAY);
    size_t count = list ? list->count : 1;
    saved->results = must_calloc(count, sizeof *saved->results);
    while (fine && saved->count < count) {
        fine = result_from_json(name, list ? &list->items[saved->count] : &root,
                                &saved->results[saved->count], error);
        saved->count += fine;
    }
    json_free(&root);
    if (!fine)
        saved_results_free(saved);
    return fine;
}

saved_results saved_results_load(const char *path)
{
    size_t length;
    char *text = file_read(path, (size_t)RESULT_FILE_MAX_MB << 20, &length), *error;
    if (!text && errno == EFBIG)
        fatal("%s: a saved result may be at most %d MB", path, RESULT_FILE_MAX_MB);
    if (!text)
        fatal_errno("cannot read %s", path);
    saved_results saved;
    if (!saved_results_parse(path, text, length, &saved, &error))
        fatal("%s", error);
    free(text);
    return saved;
}

void saved_results_free(saved_results *saved)
{
    for (size_t i = 0; i < saved->count; i++)
        result_free(&saved->results[i]);
    free(saved->results);
    *saved = (saved_results){0};
}
