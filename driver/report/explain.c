/* A failure is one line that says what happened, then labelled lines of evidence. */
#include "driver/report/explain.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "driver/base/files.h"
#include "driver/report/abort_message.h"
#include "driver/report/cause.h"
#include "driver/report/describe.h"

enum { RECENT_OPS = 4, PRINTED_LINES = 3, NEAR_NULL = 4096, NEAR_BREAK = 1 << 20 };

typedef struct {
    narrator say;
    FILE *out; /* the narrator's */
    const explanation *whole;
    const build_request *built;
    const char *trace_path;
    const finding *found;
    const diagnosis *why;
    const runner_report *report;
    uint32_t op; /* the operation at fault */
    abort_message aborted;
    const bug_cause *cause; /* or NULL */
} account;

static void begin_line(const account *a, const char *label)
{
    fprintf(a->out, "\n%-9s", label);
}

/* Then the report can spare what only helps to guess at a cause. */
static bool knows_cause(const account *a)
{
    return a->cause && a->cause->main.facts.rule != RULE_FAILING_CALL;
}

static bool stopped_by_damage(const account *a)
{
    return failure_is_damage(a->found->kind);
}

static bool has_segment(const account *a)
{
    return a->whole->entry->build.interface->adapter == ADAPTER_SEGMENT;
}

static void put_range(const account *a, uint64_t first, uint64_t size)
{
    fprintf(a->out, "(0x%" PRIx64 ":0x%" PRIx64 ")", first, first + size - 1);
}

static void put_returned(const account *a)
{
    fputs(": ", a->out);
    describe_call(&a->say, a->op);
    fputs(" returned ", a->out);
    describe_address(&a->say, a->say.log->addresses[a->op]);
}

/* These open with the 2002 driver's words, which students search for and scripts match. */
static void summarize_misplacement(const account *a)
{
    const heap_log *log = a->say.log;
    const misplacement *m = &a->found->misplaced;
    const trace_op *ops = a->say.trace->ops;
    if (m->kind == FAIL_MISALIGNED) {
        fprintf(a->out, "Payload address (0x%" PRIx64 ") not aligned to %" PRIu64 " bytes",
                log->addresses[m->op], a->built->course->alignment);
    } else {
        fputs("Payload ", a->out);
        put_range(a, log->addresses[m->op], ops[m->op].size);
        fputs(m->kind == FAIL_OVERLAP ? " overlaps another payload " : " lies outside heap ",
              a->out);
        if (m->kind == FAIL_OVERLAP)
            put_range(a, log->addresses[m->other], ops[m->other].size);
        else
            put_range(a, log->heap_start, has_segment(a) ? a->built->course->heap : m->heap_size);
    }
    put_returned(a);
}

static void summarize_null(const account *a)
{
    fprintf(a->out, "%s failed. %s", describe_function_of(&a->say, a->op),
            a->found->kind == FAIL_NULL ? "There is room left in the heap" : "Out of memory");
    put_returned(a);
}

static void summarize_damage(const account *a, const damage *d)
{
    if (d->kind == FAIL_REALLOC) {
        fprintf(a->out, "%s did not preserve the data from old block: after ",
                a->say.functions[CALL_REALLOC]);
        describe_call(&a->say, d->op);
        fprintf(a->out, ", byte %" PRId64 " %s", d->offset,
                d->never_copied ? "was never copied" : "is wrong");
        return;
    }
    if (d->op == OP_NONE)
        fputs("The allocator", a->out);
    else
        describe_call(&a->say, d->op);
    if (d->kind == FAIL_PAYLOAD) {
        fprintf(a->out, " overwrote byte %" PRId64 " of the live payload of ", d->offset);
        describe_block(&a->say, d->block);
        return;
    }
    fprintf(a->out, " wrote %s, at ",
            d->offset < 0 ? "below the heap" : "past the end of the heap");
    describe_address(&a->say, a->say.log->heap_start + (uint64_t)d->offset);
}

