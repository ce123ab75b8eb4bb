/* mdriver compare: allocators side by side. */
#include "driver/commands/commands.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver/allocator/sweep.h"
#include "driver/commands/setup.h"
#include "driver/os/os.h"
#include "driver/report/comparison.h"
#include "driver/report/html.h"
#include "driver/report/json.h"
#include "driver/report/page_output.h"

enum { MAX_ENTRIES = 200 }; /* each holds three descriptors while a trace is timed */
enum { MAX_WRITTEN_BYTES = 1 << 30 };

/* With none given: mm.c, every variant and libc. A sweep is meant for mm.c alone. */
static text_list names_to_compare(const options *given)
{
    text_list names = {0};
    text_list_add_all(&names, &given->operands);
    if (names.count == 0) {
        text_list variants = given->sweeps.count ? (text_list){0} : allocator_variant_names();
        text_list_add(&names, NULL);
        text_list_add_all(&names, &variants);
        text_list_add(&names, "libc");
        text_list_free(&variants);
    }
    return names;
}

static void limit_entries(size_t count)
{
    if (count > MAX_ENTRIES)
        fatal("compare takes at most %d allocators; for a class, use mdriver grade", MAX_ENTRIES);
}

/* Every name is looked up before any work starts, so that a mistake costs no wait. */
static allocator *line_up(lab_setup *lab, const options *given, size_t *count)
{
    sweep_plan plan = sweep_parse(&given->sweeps, &given->defines);
    text_list names = names_to_compare(given);
    limit_entries(names.count);
    allocator *named = must_calloc(names.count, sizeof *named);
    for (size_t i = 0; i < names.count; i++)
        named[i] = setup_allocator(lab, given, names.items[i]);

    allocator *chosen = must_calloc(MAX_ENTRIES + plan.combinations, sizeof *chosen);
    *count = 0;
    for (size_t i = 0; i < names.count; i++) {
        build_request request = setup_request(lab, &named[i]);
        limit_entries(*count = sweep_expand(&plan, &request, chosen, *count));
    }
    sweep_insist_on_effect(&plan);
    setup_report_idle_defines(lab, given, named, names.count);
    for (size_t i = 0; i < names.count; i++)
        allocator_free(&named[i]);
    free(named);
    text_list_free(&names);
    sweep_free(&plan);
    return chosen;
}

static void prepare_for_programs(const trace_suite *suite)
{
    for (const trace *t = suite->traces; t < suite->traces + suite->count; t++)
        if (t->peak_payload > MAX_WRITTEN_BYTES)
            fatal("%s: --as-program writes every payload, and %s would be live at once; the limit "
                  "is %s",
                  t->path, text_size(t->peak_payload).text, text_size(MAX_WRITTEN_BYTES).text);
    uint64_t bytes;
    if (!os_weigh(getpid(), &bytes, NULL))
        advise("only speed is measured: resident memory needs the Linux back end, and /proc");
}

static void report(const options *given, const result *results, size_t count)
{
    if (given->json) {
        report_json_comparison(stdout, results, count);
    } else if (given->csv) {
        report_csv(stdout, results, count, given->verbose);
    } else {
        report_comparison(stdout, results, count);
        if (given->verbose)
            report_matrix(stdout, results, count);
    }
}

static int run(const options *given)
{
    saved_results baseline =
        given->baseline ? saved_results_load(given->baseline) : (saved_results){0};
    lab_setup *lab = setup_from(given);
    lab->readers.may_tinker = true;
    if (given->as_program)
        prepare_for_programs(&lab->suite);
    size_t count;
    allocator *chosen = line_up(lab, given, &count);
    judge_entry *entries = must_calloc(count, sizeof *entries);
    if (given->html) {
        output_claim(given->html, &PAGE_OUTPUT);
        lab->settings.map_cells = report_html_map_cells(count, &lab->suite);
    }
    setup_count_references(lab, given);
    for (size_t i = 0; i < count; i++) {
        entries[i] = judge_check(&lab->settings, &lab->suite, &chosen[i]);
        judge_weigh(&lab->settings, &entries[i]);
    }
    judge_time(&lab->settings, entries, count, TIMING_THOROUGH, 0);

    result *results = must_calloc(count, sizeof *results);
    for (size_t i = 0; i < count; i++) {
        judge_count(&lab->settings, &entries[i]);
        explain_entry(&entries[i], &lab->settings, &lab->readers);
        results[i] = entries[i].result;
    }
    report(given, results, count);
    if (given->baseline) {
        FILE *out = given->json || given->csv ? stderr : stdout;
        fputc('\n', out);
        report_changes(out, given->baseline, baseline.results, baseline.count, results, count);
    }
    if (given->html) {
        output_file page;
        output_replace(&page, given->html, &PAGE_OUTPUT);
        report_html_comparison(page.out, results, count, &lab->suite);
        output_commit(&page);
    }

    for (size_t i = 0; i < count; i++) {
        entry_free(&entries[i]);
        allocator_free(&chosen[i]);
    }
    free(chosen);
    free(results);
    free(entries);
    saved_results_free(&baseline);
    setup_free(lab);
    return STATUS_VALID;
}

const command COMPARE_COMMAND = {
    "compare",
    FOR_COMPARE,
    "compare [OPTIONS] [ALLOCATOR...]",
    "Rank allocators side by side",
    "An ALLOCATOR is a variant's name; a source file; REV:FILE, a source file at a git revision;\n"
    "libc, mimalloc, jemalloc or tcmalloc; any malloc in a shared library, such as ./libfoo.so;\n"
    "or empty, a loop that allocates nothing. With none: mm.c, every variant and libc.\n"
    "\n"
    "Examples\n"
    "  mdriver compare\n"
    "  mdriver compare -v mm.c hybrid libc mimalloc\n"
    "  mdriver compare --as-program hybrid libc ./libfoo.so\n"
    "  mdriver compare --sweep MAX_FITS=1,4,12,64 --html sweep.html mm.c\n"
    "  mdriver compare HEAD~3:mm.c mm.c\n"
    "  mdriver compare --json >before.json; mdriver compare --baseline before.json\n",
    run,
};
