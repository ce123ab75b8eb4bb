#include "driver/diagnose/cost.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"

enum { OP_KINDS = OP_REALLOC + 1, LIVE_BANDS = 33 };

/* A loop is worth naming if it turns this often for each call, and a copy if it is this long. */
static const double LEAST_TURNS = 4, LEAST_COPY = 256;

/* A loop that takes more steps than this for each turn is not where they go. */
static const double MOST_STEPS_A_TURN = 50;

/* A cost grows if eight times the live blocks make it four times as high, and dear as well. */
enum { GROWTH_BANDS = 3 };
static const double GROWTH_FACTOR = 4, GROWTH_LEAST_STEPS = 100, GROWTH_LEAST_CALLS = 16;

/* Blocks are told apart to this many bytes, which is also the room left for a header. */
enum { GRAIN = 8 };
static const uint64_t LARGEST_MAPPED_HEAP = UINT64_C(4) << 30;

typedef struct {
    double calls, steps, live;
} call_sums;

static call_sums add_sums(call_sums a, call_sums b)
{
    return (call_sums){a.calls + b.calls, a.steps + b.steps, a.live + b.live};
}

typedef struct {
    call_sums all[OP_KINDS];
    call_sums bands[OP_KINDS][LIVE_BANDS]; /* by the bits in the number of live blocks; no copies */
    double copied, moves;
} call_costs;

static uint64_t bytes_moved(const trace *t, const heap_log *log, uint32_t op)
{
    uint64_t old_size = trace_old_size(t, op), size = t->ops[op].size;
    if (old_size == 0 || log->addresses[op] == log->addresses[t->ops[op].from])
        return 0;
    return size < old_size ? size : old_size;
}

static void sum_calls(call_costs *sums, const trace *t, const uint64_t *steps, const heap_log *log)
{
    uint32_t live = 0;
    for (uint32_t op = 0; op < t->count; op++) {
        unsigned kind = t->ops[op].kind;
        double moved = (double)bytes_moved(t, log, op);
        call_sums call = {1, (double)(steps[op] + STEPS_PER_OPERATION), live};
        sums->all[kind] = add_sums(sums->all[kind], call);
        call.steps = fmax(0, call.steps - moved / (double)BYTES_PER_STEP);
        call_sums *band = &sums->bands[kind][live ? 32 - __builtin_clz(live) : 0];
        *band = add_sums(*band, call);
        sums->copied += moved;
        sums->moves += moved > 0;
        live += t->ops[op].size > 0;
        live -= trace_old_size(t, op) > 0;
    }
}

/* Compares the fullest heap that saw enough calls with all that were far emptier. */
static cost_growth growth_of(const call_sums *bands, op_kind kind)
{
    call_sums few = {0}, many = {0};
    int band = LIVE_BANDS;
    while (band > 0 && many.calls < GROWTH_LEAST_CALLS)
        many = add_sums(many, bands[--band]);
    for (int low = band - GROWTH_BANDS; low >= 0 && few.calls < GROWTH_LEAST_CALLS; low--)
        few = add_sums(few, bands[low]);
    if (few.calls < GROWTH_LEAST_CALLS || many.steps / many.calls < GROWTH_LEAST_STEPS ||
        many.steps / many.calls < GROWTH_FACTOR * few.steps / few.calls)
        return (cost_growth){0};
    return (cost_growth){kind, few.live / few.calls, few.steps / few.calls, many.live / many.calls,
                         many.steps / many.calls};
}

static bool any_bit(const uint64_t *bits, uint64_t from, uint64_t to)
{
    for (; from < to; from += 64 - from % 64) {
        uint64_t word = bits[from / 64] >> from % 64;
        if (word)
            return (uint64_t)__builtin_ctzll(word) < to - from;
    }
    return false;
}

/* How many blocks that realloc moved had no other block in the way of their new size. */
static double moves_with_room(const trace *t, const heap_log *log)
{
    if (log->heap_size > LARGEST_MAPPED_HEAP)
        return NAN;
    uint64_t grains = log->heap_size / GRAIN + 1, offset;
    uint64_t *starts = must_calloc((size_t)(grains / 64 + 1), sizeof *starts);
    double count = 0;
    for (uint32_t op = 0; op < t->count; op++) {
        if (heap_log_block(t, log, t->ops[op].from, &offset)) {
            uint64_t end = heap_padded(offset + t->ops[op].size, GRAIN) / GRAIN + 1;
            starts[offset / GRAIN / 64] &= ~(UINT64_C(1) << offset / GRAIN % 64);
            count += bytes_moved(t, log, op) > 0 &&
                     (t->ops[op].size <= trace_old_size(t, op) ||
                      !any_bit(starts, offset / GRAIN, end < grains ? end : grains));
        }
        if (heap_log_block(t, log, op, &offset))
            starts[offset / GRAIN / 64] |= UINT64_C(1) << offset / GRAIN % 64;
    }
    free(starts);
    return count;
}

/* A loop walks from block to block if its loads leap, rather than follow on as a copy's do. */
static cost_cause busiest_loop(const site_tally *sites, op_kind kind, double calls)
{
    const site_tally *busiest = sites;
    for (const site_tally *s = sites; s < sites + SITE_SLOTS; s++)
        busiest = s->runs[kind] > busiest->runs[kind] ? s : busiest;
    uint64_t turns = busiest->runs[kind];
    bool walks = false;
    for (const site_tally *s = sites; s < sites + SITE_SLOTS; s++)
        walks |= s->runs[kind] > turns / 2 && s->leaps > turns / 2;
    return (cost_cause){walks ? COST_WALKING : COST_LOOPING, kind, .amount = (double)turns / calls,
                        .code = busiest->code};
}

void cost_explain(trace_cost *cost, const trace *t, const runner_job *counts, const heap_log *log)
{
    call_costs sums = {0};
    sum_calls(&sums, t, counts->steps, log);
    double init = (double)counts->steps[t->count], total = init;
    op_kind kind = OP_ALLOC;
    for (op_kind each = OP_ALLOC; each <= OP_REALLOC; each++) {
        total += sums.all[each].steps;
        kind = sums.all[each].steps > sums.all[kind].steps ? each : kind;
    }
    call_sums dearest = sums.all[kind];
    cost_cause why = busiest_loop(counts->sites, kind, dearest.calls);
    bool copies =
        kind == OP_REALLOC && sums.copied >= LEAST_COPY * dearest.calls &&
        (why.cause != COST_WALKING || 3 * sums.copied / (double)BYTES_PER_STEP > dearest.steps);
    if (init > dearest.steps)
        why = (cost_cause){COST_INIT, .amount = init};
    else if (copies)
        why = (cost_cause){COST_COPYING, kind, .amount = sums.copied,
                           .had_room = moves_with_room(t, log) / sums.moves};
    else if (why.amount < LEAST_TURNS ||
             why.amount * dearest.calls * MOST_STEPS_A_TURN < dearest.steps)
        why = (cost_cause){COST_CALLS, kind, .amount = dearest.steps / dearest.calls};
    why.share = fmax(init, dearest.steps) / total;
    cost->why = why;
    cost->growth = growth_of(sums.bands[kind], kind);
}
