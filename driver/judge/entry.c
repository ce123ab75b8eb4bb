#include "driver/judge/entry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "driver/allocator/known_good.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"

static judge_entry built(const run_settings *settings, const trace_suite *suite, const allocator *a,
                         unsigned bits, build_mode mode)
{
    build_request request = {a,    settings->course, bits,
                             mode, settings->strict, settings->check_always};
    return (judge_entry){suite, build_make(&request),
                         .evidence = must_calloc(suite->count, sizeof(evidence *))};
}

/* Its runner's last line, or the loader's. */
static char *why_peer_failed(const peer *p, const runner_reply *reply)
{
    char *printed = p->package ? NULL : printed_abridged(&reply->printed), *why;
    const char *last = printed ? strrchr(text_trim(printed), '\n') : NULL;
    if (p->package)
        why = text_format("not installed (on Debian: %s)", p->package);
    else if (reply->limit || WIFSIGNALED(reply->wait_status) || !printed)
        why = text_format("it %s as soon as a program starts", reply->limit ? "hangs" : "crashes");
    else
        why = text_copy(last ? last + 1 : printed);
    free(printed);
    return why;
}

static char *team_field(const runner_page *page, int field)
{
    return must_have(strndup(page->team[field], TEAM_FIELD_SIZE));
}

static void identify_peer(result *r, const peer *p, const runner_page *page)
{
    if (p->library && !p->package)
        r->library = text_copy(p->library);
    else if (*page->team[PEER_FILE])
        r->library = team_field(page, PEER_FILE);
    r->version = *page->team[PEER_VERSION] ? team_field(page, PEER_VERSION) : NULL;
}

/* The first request that a runner gets. It shows that the runner starts, and brings the team. */
static void greet(const run_settings *settings, judge_entry *e)
{
    build *b = &e->build;
    const peer *p = b->request.allocator->peer;
    runner_process *process = runner_process_open(&(trial){settings, b, e->suite->traces, 0}, 0);
    runner_reply reply = runner_process_request(process, &(runner_request){.kind = REQUEST_TEAM});
    const runner_page *page = runner_process_page(process);
    b->has_started = reply.report.stop == STOP_DONE;
    e->result.has_team = b->has_started && page->has_team && !p;
    for (int i = 0; e->result.has_team && i < TEAM_FIELDS; i++)
        e->result.team[i] = team_field(page, i);
    if (p)
        identify_peer(&e->result, p, page);

    b->why = runner_process_excuse(process, &reply);
    if (!b->why && !b->has_started && !launch_is_built_in(b) && !p)
        b->why = known_good_in_place_of(&b->request);
    b->status = b->why ? BUILD_IMPOSSIBLE : b->status;
    if (!b->why && p && !b->has_started) {
        b->why = why_peer_failed(p, &reply);
        b->status = BUILD_FAILED;
    }
    runner_process_close(process);
}

static void list_traces(judge_entry *e)
{
    for (const trace *t = e->suite->traces; t < e->suite->traces + e->suite->count; t++) {
        trace_result *listed = result_add_trace(&e->result, path_name(t->path));
        listed->ops = t->count;
        listed->weight = t->weight;
        listed->peak_payload = t->peak_payload;
        listed->least_heap = trace_least_heap(t, (uint32_t)e->build.request.course->alignment);
        listed->valid = e->result.is_peer; /* a peer is only timed */
    }
}

judge_entry entry_begin(const run_settings *settings, const trace_suite *suite, const allocator *a,
                        unsigned bits, build_mode mode)
{
    judge_entry e = built(settings, suite, a, bits, mode);
    const build *b = &e.build;
    e.result = result_begin(a->name, settings->course->name, suite->count);
    e.result.strict = settings->strict;
    e.result.is_peer = a->origin == ORIGIN_PEER;
    e.result.as_program = settings->as_program;
    e.result.by_highest_address = settings->course->heap_measure == MEASURE_HIGHEST_ADDRESS ||
                                  b->interface->adapter == ADAPTER_SEGMENT;
    e.result.swept_file = text_copy(a->swept_file);
    text_list_add_all(&e.result.sweep, &a->swept);
    e.result.bits = b->request.bits;
    e.result.penalty = b->breach.penalty;
    if (b->status == BUILD_DONE)
        greet(settings, &e);

    bool forfeit = rule_breach_is_fatal(&b->breach);
    if (b->status == BUILD_DONE && (b->has_started || !forfeit))
        list_traces(&e);
    if (b->why || forfeit) {
        failure_kind kind = forfeit ? FAIL_RULE : FAIL_BUILD;
        e.result.error = (failure){.kind = kind, .symptom = kind, .stock_passes = ANSWER_NO};
    }
    if (forfeit && b->breach.site.line)
        e.result.error.source = text_format("%s:%u", b->breach.site.file, b->breach.site.line);
    return e;
}

judge_entry entry_resume(const run_settings *settings, const trace_suite *suite, const allocator *a,
                         result checked)
{
    judge_entry e = built(settings, suite, a, checked.bits, BUILD_SCORED);
    if (e.build.why) /* it built before, so the machine is at fault */
        fatal("%s: %.*s", a->name, (int)strcspn(e.build.why, "\n"), e.build.why);
    e.build.has_started = true;
    e.result = checked;
    return e;
}

void entry_fail(judge_entry *e, size_t index, evidence *against)
{
    trace_result *t = &e->result.traces[index];
    e->evidence[index] = against;
    t->error = evidence_failure(against);
    t->valid = false;
    t->util = t->resident_util = t->secs = NAN;
}

void entry_fail_late(judge_entry *e, const trial *t, const finding *found, answer stock_passes)
{
    size_t index = (size_t)(t->trace - e->suite->traces);
    diagnosis why = diagnose_finding(t, found);
    why.cause = e->result.is_peer ? FAIL_NONE : FAIL_TIMED;
    why.stock_passes = e->result.is_peer ? ANSWER_UNKNOWN : stock_passes;
    evidence *against = evidence_keep(t, found, why);
    against->checked_heap = e->result.traces[index].heap;
    entry_fail(e, index, against);
}

void entry_free(judge_entry *e)
{
    for (size_t i = 0; e->evidence && i < e->suite->count; i++)
        evidence_free(e->evidence[i]);
    evidence_free(e->against_calloc);
    if (e->other)
        entry_free(e->other);
    free(e->other);
    free(e->evidence);
    build_free(&e->build);
    result_free(&e->result);
    *e = (judge_entry){0};
}
