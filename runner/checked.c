/* The checked replay: logs every address for the driver to judge, and minds the payloads. */
#include "runner/internal.h"

#include <string.h>
#include <time.h>

#include "memlib.h"

static unsigned char *payload_of(uint32_t block)
{
    return (unsigned char *)(uintptr_t)runner_now.job.addresses[block];
}

static size_t span_of(uint32_t block)
{
    return block < runner_now.setup.op_count ? runner_payload_span(runner_now.job.ops[block].size)
                                             : 0;
}

static void set_live(uint32_t block, bool live)
{
    uint64_t bit = UINT64_C(1) << block % 64, *word = &runner_now.live[block / 64];
    *word = live ? *word | bit : *word & ~bit;
}

static void verify_from(uint32_t block, size_t from)
{
    runner_payload_verify(payload_of(block), block, from, span_of(block), STOP_PAYLOAD);
}

static void verify_live_blocks(void)
{
    for (uint32_t word = 0; word <= runner_now.report->logged / 64; word++)
        for (uint64_t bits = runner_now.live[word]; bits; bits &= bits - 1)
            verify_from(word * 64 + (uint32_t)__builtin_ctzll(bits), 0);
}

static bool checker_is_due(uint32_t op)
{
    static struct timespec start;
    struct timespec now;
    if (runner_checks(CHECK_ALWAYS) ||
        (runner_checks(CHECK_SABOTAGE) && runner_now.report->op == runner_now.setup.op_count))
        return true;
    if (!runner_checks(CHECK_CHECKER) || runner_now.report->checker_spared)
        return false;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    if (op == OP_INIT)
        start = now;
    runner_now.report->checker_spared =
        now.tv_sec - start.tv_sec - (now.tv_nsec < start.tv_nsec) >= CHECKER_SECONDS;
    return !runner_now.report->checker_spared;
}

/* The answer just after mm_init shows how an int checker spells "sound". */
static int ask_checker(own_checker_kind kind, uint32_t op, uint32_t if_bool, uint32_t if_int)
{
    static bool sound[OWN_CHECKER_COUNT];
    const runner_allocator *allocator = &runner_now.job.allocator;
    runner_now.report->in_checker = 1 + kind;
    int answer = (kind == OWN_MM_CHECK ? allocator->mm_check : allocator->check)(0);
    if (op == OP_INIT)
        sound[kind] = answer != 0;
    if ((runner_set_up(if_bool) && (answer & 0xff) == 0) ||
        (runner_set_up(if_int) && (answer != 0) != sound[kind]))
        runner_stop_with(STOP_CHECKER);
    runner_now.report->in_checker = 0;
    return answer;
}

static void ask_checkers(uint32_t op)
{
    if (!runner_set_up(SETUP_NO_CHECKER) && checker_is_due(op))
        ask_checker(OWN_CHECKHEAP, op, SETUP_CHECKER_BOOL, SETUP_CHECKER_INT);
    if (runner_checks(CHECK_ALWAYS | CHECK_SABOTAGE) && runner_set_up(SETUP_MM_CHECK) &&
        checker_is_due(op))
        runner_now.report->code =
            ask_checker(OWN_MM_CHECK, op, SETUP_MM_CHECK_BOOL, SETUP_MM_CHECK_INT) == 0 &&
            runner_set_up(SETUP_MM_CHECK_INT);
}

static bool is_traced(void)
{
    return runner_checks(CHECK_TRACED | CHECK_TRACED_VARIABLES);
}

static void before_call(uint32_t op)
{
    const runner_request *request = &runner_now.request;
    if (op == request->audit_op)
        verify_live_blocks();
    if (op == request->stop_op)
        raise(SIGTRAP);
    if (request->watch == WATCH_FIND_STORE && op == request->watch_op)
        runner_watch_arm();
    if (is_traced())
        runner_trace_call();
}

static void look_at_watch(uint32_t op)
{
    const runner_request *request = &runner_now.request;
    int64_t offset = request->watch_offsets[0];
    bool begun = request->watch_op == OP_INIT || (op != OP_INIT && op > request->watch_op);
    if (request->watch == WATCH_FIND_STORE ? op == request->watch_op
                                           : begun && runner_heap_is_filled(offset) &&
                                                 runner_now.heap[offset] != request->watch_value)
        runner_stop_with(STOP_WATCHED);
}

