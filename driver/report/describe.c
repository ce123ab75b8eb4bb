#include "driver/report/describe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

/* Addresses this close to the heap are given as offsets from it. */
enum { NEAR_HEAP = 16 << 20 };

static bool calls_calloc(const trace *t, uint32_t op)
{
    return t->tests_calloc && op < t->count && t->ops[op].kind == OP_ALLOC;
}

const char *describe_function_of(const narrator *n, uint32_t op)
{
    if (calls_calloc(n->trace, op))
        return "mm_calloc";
    return n->functions[op < n->trace->count ? n->trace->ops[op].kind : CALL_INIT];
}

void describe_in_own_names(const narrator *n, const char *text)
{
    const char *const *usual = INTERFACES[EDITION_CLASSIC].functions;
    while (*text) {
        int call = 0;
        while (call < CALL_KINDS && !text_starts(text, usual[call]))
            call++;
        if (call < CALL_KINDS)
            fputs(n->functions[call], n->out);
        else
            fputc(*text, n->out);
        text += call < CALL_KINDS ? strlen(usual[call]) : 1;
    }
}

void describe_address(const narrator *n, uint64_t address)
{
    uint64_t start = n->log->heap_start;
    if (address == 0)
        fputs("NULL", n->out);
    else if (address < start && start - address < NEAR_HEAP)
        fprintf(n->out, "heap-0x%" PRIx64, start - address);
    else if (address >= start && address - start < n->log->heap_size + NEAR_HEAP)
        fprintf(n->out, "heap+0x%" PRIx64, address - start);
    else
        fprintf(n->out, "0x%" PRIx64, address);
}

void describe_call(const narrator *n, uint32_t op)
{
    const trace *t = n->trace;
    bool has_block = op < t->count && t->ops[op].from < t->count;
    describe_call_of(n, op, has_block ? n->log->addresses[t->ops[op].from] : 0);
}

void describe_call_of(const narrator *n, uint32_t op, uint64_t argument)
{
    const trace *t = n->trace;
    if (op == t->count) {
        fputs("the last operation", n->out);
        return;
    }
    fprintf(n->out, "%s(", describe_function_of(n, op));
    if (op < t->count && t->ops[op].kind != OP_ALLOC)
        describe_address(n, argument);
    if (calls_calloc(t, op))
        fprintf(n->out, "%" PRIu64 ", %" PRIu64, calloc_count(t->ops[op].size),
                t->ops[op].size / calloc_count(t->ops[op].size));
    else if (op < t->count && t->ops[op].kind != OP_FREE)
        fprintf(n->out, "%s%" PRIu64, t->ops[op].kind == OP_REALLOC ? ", " : "", t->ops[op].size);
    fputc(')', n->out);
}

void describe_op(const narrator *n, uint32_t op)
{
    text_builder line;
    trace_op what = n->trace->ops[op];
    trace_write_op(text_begin(&line), what.kind, n->trace->origins[op].id, what.size);
    char *text = text_finish(&line);
    fprintf(n->out, "line %" PRIu32 ": %-14s ", n->trace->origins[op].line, text_trim(text));
    free(text);
    describe_call(n, op);
    if (what.kind != OP_FREE && op < n->log->logged) {
        fputs(" = ", n->out);
        describe_address(n, n->log->addresses[op]);
    }
}

void describe_block(const narrator *n, uint32_t block)
{
    trace_op op = n->trace->ops[block];
    fprintf(n->out, "id %" PRIu32 " (%" PRIu64 " bytes at ", n->trace->origins[block].id, op.size);
    describe_address(n, n->log->addresses[block]);
    fprintf(n->out, ", %s on line %" PRIu32 ")",
            op.kind == OP_REALLOC ? "reallocated" : "allocated", n->trace->origins[block].line);
}

static uint32_t blocks_before(const narrator *n, uint32_t op)
{
    return op == OP_INIT ? 0 : op < n->log->logged ? op : n->log->logged;
}

neighbours describe_neighbours(const narrator *n, uint32_t op, uint64_t address)
{
    neighbours near = {OP_NONE, OP_NONE, OP_NONE};
    const uint64_t *at = n->log->addresses;
    uint32_t *ends = trace_block_ends(n->trace);
    for (uint32_t block = 0; block < blocks_before(n, op); block++) {
        uint64_t size = n->trace->ops[block].size;
        if (size == 0)
            continue;
        if (ends[block] < op) {
            if (address - at[block] < size)
                near.freed = block;
        } else if (at[block] <= address) {
            if (near.below == OP_NONE || at[block] > at[near.below])
                near.below = block;
        } else if (near.above == OP_NONE || at[block] < at[near.above]) {
            near.above = block;
        }
    }
    free(ends);
    return near;
}

typedef struct {
    uint64_t start, end;
} extent;

static int by_start(const void *first, const void *second)
{
    const extent *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

heap_census describe_census(const narrator *n, uint32_t op)
{
    heap_census census = {0};
    uint32_t *ends = trace_block_ends(n->trace);
    extent *extents = NULL;
    size_t count = 0;
    for (uint32_t block = 0; block < blocks_before(n, op); block++) {
        uint64_t start = n->log->addresses[block] - n->log->heap_start;
        uint64_t size = n->trace->ops[block].size;
        if (size == 0 || ends[block] < op)
            continue;
        extents = must_grow(extents, count, sizeof *extents);
        extents[count++] = (extent){start, start + size};
        census.live_bytes += size;
        census.live_blocks++;
    }
    extents = must_grow(extents, count, sizeof *extents);
    extents[count++] = (extent){n->log->heap_size, n->log->heap_size};
    qsort(extents, count, sizeof *extents, by_start);
    for (size_t i = 0; i < count; i++) {
        uint64_t from = i > 0 ? extents[i - 1].end : 0;
        if (extents[i].start > from && extents[i].start - from > census.largest_hole)
            census.largest_hole = extents[i].start - from;
    }
    free(extents);
    free(ends);
    return census;
}
