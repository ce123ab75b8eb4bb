#include "driver/trace/trace.h"

#include <inttypes.h>

void trace_write_header(FILE *out, uint64_t peak_payload, uint32_t id_count, uint32_t op_count)
{
    /* The size hint must be above 3, or it reads as a weight, and must fit the old driver's int. */
    uint64_t hint = peak_payload < 4 ? 4 : peak_payload > INT32_MAX ? INT32_MAX : peak_payload;
    fprintf(out, "%" PRIu64 "\n%" PRIu32 "\n%" PRIu32 "\n1\n", hint, id_count, op_count);
}

void trace_write_op(FILE *out, op_kind kind, uint32_t id, uint64_t size)
{
    if (id == TRACE_NULL_ID)
        fputs("f -1\n", out);
    else if (kind == OP_FREE)
        fprintf(out, "f %" PRIu32 "\n", id);
    else
        fprintf(out, "%c %" PRIu32 " %" PRIu64 "\n", kind == OP_ALLOC ? 'a' : 'r', id, size);
}

void trace_write(FILE *out, const trace *t)
{
    uint32_t id_count = 0;
    for (uint32_t i = 0; i < t->count; i++)
        if (t->origins[i].id != TRACE_NULL_ID && t->origins[i].id >= id_count)
            id_count = t->origins[i].id + 1;
    trace_write_header(out, t->peak_payload, id_count, t->count);
    for (uint32_t i = 0; i < t->count; i++)
        trace_write_op(out, t->ops[i].kind, t->origins[i].id, t->ops[i].size);
}
