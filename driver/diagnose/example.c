/* The smallest trace that shows a breach, and pictures of the heap around the call that makes it.
 */
#include "driver/diagnose/cause.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/diagnose/shrink.h"

enum { EXAMPLE_ATTEMPTS = 150, EXAMPLE_EVENTS = 10 * 1000 * 1000, LONGEST_EXAMPLE = 16 };
static const double EXAMPLE_SECONDS = 1;

typedef struct {
    pictured_call call;
    bool with_stores;
    uint32_t frames[MAX_PICTURED_STORES];
    const heap_layout *layout;
} photographer;

static void picture_before(void *context, heap_mirror *m)
{
    photographer *p = context;
    p->call.began = m->op == p->call.op;
    if (p->call.began)
        p->call.before = picture_take(p->layout, m);
}

static void picture_store(void *context, heap_mirror *m, const call_step *step)
{
    photographer *p = context;
    pictured_call *call = &p->call;
    if (!call->began || !p->with_stores || !step_writes(step) ||
        call->store_count == MAX_PICTURED_STORES)
        return;
    p->frames[call->store_count] = mirror_frame(m, step);
    call->stores = must_grow(call->stores, call->store_count, sizeof *call->stores);
    call->stores[call->store_count++] =
        (pictured_store){picture_take(p->layout, m), .address = step->address, step->size};
}

static void picture_after(void *context, heap_mirror *m)
{
    photographer *p = context;
    m->stopped |= p->call.began;
}

pictured_call example_picture_call(allocator_survey *s, const trace *t, const replay_plan *plan,
                                   uint32_t op, bool with_stores)
{
    photographer p = {{.op = op}, with_stores, .layout = &s->known.layout};
    heap_mirror m;
    mirror_begin(&m, &s->program, t,
                 (mirror_watcher){&p, picture_before, NULL, picture_store, picture_after},
                 INT64_MAX);
    survey_replay(s, &m, plan);
    pictured_call call = p.call;
    call.op = m.op;
    call.returned = !m.in_call;
    call.after = picture_take(p.layout, &m);
    call.heap_start = m.heap_start;
    call.heap_size = m.heap_size;
    call.addresses = m.addresses;
    m.addresses = NULL;
    mirror_end(&m);

    program_locate(&s->program);
    picture_locate(&call.after, &s->program);
    for (size_t i = 0; i < call.store_count; i++) {
        const code_place *place = program_telling_place(&s->program, p.frames[i]);
        call.stores[i].place = place ? code_place_copy(place) : (code_place){0};
        picture_locate(&call.stores[i].after, &s->program);
    }
    return call;
}

void example_free(pictured_call *call)
{
    for (size_t i = 0; i < call->store_count; i++) {
        picture_free(&call->stores[i].after);
        code_place_free(&call->stores[i].place);
    }
    free(call->stores);
    free(call->addresses);
    picture_free(&call->before);
    picture_free(&call->after);
    *call = (pictured_call){0};
}

typedef struct {
    allocator_survey *survey;
    const replay_plan *plan;
    const breach *wanted;
    int64_t budget;
    breach_facts last; /* that was like it */
} example_search;

/* The same rule, broken by the same code. */
static const breach *breach_like(const breach *wanted, const inspection *in, const verdict *v)
{
    const breach *b =
        v->main.facts.rule == wanted->facts.rule ? &v->main : &in->first[wanted->facts.rule];
    bool follows_harm = v->main.facts.rule && v->main.facts.op + 1 < b->facts.op + 1;
    return b->facts.rule && !follows_harm && b->leads[0].frame == wanted->leads[0].frame ? b : NULL;
}

static uint32_t ops_up_to(uint32_t op)
{
    return op == OP_INIT ? 1 : op + 1;
}

static uint32_t shows_breach(void *context, const trace *t)
{
    example_search *search = context;
    allocator_survey *s = search->survey;
    if (search->budget <= 0)
        return 0;
    inspection *in = inspection_begin(&s->program, &s->known, t, search->budget);
    finding found = survey_replay(s, &in->mirror, search->plan);
    verdict v = inspection_verdict(in, &found, FAIL_NONE);
    const breach *b = breach_like(search->wanted, in, &v);
    search->last = b ? b->facts : search->last;
    search->budget = in->mirror.budget;
    inspection_free(in);
    return b ? ops_up_to(search->last.op) : 0;
}

void example_find(allocator_survey *s, const trial *t, const replay_plan *plan, const breach *b,
                  bug_cause *cause)
{
    if (b->facts.rule == RULE_HEAP_TOO_SMALL || plan->count > 1)
        return;
    const trace *start = t->trace;
    uint32_t count = ops_up_to(b->facts.op);
    for (unsigned i = 0; i < PROBE_COUNT; i++) {
        const breach *like = breach_like(b, s->inspections[i], &s->verdicts[i]);
        if (like && ops_up_to(like->facts.op) < count) {
            start = &s->probes.all[i].trace;
            count = ops_up_to(like->facts.op);
        }
    }
    example_search search = {s, plan, b, EXAMPLE_EVENTS, {0}};
    shrink_goal goal = {shows_breach,     &search,         t->settings->course,
                        EXAMPLE_ATTEMPTS, EXAMPLE_SECONDS, .quiet = true};
    shrunk_trace shrunk = {0};
    if (!shrink_towards(&goal, start, count, "smallest", &shrunk) ||
        shrunk.smallest.count > LONGEST_EXAMPLE) {
        trace_free(&shrunk.smallest);
        return;
    }
    cause->smallest = shrunk.smallest;
    cause->in_smallest = search.last;
    cause->example =
        example_picture_call(s, &cause->smallest, plan, search.last.op, t->settings->map_cells > 0);
}