static void log_growth(uint32_t op)
{
    runner_report *report = runner_now.report;
    runner_heap_measure();
    uint32_t count = report->growth_count;
    if (report->heap_size > (count ? runner_now.job.growths[count - 1].size : 0))
        runner_now.job.growths[report->growth_count++] = (heap_growth){report->heap_size, op, 0};
}

static void after_call(uint32_t op)
{
    if (is_traced())
        runner_trace_return(op == OP_INIT ? 0 : runner_now.job.addresses[op]);
    log_growth(op);
    if (runner_now.request.watch != WATCH_OFF)
        look_at_watch(op);
    runner_heap_verify_bounds();
    if (op == runner_now.request.audit_op || runner_checks(CHECK_ALWAYS))
        verify_live_blocks();
    /* Tables kept in a dead stack frame would be memory outside the heap. */
    if (runner_checks(CHECK_BOUNDS) && (op & (op - 1)) == 0)
        runner_forget_stack();
}

/* The driver judges the address; this only keeps the runner's own stores inside the heap. */
static void require_fillable(const unsigned char *payload, uint64_t size)
{
    uint64_t offset = (uintptr_t)payload - (uintptr_t)runner_now.heap;
    uint64_t heap_size = runner_now.report->heap_size;
    if (size > 0 && (offset > heap_size || size > heap_size - offset ||
                     (uintptr_t)payload % runner_now.setup.alignment != 0))
        runner_stop_with(STOP_BAD_ADDRESS);
}

static void require_zeros(const unsigned char *payload, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (payload[i] != 0) {
            runner_now.report->offset = (int64_t)i;
            runner_now.report->found = payload[i];
            runner_stop_with(STOP_NOT_ZERO);
        }
    }
}

static void replay_op(uint32_t index)
{
    const runner_allocator *allocator = &runner_now.job.allocator;
    trace_op op = runner_now.job.ops[index];
    size_t span = runner_payload_span(op.size);
    size_t kept = span < span_of(op.from) ? span : span_of(op.from);
    runner_now.report->op = index;
    runner_now.report->refused_sbrk = 0;

    /* The bytes that realloc keeps are verified once, afterwards: damage is copied with them. */
    if (runner_checks(CHECK_AT_FREE))
        verify_from(op.from, kept);
    before_call(index);
    set_live(op.from, false);

    unsigned char *payload = NULL;
    bool zeroed = op.kind == OP_ALLOC && runner_checks(CHECK_CALLOC);
    if (zeroed)
        payload = allocator->allocate_zeroed((size_t)calloc_count(op.size),
                                             (size_t)(op.size / calloc_count(op.size)));
    else if (op.kind == OP_ALLOC)
        payload = allocator->allocate((size_t)op.size);
    else if (op.kind == OP_REALLOC)
        payload = allocator->resize(payload_of(op.from), (size_t)op.size);
    else
        allocator->release(payload_of(op.from));

    runner_now.job.addresses[index] = (uintptr_t)payload;
    runner_now.report->logged = index + 1;
    after_call(index);
    require_fillable(payload, op.size);
    if (zeroed)
        require_zeros(payload, span);
    if (runner_checks(CHECK_AT_REALLOC))
        runner_payload_verify(payload, op.from, 0, kept, STOP_REALLOC_DATA);
    runner_payload_fill(payload, op.seed, kept, span);
    set_live(index, span > 0);
    ask_checkers(index);
}

/* The first answers, like those after mm_init, show how the checkers spell "sound". */
static void sabotage(void)
{
    const runner_request *request = &runner_now.request;
    ask_checkers(OP_INIT);
    for (const runner_poke *p = request->pokes; p < request->pokes + request->poke_count; p++)
        memcpy(runner_now.heap + p->offset, &p->value, sizeof p->value);
    ask_checkers(runner_now.setup.op_count);
}

void runner_replay_checked(void)
{
    uint32_t count = runner_now.setup.op_count;
    memset(runner_now.live, 0, (count / 64 + 1) * sizeof *runner_now.live);
    runner_payload_prepare();
    if (is_traced())
        runner_trace_begin();

    before_call(OP_INIT);
    runner_init_allocator();
    after_call(OP_INIT);
    ask_checkers(OP_INIT);
    for (uint32_t i = 0; i < count; i++)
        replay_op(i);

    runner_now.report->op = count;
    if (runner_checks(CHECK_AT_END))
        verify_live_blocks();
    if (runner_checks(CHECK_SABOTAGE))
        sabotage();
    runner_now.report->digest = runner_digest();
}
