/* The page is a fixed program, driver/page/, and one JSON object for it to show. */
#include "driver/report/html.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/version.h"
#include "driver/heap/map.h"
#include "driver/report/json.h"
#include "driver/report/rubric_json.h"
#include "driver/report/stats.h"
#include "driver/result/standings.h"

static const unsigned char PAGE[] = {
#include "page_bytes.h"
    0};
static const char DATA_MARK[] = "@DATA@";

/* What all of a page's heap maps may take. */
enum { RUN_MAP_BYTES = 4 * 1000 * 1000, COMPARISON_MAP_BYTES = 9 * 1000 * 1000 };

static size_t map_budget(size_t allocators)
{
    return allocators > 2 ? COMPARISON_MAP_BYTES : RUN_MAP_BYTES;
}

uint32_t report_html_map_cells(size_t allocators, const trace_suite *suite)
{
    size_t cells = map_budget(allocators) / MAP_CELL_BYTES / allocators / suite->count;
    return cells > MAP_MAX_CELLS ? MAP_MAX_CELLS : (uint32_t)cells + (cells == 0);
}

static json_writer begin_page(FILE *out, const char *kind)
{
    const char *page = (const char *)PAGE;
    fwrite(page, 1, (size_t)(strstr(page, DATA_MARK) - page), out);
    json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_string(&json, "kind", kind);
    json_put_string(&json, "version", MDRIVER_VERSION);
    return json;
}

static void end_page(json_writer *json)
{
    json_end_object(json);
    fputs(strstr((const char *)PAGE, DATA_MARK) + strlen(DATA_MARK), json->out);
}

static const heap_map *map_of(const result *r, size_t index)
{
    return index < r->trace_count ? r->traces[index].map : NULL;
}

/* The maps of one trace, one for each result. */
typedef struct {
    char *operations; /* NULL if they are all reduced */
    size_t reduced_bytes, exact_bytes;
} map_set;

static map_set weigh_maps(const result *results, size_t count, const trace *t, size_t index)
{
    map_set set = {0};
    uint32_t ops = 0;
    for (const result *r = results; r < results + count; r++) {
        const heap_map *map = map_of(r, index);
        if (!map)
            continue;
        const reduced_map *small = &map->reduced;
        size_t bytes = strlen(small->moments) + strlen(small->cells) + strlen(small->blocks);
        set.reduced_bytes += bytes;
        set.exact_bytes += map->places ? strlen(map->places) + strlen(map->growths) : bytes;
        ops = map->places && map->ops > ops ? map->ops : ops;
    }
    set.operations = heap_map_pack_trace(t, ops);
    set.exact_bytes += strlen(set.operations);
    return set;
}

/* Reduces the traces that save most by it, until the rest fit. */
static void fit_maps(map_set *sets, size_t count, size_t budget)
{
    for (;;) {
        uint64_t total = 0, best_saving = 0;
        map_set *best = NULL;
        for (map_set *set = sets; set < sets + count; set++) {
            total += set->operations ? set->exact_bytes : set->reduced_bytes;
            if (set->operations && set->exact_bytes > set->reduced_bytes + best_saving) {
                best = set;
                best_saving = set->exact_bytes - set->reduced_bytes;
            }
        }
        if (total <= budget || !best)
            return;
        free(best->operations);
        best->operations = NULL;
    }
}

