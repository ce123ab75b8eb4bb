/* mdriver stats: what traces ask of any allocator. */
#include "driver/commands/commands.h"

#include <stdlib.h>

#include "driver/report/html.h"
#include "driver/report/page_output.h"
#include "driver/report/stats.h"

static trace_suite load_traces(const options *given)
{
    course c = course_load(given->course);
    c.heap = UINT64_MAX; /* nothing is run, so nothing has to fit */
    text_list files = {0};
    text_list_add_all(&files, &given->trace_files);
    text_list_add_all(&files, &given->operands);
    trace_suite suite = suite_load(&files, given->trace_folder, &c);
    text_list_free(&files);
    course_free(&c);
    return suite;
}

static int run(const options *given)
{
    trace_suite suite = load_traces(given);
    if (given->html)
        output_claim(given->html, &PAGE_OUTPUT);
    trace_stats *stats = must_calloc(suite.count, sizeof *stats);
    for (size_t i = 0; i < suite.count; i++)
        stats[i] = trace_stats_of(&suite.traces[i]);

    if (given->json)
        report_stats_json(stdout, stats, suite.count);
    else
        report_stats(stdout, stats, suite.count, !suite.folder || suite.count == 1);
    if (given->html) {
        output_file page;
        report_html_stats(output_replace(&page, given->html, &PAGE_OUTPUT), stats, suite.count);
        output_commit(&page);
    }
    free(stats);
    suite_free(&suite);
    return STATUS_VALID;
}

const command STATS_COMMAND = {
    "stats",
    FOR_STATS,
    "stats [OPTIONS] [TRACE...]",
    "Show a trace's sizes, lifetimes, order of freeing, realloc growth and peak",
    "A TRACE is a path, or a shipped trace's name. With none: a line for each trace of the suite.\n"
    "docs/trace-format.md says what each figure means for a design.\n"
    "\n"
    "Examples\n"
    "  mdriver stats\n"
    "  mdriver stats traces/realloc-grow.rep\n"
    "  mdriver stats -t DIR --html traces.html\n",
    run,
};
