/* The allocator can write over the log, so no event is trusted to be in range. */
#include "driver/study/mirror.h"

#include <stdlib.h>

#include "driver/base/fatal.h"
#include "runner/memlib_hooks.h"

/* Tags are read as 32 bits. */
static const uint64_t LARGEST_MIRROR = UINT64_C(1) << 32;

enum { MOST_NAMED = 4096, MOST_FRAMES = 1 << 20, MOST_SITES = 1 << 15 };
enum { LOOP_STEPS = 100000, LOOP_STEPS_PER_BLOCK = 400, COPIED_TAGS_BYTES = 256 };

void mirror_begin(heap_mirror *m, traced_program *p, const trace *t, mirror_watcher watcher,
                  int64_t budget)
{
    *m = (heap_mirror){.program = p, .trace = t, .watcher = watcher, .budget = budget};
    m->op = OP_NONE;
    m->addresses = must_calloc((size_t)t->count + 1, sizeof *m->addresses);
    m->live = must_calloc((size_t)t->count + 1, sizeof *m->live);
    m->steps = must_calloc(MIRROR_STEPS, sizeof *m->steps);
}

void mirror_end(heap_mirror *m)
{
    shadow_free(&m->heap);
    shadow_free(&m->variables);
    free(m->addresses);
    free(m->live);
    free(m->steps);
    free(m->ran);
    free(m->uses);
    free(m->named);
}

bool mirror_read(const heap_mirror *m, uint64_t address, unsigned width, uint64_t *value)
{
    shadow_word low = mirror_word(m, address), high = low;
    *value = low.value;
    if (width == 8) {
        high = mirror_word(m, address + 4);
        *value |= (uint64_t)high.value << 32;
    }
    return address % 4 == 0 && low.origin.content == HOLDS_STORE &&
           high.origin.content == HOLDS_STORE;
}

unsigned mirror_width_at(const heap_mirror *m, uint64_t address)
{
    const traced_program *p = m->program;
    return p->sites[p->frames[mirror_word(m, address).origin.frame].site].width;
}

uint32_t mirror_owner(const heap_mirror *m, uint64_t address)
{
    if (!m->in_call && m->result && address - m->result < mirror_op(m).size)
        return m->op;
    word_origin origin = shadow_get(&m->heap, address).origin;
    bool owned = origin.content == HOLDS_PAYLOAD && m->live[origin.op] &&
                 address - m->addresses[origin.op] < m->trace->ops[origin.op].size;
    return owned ? origin.op : OP_NONE;
}

uint32_t mirror_steps_since_store(const heap_mirror *m, uint64_t address)
{
    for (uint32_t back = 0; back < mirror_step_count(m); back++)
        if (step_writes(mirror_step(m, back)) &&
            address - mirror_step(m, back)->address < mirror_step(m, back)->size)
            return back;
    return UINT32_MAX;
}

static void mirror_set(heap_mirror *m, uint64_t address, uint64_t size, shadow_word word)
{
    bool in_heap = shadow_covers(&m->heap, address);
    for (uint64_t at = address - address % 4;
         !in_heap && at - address + 4 < size + 4 && shadow_covers(&m->variables, at) &&
         m->named_count < MOST_NAMED;
         at += 4) {
        word_origin origin = mirror_word(m, at).origin;
        if (origin.content == HOLDS_NOTHING) {
            m->named = must_grow(m->named, m->named_count, sizeof *m->named);
            m->named[m->named_count++] = at;
        }
    }
    shadow_set(in_heap ? &m->heap : &m->variables, address, size, word);
    m->budget -= (int64_t)((size < m->heap.size ? size : m->heap.size) / SHADOW_PAGE_BYTES / 2);
}

static word_origin origin_now(const heap_mirror *m, const call_step *step, word_content content)
{
    return (word_origin){content & 3, mirror_frame(m, step) & 0x3fffffff, m->op};
}

