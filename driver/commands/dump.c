#include "driver/commands/dump.h"

#include <inttypes.h>

#include "driver/base/fatal.h"
#include "driver/report/blocks.h"
#include "driver/report/terminal.h"

/* A line of the header, or a comment, stands for the operation before it. */
static uint32_t op_at_line(const trace *t, uint64_t line)
{
    uint32_t last = t->origins[t->count - 1].line, op = OP_INIT;
    if (line > last)
        fatal("--dump %" PRIu64 ": the last operation of %s is on line %" PRIu32, line, t->path,
              last);
    while (op + 1 < t->count && t->origins[op + 1].line <= line)
        op++;
    return op;
}

int dump_heap(const options *given, lab_setup *lab, const allocator *a)
{
    if (lab->suite.count != 1)
        fatal("--dump needs one trace: add -f TRACE");
    if (given->json || given->csv || given->html)
        fatal("--dump prints text, and cannot be used with --json, --csv or --html");
    const trace *t = &lab->suite.traces[0];
    uint32_t op = op_at_line(t, given->dump.value);
    judge_entry e = judge_check(&lab->settings, &lab->suite, a); /* chooses the word size */
    if (e.result.trace_count == 0) {
        explain_entry(&e, &lab->settings, &lab->readers);
        report_failures(stdout, &e.result);
        return STATUS_WRONG;
    }
    trial whole = {&lab->settings, &e.build, t, 0};
    allocator_survey *s = survey_allocator(&whole);
    if (!s)
        fatal("--dump needs the allocator's source, and gcc or clang to build it for tracing");
    replay_plan plan = program_plan(&s->program, t);
    pictured_call call = example_picture_call(s, t, &plan, op, false);
    report_dump(stdout, s, t, &call, op);
    int status = call.op == op && call.returned ? STATUS_VALID : STATUS_WRONG;
    example_free(&call);
    survey_free(s);
    entry_free(&e);
    return status;
}
