#include "driver/trace/suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"

/* More than this cannot be mapped on any machine the lab runs on. */
static const uint64_t LARGEST_HEAP = UINT64_C(1) << 46;

static bool holds_all(const char *folder, const text_list *entries, text_list *paths)
{
    for (size_t i = 0, length; i < entries->count; i++) {
        course_trace_weight(entries->items[i], &length);
        text_list_take(paths, text_format("%s%.*s", folder, (int)length, entries->items[i]));
        if (!path_is_file(paths->items[i])) {
            text_list_free(paths);
            return false;
        }
    }
    return entries->count > 0;
}

static bool holds_defaults(const char *folder, text_list *paths)
{
    static const char *const NAMES[] = {DEFAULT_TRACEFILES, NULL};
    text_list entries = {0};
    for (const char *const *name = NAMES; *name; name++)
        text_list_add(&entries, *name);
    bool all = holds_all(folder, &entries, paths);
    text_list_free(&entries);
    return all;
}

static bool holds_listed(const char *folder, text_list *paths)
{
    char *path = path_join(folder, SUITE_LIST), *text = file_read(path, COURSE_MAX_BYTES, NULL);
    if (!text && path_is_file(path))
        fatal_errno("cannot read %s", path);
    char *rest = text ? text + (text_skip_bom(text) - text) : NULL;
    for (char *name; (name = strsep(&rest, "\r\n"));)
        if (*text_trim(name))
            text_list_take(paths, path_join(folder, text_trim(name)));
    if (text && paths->count == 0)
        fatal("%s names no traces", path);
    free(text);
    free(path);
    return paths->count > 0;
}

static void list_traces(const char *folder, text_list *paths)
{
    text_list names;
    if (!folder_list(folder, &names))
        fatal_errno("cannot read the trace folder %s", folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *dot = strrchr(names.items[i], '.');
        if (dot && (strcasecmp(dot, ".rep") == 0 || strcasecmp(dot, ".script") == 0))
            text_list_take(paths, path_join(folder, names.items[i]));
    }
    text_list_free(&names);
    if (paths->count == 0)
        fatal("%s holds no traces (files that end in .rep or .script)", folder);
}

/* TRACEDIR from here if it has traces, so that an installed driver finds its own elsewhere. */
static char *default_folder(const course *c)
{
    char *here = path_join(TRACEDIR, "");
    text_list paths = {0};
    char *current = realpath(".", NULL);
    bool usable = here[0] == '/' || text_equal(current, home_folder()) ||
                  holds_defaults(here, &paths) || holds_all(here, &c->traces, &paths);
    char *folder = usable ? text_copy(here) : home_path(here + (text_starts(here, "./") ? 2 : 0));
    text_list_free(&paths);
    free(current);
    free(here);
    return folder;
}

/* The 2002 handout kept its short traces beside the driver, so their bare names still work. */
static trace load_named(const char *name, const course *c)
{
    if (strchr(name, '/') || access(name, F_OK) == 0)
        return trace_load(name);
    char *folder = default_folder(c), *path = path_join(folder, name);
    trace t = trace_load(path_is_file(path) ? path : name);
    free(path);
    free(folder);
    return t;
}

static void apply_weight(trace *t, const course *c)
{
    if (!c->weights) {
        t->weight = WEIGHT_BOTH;
        return;
    }
    for (size_t i = 0, length; i < c->traces.count; i++) {
        int weight = course_trace_weight(c->traces.items[i], &length);
        const char *name = path_name(t->path);
        if (weight >= 0 && strlen(name) == length && strncmp(name, c->traces.items[i], length) == 0)
            t->weight = (trace_weight)weight;
    }
}

/* A suite in which nothing counts on one axis, such as a single trace, is scored on all it has. */
static void ensure_both_axes(trace_suite *suite)
{
    bool util = false, speed = false;
    for (size_t i = 0; i < suite->count; i++) {
        util |= weight_counts_util(suite->traces[i].weight);
        speed |= weight_counts_speed(suite->traces[i].weight);
    }
    for (size_t i = 0; i < suite->count && !(util && speed); i++)
        suite->traces[i].weight = WEIGHT_BOTH;
}

static void require_room(const trace_suite *suite, const course *c)
{
    uint64_t largest = 0;
    for (const trace *t = suite->traces; t < suite->traces + suite->count; t++) {
        uint64_t least = trace_least_heap(t, (uint32_t)c->alignment);
        if (least > LARGEST_HEAP)
            fatal("%s:%u: %s bytes are live here, more than any --heap can map; the trace needs an "
                  "emulated heap, such as that of CMU's mdriver-emulate, which is not supported",
                  t->path, (unsigned)t->origins[t->peak_op].line,
                  text_grouped(t->peak_payload).text);
        if (least <= c->heap)
            continue;
        advise("%s:%u: no allocator can fit this trace in a heap of %s: %s bytes are live here, so "
               "it needs at least %s",
               t->path, (unsigned)t->origins[t->peak_op].line, text_size(c->heap).text,
               text_grouped(t->peak_payload).text, text_size(least).text);
        largest = least > largest ? least : largest;
    }
    if (largest)
        fatal("the allocator is not at fault; to leave it room for overhead, run with --heap %s",
              text_size(2 * largest).text);
}

trace_suite suite_load(const text_list *files, const char *folder, const course *c)
{
    trace_suite suite = {0};
    text_list found = {0};
    if (files->count == 0) {
        suite.folder = folder ? path_join(folder, "") : default_folder(c);
        if (!holds_listed(suite.folder, &found) && !holds_defaults(suite.folder, &found) &&
            !holds_all(suite.folder, &c->traces, &found))
            list_traces(suite.folder, &found);
        files = &found;
    }
    suite.traces = must_calloc(files->count, sizeof *suite.traces);
    for (; suite.count < files->count; suite.count++) {
        suite.traces[suite.count] = load_named(files->items[suite.count], c);
        apply_weight(&suite.traces[suite.count], c);
    }
    text_list_free(&found);
    ensure_both_axes(&suite);
    require_room(&suite, c);
    return suite;
}

void suite_free(trace_suite *suite)
{
    for (size_t i = 0; i < suite->count; i++)
        trace_free(&suite->traces[i]);
    free(suite->traces);
    free(suite->folder);
    *suite = (trace_suite){0};
}
