#include "driver/replay/replay.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "driver/base/fatal.h"

static const uint32_t STRICT_CHECKS =
    CHECK_GARBAGE | CHECK_BOUNDS | CHECK_POSITION | CHECK_AT_REALLOC | CHECK_AT_FREE | CHECK_AT_END;

static const uint32_t STOCK_CHECKS[] = {
    [EDITION_CLASSIC] = CHECK_AT_REALLOC,
    [EDITION_CMU14] = CHECK_AT_REALLOC | CHECK_AT_FREE | CHECK_POSITION,
    [EDITION_CMU16] = CHECK_AT_REALLOC | CHECK_AT_FREE | CHECK_POSITION | CHECK_FIRST_BYTES,
    [EDITION_STANFORD] = CHECK_AT_REALLOC | CHECK_AT_FREE | CHECK_AT_END,
};

static overlap_test overlap_test_for(const trial *t)
{
    unsigned stock = t->settings->course->stock_checks;
    if (t->settings->strict || stock == EDITION_CMU16 || stock == EDITION_STANFORD)
        return OVERLAP_ANY;
    return stock == EDITION_CMU14 && t->trace->ignore_ranges ? OVERLAP_IGNORED : OVERLAP_EDGES;
}

static uint32_t op_to_stop_at(const trial *t)
{
    if (!t->settings->stopping)
        return OP_NONE;
    if (t->settings->stop_line == 0)
        return OP_INIT;
    for (uint32_t op = 0; op < t->trace->count; op++)
        if (t->trace->origins[op].line >= t->settings->stop_line)
            return op;
    return OP_NONE;
}

replay_plan replay_plan_for(const trial *t)
{
    const run_settings *settings = t->settings;
    runner_request pass = {.kind = REQUEST_CHECK, .audit_op = OP_NONE, .stop_op = op_to_stop_at(t)};
    pass.checks = settings->strict ? STRICT_CHECKS : STOCK_CHECKS[settings->course->stock_checks];
    pass.checks |= settings->check_always ? CHECK_ALWAYS : 0;
    pass.checks |= settings->strict && t->trace->tests_calloc ? CHECK_CALLOC : 0;
    replay_plan plan = {{pass, pass}, REPLAY_PASSES};
    if (settings->course->call_checker &&
        allocator_is_of_course(t->build->request.allocator, settings->course))
        plan.passes[0].checks |= CHECK_CHECKER;
    /* The stock drivers measure utilization in a replay that leaves payloads alone. */
    plan.passes[1].checks |= settings->strict ? CHECK_INVERTED : CHECK_NO_PAYLOADS;
    return plan;
}

static failure_kind kind_of_signal(const runner_report *report)
{
    if (report->code == SIGABRT)
        return FAIL_ABORT;
    return report->fault_kind == FAULT_STACK_OVERFLOW ? FAIL_STACK_OVERFLOW : FAIL_CRASH;
}

static failure_kind kind_of_stop(const runner_reply *reply)
{
    static const failure_kind KINDS[] = {
        [STOP_INIT_FAILED] = FAIL_INIT,        [STOP_PAYLOAD] = FAIL_PAYLOAD,
        [STOP_REALLOC_DATA] = FAIL_REALLOC,    [STOP_GUARD] = FAIL_GUARD,
        [STOP_BREAK_RESET] = FAIL_BREAK_RESET, [STOP_CHECKER] = FAIL_CHECKHEAP,
        [STOP_SYSCALL] = FAIL_SYSCALL,         [STOP_EXIT] = FAIL_EXIT,
        [STOP_WATCHED] = FAIL_PAYLOAD,         [STOP_NOT_ZERO] = FAIL_CALLOC,
    };
    uint32_t stop = reply->report.stop;
    if (reply->limit)
        return reply->limit;
    if (stop == STOP_SIGNAL)
        return kind_of_signal(&reply->report);
    if (stop < sizeof KINDS / sizeof *KINDS && KINDS[stop])
        return KINDS[stop];
    if (reply->died && WIFSIGNALED(reply->wait_status) && WTERMSIG(reply->wait_status) == SIGSYS)
        return FAIL_SYSCALL; /* with the signal blocked, the kernel kills outright */
    if (reply->died)
        return WIFEXITED(reply->wait_status) ? FAIL_EXIT : FAIL_CRASH;
    return stop == STOP_DONE ? FAIL_NONE : FAIL_CRASH; /* the allocator wrote over the report */
}

/* Such a replay makes no checks of its own. */
static bool is_measured(const runner_request *request)
{
    return request->kind == REQUEST_TIME || request->kind == REQUEST_WEIGH;
}

static bool needs_judging(const trial *t, const runner_request *request, const finding *found)
{
    if (t->build->request.allocator->peer || request->kind == REQUEST_TEAM)
        return false;
    if (is_measured(request) && (!t->settings->strict || found->kind != FAIL_NONE))
        return false;
    return found->kind != FAIL_NONE || found->reply.report.digest != request->trusted_digest ||
           request->trusted_digest == 0;
}

/* All that a peer is held to: one that refuses its requests would seem quick and small. */
static void look_for_refusal(const trial *t, finding *found)
{
    for (uint32_t op = 0; op < found->log.logged; op++) {
        const trace_op *asked = &t->trace->ops[op];
        if (asked->kind != OP_FREE && asked->size > 0 && !found->log.addresses[op]) {
            found->kind = FAIL_NULL;
            found->op = op;
            return;
        }
    }
}

