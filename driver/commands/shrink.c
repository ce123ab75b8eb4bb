/* mdriver shrink: the smallest trace that still fails the same way. */
#include "driver/commands/commands.h"

#include "driver/commands/setup.h"
#include "driver/diagnose/shrink.h"
#include "driver/report/terminal.h"
#include "driver/trace/trace_output.h"

enum { SHOWN_OPS = 20 };

static void save(const trace *t)
{
    output_file file;
    trace_write(output_replace(&file, t->path, &TRACE_OUTPUT), t);
    output_commit(&file);
}

/* Judges the small trace afresh, so that the report shown is the one that a rerun would give. */
static void show(lab_setup *lab, const judge_entry *original, shrunk_trace *shrunk)
{
    trace *t = &shrunk->smallest;
    printf("Shrunk %s operations to %s in %s attempts%s, and wrote ",
           text_grouped(lab->suite.traces[0].count).text, text_grouped(t->count).text,
           text_grouped(shrunk->attempts).text, shrunk->out_of_time ? " (then time ran out)" : "");
    text_put_line(stdout, t->path);
    puts(t->count <= SHOWN_OPS ? ":\n" : ".");
    for (uint32_t i = 0; t->count <= SHOWN_OPS && i < t->count; i++) {
        fputs("    ", stdout);
        trace_write_op(stdout, t->ops[i].kind, t->origins[i].id, t->ops[i].size);
    }
    putchar('\n');

    lab->settings.shrunk = true;
    lab->settings.bits = original->result.bits;
    trace_suite one = {t, 1, NULL};
    judge_entry again = judge_check(&lab->settings, &one, original->build.request.allocator);
    explain_entry(&again, &lab->settings, &lab->readers);
    report_failures(stdout, &again.result);
    entry_free(&again);
}

static int run(const options *given)
{
    setup_refuse_operands(given);
    if (given->trace_files.count != 1 || !given->out)
        fatal("shrink needs one trace and a place for the result: -f TRACE -o OUT");
    lab_setup *lab = setup_from(given);
    allocator chosen = setup_allocator(lab, given, given->allocator);
    output_claim(given->out, &TRACE_OUTPUT);
    judge_entry mm = judge_check(&lab->settings, &lab->suite, &chosen);
    explain_entry(&mm, &lab->settings, &lab->readers);

    trial t = {&lab->settings, &mm.build, &lab->suite.traces[0], 0};
    if (mm.result.trace_count > 0 && mm.result.traces[0].error.symptom == FAIL_HANG)
        t.patience = SHRINK_PATIENCE; /* it has been waited for once */
    shrunk_trace shrunk = {0};
    bool built = mm.result.error.kind == FAIL_NONE || mm.result.valid_count < mm.result.trace_count;
    if (mm.result.valid || !built)
        report_failures(stdout, &mm.result);
    if (mm.result.valid)
        fatal("%s passes the checks on %s, so there is nothing to shrink", chosen.name,
              t.trace->path);
    if (built && !shrink_trace(&t, given->out, &shrunk))
        fatal("%s does not fail the same way each time on %s", chosen.name, t.trace->path);
    if (built) {
        save(&shrunk.smallest);
        show(lab, &mm, &shrunk);
    }
    trace_free(&shrunk.smallest);
    entry_free(&mm);
    allocator_free(&chosen);
    setup_free(lab);
    return built ? STATUS_VALID : STATUS_WRONG;
}

const command SHRINK_COMMAND = {
    "shrink",
    FOR_SHRINK,
    "shrink [OPTIONS] -f TRACE -o OUT",
    "Cut a failing trace down to the smallest that fails the same way",
    "Exit status: 0 once OUT is written; 1 if the allocator does not build; 2 if it does not "
    "fail.\n"
    "\n"
    "Example\n"
    "  mdriver shrink -f traces/random.rep -o small.rep && mdriver -f small.rep\n",
    run,
};