static void put_signal(const account *a)
{
    const runner_reply *reply = &a->found->reply;
    bool reported = a->report->stop == STOP_SIGNAL;
    int number = reported ? a->report->code : WTERMSIG(reply->wait_status);
    if (reported || (reply->died && number != SIGKILL))
        fprintf(a->out, " crashed: %s (signal %d)", strsignal(number), number);
    else
        fputs(" was killed, or wrecked the runner around it", a->out);
}

static void summarize_stop(const account *a)
{
    double seconds = a->found->reply.limit_seconds;
    if (a->found->kind == FAIL_INIT) {
        fprintf(a->out, "%s failed. It returned %d", a->say.functions[CALL_INIT],
                (int)a->report->code);
        return;
    }
    if (a->found->kind == FAIL_TIMEOUT) {
        fprintf(a->out, "Timed out after %g s, in ", seconds);
        describe_call(&a->say, a->op);
        return;
    }
    bool in_checker = a->report->in_checker != 0;
    if (in_checker)
        fprintf(a->out, "%s, after ",
                a->report->in_checker == 1 + OWN_MM_CHECK ? "mm_check"
                                                          : a->say.functions[CALL_CHECK]);
    describe_call(&a->say, a->op);
    fputs(in_checker ? "," : "", a->out);
    switch (a->found->kind) {
    case FAIL_CHECKHEAP:
        fputs(" reports a broken heap", a->out);
        break;
    case FAIL_CALLOC:
        fprintf(a->out, " returned a block that is not all zeros: byte %" PRId64 " holds 0x%02x",
                a->report->offset, (unsigned)a->report->found);
        break;
    case FAIL_BREAK_RESET:
        fputs(" reset the break of a heap in use (mem_reset_brk, mem_init or mem_deinit)", a->out);
        break;
    case FAIL_STACK_OVERFLOW:
        fputs(" crashed: stack overflow", a->out);
        break;
    case FAIL_ABORT:
        if (a->aborted.words)
            fprintf(a->out, " aborted (SIGABRT): %s", a->aborted.words);
        else
            fputs(" aborted (SIGABRT), by abort() or a failed assert", a->out);
        break;
    case FAIL_EXIT:
        fputs(" called exit instead of returning", a->out);
        break;
    case FAIL_SYSCALL:
        fputs(" made a forbidden system call", a->out);
        if (a->report->stop == STOP_SYSCALL)
            fprintf(a->out, " (number %d)", (int)a->report->code);
        fputs(": an allocator may not use files, sockets, processes or signals", a->out);
        break;
    case FAIL_HANG:
        fprintf(a->out, " timed out: it did not return within %g s, %s", seconds,
                a->found->reply.asleep ? "and is asleep or blocked"
                                       : "so it is probably in an endless loop");
        break;
    case FAIL_OUTPUT:
        fprintf(a->out, " was stopped: the output passed %d MB in one replay", REPLAY_OUTPUT_MB);
        break;
    case FAIL_MEMORY:
        fprintf(a->out, " was stopped: the process used more than %d MB", REPLAY_MEMORY_MB);
        break;
    default:
        put_signal(a);
    }
}

static void summarize(const account *a)
{
    failure_kind kind = a->found->kind;
    if (kind == FAIL_NULL || kind == FAIL_OUT_OF_MEMORY)
        summarize_null(a);
    else if (a->found->misplaced.kind != FAIL_NONE)
        summarize_misplacement(a);
    else if (stopped_by_damage(a))
        summarize_damage(a, &a->why->damage);
    else
        summarize_stop(a);

    if (a->why->cause == FAIL_STALE_STATE)
        describe_in_own_names(&a->say, " (only on the second replay: some state survives mm_init)");
    if (a->why->cause == FAIL_UNINITIALIZED)
        fputs(" (only when new heap memory is not zeroed)", a->out);
    if (a->why->cause == FAIL_TIMED)
        fputs(" (only in the timed runs, which must behave as the checked ones do)", a->out);
}

static void put_trail(const account *a, const char *label, const code_trail *trail)
{
    if (trail->tool_missing) {
        begin_line(a, label);
        fputs("no source line, because addr2line is missing: install binutils", a->out);
    }
    for (const code_place *p = trail->places; p < trail->places + trail->count; p++) {
        if (p > trail->places && p->line == p[-1].line && text_equal(p->path, p[-1].path))
            continue;
        begin_line(a, p == trail->places ? label : "  from");
        report_place(a->out, a->built, p);
    }
}

