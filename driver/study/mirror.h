/* Follows the events of a traced replay: what memory holds, and what the present call has done. */
#ifndef STUDY_MIRROR_H
#define STUDY_MIRROR_H

#include "driver/study/program.h"
#include "driver/study/shadow.h"

/* An event of the present call. */
typedef struct {
    uint64_t address, value, size;
    uint32_t site, caller;
    event_kind kind;
    event_region region;
    word_origin source; /* of the first word, before the deed */
} call_step;

enum { MIRROR_STEPS = 1024 };

typedef struct heap_mirror heap_mirror;

/* Each may be NULL, and may set `stopped`. */
typedef struct {
    void *context;
    void (*before_call)(void *context, heap_mirror *m);
    void (*before_step)(void *context, heap_mirror *m, const call_step *step);
    void (*after_step)(void *context, heap_mirror *m, const call_step *step);
    void (*after_call)(void *context, heap_mirror *m); /* the new payload is not marked yet */
} mirror_watcher;

struct heap_mirror {
    traced_program *program;
    const trace *trace;
    mirror_watcher watcher;
    int64_t budget; /* events left, and other work that costs as much */
    bool stopped;
    bool looping; /* the present call has taken far more steps than the heap can explain */
    bool blind;   /* memory has changed unseen, as by assembly or a library function */

    shadow heap, variables;
    uint64_t heap_start, heap_size, bias;
    uint32_t checks;

    uint32_t op; /* of the present or the last call; OP_NONE before mm_init */
    bool in_call;
    uint64_t argument, result;
    uint64_t *addresses; /* of each block */
    bool *live;
    uint32_t live_count;
    uint64_t live_bytes;

    uint32_t caller;     /* the frame that called the running function */
    call_step *steps;    /* the last MIRROR_STEPS */
    uint64_t step_count; /* of the present call */
    uint32_t *ran;       /* its sites, once each, in order */
    uint32_t ran_count;
    struct site_use {
        uint32_t last_call, calls;
    } * uses;
    uint32_t use_count;

    uint64_t *named; /* each word of a variable that was ever stored to */
    size_t named_count;
};

void mirror_begin(heap_mirror *m, traced_program *p, const trace *t, mirror_watcher watcher,
                  int64_t budget);
void mirror_end(heap_mirror *m);

/* An event_listener's function, with a mirror as its context. */
bool mirror_hear(void *context, const runner_event *events, size_t count);

static inline shadow_word mirror_word(const heap_mirror *m, uint64_t address)
{
    return shadow_get(shadow_covers(&m->heap, address) ? &m->heap : &m->variables, address);
}

/* False unless the allocator has stored all 4 or 8 bytes. */
bool mirror_read(const heap_mirror *m, uint64_t address, unsigned width, uint64_t *value);

/* How many bytes the store that wrote a word wrote. */
unsigned mirror_width_at(const heap_mirror *m, uint64_t address);

static inline bool mirror_is_fresh(const heap_mirror *m, word_origin origin)
{
    return (origin.content == HOLDS_STORE || origin.content == HOLDS_COPY) && origin.op == m->op;
}

/* The live block whose payload holds an address, or OP_NONE. */
uint32_t mirror_owner(const heap_mirror *m, uint64_t address);

/* The steps of the present call that are still known: 0 is the latest. */
static inline uint32_t mirror_step_count(const heap_mirror *m)
{
    return m->step_count < MIRROR_STEPS ? (uint32_t)m->step_count : MIRROR_STEPS;
}

static inline const call_step *mirror_step(const heap_mirror *m, uint32_t back)
{
    return &m->steps[(m->step_count - 1 - back) % MIRROR_STEPS];
}

/* How many steps ago the present call last stored to a word; UINT32_MAX if it has not. */
uint32_t mirror_steps_since_store(const heap_mirror *m, uint64_t address);

static inline uint32_t mirror_frame(const heap_mirror *m, const call_step *step)
{
    return program_frame(m->program, step->site, step->caller);
}

static inline bool step_writes(const call_step *step)
{
    return step->kind >= EVENT_STORE;
}

/* The present operation. mm_init counts as a free of nothing. */
static inline trace_op mirror_op(const heap_mirror *m)
{
    return m->op < m->trace->count ? m->trace->ops[m->op]
                                   : (trace_op){.kind = OP_FREE, .from = m->trace->count};
}

#endif
