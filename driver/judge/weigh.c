/*
 * Resident memory: how far a replay with its payloads written makes a new process grow. The runner
 * pauses whenever its page faults could have made a new peak, so one that is given back is seen.
 */
#include "driver/judge/judge.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/os/os.h"

typedef struct {
    const trace *trace;
    runner_process *process;
    uint64_t page_size;
    uint64_t at_start, latest, peak; /* of the whole process; 0 until it has been weighed */
    page_list early_pages;           /* those that were resident at the start */
} scales;

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool weigh_paused(void *context, const runner_event *events, size_t count)
{
    (void)events, (void)count;
    scales *s = context;
    runner_report *report = &runner_process_job(s->process).page->report;
    uint64_t now;
    if (report->stop != STOP_RUNNING)
        return true;
    report->spare_pages = UINT64_MAX;
    if (!os_weigh(runner_process_id(s->process), &now, s->at_start ? NULL : &s->early_pages))
        return true;
    s->at_start = s->at_start ? s->at_start : now;
    s->peak = larger(larger(s->peak, now), s->latest + report->copied_pages * s->page_size);
    s->latest = now;

    /* No peak is below the payload's, so the way up to that need not be watched. */
    uint64_t growth = larger(s->peak - s->at_start, s->trace->peak_payload);
    report->spare_pages = (s->at_start + growth + growth / WEIGHING_PARTS - now) / s->page_size;
    return true;
}

static size_t first_page_from(const page_list *pages, uint64_t address)
{
    size_t low = 0, high = pages->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pages->starts[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Pages that a peer touched before the replay are no growth, but its payloads must pay for them. */
static uint64_t early_bytes_used(const scales *s, const heap_log *log)
{
    const page_list *pages = &s->early_pages;
    bool *used = must_calloc(pages->count, sizeof *used);
    uint64_t bytes = 0;
    for (uint32_t op = 0; op < log->logged; op++) {
        uint64_t start = log->addresses[op], end = start + s->trace->ops[op].size;
        for (size_t i = first_page_from(pages, start - start % s->page_size);
             start < end && i < pages->count && pages->starts[i] < end; i++) {
            bytes += used[i] ? 0 : s->page_size;
            used[i] = true;
        }
    }
    free(used);
    return bytes;
}

static void weigh_trace(const run_settings *settings, judge_entry *e, size_t index)
{
    scales s = {0};
    run_settings listening = *settings;
    listening.listener = &(event_listener){weigh_paused, &s};
    trial t = {&listening, &e->build, &e->suite->traces[index], 0};
    trace_result *outcome = &e->result.traces[index];
    runner_request request = {
        .kind = REQUEST_WEIGH, .audit_op = t.trace->peak_op, .trusted_digest = outcome->digest};
    finding found;
    kill_record kills = {0};
    do {
        runner_process_close(s.process);
        free(s.early_pages.starts);
        s = (scales){t.trace, runner_process_open(&t, SETUP_AS_PROGRAM),
                     .page_size = (uint64_t)sysconf(_SC_PAGESIZE)};
        found = replay_request(&t, s.process, &request);
    } while (replay_deserves_retry(&t, &found, &kills));

    if (found.kind != FAIL_NONE) {
        entry_fail_late(e, &t, &found, ANSWER_UNKNOWN);
    } else if (s.at_start) {
        outcome->resident = s.peak - s.at_start + early_bytes_used(&s, &found.log);
        e->resident_at_start = larger(e->resident_at_start, s.at_start);
        if (outcome->resident >= outcome->peak_payload)
            outcome->resident_util =
                (double)outcome->peak_payload / (double)larger(outcome->resident, 1);
    }
    runner_process_close(s.process);
    free(s.early_pages.starts);
}

void judge_weigh(const run_settings *settings, judge_entry *e)
{
    const peer *p = e->build.request.allocator->peer;
    if (!settings->as_program || !result_passed(&e->result) || (p && peer_is_empty(p)))
        return;
    for (size_t i = 0; i < e->result.trace_count; i++) {
        progress_show("weighing", i + 1, e->result.trace_count, e->result.allocator);
        weigh_trace(settings, e, i);
    }
    progress_clear();
}