static void put_block(const account *a, const char *label, uint32_t block)
{
    if (block < a->say.log->logged) {
        begin_line(a, label);
        describe_block(&a->say, block);
    }
}

static void put_surroundings(const account *a, uint64_t address)
{
    neighbours near = describe_neighbours(&a->say, a->op, address);
    const uint64_t *at = a->say.log->addresses;
    if (near.below != OP_NONE &&
        address - a->say.log->heap_start < a->say.log->heap_size + NEAR_BREAK) {
        uint64_t into = address - at[near.below], size = a->say.trace->ops[near.below].size;
        begin_line(a, "");
        fprintf(a->out, into < size ? "byte %" PRIu64 " of " : "%" PRIu64 " bytes past the end of ",
                into < size ? into : into - size);
        describe_block(&a->say, near.below);
    }
    if (near.above != OP_NONE) {
        begin_line(a, "");
        fprintf(a->out, "%" PRIu64 " bytes before ", at[near.above] - address);
        describe_block(&a->say, near.above);
    }
    if (near.freed != OP_NONE) {
        begin_line(a, "");
        fputs("where the freed ", a->out);
        describe_block(&a->say, near.freed);
        fputs(" was", a->out);
    }
}

static bool sbrk_failed(const account *a)
{
    return a->report->refused_sbrk != 0 && a->report->op == a->op;
}

static bool is_sbrk_failure(const account *a, uint64_t address)
{
    bool returns_null = a->whole->entry->build.setup_flags & SETUP_NULL_SBRK;
    uint64_t minus_one = a->built->bits == 32 ? UINT32_MAX : UINT64_MAX;
    return sbrk_failed(a) && !returns_null &&
           (address < NEAR_NULL || minus_one - address < NEAR_NULL);
}

static void put_whereabouts(const account *a, uint64_t address, uint64_t heap_size)
{
    uint64_t start = a->say.log->heap_start, offset = address - start;
    uint32_t low_offset = (uint32_t)offset;
    begin_line(a, "address");
    describe_address(&a->say, address);
    if (is_sbrk_failure(a, address)) {
        fputs(", near -1: the (void *)-1 with which mem_sbrk failed was used as an address",
              a->out);
    } else if (address < NEAR_NULL || address > UINT64_MAX - NEAR_NULL ||
               (address > UINT32_MAX - NEAR_NULL && address <= UINT32_MAX)) {
        fprintf(a->out, ", %s: a NULL pointer was followed", address ? "near NULL" : "address 0");
    } else if (offset < heap_size) {
        fprintf(a->out, ", within the heap of %s bytes", text_grouped(heap_size).text);
        put_surroundings(a, address);
    } else if (low_offset < heap_size + NEAR_NULL && offset >> 32 == 1) {
        fprintf(a->out, ", 4 GiB past heap+0x%" PRIx32 ": a 32-bit size or offset went negative",
                low_offset);
    } else if (low_offset < heap_size + NEAR_NULL && offset != low_offset) {
        fprintf(a->out,
                ", which has only the low 32 bits of heap+0x%" PRIx32
                ": an 8-byte pointer was kept in 4 bytes, or half overwritten",
                low_offset);
    } else if (address < start) {
        fprintf(a->out, ", %s bytes below the heap's start", text_grouped(start - address).text);
    } else if (has_segment(a)) {
        fprintf(a->out, ", %s bytes from the start of a segment of %s", text_grouped(offset).text,
                text_size(a->built->course->heap).text);
    } else {
        fprintf(a->out, ", %s bytes past the break (the heap has %s bytes)",
                text_grouped(offset - heap_size).text, text_grouped(heap_size).text);
        put_surroundings(a, address);
    }
}

static void put_fault_address(const account *a)
{
    if (a->report->stop != STOP_SIGNAL || a->report->fault_kind == FAULT_RAISED ||
        (a->report->code != SIGSEGV && a->report->code != SIGBUS))
        return;
    if (a->report->fault_kind == FAULT_NO_ADDRESS) {
        begin_line(a, "address");
        fputs("far outside the heap, and no valid address at all: garbage, payload bytes or a size "
              "was used as a pointer",
              a->out);
    } else {
        put_whereabouts(a, a->report->fault_address, a->say.log->heap_size);
    }
}

