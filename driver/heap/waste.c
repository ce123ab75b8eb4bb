/* The evidence states what was seen, and on which line; it does not guess at the design. */
#include "driver/heap/waste.h"

#include "driver/base/text.h"
#include "driver/heap/survey.h"

enum { WORTH_EXPLAINING = 50 }; /* a heap that wastes less than one part in this many is not */

typedef struct {
    FILE *out;
    const trace *trace;
    const heap_log *log;
    uint32_t alignment;
    heap_survey peak; /* when the blocks, padded to the alignment, need most room */
    char when[32];    /* that moment, in words */
} inquiry;

/* The last time that the heap grew, which is what settled its size. */
typedef struct {
    uint32_t op; /* or OP_INIT */
    uint64_t before, bytes;
    uint32_t alike; /* how often it grew for a request of that size */
} growth;

static growth last_growth(const inquiry *q)
{
    const trace *t = q->trace;
    growth last = {.op = OP_INIT, .bytes = q->log->heap_size};
    uint64_t size = 0;
    for (uint32_t i = 0; i < q->log->growth_count; i++) {
        heap_growth step = q->log->growths[i];
        if (step.size <= size || step.size > q->log->heap_size)
            continue;
        last = (growth){step.op < q->log->logged ? step.op : OP_INIT, size, step.size - size, 0};
        size = step.size;
    }
    for (uint32_t i = 0; last.op != OP_INIT && i < q->log->growth_count; i++) {
        uint32_t op = q->log->growths[i].op;
        last.alike += op < t->count && t->ops[op].size == t->ops[last.op].size;
    }
    return last;
}

static void put_count(const inquiry *q, uint64_t count, const char *noun)
{
    fprintf(q->out, "%s %s%s", text_grouped(count).text, noun, count == 1 ? "" : "s");
}

static void put_mean(const inquiry *q, uint64_t bytes, uint64_t count)
{
    uint64_t tenths = (10 * bytes + count / 2) / count;
    if (tenths % 10 == 0 || tenths >= 100)
        put_count(q, (tenths + 5) / 10, "byte");
    else
        fprintf(q->out, "%.1f bytes", (double)tenths / 10);
}

/* What the live blocks lose to padding or to overhead: by one size, if that is most of it. */
static void put_block_cost(const inquiry *q, size_tally most, uint64_t bytes, const char *to)
{
    fprintf(q->out, "%s, ", q->when);
    bool one_size = most.bytes >= bytes / 2 && most.count > 0;
    uint64_t count = one_size ? most.count : q->peak.block_count;
    put_count(q, count, "block");
    if (one_size)
        fprintf(q->out, " of %s byte%s", text_grouped(most.size).text, most.size == 1 ? "" : "s");
    else
        fprintf(q->out, " with a mean size of %s bytes",
                text_grouped((q->peak.payload + count / 2) / count).text);
    fputs(one_size ? " lost about " : " lost an average of ", q->out);
    put_mean(q, one_size ? most.bytes : bytes, count);
    fprintf(q->out, "%s to %s", one_size && count > 1 ? " each" : "", to);
}

static void put_holes(const inquiry *q, const heap_survey *s)
{
    size_tally most = s->most_holes;
    if (most.bytes <= s->holes / 4 * 3) {
        fprintf(q->out, "%s bytes were free in ", text_grouped(s->holes).text);
        put_count(q, s->hole_count, "hole");
        fprintf(q->out, ", the largest of %s", text_grouped(s->largest_hole).text);
    } else if (most.count == 1) {
        fprintf(q->out, "a hole of %s bytes was free", text_grouped(most.size).text);
    } else {
        fprintf(q->out, "%s holes of %s bytes were free", text_grouped(most.count).text,
                text_grouped(most.size).text);
        if (s->largest_hole > most.size)
            fprintf(q->out, ", and none larger than %s", text_grouped(s->largest_hole).text);
    }
}

/* Whether `op` is a realloc whose result shares no byte with its argument. */
static bool moved(const inquiry *q, uint32_t op)
{
    const trace_op *call = &q->trace->ops[op];
    uint64_t from, to;
    return heap_log_block(q->trace, q->log, call->from, &from) &&
           heap_log_block(q->trace, q->log, op, &to) &&
           (to >= from + trace_old_size(q->trace, op) || from >= to + call->size);
}

static void put_growth(const inquiry *q, growth g, bool with_amount)
{
    short_text size = text_grouped(q->trace->ops[g.op].size);
    uint64_t old_size = trace_old_size(q->trace, g.op);
    bool many = g.alike > 1 && old_size == 0 && !with_amount;
    fputs("the heap grew ", q->out);
    if (with_amount)
        fprintf(q->out, "by %s bytes ", text_grouped(g.bytes).text);
    if (q->trace->ops[g.op].kind == OP_FREE)
        fputs("during a free", q->out);
    else if (old_size > 0)
        fprintf(q->out, "when realloc %s a block from %s to %s bytes",
                moved(q, g.op) ? "moved and resized" : "resized", text_grouped(old_size).text,
                size.text);
    else
        fprintf(q->out, many ? "for %s-byte requests" : "for a request of %s bytes", size.text);
}

