#include "driver/judge/calloc_check.h"

#include <stdlib.h>

static void add_test_call(trace_builder *builder, op_kind kind, uint32_t id, uint64_t size)
{
    free(trace_add(builder, kind, id, size, builder->built.count + 1));
}

/* Each round is given memory that the round before has filled. */
static const trace *calloc_trace(void)
{
    static const uint64_t SIZES[] = {240, 24, 1, 35, 4400, 13, 96, 1000, 16, 70000};
    enum { COUNT = sizeof SIZES / sizeof *SIZES, ROUNDS = 3 };
    static trace made;
    if (made.count > 0)
        return &made;
    trace_builder builder = {0};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < COUNT; i++)
            add_test_call(&builder, OP_ALLOC, round * COUNT + i, SIZES[(i + round / 2) % COUNT]);
        for (uint32_t i = 0; i < COUNT; i += round + 1)
            add_test_call(&builder, OP_FREE, round * COUNT + i, 0);
    }
    made = trace_finish(&builder, "the driver's own test of mm_calloc");
    made.tests_calloc = true;
    return &made;
}

/* A trace that the course never set must not fail an allocator for anything but its calloc. */
static bool passes_with_malloc(trial t)
{
    trace plain = *t.trace;
    plain.tests_calloc = false;
    t.trace = &plain;
    replay_plan plan = replay_plan_for(&t);
    return replay_passes(&t, &plan);
}

void calloc_check(const run_settings *settings, judge_entry *e)
{
    if (!e->build.has_calloc || !settings->strict || settings->no_fork)
        return;
    trial t = {settings, &e->build, calloc_trace(), 0};
    replay_plan plan = replay_plan_for(&t);
    replay r = replay_run(&t, &plan);
    bool faulty = r.found.kind != FAIL_NONE && passes_with_malloc(t);
    /* The 2014 starter's only returns NULL, and no trace needs more. Later starters' work. */
    e->calloc_is_stub = faulty && r.found.kind == FAIL_NULL && r.found.op == 0 &&
                        e->build.interface->adapter == ADAPTER_CLASSIC;
    if (faulty && !e->calloc_is_stub) {
        diagnoser d = {.symptoms_only = true};
        e->against_calloc = evidence_of_replay(&d, &t, &r);
        diagnoser_free(&d);
        failure *f = &e->result.error;
        *f = evidence_failure(e->against_calloc);
        f->kind = FAIL_CALLOC;
        f->line = f->detected_line = 0;
        f->stock_passes = ANSWER_YES;
    }
    replay_free(&r);
}
