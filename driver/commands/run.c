/* The default command: checks and scores one allocator, in the 2002 driver's words. */
#include "driver/commands/commands.h"

#include <stdlib.h>

#include "driver/base/files.h"
#include "driver/commands/dump.h"
#include "driver/commands/setup.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/report/comparison.h"
#include "driver/report/html.h"
#include "driver/report/json.h"
#include "driver/report/page_output.h"
#include "driver/report/rubric_text.h"
#include "driver/report/terminal.h"
#include "driver/report/time.h"
#include "driver/result/score.h"

/* How long a student will wait for a noisy timing to settle. */
static const double SPARE_SECONDS = 1.5;

static bool only_checks(const options *given)
{
    return given->checked_files.count > 0;
}

/* The later courses' drivers show the table unless told not to. */
static uint64_t verbosity(const options *given, const course *c)
{
    bool shows_table = c->lines != LINES_CLASSIC && c->lines != LINES_STANFORD;
    uint64_t level = given->level.given ? given->level.value : given->verbose || shows_table;
    return given->very_verbose && level < 2 ? 2 : level;
}

static void put_heading(const lab_setup *lab, const allocator *a, unsigned bits)
{
    char *here = realpath(".", NULL);
    if (a->choice || !text_equal(here, home_folder()) || bits != DRIVER_BITS) {
        fputs("Allocator: ", stdout);
        text_put_line(stdout, a->choice ? a->choice : a->source ? a->source : "mm.c");
        printf(" (%s%u-bit)\n", a->choice ? "" : "built into mdriver, ", bits);
    }
    if (!a->choice && !text_equal(here, home_folder()) && path_is_file("mm.c"))
        puts("That is not the mm.c in this folder; to score this one, add --allocator mm.c");
    free(here);
    if (lab->suite.folder) {
        fputs("Using default tracefiles in ", stdout);
        text_put_line(stdout, lab->suite.folder);
        putchar('\n');
    }
}

static void put_steps(const result *r)
{
    printf("\nTesting %s malloc\n", r->is_peer ? "libc" : "mm");
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        fputs("Reading tracefile: ", stdout);
        text_put_line(stdout, t->name);
        printf("\nChecking %s for correctness, %s\n", r->is_peer ? "libc malloc" : "mm_malloc",
               !t->valid    ? "which failed."
               : r->is_peer ? "and performance."
                            : "efficiency, and performance.");
    }
}

static void put_check_verdicts(const result *r)
{
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        fputs("Checked ", stdout);
        text_put_line(stdout, t->name);
        printf(" => %scorrect.\n", t->valid ? "" : "in");
    }
}

static void put_report(const options *given, const lab_setup *lab, const result *mm,
                       const result *libc, const saved_results *baseline)
{
    uint64_t level = only_checks(given) ? 0 : verbosity(given, &lab->course);
    if (libc && level > 1)
        put_steps(libc);
    if (libc && level > 0)
        report_table(stdout, "libc", libc, &lab->course);
    if (level > 1 && mm->trace_count > 0)
        put_steps(mm);
    report_failures(stdout, mm);
    if (level > 0 && mm->trace_count > 0) {
        report_table(stdout, "mm", mm, &lab->course);
        putchar('\n');
    }
    if (level > 1) {
        report_waste(stdout, mm);
        report_time(stdout, mm);
    }
    if (given->baseline) {
        report_changes(stdout, given->baseline, baseline->results, baseline->count, mm, 1);
        putchar('\n');
    }
    if (only_checks(given))
        put_check_verdicts(mm);
    else
        report_indexes(stdout, mm, &lab->course, given->checkpoint);
    report_breakdown(stdout, &mm->breakdown);
    if (level < 2 && !only_checks(given) && !given->grader_lines && !given->autograder_line)
        report_largest_loss(stdout, mm, &lab->course, given->checkpoint);
    if (given->grader_lines)
        report_grader_lines(stdout, mm);
    if (given->autograder_line && !(given->grader_lines && lab->course.lines == LINES_CLASSIC))
        report_autograder_line(stdout, mm, &lab->course, given->checkpoint);
}

static void put_data(const options *given, const result *mm, const saved_results *baseline)
{
    if (given->json)
        report_json(stdout, mm);
    else
        report_csv(stdout, mm, 1, given->verbose || given->very_verbose);
    if (given->baseline)
        report_changes(stderr, given->baseline, baseline->results, baseline->count, mm, 1);
}

/* A debugger, valgrind, a sanitizer or a profiler sees only the copy of mm.c in the driver. */
static void suit_tools(const options *given, run_settings *settings, const allocator *a,
                       bool debugged, bool one_trace)
{
    linked_copy copy = toolchain_linked();
    bool in_process = given->no_fork || debugged || copy.tool == LINKED_PROFILED;
    bool wanted = in_process || copy.tool == LINKED_SANITIZED || os_under_valgrind() ||
                  !a->source || !toolchain_is_installed();
    /* A report's command for gdb gets a debug build, even if make did not make one. */
    wanted &= !(debugged && given->no_fork && one_trace && copy.tool == LINKED_PLAIN);
    settings->linked =
        wanted && build_can_link(&(build_request){
                      a, settings->course, .bits = settings->bits ? settings->bits : DRIVER_BITS});
    settings->no_fork = settings->undiagnosed = settings->quiet = settings->linked && in_process;
    settings->stop_line = given->stop_at.value;
    settings->stopping = given->stop_at.given && debugged && settings->linked;
    if (wanted && !settings->linked && !debugged && (given->no_fork || a->origin == ORIGIN_LAB))
        advise("this allocator is built as a program of its own, which only gdb follows; for other "
               "tools, make it mm.c, run make, and keep the default --bits and --cc");
}

