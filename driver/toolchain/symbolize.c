#include "driver/toolchain/symbolize.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/tool.h"

/* The driver's functions are known by name as well as path: it may have been built elsewhere. */
static bool is_drivers(const char *path, const char *function)
{
    return text_starts(function, "runner_") || text_equal(function, "main") ||
           text_ends(path, "/memlib.c") || text_ends(path, "/runner/checked.c") ||
           text_ends(path, "/runner/timed.c") || text_ends(path, "/runner/heap.c") ||
           text_ends(path, "/runner/crash.c") || strstr(path, "/runner/adapter_");
}

static void read_places(char *output, code_trail *trail)
{
    for (char *function, *path; trail->count < MAX_PLACES && (function = strsep(&output, "\n")) &&
                                (path = strsep(&output, "\n"));) {
        char *colon = strrchr(path, ':');
        unsigned line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
        if (line == 0)
            continue;
        *colon = '\0';
        if (text_starts(function, "runner_replay") || text_starts(function, "runner_init") ||
            text_equal(function, "runner_execute"))
            return; /* what lies further out called the allocator */
        if (!is_drivers(path, function) && !strstr(path, "/include/bits/") &&
            !text_starts(path, "/usr/include/"))
            trail->places[trail->count++] =
                (code_place){text_copy(path), text_copy(function), line};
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

code_trail symbolize_stack(const char *executable, const text_list *readable,
                           const call_stack *stack)
{
    code_trail trail = {0};
    char *tool = stack->depth > 0 ? tool_find("addr2line") : NULL;
    if (!tool) {
        trail.tool_missing = stack->depth > 0;
        return trail;
    }
    text_list words = {0};
    text_list_take(&words, tool);
    text_list_add_words(&words, "-f -i -e");
    text_list_add(&words, executable);
    for (uint32_t i = 0; i < stack->depth; i++)
        text_list_take(&words, text_format("0x%" PRIx64, stack->frames[i]));

    char *output = run_once(&words, readable);
    text_list lines = {0}; /* without addr2line's complaints, which would break up the pairs */
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
        if (!strstr(line, "addr2line: "))
            text_list_add(&lines, line);
    char *pairs = text_list_join(&lines, "\n");
    read_places(pairs, &trail);
    free(pairs);
    text_list_free(&lines);
    free(output);
    text_list_free(&words);
    return trail;
}

void code_trail_free(code_trail *trail)
{
    for (unsigned i = 0; i < trail->count; i++) {
        free(trail->places[i].path);
        free(trail->places[i].function);
    }
    *trail = (code_trail){0};
}
