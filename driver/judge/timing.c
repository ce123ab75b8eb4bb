/*
 * Timing. The suite is gone through in a few epochs; in each, every contestant gets a new runner
 * for each trace, and they take short turns. A trace's time is the best of all its samples, since
 * interference only ever adds. How far the epochs disagree gives the uncertainty.
 */
#include "driver/judge/judge.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/judge/explain.h"
#include "driver/judge/score.h"

enum { MAX_EPOCHS = 4, STEADY_SAMPLES = 6, LIBRARY_STEADY_SAMPLES = 40 };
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
    [TIMING_THOROUGH] = {MAX_EPOCHS, 3, 1e-3, 5e-3, 2, false},
};

/* A replay this long averages out the noise by itself. */
static const double SLOW_SECONDS = 0.01;

/* A heap may be this much larger when timed before that is a failure; it is scored either way. */
static const double HEAP_TOLERANCE = 1.1;

typedef double epoch_times[MAX_EPOCHS]; /* the best of each epoch; 0 where there was no sample */

typedef struct {
    contestant *entry;
    bool timed;
    epoch_times *times; /* for each trace */
    session *session;
} lane;

typedef struct {
    const judge_settings *settings;
    const trace_suite *suite;
    schedule schedule;
    lane *lanes;
    size_t lane_count;
    const lane *libc;
    bool libc_is_extra;
    bool has_library; /* a peer from a library of its own is being timed */
    unsigned epoch;
    size_t trace;
} race;

static trial trial_of(const race *r, const lane *l)
{
    return (trial){r->settings, &l->entry->subject, &r->suite->traces[r->trace], 0};
}

static trace_result *entry_of(const race *r, const lane *l)
{
    return &l->entry->result.traces[r->trace];
}

static void disqualify(const race *r, lane *l, failure error)
{
    trace_result *entry = entry_of(r, l);
    entry->error = error;
    entry->valid = false;
    entry->util = entry->secs = NAN;
    session_close(l->session);
    l->session = NULL;
}

static void disqualify_for(const race *r, lane *l, const finding *found, bool stock_would_see)
{
    trial t = trial_of(r, l);
    diagnosis why = diagnose_finding(&t, found);
    why.cause = FAIL_TIMED;
    why.stock_passes = stock_would_see ? ANSWER_NO : ANSWER_YES;
    disqualify(r, l, explain_failure(&t, found, &why));
    diagnosis_free(&why);
}

/* Speed that is bought with more heap than the checked replays showed must be paid for. */
static void account_for_heap(const race *r, lane *l, uint64_t heap)
{
    trace_result *entry = entry_of(r, l);
    if (!r->settings->strict || heap <= entry->heap)
        return;
    if (entry->repeatable && (double)heap > HEAP_TOLERANCE * (double)entry->heap + 4096) {
        const trace *t = &r->suite->traces[r->trace];
        uint32_t line = t->origins[t->peak_op].line;
        failure error = {FAIL_TIMED, FAIL_TIMED, line, line, .stock_passes = ANSWER_YES};
        error.summary =
            text_format("The heap grew to %s bytes in the timed runs and only %s in the "
                        "checked ones: the allocator must behave the same in both",
                        text_grouped(heap).text, text_grouped(entry->heap).text);
        disqualify(r, l, error);
        return;
    }
    entry->heap = heap;
    entry->util = (double)entry->peak_payload / (double)heap;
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
    const trace_result *entry = entry_of(r, l);
    request->warm_bytes = l->entry->subject.peer ? entry->least_heap * 5 / 4 : entry->heap;
}

static void take_turn(const race *r, lane *l, unsigned turn)
{
    trial t = trial_of(r, l);
    trace_result *entry = entry_of(r, l);
    runner_request request = {.kind = REQUEST_TIME,
                              .checks = r->settings->strict ? CHECK_BOUNDS : 0,
                              .budget_ns = (uint64_t)(r->schedule.turn_seconds * 1e9),
                              .trusted_digest = entry->digest};
    if (turn == 0)
        allow_settling(r, l, &request);
    finding found = replay_request(&t, l->session, &request);
    if (found.kind != FAIL_NONE) {
        disqualify_for(r, l, &found,
                       found.misplaced.kind == FAIL_NONE && found.kind != FAIL_BREAK_RESET);
        return;
    }
    double secs = fmax((double)found.reply.report.best_ps * 1e-12, 1e-10 * entry->ops);
    double *best = &l->times[r->trace][r->epoch];
    *best = *best > 0 ? fmin(*best, secs) : secs;
    entry->secs = fmin(entry->secs, secs);
    entry->digest = found.reply.report.digest;
    account_for_heap(r, l, found.reply.report.heap_size);
}

/* Timed replays write no payloads, so one more checked replay looks for a realloc that has quit. */
static void check_again(const race *r, lane *l)
{
    trial t = trial_of(r, l);
    runner_request request = replay_plan_for(&t).passes[0];
    request.checks &= ~(uint32_t)CHECK_ALWAYS;
    request.stop_op = OP_NONE;
    request.trusted_digest = entry_of(r, l)->digest;
    finding found = replay_request(&t, l->session, &request);
    if (found.kind != FAIL_NONE)
        disqualify_for(r, l, &found, false);
}