static judge_entry check(const options *given, lab_setup *lab, const allocator *a)
{
    bool debugged = os_debugger_attached();
    suit_tools(given, &lab->settings, a, debugged, lab->suite.count == 1);
    judge_entry mm = judge_check(&lab->settings, &lab->suite, a);
    if (debugged && !lab->settings.linked && !a->peer && mm.result.trace_count > 0) {
        explain_entry(&mm, &lab->settings, &lab->readers);
        report_failures(stdout, &mm.result);
        lab->settings.stopping = given->stop_at.given;
        judge_hand_over(&lab->settings, &mm);
    }
    return mm;
}

/* Under a strict_penalty, the points come from a run with the stock checks. */
static void apply_rubric(const lab_setup *lab, const allocator *a, result *mm)
{
    const rubric *rules = course_rubric(&lab->course, lab->settings.checkpoint);
    if (rules->has_strict_penalty && result_fails_only_strict(mm)) {
        run_settings lenient = run_settings_under_stock(lab->settings, mm->bits);
        judge_entry stock = judge_check(&lenient, &lab->suite, a);
        judge_time(&lenient, &stock, 1, TIMING_ORDINARY, SPARE_SECONDS);
        if (lenient.counting)
            judge_count(&lenient, &stock);
        explain_entry(&stock, &lenient, &lab->readers);
        result_set_under_stock(mm, stock.result);
        stock.result = (result){0};
        entry_free(&stock);
        score_result(mm, &lab->course, lenient.checkpoint);
    }
    if (rules->is_set && !mm->is_peer)
        explain_breakdown(mm, &lab->course, lab->settings.checkpoint, &(circumstances){0});
}

static int run(const options *given)
{
    setup_refuse_operands(given);
    saved_results baseline =
        given->baseline ? saved_results_load(given->baseline) : (saved_results){0};
    lab_setup *lab = setup_from(given);
    allocator chosen = setup_allocator(lab, given, given->allocator);
    setup_report_idle_defines(lab, given, &chosen, 1);
    allocator reference = allocator_named("libc", true);
    if (given->dump.given)
        return dump_heap(given, lab, &chosen);
    if (given->html) {
        output_claim(given->html, &PAGE_OUTPUT);
        lab->settings.map_cells = report_html_map_cells(1, &lab->suite);
    }
    if (!only_checks(given))
        setup_count_references(lab, given);
    judge_entry entries[2] = {check(given, lab, &chosen)};
    const result *mm = &entries[0].result, *libc = NULL;

    bool as_data = given->json || given->csv;
    bool has_team = as_data || given->skip_team || report_team(stdout, mm);
    if (has_team && !as_data)
        put_heading(lab, &chosen, mm->bits);
    if (has_team && !only_checks(given)) {
        if (given->with_libc) {
            entries[1] = judge_check(&lab->settings, &lab->suite, &reference);
            libc = &entries[1].result;
        }
        judge_time(&lab->settings, entries, libc ? 2 : 1, TIMING_ORDINARY, SPARE_SECONDS);
        lab->settings.explains_time =
            !lab->settings.linked &&
            (given->html || (verbosity(given, &lab->course) > 1 && !given->csv));
        judge_count(&lab->settings, &entries[0]);
    }
    for (int i = 0; i < (libc ? 2 : 1); i++)
        explain_entry(&entries[i], &lab->settings, &lab->readers);
    if (has_team && !only_checks(given))
        apply_rubric(lab, &chosen, &entries[0].result);
    if (has_team) {
        fflush(stdout);
        report_printed(stderr, mm);
        if (as_data)
            put_data(given, mm, &baseline);
        else
            put_report(given, lab, mm, libc, &baseline);
    }
    if (given->html) {
        output_file page;
        output_replace(&page, given->html, &PAGE_OUTPUT);
        report_html_run(page.out, mm, &lab->suite,
                        score_full_marks(&lab->course, given->checkpoint));
        output_commit(&page);
    }

    bool for_grader = !as_data && (given->grader_lines || given->autograder_line);
    int status = has_team && (mm->valid || for_grader) ? STATUS_VALID : STATUS_WRONG;
    entry_free(&entries[0]);
    entry_free(&entries[1]);
    allocator_free(&chosen);
    allocator_free(&reference);
    saved_results_free(&baseline);
    setup_free(lab);
    return status;
}

const command RUN_COMMAND = {
    "",
    FOR_RUN,
    "[-hvValgAD] [-f FILE] [-t DIR] [OPTIONS]",
    "Check and score one allocator: mm.c, unless --allocator names another",
    "Exit status: 0 valid; 1 the allocator is wrong or did not build; 2 bad usage or a bad trace.\n"
    "\n"
    "Examples\n"
    "  mdriver -V                            score mm.c on the default traces\n"
    "  mdriver -D -c traces/short1-bal.rep   check the heap after every operation\n"
    "  mdriver -v --allocator segregated     score a variant\n"
    "  mdriver --allocator old.c --bits 32   score any file, as 32-bit code\n",
    run,
};
