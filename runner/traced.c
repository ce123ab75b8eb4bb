/* The observer of a traced build: logs what the allocator does, for the driver to study. */
#include "runner/internal.h"

#include <string.h>
#include <unistd.h>

#include "memlib.h"
#include "runner/memlib_hooks.h"

enum { SEEN_SLOTS = EVENT_SCRATCH_BYTES / sizeof(uint64_t), LARGEST_FIELD = 64 };

static uintptr_t stack_top;
static runner_event *unsettled; /* the last store, whose value is not known until it is done */
static uint64_t *seen, calls;   /* the basic blocks that this call has logged */

static event_region region_of(uintptr_t address, size_t size)
{
    uintptr_t offset = address - ((uintptr_t)runner_now.heap - MEMLIB_MARGIN);
    if (offset <= runner_now.setup.heap_limit + 2 * MEMLIB_MARGIN - size)
        return REGION_HEAP;
    const runner_image *image = &runner_now.image;
    for (size_t i = 0; i < image->variable_count; i++)
        if (address >= image->variables[i].start && address <= image->variables[i].end - size)
            return REGION_VARIABLES;
    return stack_top - address < RUNNER_STACK_BYTES ? REGION_STACK : REGION_ELSEWHERE;
}

/* An allocator that is given a segment owns all of it from the start. */
static uint64_t own_bytes(void)
{
    return runner_now.setup.adapter == ADAPTER_SEGMENT ? runner_now.setup.heap_limit
                                                       : mem_heapsize();
}

static void read_value(runner_event *event)
{
    if (event->region != REGION_ELSEWHERE)
        memcpy(&event->value, (const void *)(uintptr_t)event->address, (size_t)event->size);
}

void runner_trace_settle(void)
{
    if (unsettled)
        read_value(unsettled);
    unsettled = NULL;
}

static void hand_over(void)
{
    char wanted = CHANNEL_EVENTS;
    runner_trace_settle();
    if (write(RUNNER_CHANNEL_FD, &wanted, 1) != 1 || read(RUNNER_CHANNEL_FD, &wanted, 1) != 1 ||
        !wanted)
        runner_stop_with(STOP_WATCHED);
}

/* An assignment of structs announces its store, then its load, and only then does both. */
static runner_event *log_event(event_kind kind, uintptr_t code, runner_event event)
{
    if (kind != EVENT_LOAD)
        runner_trace_settle();
    if (runner_now.report->event_count >= EVENT_CAPACITY)
        hand_over();
    event.kind = (uint16_t)kind;
    event.code = (uint32_t)(code - runner_now.image.bias);
    runner_event *slot = &runner_now.job.events[runner_now.report->event_count];
    *slot = event;
    runner_now.report->event_count++;
    return slot;
}

static void log_word(event_kind kind, uintptr_t code, uintptr_t address, size_t size,
                     const void *stored)
{
    runner_event event = {address, .size = size, .region = (uint16_t)region_of(address, size)};
    if (event.region == REGION_STACK ||
        (!runner_checks(CHECK_TRACED) && (kind == EVENT_LOAD || event.region != REGION_VARIABLES)))
        return;
    if (stored)
        memcpy(&event.value, stored, size);
    else
        read_value(&event);
    runner_event *logged = log_event(kind, code, event);
    unsettled = kind == EVENT_STORE ? (stored ? NULL : logged) : unsettled;
}

/* A struct is logged as words. `stored` is what will be stored, if that is known. */
static void log_access(event_kind kind, uintptr_t code, uintptr_t address, size_t size,
                       const unsigned char *stored)
{
    for (size_t done = 0, part; done < size && done < LARGEST_FIELD; done += part) {
        part = size - done < sizeof(uint64_t) ? size - done : sizeof(uint64_t);
        log_word(kind, code, address + done, part, stored ? stored + done : NULL);
    }
}

static void on_load(uintptr_t code, uintptr_t address, size_t size)
{
    log_access(EVENT_LOAD, code, address, size, NULL);
}

static void on_store(uintptr_t code, uintptr_t address, size_t size)
{
    log_access(EVENT_STORE, code, address, size, NULL);
}

/* Careful code reads and writes its tags with memcpy. */
static void on_copy(uintptr_t code, uintptr_t to, uintptr_t from, size_t size, bool may_overlap)
{
    event_region target = region_of(to, 1);
    if (size <= LARGEST_FIELD && region_of(from, 1) == REGION_STACK) {
        log_access(EVENT_STORE, code, to, size, (const unsigned char *)from);
    } else if (size <= LARGEST_FIELD && target == REGION_STACK) {
        on_load(code, from, size);
    } else if (runner_checks(CHECK_TRACED)) {
        log_event(may_overlap ? EVENT_MOVE : EVENT_COPY, code,
                  (runner_event){to, from, size, .region = (uint16_t)target});
    }
}

static void on_fill(uintptr_t code, uintptr_t to, int byte, size_t size)
{
    event_region target = region_of(to, 1);
    if (target == REGION_VARIABLES || (runner_checks(CHECK_TRACED) && target != REGION_STACK))
        log_event(EVENT_FILL, code,
                  (runner_event){to, (unsigned char)byte, size, .region = (uint16_t)target});
}

static void on_block(uintptr_t code)
{
    uint64_t mark = calls << 32 | (uint32_t)code, *slot = &seen[code / 4 % SEEN_SLOTS];
    if (*slot != mark)
        log_event(EVENT_REACH, code, (runner_event){0});
    *slot = mark;
}

static void on_enter(uintptr_t code)
{
    log_event(EVENT_ENTER, code, (runner_event){0});
}

static void on_leave(uintptr_t code)
{
    log_event(EVENT_LEAVE, code, (runner_event){0});
}

static void on_bounds(uintptr_t code, int64_t index)
{
    log_event(EVENT_BOUNDS, code, (runner_event){.value = (uint64_t)index});
}

static void on_grow(uintptr_t code, int64_t increment)
{
    log_event(EVENT_GROW, code, (runner_event){.value = (uint64_t)increment, own_bytes()});
}

void runner_trace_begin(void)
{
    /* Not an array of this file's, which every timed replay would have to restore. */
    seen = (uint64_t *)(runner_now.job.events + EVENT_CAPACITY);
    stack_top = (uintptr_t)__builtin_frame_address(0) + runner_now.page_size;
    log_event(EVENT_BEGIN, 0,
              (runner_event){(uintptr_t)runner_now.heap, runner_now.image.bias,
                             runner_now.request.checks, .region = REGION_HEAP});
}

void runner_trace_call(void)
{
    runner_now.observer = (runner_observer){.store = on_store, .copy = on_copy, .fill = on_fill};
    if (!runner_checks(CHECK_TRACED))
        return;
    runner_observer *o = &runner_now.observer;
    o->block = on_block, o->enter = on_enter, o->leave = on_leave;
    o->bounds = on_bounds, o->load = on_load, o->grow = on_grow;
    calls++;
    log_event(EVENT_CALL, 0, (runner_event){.size = own_bytes()});
}

void runner_trace_return(uint64_t result)
{
    runner_now.observer = (runner_observer){0};
    runner_trace_settle();
    if (runner_checks(CHECK_TRACED))
        log_event(EVENT_RETURN, 0, (runner_event){.value = result, own_bytes()});
}