static void mirror_store(heap_mirror *m, const call_step *step)
{
    word_origin origin = origin_now(m, step, HOLDS_STORE);
    m->program->sites[step->site].width = (uint8_t)step->size;
    for (uint64_t done = 0; done < step->size && done < 8;) {
        uint64_t at = step->address + done;
        unsigned shift = (unsigned)(at % 4), bytes = 4 - shift;
        bytes = bytes < step->size - done ? bytes : (unsigned)(step->size - done);
        uint32_t mask = UINT32_MAX >> (32 - 8 * bytes) << 8 * shift;
        uint32_t part = (uint32_t)(step->value >> 8 * done) << 8 * shift;
        mirror_set(m, at, 1,
                   (shadow_word){(mirror_word(m, at).value & ~mask) | (part & mask), origin});
        done += bytes;
    }
}

/* A short copy may be of tags or list heads, whose values are then still known. */
static void mirror_copy(heap_mirror *m, const call_step *step)
{
    shadow_word kept[COPIED_TAGS_BYTES / 4] = {0};
    size_t count = step->size <= COPIED_TAGS_BYTES && (step->address | step->value) % 4 == 0
                       ? (size_t)step->size / 4
                       : 0;
    for (size_t i = 0; i < count; i++)
        kept[i] = mirror_word(m, step->value + 4 * i);
    mirror_set(m, step->address, step->size, (shadow_word){0, origin_now(m, step, HOLDS_COPY)});
    for (size_t i = 0; i < count; i++)
        if (kept[i].origin.content == HOLDS_STORE)
            mirror_set(m, step->address + 4 * i, 4,
                       (shadow_word){kept[i].value, origin_now(m, step, HOLDS_STORE)});
}

/* A load gives away a change that no event told of. */
static void mirror_load(heap_mirror *m, call_step *step)
{
    if (step->size < 4 || step->address % 4 != 0 || step->address - m->heap_start >= m->heap_size)
        return;
    shadow_word word = shadow_get(&m->heap, step->address);
    uint32_t value = (uint32_t)step->value;
    uint32_t garbage = GARBAGE_BYTE * 0x01010101U ^ (m->checks & CHECK_INVERTED ? UINT32_MAX : 0);
    if (word.origin.content == HOLDS_STORE && word.value != value) {
        m->blind |= mirror_width_at(m, step->address) >= 4;
        shadow_set(&m->heap, step->address, 4, (shadow_word){value, word.origin});
    } else if (word.origin.content == HOLDS_NOTHING && m->checks & CHECK_GARBAGE &&
               value != garbage) {
        step->source = (word_origin){HOLDS_STORE, 0, m->op};
        shadow_set(&m->heap, step->address, 4, (shadow_word){value, step->source});
    }
}

static void mirror_note_site(heap_mirror *m, uint32_t site)
{
    while (m->use_count <= site) {
        m->uses = must_grow(m->uses, m->use_count, sizeof *m->uses);
        m->ran = must_grow(m->ran, m->use_count, sizeof *m->ran);
        m->uses[m->use_count++] = (struct site_use){OP_NONE, 0};
    }
    if (m->uses[site].last_call != m->op) {
        m->uses[site] = (struct site_use){m->op, m->uses[site].calls + 1};
        m->ran[m->ran_count++] = site;
    }
}

static void mirror_take_step(heap_mirror *m, const runner_event *e)
{
    traced_program *p = m->program;
    uint32_t site = program_site(p, e->code);
    mirror_note_site(m, site);
    if (e->kind == EVENT_ENTER) {
        m->caller = program_frame(p, site, m->caller);
        m->stopped |= p->frame_count > MOST_FRAMES || p->site_count > MOST_SITES;
        return;
    }
    call_step *step = &m->steps[m->step_count++ % MIRROR_STEPS];
    *step = (call_step){e->address, e->value, e->size,   site,
                        m->caller,  e->kind,  e->region, mirror_word(m, e->address).origin};
    if (e->kind == EVENT_LOAD)
        mirror_load(m, step);
    if (m->watcher.before_step)
        m->watcher.before_step(m->watcher.context, m, step);
    if (e->kind == EVENT_GROW) {
        m->heap_size = e->size;
    } else if (e->kind == EVENT_STORE) {
        mirror_store(m, step);
    } else if (e->kind == EVENT_COPY || e->kind == EVENT_MOVE) {
        mirror_copy(m, step);
    } else if (e->kind == EVENT_FILL) {
        p->sites[site].width = 4;
        mirror_set(
            m, e->address, e->size,
            (shadow_word){(uint32_t)e->value * 0x01010101U, origin_now(m, step, HOLDS_STORE)});
    }
    if (m->watcher.after_step)
        m->watcher.after_step(m->watcher.context, m, step);

    /* Copying or clearing a block word by word takes steps too. */
    uint64_t moved = mirror_op(m).size + (m->op == OP_INIT ? 0 : trace_old_size(m->trace, m->op));
    m->looping = m->step_count >
                 LOOP_STEPS + 8 * moved + LOOP_STEPS_PER_BLOCK * (uint64_t)(uint32_t)(m->op + 1);
    m->stopped |= m->looping;
}

