/* A picture of a heap as text: a line for each block, with its tags and links decoded. */
#ifndef REPORT_BLOCKS_H
#define REPORT_BLOCKS_H

#include "driver/diagnose/cause.h"
#include "driver/report/describe.h"

/* What to show of a heap that has more than `most` rows. */
typedef struct {
    size_t most;
    const heap_picture *changed; /* the rows that hold a word which it marks as changed */
    const breach_facts *fault;   /* and those that it speaks of; may be NULL */
} block_focus;

/* Each row is "\n", `label` or as many spaces, and the row. The label is padded to `width`. */
void blocks_put(const narrator *n, const heap_picture *p, block_focus focus, const char *label,
                int width);

/* A log, enough for a narrator, of the replay that a call was pictured in. */
static inline heap_log blocks_log_of(const pictured_call *call)
{
    return (heap_log){
        call->heap_start, call->heap_size, call->addresses, NULL, call->op + call->returned, 0};
}

/* For --dump: what is known of the layout, then the whole heap after a call. In dump.c. */
void report_dump(FILE *out, const allocator_survey *s, const trace *t, const pictured_call *call,
                 uint32_t wanted_op);

#endif