static void put_census(const account *a)
{
    heap_census census = describe_census(&a->say, a->op);
    begin_line(a, "heap");
    fprintf(a->out, "%s bytes, of a limit of %s; ", text_grouped(a->say.log->heap_size).text,
            text_grouped(a->built->course->heap).text);
    fprintf(a->out, "%s bytes are live in %s blocks; the largest hole is %s bytes",
            text_grouped(census.live_bytes).text, text_grouped(census.live_blocks).text,
            text_grouped(census.largest_hole).text);
}

static void put_damage(const account *a, const damage *d)
{
    if (!stopped_by_damage(a)) {
        begin_line(a, "earlier");
        if (d->op != OP_NONE)
            fprintf(a->out, "on line %" PRIu32 ", ", trace_line_of(a->say.trace, d->op));
        summarize_damage(a, d);
    }
    put_trail(a, d->never_copied ? "copy" : "store", &d->trail);
    begin_line(a, "byte");
    fprintf(a->out, "holds 0x%02" PRIx32 " instead of 0x%02" PRIx32, d->found, d->expected);
    if (stopped_by_damage(a) && a->found->op != a->op)
        fprintf(a->out, "; noticed %s line %" PRIu32,
                a->found->op == a->say.trace->count ? "at the end, after" : "on",
                trace_line_of(a->say.trace, a->found->op));
    if (d->kind == FAIL_GUARD && d->offset >= 0 && d->op != OP_NONE) {
        uint64_t size = heap_log_size_after(a->say.log, &(heap_extent){0}, d->op + 1);
        if ((uint64_t)d->offset >= size)
            put_whereabouts(a, a->say.log->heap_start + (uint64_t)d->offset, size);
    }
}

static void put_evidence(const account *a)
{
    const finding *found = a->found;
    const trace *t = a->say.trace;
    put_trail(a, "at", &a->why->trail);
    if (found->kind == FAIL_CRASH)
        put_fault_address(a);
    if (a->aborted.access) {
        begin_line(a, "address");
        fputs(a->aborted.access, a->out);
    }
    if (found->kind == FAIL_OUTSIDE_HEAP &&
        a->say.log->addresses[a->op] - a->say.log->heap_start >= found->misplaced.heap_size)
        put_whereabouts(a, a->say.log->addresses[a->op], found->misplaced.heap_size);
    if (found->kind == FAIL_OVERLAP) {
        put_block(a, "new", a->op);
        put_block(a, "overlaps", found->misplaced.other);
    }
    if (found->kind == FAIL_NULL || found->kind == FAIL_OUT_OF_MEMORY || sbrk_failed(a))
        put_census(a);
    if (sbrk_failed(a)) {
        begin_line(a, "sbrk");
        fprintf(a->out, "mem_sbrk(%" PRId64 ") failed: %s", a->report->refused_sbrk,
                a->report->refused_sbrk < 0 ? "the increment is negative" : "ran out of memory");
    }
    if (a->why->damage.kind != FAIL_NONE && (stopped_by_damage(a) || !knows_cause(a)))
        put_damage(a, &a->why->damage);
    if (a->op < t->count)
        put_block(a, "argument", t->ops[a->op].from);
}

static void put_recent_ops(const account *a)
{
    const trace *t = a->say.trace;
    begin_line(a, "trace");
    fputs(a->trace_path, a->out);
    if (a->op == OP_INIT) {
        fputs(", before its first operation", a->out);
        return;
    }
    uint32_t recent = !a->cause || !a->cause->example.began ? RECENT_OPS
                      : a->cause->main.facts.op == a->op    ? RECENT_OPS / 2
                                                            : 0;
    for (uint32_t op = a->op > recent ? a->op - recent : 0; op <= a->op && op < t->count; op++) {
        begin_line(a, op == a->op ? "     -->" : "");
        describe_op(&a->say, op);
    }
}

