/* A trace in memory: operations that are known to make sense, and where each came from. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "runner/protocol.h"

enum { TRACE_MAX_OPS = 50 * 1000 * 1000, TRACE_MAX_LINE = 1024 };

/* The id in `f -1`, which frees NULL. Every other id is smaller. */
#define TRACE_NULL_ID UINT32_MAX

/* What a trace counts towards, under a course that uses weights. */
typedef enum { WEIGHT_NONE, WEIGHT_BOTH, WEIGHT_UTIL, WEIGHT_SPEED } trace_weight;

static inline bool weight_counts_util(trace_weight weight)
{
    return weight == WEIGHT_BOTH || weight == WEIGHT_UTIL;
}

static inline bool weight_counts_speed(trace_weight weight)
{
    return weight == WEIGHT_BOTH || weight == WEIGHT_SPEED;
}

typedef struct {
    uint32_t line;
    uint32_t id;
} op_origin;

typedef struct {
    char *path;
    trace_op *ops;
    op_origin *origins;
    uint32_t count;
    uint32_t peak_op;      /* the first operation after which the most payload is live */
    uint64_t peak_payload; /* saturates at UINT64_MAX */
    trace_weight weight;
    bool ignore_ranges; /* its course's own driver skips the overlap test */
    bool tests_calloc;  /* it is the driver's own, and the strict checks allocate with mm_calloc */
} trace;

/* Builds a trace one operation at a time. Start from {0}. */
typedef struct {
    trace built;
    uint32_t *latest; /* a hash table: for each id, 1 + the index of its last operation */
    uint32_t slots, ids;
    uint64_t live_payload;
} trace_builder;

/* Returns NULL, or the reason that the operation makes no sense, which the caller frees. */
char *trace_add(trace_builder *builder, op_kind kind, uint32_t id, uint64_t size, uint32_t line);
trace trace_finish(trace_builder *builder, const char *path);
void trace_free(trace *t);

/* The block that `op` frees or resizes has this many bytes; 0 for NULL and for an allocation. */
static inline uint64_t trace_old_size(const trace *t, uint32_t op)
{
    return t->ops[op].from < t->count ? t->ops[t->ops[op].from].size : 0;
}

/* An operation's line; mm_init has the first, and the end of the trace the last. */
static inline uint32_t trace_line_of(const trace *t, uint32_t op)
{
    return t->origins[op == OP_INIT ? 0 : op < t->count ? op : t->count - 1].line;
}

/* For each block, the operation that frees or resizes it, or `count` if none does. Allocated. */
uint32_t *trace_block_ends(const trace *t);

/* The least heap that could hold the trace, with every block padded to `alignment`. */
uint64_t trace_least_heap(const trace *t, uint32_t alignment);

/*
 * Reads any course's format. On failure returns false and sets *error to "PATH:LINE: cause";
 * otherwise *warning is NULL or a message of the same form. The caller frees both.
 */
bool trace_read(FILE *in, const char *path, trace *t, char **error, char **warning);

/* trace_read on a file: errors are fatal, and warnings are printed. */
trace trace_load(const char *path);

/* Writes the classic format, in pieces for callers that have no whole trace, or whole. */
void trace_write_header(FILE *out, uint64_t peak_payload, uint32_t id_count, uint32_t op_count);
void trace_write_op(FILE *out, op_kind kind, uint32_t id, uint64_t size);
void trace_write(FILE *out, const trace *t);

/* The line on which trace_write puts the first operation. */
enum { TRACE_FIRST_LINE = 5 };

/*
 * The nth id to hand out. The 2002 driver compares payloads with an id's low byte as a signed
 * char, and so fails any correct realloc where that byte is 128 or more; these ids avoid that.
 */
static inline uint32_t trace_portable_id(uint32_t n)
{
    return n / 128 * 256 + n % 128;
}

#endif
