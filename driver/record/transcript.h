/*
 * Turns the recorder's events into a trace. The operations go to a file as they come, so memory
 * holds only the live blocks.
 */
#ifndef RECORD_TRANSCRIPT_H
#define RECORD_TRANSCRIPT_H

#include <stdbool.h>
#include <stdio.h>

#include "preload/ring.h"

typedef struct recorded_process recorded_process;

/* Start with `spool` and `op_limit` set, and the rest zero. */
typedef struct {
    FILE *spool; /* the operations, without a header; open for reading and writing */
    uint32_t op_limit;
    bool cut_short; /* there were more operations than that */
    uint32_t ops, blocks, programs;
    uint64_t live_payload, peak_payload;
    recorded_process *processes;
    size_t process_count, ended_count;
} transcript;

void transcript_add(transcript *t, const ring_event *event);
void transcript_write(const transcript *t, FILE *out); /* there must be an operation */
void transcript_free(transcript *t);

#endif