static bool is_slow(const race *r, const lane *l)
{
    return entry_of(r, l)->secs > SLOW_SECONDS;
}

static bool runs_this_epoch(const race *r, const lane *l)
{
    return l->timed && entry_of(r, l)->valid &&
           (r->epoch < r->schedule.slow_epochs || !is_slow(r, l));
}

/* A peer's first replay pays for its page faults, so even a slow one needs a second. */
static bool takes_turn(const race *r, const lane *l, unsigned turn)
{
    return l->session && (turn < 1U + l->entry->result.is_peer || !is_slow(r, l));
}

static void run_trace(race *r)
{
    bool anyone = false;
    for (lane *l = r->lanes; l < r->lanes + r->lane_count; l++) {
        bool needless = l == r->libc && r->libc_is_extra && !anyone && r->epoch == 0;
        if (runs_this_epoch(r, l) && !needless) {
            trial t = trial_of(r, l);
            l->session = session_open(&t, 0);
            anyone = true;
        }
    }
    for (unsigned turn = 0; turn < r->schedule.turns; turn++)
        for (lane *l = r->lanes; l < r->lanes + r->lane_count; l++)
            if (takes_turn(r, l, turn))
                take_turn(r, l, turn);
    for (lane *l = r->lanes; l < r->lanes + r->lane_count; l++) {
        if (l->session && r->epoch == 0 && r->settings->strict && !l->entry->result.is_peer &&
            !is_slow(r, l))
            check_again(r, l);
        session_close(l->session);
        l->session = NULL;
    }
}

/*
 * How much slower a lane would seem had each trace's best epoch not happened: the mean of those
 * gaps, which a busy spell widens for every trace at once, with twice their standard error.
 */
static double spread_of(const race *r, const lane *l)
{
    double sum = 0, squares = 0, traces = 0;
    for (size_t i = 0; i < r->suite->count; i++) {
        double best = l->entry->result.traces[i].secs, runner_up = INFINITY;
        if (isnan(best))
            continue;
        for (unsigned e = 0; e < r->schedule.epochs; e++)
            if (l->times[i][e] > best)
                runner_up = fmin(runner_up, l->times[i][e]);
        double gap = isinf(runner_up) ? 0 : log(runner_up / best);
        sum += gap;
        squares += gap * gap;
        traces++;
    }
    return hypot(sum, 2 * sqrt(squares)) / traces;
}

static bool is_libc(const contestant *c)
{
    return c->subject.peer && text_equal(c->subject.peer->name, "libc");
}

static void add_lane(race *r, contestant *c)
{
    lane *l = &r->lanes[r->lane_count++];
    l->entry = c;
    l->timed = c->result.valid || (r->schedule.times_failures && c->result.valid_count > 0);
    l->times = must_calloc(r->suite->count, sizeof *l->times);
    if (is_libc(c) && !r->libc)
        r->libc = l;
    r->has_library |= l->timed && c->subject.peer && c->subject.peer->library;
}

static void conclude(const race *r, const lane *l)
{
    result *outcome = &l->entry->result;
    for (size_t i = 0; i < outcome->trace_count; i++)
        outcome->traces[i].libc_secs = r->libc->entry->result.traces[i].secs;
    score_result(outcome, r->settings->course, r->settings->checkpoint);
    if (outcome->valid)
        outcome->uncertainty = l == r->libc ? 0 : hypot(spread_of(r, l), spread_of(r, r->libc));
}

void judge_time(const judge_settings *settings, const trace_suite *suite, contestant *contestants,
                size_t count, timing_effort effort)
{
    race r = {.settings = settings, .suite = suite, .schedule = SCHEDULES[effort]};
    r.lanes = must_calloc(count + 1, sizeof *r.lanes);
    bool anyone = false;
    for (size_t i = 0; i < count; i++) {
        add_lane(&r, &contestants[i]);
        anyone |= r.lanes[i].timed;
    }
    contestant extra = {0};
    if ((r.libc_is_extra = !r.libc)) {
        extra = judge_check(settings, suite, subject_named("libc"));
        add_lane(&r, &extra);
    }

    for (r.epoch = 0; anyone && r.epoch < r.schedule.epochs; r.epoch++) {
        for (r.trace = 0; r.trace < suite->count; r.trace++) {
            if (!settings->quiet)
                progress_show("timing", r.epoch * suite->count + r.trace + 1,
                              r.schedule.epochs * suite->count, "");
            if (weight_counts_speed(suite->traces[r.trace].weight))
                run_trace(&r);
        }
    }
    progress_clear();
    for (size_t i = 0; i < count; i++)
        conclude(&r, &r.lanes[i]);
    for (size_t i = 0; i < r.lane_count; i++)
        free(r.lanes[i].times);
    free(r.lanes);
    contestant_free(&extra);
}
