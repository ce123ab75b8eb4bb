/*
 * Timing. The suite is gone through in a few epochs; in each, every entry gets a new runner
 * for each trace, and they take short turns. A trace's time is the best of all its samples, since
 * interference only ever adds. More epochs follow while noise leaves a grade in doubt.
 */
#include "driver/judge/judge.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/judge/noise.h"
#include "driver/os/tool.h"

enum { MOST_EPOCHS = 100, MOST_BUSY_EPOCHS = 6, STEADY_SAMPLES = 6, LIBRARY_STEADY_SAMPLES = 40 };
static const double LIBRARY_SETTLING_SECONDS = 0.1;

typedef struct {
    unsigned epochs, turns;
    double turn_seconds, settling_seconds;
    unsigned slow_epochs; /* for a trace that takes an allocator more than SLOW_SECONDS */
    bool times_failures;
} schedule;

static const schedule SCHEDULES[] = {
    [TIMING_QUICK] = {2, 2, 0.5e-3, 1.5e-3, 1, false},
    [TIMING_ORDINARY] = {3, 3, 0.7e-3, 5e-3, 2, true},
    [TIMING_THOROUGH] = {4, 3, 1e-3, 5e-3, 2, false},
};

/* As a program, a turn is one replay, in a runner of its own. */
static const schedule PROGRAM_SCHEDULE = {.epochs = 5, .turns = 2, .slow_epochs = 4};

/*
 * A neighbour on a shared host can slow every sample for seconds, and leave no other sign. So a
 * grade that depends on speed is timed for this share of the spare time, in longer turns.
 */
static const double LEAST_SHARE = 0.2, EXTRA_TURN_SECONDS = 4e-3;

/* A replay this long averages out the noise by itself. */
static const double SLOW_SECONDS = 0.01;

/*
 * A process's first replay of a large heap finds the caches cold, and the courses that charge for
 * growth keep the best of many. So under them, longer replays are still repeated.
 */
static const double SLOW_SECONDS_WITH_GROWTH = 0.06;

/* A heap may be this much larger when timed before that is a failure; it is scored either way. */
static const double HEAP_TOLERANCE = 1.1;

typedef struct {
    judge_entry *entry;
    bool timed, running, in_doubt;
    best_times *times;  /* for each trace */
    double best;        /* of this epoch, for the trace in hand */
    uint64_t heap_size; /* its last turn's break, which may lie past what is scored */
    runner_process *process;
} lane;

typedef struct {
    run_settings settings;
    const trace_suite *suite;
    schedule schedule;
    lane *lanes;
    size_t lane_count;
    const lane *libc;
    bool libc_is_extra;
    bool has_library; /* a peer from a library of its own is being timed */
    unsigned epoch;
    size_t trace;
    machine_load load;
} race;

static trial trial_of(const race *r, const lane *l)
{
    return (trial){&r->settings, &l->entry->build, &r->suite->traces[r->trace], 0};
}

static trace_result *entry_of(const race *r, const lane *l)
{
    return &l->entry->result.traces[r->trace];
}

static void disqualify(const race *r, lane *l, const finding *found, bool stock_would_see)
{
    trial t = trial_of(r, l);
    if (l == r->libc)
        fatal("libc could not be timed on %s, so there is no score; this machine is at fault, or "
              "is short of memory",
              t.trace->path);
    entry_fail_late(l->entry, &t, found, stock_would_see ? ANSWER_NO : ANSWER_YES);
}

/* Speed that is bought with more heap than the checked replays showed must be paid for. */
static void account_for_heap(const race *r, lane *l, finding *found)
{
    trace_result *entry = entry_of(r, l);
    trial t = trial_of(r, l);
    uint64_t heap = replay_heap_used(&t, found);
    l->heap_size = found->reply.report.heap_size;
    if (r->settings.strict && entry->repeatable &&
        (double)heap > HEAP_TOLERANCE * (double)entry->heap + 4096) {
        found->kind = FAIL_TIMED;
        found->op = r->suite->traces[r->trace].peak_op;
        disqualify(r, l, found, false);
    } else if (heap > entry->heap) {
        entry->heap = heap;
        entry->util = (double)entry->peak_payload / (double)heap;
    }
}

/*
 * A first turn lasts until the times settle. That is soon for most, but the peers that are
 * libraries enlarge their caches over dozens of replays. Beside one of them every lane gets as
 * long: on a busy machine, the best of more samples is lower whatever the allocator.
 */
