#include "driver/record/transcript.h"

#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/record/live_blocks.h"
#include "driver/trace/trace.h"

struct recorded_process {
    int32_t id;
    bool ended;
    live_blocks blocks;
};

static void emit(transcript *t, op_kind kind, uint32_t id, uint64_t old_size, uint64_t size)
{
    if (t->ops == t->op_limit) {
        t->cut_short = true;
        return;
    }
    trace_write_op(t->spool, kind, id, size);
    t->ops++;
    t->blocks += kind == OP_ALLOC;
    t->live_payload = t->live_payload - old_size + size;
    if (t->live_payload > t->peak_payload)
        t->peak_payload = t->live_payload;
}

static recorded_process *find_process(transcript *t, int32_t id)
{
    for (size_t i = t->process_count; i-- > 0;)
        if (t->processes[i].id == id)
            return &t->processes[i];
    t->processes = must_grow(t->processes, t->process_count, sizeof *t->processes);
    t->processes[t->process_count] = (recorded_process){.id = id};
    return &t->processes[t->process_count++];
}

static void free_blocks_of(transcript *t, recorded_process *process)
{
    size_t count;
    live_block *blocks = live_blocks_take_all(&process->blocks, &count);
    for (size_t i = 0; i < count; i++)
        emit(t, OP_FREE, blocks[i].id, blocks[i].size, 0);
    free(blocks);
}

/*
 * A process's blocks end with it. They are freed only when another process goes on, so the trace
 * of a single process holds its own calls and no others.
 */
static void bury_all_but(transcript *t, int32_t id)
{
    for (size_t i = t->process_count; t->ended_count > 0 && i-- > 0;) {
        if (t->processes[i].ended && t->processes[i].id != id) {
            free_blocks_of(t, &t->processes[i]);
            t->processes[i] = t->processes[--t->process_count];
            t->ended_count--;
        }
    }
}

/* A block that was never seen, such as one inherited by fork, is not freed, and resizes as new. */
static void change_block(transcript *t, live_blocks *blocks, const ring_event *event)
{
    live_block old, stale;
    bool seen = live_blocks_take(blocks, event->from, &old);
    if (!event->to) {
        if (seen)
            emit(t, OP_FREE, old.id, old.size, 0);
        return;
    }
    if (live_blocks_take(blocks, event->to, &stale)) /* it was freed by some way round us */
        emit(t, OP_FREE, stale.id, stale.size, 0);
    live_block block = {
        .address = event->to,
        .size = event->size ? event->size : 1, /* the 2002 driver fails on size 0 */
        .id = seen ? old.id : trace_portable_id(t->blocks),
    };
    emit(t, seen ? OP_REALLOC : OP_ALLOC, block.id, seen ? old.size : 0, block.size);
    live_blocks_add(blocks, block);
}

static void set_ended(transcript *t, recorded_process *process, bool ended)
{
    t->ended_count = t->ended_count - process->ended + ended;
    process->ended = ended;
}

void transcript_add(transcript *t, const ring_event *event)
{
    bury_all_but(t, event->process);
    recorded_process *process = find_process(t, event->process);
    if (event->kind == EVENT_BLOCK) {
        change_block(t, &process->blocks, event);
        return;
    }
    set_ended(t, process, event->kind == EVENT_EXIT);
    if (event->kind == EVENT_START) {
        free_blocks_of(t, process);
        t->programs++;
    }
}

void transcript_write(const transcript *t, FILE *out)
{
    trace_write_header(out, t->peak_payload, trace_portable_id(t->blocks - 1) + 1, t->ops);
    if (fflush(t->spool) != 0 || fseek(t->spool, 0, SEEK_SET) != 0)
        fatal_errno("cannot keep the recording in a temporary file");
    char chunk[16384];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, t->spool)) > 0;)
        fwrite(chunk, 1, got, out);
    if (ferror(t->spool))
        fatal("cannot keep the recording in a temporary file");
}

void transcript_free(transcript *t)
{
    for (size_t i = 0; i < t->process_count; i++)
        free(t->processes[i].blocks.slots);
    free(t->processes);
    fclose(t->spool);
}