static void put_last_words(const account *a)
{
    char *raw = a->aborted.words ? NULL : printed_abridged(&a->found->reply.printed);
    if (!raw)
        return;
    char *printed = explain_quoted(a->whole->to, raw);
    free(raw);
    char *rest = text_trim(printed), *from = rest + strlen(rest);
    for (int lines = 0; from > rest && !(from[-1] == '\n' && ++lines == PRINTED_LINES);)
        from--;
    const char *label = "printed";
    for (char *line; (line = strsep(&from, "\n")); label = "") {
        begin_line(a, label);
        fprintf(a->out, "%.200s", line);
    }
    free(printed);
}

static const char *advice_for(const account *a)
{
    static const char *const ADVICE[FAIL_KIND_COUNT] = {
        [FAIL_STALE_STATE] =
            "mm_init starts a new heap: it must set every global and static variable",
        [FAIL_UNINITIALIZED] =
            "the trace passes on a heap of zeros, so something is read before it "
            "is written; mem_sbrk does not clear memory",
        [FAIL_OUT_OF_MEMORY] = "if the holes are large, freed blocks are being lost or not reused; "
                               "if small, they are not being merged",
        [FAIL_MISALIGNED] = "check the padding before the first block, and that every size is "
                            "rounded up",
        [FAIL_OVERLAP] = "a block that is too small, or still in use, was handed out; "
                         "mm_checkheap, run with -D, can show where the heap first went wrong",
        [FAIL_SYSCALL] =
            "library functions make them too: ctime and localtime open files, for example",
        [FAIL_HANG] =
            "look for a cycle in a list, or a block of size 0; --timeout allows longer calls",
        [FAIL_TIMEOUT] = "it may be only slow; --timeout raises the limit",
    };
    if (a->aborted.advice)
        return a->aborted.advice;
    if (a->report->in_checker && a->found->misplaced.kind == FAIL_NONE)
        return "either the heap is broken, or the checker expects something else of it";
    if (sbrk_failed(a) && a->found->kind != FAIL_OUT_OF_MEMORY && a->found->kind != FAIL_NULL &&
        !a->why->cause)
        return "test what mem_sbrk returns, and return NULL when it fails";
    if (knows_cause(a) && (!(a->why->cause || a->why->reads_payloads) ||
                           a->cause->main.facts.rule == RULE_ARRAY_OVERRUN))
        return NULL;
    if (a->why->reads_payloads)
        return "the trace passes when payloads hold other bytes, so the allocator reads a payload "
               "as if it were a tag or a link; check the address and size used for each tag";
    return a->found->reply.asleep ? NULL : ADVICE[a->why->cause ? a->why->cause : a->found->kind];
}

static void put_command(const account *a, const char *command_name)
{
    explain_put_command(a->out, a->whole, command_name, a->built->bits);
    fputs(" -f ", a->out);
    text_put_shell_word(a->out, a->trace_path);
}

/* A trace that shrink wrote has a header, and stops where the failure shows. */
static bool looks_shrunk(const account *a)
{
    const trace *t = a->say.trace;
    return a->whole->settings->shrunk || (a->found->op != OP_INIT && a->found->op + 1 >= t->count &&
                                          t->origins[0].line == TRACE_FIRST_LINE);
}