static void put_tail(const inquiry *q)
{
    fprintf(q->out, "the last %s bytes were unused %s", text_grouped(q->peak.tail).text, q->when);
}

/* Blames the last growth, if it accounts for half of the free bytes. Returns whether it does. */
static bool put_last_growth(const inquiry *q, growth g)
{
    uint64_t half = (q->peak.holes + q->peak.tail) / 2, request = q->trace->ops[g.op].size;
    uint64_t left_behind = moved(q, g.op) ? trace_old_size(q->trace, g.op) : 0;
    heap_survey then = heap_survey_take(q->trace, q->log, q->alignment, g.op, g.before);
    if (then.holes + then.tail + left_behind >= half && then.holes + then.tail > left_behind / 8) {
        put_growth(q, g, then.tail > then.holes);
        fputs(" while ", q->out);
        if (then.tail > then.holes)
            fprintf(q->out, "its last %s bytes were free", text_grouped(then.tail).text);
        else
            put_holes(q, &then);
    } else if (left_behind >= half) {
        put_growth(q, g, true);
        fputs(", so it had to hold both copies", q->out);
    } else if (g.bytes >= request + half && q->peak.tail >= half) {
        put_growth(q, g, true);
        fputs(", and ", q->out);
        put_tail(q);
    } else {
        return false;
    }
    fprintf(q->out, " (line %u)", (unsigned)q->trace->origins[g.op].line);
    return true;
}

static void put_free_space(const inquiry *q)
{
    growth g = last_growth(q);
    if (g.op == OP_INIT)
        fprintf(q->out, "mm_init took all %s bytes, and ", text_grouped(g.bytes).text);
    else if (put_last_growth(q, g))
        return;
    if (q->peak.tail > q->peak.holes) {
        put_tail(q);
    } else {
        fprintf(q->out, "%s, ", q->when);
        put_holes(q, &q->peak);
    }
}

static char *evidence_for(inquiry *q, const heap_waste *parts)
{
    const heap_survey *peak = &q->peak;
    uint64_t heap = q->log->heap_size, unused = peak->holes + peak->tail;
    if (peak->block_count == 0 || heap - parts->payload <= heap / WORTH_EXPLAINING)
        return NULL;
    text_builder sentence;
    q->out = text_begin(&sentence);
    if (parts->padding > peak->overhead && parts->padding > unused)
        put_block_cost(q, peak->most_padding, peak->padding,
                       "alignment, which no allocator can avoid");
    else if (peak->overhead > unused)
        put_block_cost(q, peak->most_overhead, peak->overhead, "headers, rounding and bookkeeping");
    else
        put_free_space(q);
    return text_finish(&sentence);
}

/*
 * The operation after which the padded blocks need most room, which is *room. It is the peak unless
 * another moment needs more, as one with less payload in smaller blocks can.
 */
static uint32_t fullest_op(const trace *t, uint64_t alignment, uint64_t *room)
{
    uint64_t live = 0;
    uint32_t fullest = 0;
    *room = 0;
    for (uint32_t op = 0; op < t->count; op++) {
        live +=
            heap_padded(t->ops[op].size, alignment) - heap_padded(trace_old_size(t, op), alignment);
        if (live > *room || (live == *room && op == t->peak_op)) {
            *room = live;
            fullest = op;
        }
    }
    return fullest;
}

static uint64_t take(uint64_t *left, uint64_t wanted)
{
    uint64_t taken = wanted < *left ? wanted : *left;
    *left -= taken;
    return taken;
}

heap_waste heap_waste_of(const trace *t, const heap_log *log, uint32_t alignment)
{
    inquiry q = {.trace = t, .log = log, .alignment = alignment, .when = "at the peak"};
    heap_waste parts = {.measured = true};
    uint64_t room, left = log->heap_size;
    uint32_t fullest = fullest_op(t, alignment, &room);
    if (fullest != t->peak_op) {
        parts.line = t->origins[fullest].line;
        snprintf(q.when, sizeof q.when, "at line %u", (unsigned)parts.line);
    }
    q.peak = heap_survey_take(t, log, alignment, t->count ? fullest + 1 : 0, log->heap_size);

    /* A heap may end within its last block's padding, and then the parts ask for too much. */
    parts.payload = take(&left, t->peak_payload);
    parts.padding = take(&left, room - t->peak_payload);
    parts.overhead = take(&left, q.peak.overhead);
    parts.holes = take(&left, q.peak.holes);
    parts.evidence = evidence_for(&q, &parts);
    return parts;
}