static void put_fault(json_writer *json, const heap_map *map, const trace *t)
{
    static const char *const ENDINGS[] = {[CALL_CARRIED_OUT] = NULL,
                                          [CALL_GAVE_NULL] = "returned NULL",
                                          [CALL_UNFINISHED] = "was not completed"};
    json_begin_object(json, "fault");
    json_put_string(json, "ending", ENDINGS[map->ending]);
    json_put_count(json, "moment", map->fault_op + 1 < map->ops ? map->fault_op + 1 : map->ops);
    json_begin_array(json, "marks");
    for (const map_mark *m = map->marks; m < map->marks + map->mark_count; m++) {
        json_begin_object(json, NULL);
        json_put_string(json, "role", m->role);
        json_put_count(json, "born", m->block);
        json_put_count(json, "end", m->end < map->ops ? m->end : map->ops);
        json_put_real(json, "offset", (double)m->offset);
        json_put_count(json, "size", t->ops[m->block].size);
        json_put_count(json, "id", t->origins[m->block].id);
        json_put_count(json, "line", t->origins[m->block].line);
        json_put_count(json, "endLine", m->end < map->ops ? t->origins[m->end].line : 0);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static int by_line(const void *line, const void *origin)
{
    unsigned long wanted = *(const unsigned long *)line, own = ((const op_origin *)origin)->line;
    return (wanted > own) - (wanted < own);
}

static void put_line(json_writer *json, const heap_map *map, const trace *t, unsigned long line)
{
    const op_origin *found =
        map->ops ? bsearch(&line, t->origins, map->ops, sizeof *found, by_line) : NULL;
    if (!found)
        return;
    json_begin_array(json, NULL);
    json_put_count(json, NULL, line);
    json_put_count(json, NULL, (uint64_t)(found - t->origins) + 1);
    json_end_array(json);
}

/* [line, moment] for each trace line that the page's text names, since a reduced map has no lines.
 */
static void put_named_lines(json_writer *json, const trace_result *outcome, const trace *t)
{
    static const char WORD[] = "line ";
    const heap_map *map = outcome->map;
    const char *texts[] = {outcome->error.summary, outcome->error.details, outcome->waste.evidence};
    json_begin_array(json, "lines");
    put_line(json, map, t, outcome->error.line);
    put_line(json, map, t, outcome->waste.line);
    for (const map_mark *m = map->marks; m < map->marks + map->mark_count; m++)
        put_line(json, map, t, t->origins[m->block].line);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        for (const char *at = texts[i]; at && (at = strstr(at, WORD)); at++)
            put_line(json, map, t, strtoul(at + strlen(WORD), NULL, 10));
    json_end_array(json);
}

static void put_stores(json_writer *json, const text_list *steps)
{
    if (steps->count == 0)
        return;
    json_begin_array(json, "stores");
    for (size_t i = 0; i < steps->count; i++)
        json_put_string(json, NULL, steps->items[i]);
    json_end_array(json);
}

static void put_map(json_writer *json, const result *r, size_t index, const trace *t, bool exact)
{
    const heap_map *map = map_of(r, index);
    if (!map) {
        json_put_null(json, NULL);
        return;
    }
    json_begin_object(json, NULL);
    json_put_count(json, "ops", map->ops);
    json_put_count(json, "heap", map->heap_size);
    json_put_count(json, "splitLine", r->traces[index].waste.line);
    put_named_lines(json, &r->traces[index], t);
    put_stores(json, &r->traces[index].error.steps);
    if (exact && map->places) {
        json_put_count(json, "unit", map->unit);
        json_put_string(json, "places", map->places);
        json_put_string(json, "growths", map->growths);
    } else {
        json_put_count(json, "columns", map->reduced.columns);
        json_put_count(json, "rows", map->reduced.rows);
        json_put_count(json, "rowBytes", map->reduced.row_bytes);
        json_put_string(json, "moments", map->reduced.moments);
        json_put_string(json, "cells", map->reduced.cells);
        json_put_string(json, "blocks", map->reduced.blocks);
    }
    if (map->fault_op != OP_NONE)
        put_fault(json, map, t);
    json_end_object(json);
}

static void put_trace_facts(json_writer *json, const trace *t)
{
    uint64_t smallest = UINT64_MAX, largest = 1;
    for (const trace_op *op = t->ops; op < t->ops + t->count; op++) {
        smallest = op->size > 0 && op->size < smallest ? op->size : smallest;
        largest = op->size > largest ? op->size : largest;
    }
    json_put_string(json, "name", path_name(t->path));
    json_put_count(json, "weight", t->weight);
    json_put_count(json, "peak", t->count ? t->peak_op + 1 : 0);
    json_put_count(json, "smallest", smallest < largest ? smallest : largest);
    json_put_count(json, "largest", largest);
}

static void put_traces(json_writer *json, const result *results, size_t count,
                       const trace_suite *suite)
{
    map_set *sets = must_calloc(suite->count, sizeof *sets);
    for (size_t i = 0; i < suite->count; i++)
        sets[i] = weigh_maps(results, count, &suite->traces[i], i);
    fit_maps(sets, suite->count, map_budget(count));

    json_begin_array(json, "traces");
    for (size_t i = 0; i < suite->count; i++) {
        json_begin_object(json, NULL);
        put_trace_facts(json, &suite->traces[i]);
        json_put_string(json, "operations", sets[i].operations);
        json_begin_array(json, "maps");
        for (const result *r = results; r < results + count; r++)
            put_map(json, r, i, &suite->traces[i], sets[i].operations != NULL);
        json_end_array(json);
        json_end_object(json);
        free(sets[i].operations);
    }
    json_end_array(json);
    free(sets);
}

void report_html_run(FILE *out, const result *r, const trace_suite *suite, double full_marks)
{
    json_writer json = begin_page(out, "run");
    json_put_real(&json, "fullMarks", full_marks);
    json_begin_object(&json, "result");
    report_json_members(&json, r);
    json_end_object(&json);
    put_traces(&json, r, 1, suite);
    end_page(&json);
}

/* The results that have a rank within the noise of another's, by their index. */
static void put_ties(json_writer *json, const result *results, size_t count)
{
    standing *table = standings_of(results, count);
    json_begin_array(json, "tied");
    for (const standing *s = table; s < table + count; s++)
        if (s->rank_tied)
            json_put_count(json, NULL, (uint64_t)(s->result - results));
    json_end_array(json);
    free(table);
}

void report_html_comparison(FILE *out, const result *results, size_t count,
                            const trace_suite *suite)
{
    json_writer json = begin_page(out, "comparison");
    report_json_standings(&json, results, count);
    put_ties(&json, results, count);
    put_traces(&json, results, count, suite);
    end_page(&json);
}

/* Only the first has its whole message, which keeps a large class's page small. */
static void put_failed_traces(json_writer *json, const result *r)
{
    size_t failed = 0;
    json_begin_array(json, "failed");
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (t->error.kind == FAIL_NONE)
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "name", t->name);
        if (failed++ == 0)
            report_json_failure(json, &t->error);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_student(json_writer *json, const html_student *student)
{
    const result *r = student->result;
    json_begin_object(json, NULL);
    json_put_string(json, "student", student->name);
    json_put_string(json, "setAside", student->set_aside);
    json_put_string(json, "team", r->has_team ? r->team[0] : NULL);
    json_put_bool(json, "valid", r->valid);
    json_put_real(json, "grade", student->grade);
    json_put_real(json, "util", r->util);
    json_put_real(json, "kops", r->kops);
    json_put_real(json, "steps_per_op", r->steps_per_op);
    json_put_real(json, "relative_index", r->relative_index);
    json_put_count(json, "passed", r->valid_count);
    json_put_count(json, "traces", r->trace_count);
    json_put_bool(json, "late", student->late);
    json_put_real(json, "hiddenUtil", student->hidden_util);
    json_put_real(json, "hiddenChange", student->hidden_change);
    json_put_count(json, "hiddenFailed", student->hidden_failed);
    json_begin_array(json, "notes");
    for (size_t i = 0; i < r->notes.count; i++)
        json_put_string(json, NULL, r->notes.items[i]);
    json_end_array(json);
    report_json_failure(json, &r->error);
    put_failed_traces(json, r);
    rubric_json_put_breakdown(json, &r->breakdown);
    json_end_object(json);
}

void report_html_class(FILE *out, const html_student *students, size_t count,
                       const char *course_name, double full_marks)
{
    json_writer json = begin_page(out, "class");
    json_put_string(&json, "course", course_name);
    json_put_real(&json, "fullMarks", full_marks);
    json_begin_array(&json, "students");
    for (size_t i = 0; i < count; i++)
        put_student(&json, &students[i]);
    json_end_array(&json);
    end_page(&json);
}

void report_html_stats(FILE *out, const trace_stats *stats, size_t count)
{
    json_writer json = begin_page(out, "stats");
    report_stats_members(&json, stats, count);
    end_page(&json);
}