static void put_next_steps(const account *a)
{
    const trace *t = a->say.trace;
    failure_kind kind = a->found->kind;
    if (t->tests_calloc) {
        begin_line(a, "hint");
        fputs("these calls pass with mm_malloc; mm_calloc(count, size) must allocate count * size "
              "bytes, and set just those to 0",
              a->out);
        return;
    }
    /* The stock checks notice damage late, so that they pass a shrunk trace shows nothing. */
    if (a->why->stock_passes == ANSWER_YES && !looks_shrunk(a)) {
        begin_line(a, "stock");
        fputs(EXPLAIN_STOCK_PASSES, a->out);
    }
    if (advice_for(a)) {
        begin_line(a, "hint");
        describe_in_own_names(&a->say, advice_for(a));
    }
    if (t->count > 10 && a->op != OP_INIT && a->why->cause != FAIL_TIMED && kind != FAIL_TIMEOUT &&
        !looks_shrunk(a)) {
        begin_line(a, "shrink");
        put_command(a, "shrink");
        fputs(" -o small.rep", a->out);
    }
    /* gdb stops by itself at a signal; otherwise have it stop on entering the call at fault. */
    bool signalled = kind == FAIL_CRASH || kind == FAIL_STACK_OVERFLOW || kind == FAIL_ABORT ||
                     kind == FAIL_SYSCALL;
    bool stopping = !signalled && a->op != t->count;
    begin_line(a, "debug");
    fputs("gdb -ex run ", a->out);
    if (stopping)
        fprintf(a->out, "-ex 'tbreak %s' -ex continue ", describe_function_of(&a->say, a->op));
    fputs("--args ", a->out);
    put_command(a, "");
    fputs(" -a --no-fork", a->out);
    if (stopping)
        fprintf(a->out, " --stop-at %" PRIu32, a->op == OP_INIT ? 0 : t->origins[a->op].line);
}

static void put_behind(const account *a, const evidence *behind)
{
    failure f = evidence_failure(behind);
    explain_failure(a->whole, behind, &f);
    begin_line(a, "also");
    fprintf(a->out, "on a heap of zeros it gets further, and fails on line %" PRIu32 "%s%s: %s",
            f.line, f.source ? ", at " : "", f.source ? f.source : "", f.summary);
    failure_free(&f);
}

/* A peer has no source, no simulated heap and no checked replay. */
static void put_peer_account(const account *a)
{
    if (a->found->kind == FAIL_NULL) {
        describe_call(&a->say, a->op);
        fputs(" returned NULL", a->out);
    } else {
        summarize_stop(a);
    }
    put_recent_ops(a);
    put_last_words(a);
}

static void put_account(const account *a, const evidence *against)
{
    if (a->built->allocator->peer) {
        put_peer_account(a);
    } else if (a->found->kind == FAIL_BUILD) {
        fprintf(a->out, "%s calls %s, which %s does not define", path_name(a->trace_path),
                describe_function_of(&a->say, a->op), path_name(a->built->allocator->name));
    } else if (a->found->kind == FAIL_TIMED) {
        fprintf(a->out,
                "The heap grew to %s bytes in the timed runs and only %s in the checked ones: the "
                "allocator must behave the same in both",
                text_grouped(a->report->heap_size).text, text_grouped(against->checked_heap).text);
    } else if (against->is_inferred) {
        fprintf(a->out, "The inferred checker finds a fault in %s",
                describe_function_of(&a->say, a->op));
        report_cause(a->out, &a->whole->entry->build, against);
    } else {
        summarize(a);
        if (against->cause)
            report_cause(a->out, &a->whole->entry->build, against);
        put_evidence(a);
        if (against->behind)
            put_behind(a, against->behind);
        put_recent_ops(a);
        put_last_words(a);
        put_next_steps(a);
    }
}

void explain_failure(const explanation *x, const evidence *against, failure *f)
{
    const build *b = &x->entry->build;
    const finding *found = &against->found;
    text_builder text;
    FILE *out = text_begin(&text);
    char *path = explain_trace_path(x->to, against->trace);
    static const char *const LIBC_NAMES[CALL_KINDS] = {[CALL_MALLOC] = "malloc",
                                                       [CALL_FREE] = "free",
                                                       [CALL_REALLOC] = "realloc",
                                                       [CALL_INIT] = "malloc"};
    narrator say = {out, against->trace, &found->log,
                    b->request.allocator->peer ? LIBC_NAMES : b->interface->functions};
    char *printed = found->kind == FAIL_ABORT ? printed_abridged(&found->reply.printed) : NULL;
    account a = {say,
                 out,
                 x,
                 &b->request,
                 path,
                 found,
                 &against->why,
                 &found->reply.report,
                 f->op,
                 abort_message_in(printed),
                 against->cause};
    put_account(&a, against);
    abort_message_free(&a.aborted);
    free(printed);
    char *whole = text_finish(&text);
    failure_set_message(f, whole);
    if (against->cause)
        f->steps = report_cause_steps(b, against);
    free(whole);
    free(path);
}