static void allow_settling(const race *r, const lane *l, runner_request *request)
{
    double seconds = r->has_library ? LIBRARY_SETTLING_SECONDS : r->schedule.settling_seconds;
    request->settling_ns = (uint64_t)(1e9 * seconds);
    request->steady_samples = r->has_library ? LIBRARY_STEADY_SAMPLES : STEADY_SAMPLES;
    if (l->entry->result.is_peer)
        request->warm_bytes = entry_of(r, l)->least_heap * 5 / 4;
}

/* A peer has no mem_sbrk to pay for, and nor has an allocator that is given a segment. */
static uint32_t growth_cost(const build *b)
{
    static const uint32_t FLAGS[] = {[SBRK_CALL] = SETUP_SBRK_CALLS,
                                     [SBRK_BREAK] = SETUP_SBRK_MOVES_BREAK,
                                     [SBRK_PAGES] = SETUP_SBRK_OPENS_PAGES};
    bool grows = !b->request.allocator->peer && b->interface->adapter != ADAPTER_SEGMENT;
    return grows ? FLAGS[b->request.course->sbrk_cost] : 0;
}

static void leave(lane *l)
{
    runner_process_close(l->process);
    l->process = NULL;
}

static runner_request request_for_turn(const race *r, const lane *l, unsigned turn)
{
    const trace_result *entry = entry_of(r, l);
    if (r->settings.as_program)
        return (runner_request){.kind = REQUEST_TIME, .trusted_digest = entry->digest};
    runner_request request = {.kind = REQUEST_TIME,
                              .checks = r->settings.strict ? CHECK_BOUNDS | CHECK_AT_REALLOC : 0,
                              .budget_ns = (uint64_t)(r->schedule.turn_seconds * 1e9),
                              .trusted_digest = entry->digest,
                              .warm_bytes =
                                  l->heap_size > entry->heap ? l->heap_size : entry->heap};
    if (turn == 0)
        allow_settling(r, l, &request);
    return request;
}

/* Returns whether the turn was cut short, by addresses that had not been judged yet. */
static bool take_turn(race *r, lane *l, unsigned turn)
{
    trial t = trial_of(r, l);
    trace_result *entry = entry_of(r, l);
    runner_request request = request_for_turn(r, l, turn);
    uint32_t flags = r->settings.as_program ? SETUP_AS_PROGRAM : growth_cost(t.build);
    finding found;
    for (kill_record kills = {0};; leave(l)) {
        l->process = l->process ? l->process : runner_process_open(&t, flags);
        found = replay_request(&t, l->process, &request);
        if (!replay_deserves_retry(&t, &found, &kills))
            break;
    }
    r->load.asleep += found.reply.seconds_asleep;
    if (found.kind != FAIL_NONE) {
        disqualify(r, l, &found,
                   found.misplaced.kind == FAIL_NONE && found.kind != FAIL_BREAK_RESET &&
                       !failure_is_damage(found.kind));
        return false;
    }
    l->best = fmin(l->best, fmax((double)found.reply.report.best_ps * 1e-12, 1e-10 * entry->ops));
    entry->secs = fmin(entry->secs, l->best);
    entry->digest = found.reply.report.digest;
    if (!l->entry->result.is_peer)
        account_for_heap(r, l, &found);
    if (t.build->setup_flags & SETUP_ONE_REPLAY || r->settings.as_program)
        leave(l);
    return !r->settings.as_program && entry->digest != request.trusted_digest;
}

static bool is_slow(const race *r, const lane *l)
{
    bool pays = r->settings.as_program || growth_cost(&l->entry->build) != 0;
    return entry_of(r, l)->secs > (pays ? SLOW_SECONDS_WITH_GROWTH : SLOW_SECONDS);
}

static bool runs_this_epoch(const race *r, const lane *l)
{
    if (r->epoch >= r->schedule.epochs)
        return l == r->libc || l->in_doubt;
    return l->timed && entry_of(r, l)->valid &&
           (r->epoch < r->schedule.slow_epochs || !is_slow(r, l));
}

/* A peer's first replay pays for its page faults, so even a slow one needs a second. */
static bool takes_turn(const race *r, const lane *l, unsigned turn)
{
    bool warms_up = l->entry->result.is_peer && !r->settings.as_program;
    return l->running && entry_of(r, l)->valid && (turn < 1U + warms_up || !is_slow(r, l));
}