static void mirror_set_live(heap_mirror *m, uint32_t block, bool live)
{
    if (block >= m->trace->count || m->live[block] == live)
        return;
    m->live[block] = live;
    m->live_count += live ? 1 : UINT32_MAX;
    m->live_bytes += live ? m->trace->ops[block].size : -m->trace->ops[block].size;
}

static void mirror_call(heap_mirror *m, const runner_event *e)
{
    if (m->op + 1 == m->trace->count) {
        m->stopped = true;
        return;
    }
    m->op++; /* from OP_NONE to OP_INIT, and from there to 0 */
    m->in_call = true;
    m->heap_size = e->size;
    m->result = m->step_count = m->caller = m->ran_count = 0;
    m->argument = m->addresses[mirror_op(m).from];
    if (m->watcher.before_call)
        m->watcher.before_call(m->watcher.context, m);
    mirror_set_live(m, mirror_op(m).from, false);
}

static void mirror_return(heap_mirror *m, const runner_event *e)
{
    uint64_t size = mirror_op(m).size;
    m->in_call = false;
    m->heap_size = e->size;
    if (m->op != OP_INIT) {
        m->result = m->addresses[m->op] = e->value;
        mirror_set_live(m, m->op, m->result && size > 0);
    }
    m->stopped |= m->heap_size > LARGEST_MIRROR;
    if (m->watcher.after_call && !m->stopped)
        m->watcher.after_call(m->watcher.context, m);
    if (m->result && !m->stopped && shadow_covers(&m->heap, m->result) &&
        !(m->checks & CHECK_NO_PAYLOADS))
        mirror_set(m, m->result, size, (shadow_word){0, {HOLDS_PAYLOAD, 0, m->op}});
}

static void mirror_start(heap_mirror *m, const runner_event *e)
{
    const traced_program *p = m->program;
    m->checks = (uint32_t)e->size;
    if (m->heap.pages)
        return;
    uint64_t limit = p->settings.course->heap, first = p->variables_start / 4 * 4;
    m->heap_start = e->address;
    m->bias = e->value;
    m->heap =
        shadow_make(e->address - MEMLIB_MARGIN,
                    (limit < LARGEST_MIRROR ? limit / 4 * 4 : LARGEST_MIRROR) + 2 * MEMLIB_MARGIN);
    if (first < p->variables_end && p->variables_end - first < LARGEST_MIRROR)
        m->variables = shadow_make(m->bias + first, (p->variables_end - first + 3) / 4 * 4);
}

/* Of an earlier replay, only the stores to variables are logged. */
static void mirror_remember(heap_mirror *m, const runner_event *e)
{
    call_step step = {.site = program_site(m->program, e->code)};
    if (e->region == REGION_VARIABLES && m->program->site_count < MOST_SITES)
        mirror_set(m, e->address, e->size, (shadow_word){0, origin_now(m, &step, HOLDS_COPY)});
}

bool mirror_hear(void *context, const runner_event *events, size_t count)
{
    heap_mirror *m = context;
    for (const runner_event *e = events; e < events + count && !m->stopped; e++) {
        if (e->kind == EVENT_BEGIN)
            mirror_start(m, e);
        else if (e->kind == EVENT_CALL)
            mirror_call(m, e);
        else if (m->op == OP_NONE)
            mirror_remember(m, e);
        else if (e->kind == EVENT_RETURN)
            mirror_return(m, e);
        else if (e->kind == EVENT_LEAVE)
            m->caller = m->program->frames[m->caller].caller;
        else if (m->in_call && e->kind <= EVENT_FILL)
            mirror_take_step(m, e);
        m->stopped |= --m->budget < 0;
    }
    return !m->stopped;
}
