#include "driver/toolchain/symbolize.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/tool.h"

#define SYMBOLIZE_APART ".dwarf"

/* The driver's functions are known by name as well as path: it may have been built elsewhere. */
static bool is_drivers(const char *path, const char *function)
{
    return text_starts(function, "runner_") || text_equal(function, "main") ||
           text_ends(path, "/memlib.c") || text_ends(path, "/runner/checked.c") ||
           text_ends(path, "/runner/timed.c") || text_ends(path, "/runner/heap.c") ||
           text_ends(path, "/runner/crash.c") || strstr(path, "/runner/adapter_") ||
           text_ends(path, "/runner/instrument.c") || text_ends(path, "/runner/traced.c");
}

/* Returns false at the frame that called the allocator, since all further out is the driver's. */
static bool add_place(code_trail *trail, const char *function, char *place)
{
    char *colon = strrchr(place, ':');
    unsigned line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (line == 0)
        return true;
    *colon = '\0';
    if (text_starts(function, "runner_replay") || text_starts(function, "runner_init") ||
        text_equal(function, "runner_execute"))
        return false;
    if (!is_drivers(place, function) && !strstr(place, "/include/bits/") &&
        !strstr(place, "/usr/include/"))
        trail->places[trail->count++] = (code_place){text_copy(place), text_copy(function), line};
    return trail->count < MAX_PLACES;
}

/* Each frame is a line, "FUNCTION at PATH:LINE"; or from atos, "FUNCTION (in FILE) (PATH:LINE)". */
static void read_places(char *output, code_trail *trail)
{
    bool more = true;
    for (char *line; more && (line = strsep(&output, "\n"));) {
        line += text_starts(line, " (inlined by) ") ? strlen(" (inlined by) ") : 0;
        char *function = strsep(&line, " "), *place = NULL;
        if (line && text_starts(line, "at "))
            place = line + strlen("at ");
        else if (line && text_starts(line, "(in ") && (place = strstr(line, ") (")))
            place += strlen(") (");
        more = !place || add_place(trail, function, place);
    }
}

/* addr2line takes tens of milliseconds, and one bug tends to give the same stack many times. */
static char *run_once(const text_list *words, const text_list *limits)
{
    static text_list asked, answers;
    char *question = text_list_join(words, " ");
    for (size_t i = 0; i < asked.count; i++) {
        if (text_equal(asked.items[i], question)) {
            free(question);
            return text_copy(answers.items[i]);
        }
    }
    text_list readable = {0};
    if (limits->count > 0) {
        text_list_add(&readable, words->items[0]);
        text_list_add_all(&readable, limits);
    }
    tool_outcome outcome = tool_run(&(tool_call){words->items, NULL, readable.items});
    text_list_free(&readable);
    text_list_take(&asked, question);
    text_list_add(&answers, outcome.output);
    return outcome.output;
}

/* The first symbolizer that is installed, up to the file that it reads. Empty if none is. */
static text_list find_symbolizer(void)
{
    static const char *const TOOLS[][2] = {{"addr2line", "-p -f -i -e"},
                                           {"llvm-addr2line", "-p -f -i -e"},
                                           {"atos", "-i -fullPath -o"}};
    text_list words = {0};
    for (size_t i = 0; words.count == 0 && i < sizeof TOOLS / sizeof *TOOLS; i++) {
        char *tool = tool_find(TOOLS[i][0]);
        if (tool) {
            text_list_take(&words, tool);
            text_list_add_words(&words, TOOLS[i][1]);
        }
    }
    return words;
}

static void add_executable(text_list *words, const char *executable)
{
    char *apart = text_format("%s" SYMBOLIZE_APART, executable);
    text_list_add(words, path_is_file(apart) ? apart : executable);
    free(apart);
}

void symbolize_trails(const char *executable, const text_list *readable, const uint64_t *addresses,
                      size_t count, code_trail *trails)
{
    enum { BATCH = 2000 };
    for (size_t first = 0; first < count; first += BATCH) {
        size_t end = count - first < BATCH ? count : first + BATCH;
        text_list words = find_symbolizer();
        for (size_t i = first; i < end; i++)
            trails[i] = (code_trail){.tool_missing = words.count == 0};
        if (words.count == 0)
            continue;
        add_executable(&words, executable);
        for (size_t i = first; i < end; i++)
            text_list_take(&words, text_format("0x%" PRIx64, addresses[i]));
        char *output = run_once(&words, readable), *rest = output;
        size_t next = first;
        for (char *line; (line = strsep(&rest, "\n"));) {
            bool outer = text_starts(line, " (inlined by) ");
            next += *line && !outer;
            if (next > first && next <= end && trails[next - 1].count < MAX_PLACES)
                read_places(line, &trails[next - 1]);
        }
        free(output);
        text_list_free(&words);
    }
}

void symbolize_each(const char *executable, const text_list *readable, const uint64_t *addresses,
                    size_t count, code_place *places)
{
    code_trail *trails = must_calloc(count + 1, sizeof *trails);
    symbolize_trails(executable, readable, addresses, count, trails);
    for (size_t i = 0; i < count; i++) {
        places[i] = trails[i].places[0];
        trails[i].places[0] = (code_place){0};
        code_trail_free(&trails[i]);
    }
    free(trails);
}

code_trail symbolize_stack(const char *executable, const text_list *readable,
                           const call_stack *stack)
{
    text_list words = stack->depth > 0 ? find_symbolizer() : (text_list){0};
    code_trail trail = {.tool_missing = stack->depth > 0 && words.count == 0};
    if (words.count == 0)
        return trail;
    add_executable(&words, executable);
    for (uint32_t i = 0; i < stack->depth; i++)
        text_list_take(&words, text_format("0x%" PRIx64, stack->frames[i]));
    char *output = run_once(&words, readable);
    read_places(output, &trail);
    free(output);
    text_list_free(&words);
    return trail;
}

void symbolize_keep_lines(const char *linked, const char *executable)
{
#ifdef __APPLE__
    char *apart = text_format("%s" SYMBOLIZE_APART, executable);
    char *const words[] = {"dsymutil", "--flat", (char *)linked, "-o", apart, NULL};
    free(tool_run(&(tool_call){words, NULL, NULL}).output);
    free(apart);
#else
    (void)linked, (void)executable;
#endif
}

void code_trail_free(code_trail *trail)
{
    for (unsigned i = 0; i < trail->count; i++)
        code_place_free(&trail->places[i]);
    *trail = (code_trail){0};
}