finding replay_judge(const trial *t, const runner_request *request, const runner_reply *reply,
                     const heap_log *log)
{
    finding found = {.reply = *reply, .log = *log};
    const runner_report *report = &found.reply.report;
    const course *c = t->settings->course;
    found.kind = kind_of_stop(&found.reply);
    found.op = report->op;
    if (is_measured(request) && found.kind != FAIL_NONE)
        found.log.logged = found.op == OP_INIT ? 0 : found.op;
    const peer *p = t->build->request.allocator->peer;
    if (p && (p->library || (t->settings->as_program && !peer_is_empty(p))))
        look_for_refusal(t, &found);
    if (!needs_judging(t, request, &found))
        return found;

    /* A wrong address comes first: whatever the runner met later may be its consequence. */
    found.misplaced =
        placement_judge(t->trace, &found.log, (uint32_t)c->alignment, overlap_test_for(t));
    if (found.misplaced.kind == FAIL_NONE)
        return found;
    found.kind = found.misplaced.kind;
    found.op = found.misplaced.op;
    if (found.kind == FAIL_NULL &&
        (report->refused_sbrk > 0 || report->heap_size + t->trace->ops[found.op].size > c->heap))
        found.kind = FAIL_OUT_OF_MEMORY;
    return found;
}

finding replay_request(const trial *t, runner_process *s, const runner_request *request)
{
    runner_reply reply = runner_process_request(s, request);
    heap_log log = runner_process_log(s, &reply.report);
    return replay_judge(t, request, &reply, &log);
}

bool replay_deserves_retry(const trial *t, const finding *found, kill_record *kills)
{
    enum { MOST_KILLS = 3 };
    if (!found->reply.killed || found->misplaced.kind != FAIL_NONE ||
        (kills->count > 0 && kills->op == found->op))
        return false;
    *kills = (kill_record){kills->count + 1, found->op};
    if (kills->count == MOST_KILLS)
        fatal("something on this machine keeps killing the runner for %s; is memory short?",
              t->build->request.allocator->name);
    return true;
}

uint64_t replay_heap_used(const trial *t, const finding *found)
{
    const heap_log *log = &found->log;
    /* A segment's break is that already, and minds blocks of no size as its course does. */
    if (t->settings->course->heap_measure == MEASURE_BREAK ||
        t->build->interface->adapter == ADAPTER_SEGMENT)
        return log->heap_size;
    uint64_t top = 0, offset;
    for (uint32_t op = 0; op < log->logged; op++)
        if (heap_log_block(t->trace, log, op, &offset) && offset + t->trace->ops[op].size > top)
            top = offset + t->trace->ops[op].size;
    return top;
}

static replay run_once(const trial *t, const replay_plan *plan)
{
    replay r = {.process = runner_process_open(t, 0), .repeatable = true};
    while (r.passes < plan->count && r.found.kind == FAIL_NONE) {
        runner_request request = plan->passes[r.passes++];
        request.trusted_digest = r.found.reply.report.digest;
        r.found = replay_request(t, r.process, &request);
        const runner_report *report = &r.found.reply.report;
        r.repeatable &= r.passes == 1 || report->digest == request.trusted_digest;
        r.checker_spared |= report->checker_spared != 0;
        r.first_digest = r.passes == 1 ? report->digest : r.first_digest;
        uint64_t heap = replay_heap_used(t, &r.found);
        r.largest_heap = heap > r.largest_heap ? heap : r.largest_heap;
        if (r.passes == 1 || r.found.kind != FAIL_NONE) {
            free(r.printed);
            r.printed = printed_abridged(&r.found.reply.printed);
        }
    }
    return r;
}

/*
 * The stock driver measures a second replay, which leaves payloads alone. If the first took more
 * heap, the payloads may be why; or the second has learned from it, which must not pay.
 */
static uint64_t stock_heap(const trial *t, const replay_plan *plan, const replay *r)
{
    uint64_t second = replay_heap_used(t, &r->found);
    if (second == r->largest_heap)
        return second;
    replay alone = replay_run(t, &(replay_plan){{plan->passes[plan->count - 1]}, 1});
    uint64_t unlearned = alone.found.kind == FAIL_NONE ? alone.largest_heap : r->largest_heap;
    replay_free(&alone);
    return unlearned > second ? unlearned : second;
}

replay replay_run(const trial *t, const replay_plan *plan)
{
    replay r = run_once(t, plan);
    for (kill_record kills = {0}; replay_deserves_retry(t, &r.found, &kills); r = run_once(t, plan))
        replay_free(&r);
    if (!t->settings->strict && r.found.kind == FAIL_NONE)
        r.largest_heap = stock_heap(t, plan, &r);
    return r;
}

void replay_free(replay *r)
{
    runner_process_close(r->process);
    free(r->printed);
    *r = (replay){0};
}

bool replay_passes(const trial *t, const replay_plan *plan)
{
    replay r = replay_run(t, plan);
    bool passed = r.found.kind == FAIL_NONE;
    replay_free(&r);
    return passed;
}

bool replay_passes_stock(const trial *t)
{
    run_settings stock = *t->settings;
    stock.strict = stock.check_always = false;
    trial lenient = *t;
    lenient.settings = &stock;
    replay_plan plan = replay_plan_for(&lenient);
    return replay_passes(&lenient, &plan);
}
