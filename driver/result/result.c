#include "driver/result/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/heap/map.h"

static const char *const KIND_NAMES[FAIL_KIND_COUNT] = {
    [FAIL_BUILD] = "build",
    [FAIL_RULE] = "rule",
    [FAIL_SUBMISSION] = "submission",
    [FAIL_INIT] = "init",
    [FAIL_NULL] = "null",
    [FAIL_OUT_OF_MEMORY] = "out_of_memory",
    [FAIL_MISALIGNED] = "misaligned",
    [FAIL_OUTSIDE_HEAP] = "outside_heap",
    [FAIL_OVERLAP] = "overlap",
    [FAIL_PAYLOAD] = "payload",
    [FAIL_REALLOC] = "realloc",
    [FAIL_GUARD] = "guard",
    [FAIL_BREAK_RESET] = "break_reset",
    [FAIL_CHECKHEAP] = "checkheap",
    [FAIL_CALLOC] = "calloc",
    [FAIL_CRASH] = "crash",
    [FAIL_STACK_OVERFLOW] = "stack_overflow",
    [FAIL_ABORT] = "abort",
    [FAIL_EXIT] = "exit",
    [FAIL_SYSCALL] = "syscall",
    [FAIL_HANG] = "hang",
    [FAIL_TIMEOUT] = "timeout",
    [FAIL_OUTPUT] = "output",
    [FAIL_MEMORY] = "memory",
    [FAIL_STALE_STATE] = "stale_state",
    [FAIL_UNINITIALIZED] = "uninitialized",
    [FAIL_TIMED] = "timed",
};

const char *failure_kind_name(failure_kind kind)
{
    return KIND_NAMES[kind];
}

failure_kind failure_kind_named(const char *name)
{
    for (int kind = 0; kind < FAIL_KIND_COUNT; kind++)
        if (text_equal(KIND_NAMES[kind], name))
            return (failure_kind)kind;
    return FAIL_NONE;
}

void failure_set_message(failure *f, const char *message)
{
    char *copy = text_copy(message), *rest = text_trim(copy);
    f->summary = text_copy(strsep(&rest, "\n"));
    f->details = text_copy(rest);
    free(copy);
}

result result_begin(const char *allocator, const char *course_name, size_t trace_count)
{
    return (result){.allocator = text_copy(allocator),
                    .course = text_copy(course_name),
                    .traces = must_calloc(trace_count, sizeof(trace_result)),
                    .uncertainty = NAN,
                    .util = NAN,
                    .resident_util = NAN,
                    .ceiling = NAN,
                    .kops = NAN,
                    .libc_kops = NAN,
                    .speed_ratio = NAN,
                    .steps_per_op = NAN,
                    .mean_steps = NAN};
}

trace_result *result_add_trace(result *r, const char *name)
{
    r->traces[r->trace_count] = (trace_result){.name = text_copy(name),
                                               .weight = WEIGHT_BOTH,
                                               .util = NAN,
                                               .resident_util = NAN,
                                               .secs = NAN,
                                               .libc_secs = NAN};
    return &r->traces[r->trace_count++];
}

size_t result_traces_passed(const result *r)
{
    size_t count = 0;
    for (size_t i = 0; i < r->trace_count; i++)
        count += r->traces[i].valid;
    return count;
}

bool result_passed(const result *r)
{
    return r->error.kind == FAIL_NONE && result_traces_passed(r) == r->trace_count;
}

bool results_have_steps(const result *results, size_t count)
{
    for (const result *r = results; r < results + count; r++)
        if (r->compiler || r->uncounted)
            return true;
    return false;
}

const failure *result_failure(const result *r)
{
    if (r->error.kind != FAIL_NONE)
        return &r->error;
    for (size_t i = 0; i < r->trace_count; i++)
        if (r->traces[i].error.kind != FAIL_NONE)
            return &r->traces[i].error;
    return NULL;
}

answer result_stock_passes(const result *r)
{
    if (r->error.kind != FAIL_NONE)
        return r->error.stock_passes;
    answer overall = ANSWER_YES;
    for (size_t i = 0; i < r->trace_count; i++) {
        const failure *f = &r->traces[i].error;
        if (f->kind != FAIL_NONE && f->stock_passes != ANSWER_YES && overall != ANSWER_NO)
            overall = f->stock_passes;
    }
    return overall;
}

bool result_fails_only_strict(const result *r)
{
    return r->error.kind == FAIL_NONE && !result_passed(r) && result_stock_passes(r) == ANSWER_YES;
}

void result_set_under_stock(result *r, result stock)
{
    stock.penalty = r->penalty; /* the rules still hold */
    r->under_stock = must_calloc(1, sizeof stock);
    *r->under_stock = stock;
}

void failure_free(failure *f)
{
    free(f->source);
    free(f->function);
    free(f->summary);
    free(f->details);
    failure_cause_free(&f->cause);
    text_list_free(&f->steps);
    *f = (failure){0};
}

static void time_account_free(time_account *account)
{
    for (hot_line *line = account->lines; line < account->lines + account->line_count; line++) {
        code_place_free(&line->place);
        free(line->text);
    }
    free(account->traces);
    free(account->loop_function);
    free(account->obstacle);
}

void result_free(result *r)
{
    for (size_t i = 0; i < r->trace_count; i++) {
        free(r->traces[i].name);
        free(r->traces[i].printed);
        free(r->traces[i].waste.evidence);
        heap_map_free(r->traces[i].map);
        failure_free(&r->traces[i].error);
    }
    for (int i = 0; i < TEAM_FIELDS; i++)
        free(r->team[i]);
    free(r->traces);
    free(r->allocator);
    free(r->course);
    free(r->library);
    free(r->swept_file);
    text_list_free(&r->sweep);
    free(r->version);
    free(r->compiler);
    free(r->uncounted);
    if (r->under_stock)
        result_free(r->under_stock);
    free(r->under_stock);
    breakdown_free(&r->breakdown);
    time_account_free(&r->time);
    text_list_free(&r->notes);
    failure_free(&r->error);
    *r = (result){0};
}