static void run_trace(race *r)
{
    bool anyone = false;
    for (lane *l = r->lanes; l < r->lanes + r->lane_count; l++) {
        bool needless = l == r->libc && r->libc_is_extra && !anyone && r->epoch == 0;
        anyone |= l->running = runs_this_epoch(r, l) && !needless;
        l->best = NAN;
        l->heap_size = 0;
    }
    for (unsigned turn = 0; turn < r->schedule.turns; turn++)
        for (lane *l = r->lanes; l < r->lanes + r->lane_count; l++)
            if (takes_turn(r, l, turn) && take_turn(r, l, turn) && takes_turn(r, l, turn + 1))
                take_turn(r, l, turn);
    for (lane *l = r->lanes; l < r->lanes + r->lane_count; l++) {
        noise_add_time(&l->times[r->trace], l->best);
        leave(l);
    }
}

static void run_epoch(race *r)
{
    size_t planned = r->schedule.epochs * r->suite->count;
    noise_begin_epoch(&r->load);
    for (r->trace = 0; r->trace < r->suite->count; r->trace++) {
        size_t done = r->epoch * r->suite->count + r->trace + 1;
        if (!r->settings.quiet && done <= planned)
            progress_show("timing", done, planned, "");
        if (weight_counts_speed(r->suite->traces[r->trace].weight))
            run_trace(r);
    }
    noise_end_epoch(&r->load);
    r->epoch++;
}

static const peer *peer_of(const judge_entry *e)
{
    return e->build.request.allocator->peer;
}

static const lane *add_lane(race *r, judge_entry *e)
{
    lane *l = &r->lanes[r->lane_count++];
    l->entry = e;
    l->timed = result_passed(&e->result) ||
               (r->schedule.times_failures && result_traces_passed(&e->result) > 0);
    l->times = must_calloc(r->suite->count, sizeof *l->times);
    r->has_library |= l->timed && peer_of(e) && peer_of(e)->library;
    return l;
}

/* Returns whether any of the first `count` lanes wants more epochs. */
static bool assess(const race *r, size_t count, bool too_early)
{
    timed_result libc = {&r->libc->entry->result, r->libc->times};
    bool doubtful = false;
    for (lane *l = r->lanes; l < r->lanes + count; l++) {
        result *outcome = &l->entry->result;
        for (size_t i = 0; i < outcome->trace_count; i++)
            outcome->traces[i].libc_secs = libc.result->traces[i].secs;
        l->in_doubt = noise_assess((timed_result){outcome, l->times}, libc, &r->load, &r->settings,
                                   too_early);
        doubtful |= l->in_doubt;
    }
    return doubtful;
}

void judge_time(const run_settings *settings, judge_entry *entries, size_t count,
                timing_effort effort, double spare_seconds)
{
    race r = {.settings = *settings,
              .suite = entries->suite,
              .schedule = settings->as_program ? PROGRAM_SCHEDULE : SCHEDULES[effort]};
    r.lanes = must_calloc(count + 1, sizeof *r.lanes);
    allocator libc = allocator_named("libc", true);
    bool anyone = false;
    for (size_t i = 0; i < count; i++) {
        const lane *l = add_lane(&r, &entries[i]);
        r.libc = !r.libc && peer_of(&entries[i]) && peer_is_libc(peer_of(&entries[i])) ? l : r.libc;
        anyone |= l->timed;
    }
    judge_entry extra = {0};
    if ((r.libc_is_extra = !r.libc)) {
        extra = entry_begin(settings, r.suite, &libc, DRIVER_BITS, BUILD_SCORED);
        if (extra.build.why)
            fatal("%s", extra.build.why);
        r.libc = add_lane(&r, &extra);
    }

    double start = tool_clock();
    while (anyone && r.epoch < r.schedule.epochs)
        run_epoch(&r);
    r.settings.meter = NULL; /* the rest is for the machine's sake */
    r.schedule.turn_seconds = EXTRA_TURN_SECONDS;
    double epoch_seconds = (tool_clock() - start) / r.schedule.slow_epochs;
    double earliest_end = start + spare_seconds * LEAST_SHARE;
    double deadline = tool_clock() + spare_seconds;
    while (assess(&r, count, tool_clock() < earliest_end) && r.epoch < MOST_EPOCHS &&
           r.load.busy_epochs < MOST_BUSY_EPOCHS &&
           (start = tool_clock()) + epoch_seconds < deadline) {
        run_epoch(&r);
        epoch_seconds = tool_clock() - start;
    }
    progress_clear();
    for (size_t i = 0; i < r.lane_count; i++)
        free(r.lanes[i].times);
    free(r.lanes);
    entry_free(&extra);
    allocator_free(&libc);
}
