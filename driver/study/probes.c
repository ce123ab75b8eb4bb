#include "driver/study/probes.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

enum { PROBE_OPS = 48, PROBE_LIVE = 14, PROBE_EVENTS = 1 << 18, MOST_SILENT_LOOPS = 4 };

static uint32_t probe_draw(uint64_t *state, uint32_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 33) % limit;
}

/* A few sizes that recur make exact fits; large ones make the heap grow and reach high classes. */
static uint64_t probe_size(uint64_t *state, unsigned number)
{
    switch (number % 5) {
    case 0:
        return 1 + probe_draw(state, 72);
    case 1:
        return 8 * (1 + (uint64_t)probe_draw(state, 16));
    case 2:
        return 200 + 250 * (uint64_t)probe_draw(state, 6);
    case 3:
        return 1 + probe_draw(state, 16U << probe_draw(state, 7));
    default:
        return 1 + probe_draw(state, 64U << probe_draw(state, 11));
    }
}

/* Half have no realloc, so that a bug there spoils only the others. */
static trace probe_trace(unsigned number, bool may_resize)
{
    trace_builder builder = {0};
    uint32_t ids[PROBE_LIVE], live = 0, next_id = 0;
    uint64_t state = number + 1;
    for (uint32_t op = 0; op < PROBE_OPS; op++) {
        uint32_t line = TRACE_FIRST_LINE + op, roll = probe_draw(&state, PROBE_LIVE);
        uint32_t *id = &ids[probe_draw(&state, live + !live)];
        uint64_t size = probe_size(&state, number);
        if (op < 3 || roll >= live) {
            free(trace_add(&builder, OP_ALLOC, ids[live++] = next_id++, size, line));
        } else if (may_resize && number % 2 == 1 && probe_draw(&state, 5) < 2) {
            free(trace_add(&builder, OP_REALLOC, *id, size, line));
        } else {
            free(trace_add(&builder, OP_FREE, *id, 0, line));
            *id = ids[--live];
        }
    }
    return trace_finish(&builder, "probe");
}

static bool probe_hear(void *context, const runner_event *events, size_t count)
{
    probe *one = context;
    if (count == 0 || one->event_count >= PROBE_EVENTS)
        return count == 0;
    one->events = must_have(realloc(one->events, (one->event_count + count) * sizeof *events));
    memcpy(one->events + one->event_count, events, count * sizeof *events);
    one->event_count += count;
    return one->event_count < PROBE_EVENTS;
}

void probes_run(probe_set *set, traced_program *p)
{
    *set = (probe_set){.program = p};
    unsigned silent_loops = 0;
    for (unsigned i = 0; i < PROBE_COUNT; i++) {
        probe *one = &set->all[i];
        one->trace = probe_trace(i, !p->build.lacks[OP_REALLOC]);
        if (silent_loops == MOST_SILENT_LOOPS)
            continue;
        replay_plan plan = program_plan(p, &one->trace);
        if (probe_is_inverted(i) && p->settings.strict)
            plan.passes[0].checks |= CHECK_INVERTED;
        one->found = program_replay(p, &one->trace, &plan, &(event_listener){probe_hear, one});
        silent_loops += one->found.reply.limit != FAIL_NONE;
        if (one->event_count >= PROBE_EVENTS)
            one->found = (finding){.kind = FAIL_HANG};
    }
}

void probes_free(probe_set *set)
{
    for (probe *one = set->all; one < set->all + PROBE_COUNT; one++) {
        trace_free(&one->trace);
        free(one->events);
    }
}

void probes_watch(const probe_set *set, mirror_watcher watcher)
{
    for (const probe *one = set->all; one < set->all + PROBE_COUNT; one++) {
        /* The end of a log that is too long is an endless loop. */
        size_t count = one->event_count;
        while (count >= PROBE_EVENTS / 2 && one->events[count - 1].kind != EVENT_RETURN)
            count--;
        heap_mirror m;
        mirror_begin(&m, set->program, &one->trace, watcher, INT64_MAX);
        mirror_hear(&m, one->events, count);
        mirror_end(&m);
    }
}
