#include "driver/study/program.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

/* CPU seconds. An endless loop that touches no memory logs nothing, so only these can end it. */
static const double TRACED_CALL_SECONDS = 0.05, TRACED_REPLAY_SECONDS = 5;

enum { ACCESSOR_LINES = 5 };

bool program_build(traced_program *p, const trial *t)
{
    *p = (traced_program){.settings = *t->settings, .variables_start = UINT64_MAX};
    p->settings.meter = NULL;
    p->settings.check_always = p->settings.stopping = p->settings.no_fork = false;
    p->settings.timeout = TRACED_REPLAY_SECONDS;
    program_frame(p, program_site(p, 0), 0);

    build_request request = t->build->request;
    request.mode = BUILD_TRACED;
    request.with_checkers = t->settings->marks_checker;
    if (request.allocator->peer || !request.allocator->source || !toolchain_is_installed())
        return false;
    p->build = build_make(&request);
    if (p->build.status != BUILD_DONE || !object_inspect(p->build.executable, &p->symbols))
        return false;
    for (size_t i = 0; i < p->symbols.variable_count; i++) {
        const object_variable *v = &p->symbols.variables[i];
        /* The address of a thread's variable is a small offset. */
        if (v->address < p->variables_start && v->address >= 4096)
            p->variables_start = v->address;
        if (v->address + v->bytes > p->variables_end)
            p->variables_end = v->address + v->bytes;
    }
    return true;
}

void program_free(traced_program *p)
{
    for (uint32_t i = 0; i < p->site_count; i++)
        code_place_free(&p->sites[i].place);
    free(p->sites);
    free(p->frames);
    tally_free(&p->site_numbers);
    tally_free(&p->frame_numbers);
    object_facts_free(&p->symbols);
    build_free(&p->build);
}

replay_plan program_plan(const traced_program *p, const trace *t)
{
    replay_plan plan = replay_plan_for(&(trial){&p->settings, &p->build, t, 0});
    plan.count = 1;
    plan.passes[0].checks &= ~(uint32_t)CHECK_CHECKER;
    return plan;
}

finding program_replay(traced_program *p, const trace *t, const replay_plan *plan,
                       const event_listener *listener)
{
    p->settings.listener = listener;
    trial traced = {&p->settings, &p->build, t, TRACED_CALL_SECONDS};
    runner_process *process = runner_process_open(&traced, 0);
    finding found = {0};
    for (unsigned i = 0; i < plan->count && found.kind == FAIL_NONE; i++) {
        runner_request request = plan->passes[i];
        request.checks &= ~(uint32_t)(CHECK_ALWAYS | CHECK_CHECKER);
        request.checks |= i + 1 == plan->count ? CHECK_TRACED : CHECK_TRACED_VARIABLES;
        found = replay_request(&traced, process, &request);
    }
    runner_process_close(process);
    p->settings.listener = NULL;
    found.log = (heap_log){0};
    return found;
}

uint32_t program_site(traced_program *p, uint32_t address)
{
    uint32_t known = tally_count(&p->site_numbers, address);
    if (known > 0)
        return known - 1;
    p->sites = must_grow(p->sites, p->site_count, sizeof *p->sites);
    p->sites[p->site_count++] = (code_site){.address = address};
    tally_add(&p->site_numbers, address, p->site_count);
    return p->site_count - 1;
}

uint32_t program_frame(traced_program *p, uint32_t site, uint32_t caller)
{
    uint64_t key = (uint64_t)caller << 32 | site;
    uint32_t known = tally_count(&p->frame_numbers, key);
    if (known > 0)
        return known - 1;
    p->frames = must_grow(p->frames, p->frame_count, sizeof *p->frames);
    p->frames[p->frame_count++] = (code_frame){site, caller};
    tally_add(&p->frame_numbers, key, p->frame_count);
    return p->frame_count - 1;
}

/* What is known of one function, kept at the number of its first site. */
typedef struct {
    unsigned first_line, last_line;
    uint32_t called_from;
    bool has_many_callers;
} function_extent;

static void find_accessors(traced_program *p)
{
    uint32_t *function_of = must_calloc(p->site_count, sizeof *function_of);
    function_extent *functions = must_calloc(p->site_count, sizeof *functions);
    tally names = {0};
    for (uint32_t i = 0; i < p->site_count; i++) {
        const code_place *at = &p->sites[i].place;
        if (!at->path)
            continue;
        uint64_t name = text_hash(TEXT_HASH_START, at->function, strlen(at->function));
        if (tally_count(&names, name) == 0)
            tally_add(&names, name, i);
        function_extent *f = &functions[function_of[i] = tally_count(&names, name)];
        f->first_line = f->first_line && f->first_line < at->line ? f->first_line : at->line;
        f->last_line = f->last_line > at->line ? f->last_line : at->line;
    }
    for (const code_frame *each = p->frames; each < p->frames + p->frame_count; each++) {
        function_extent *f = &functions[function_of[each->site]];
        uint32_t from = p->frames[each->caller].site;
        if (!p->sites[from].place.path)
            continue;
        f->has_many_callers |= f->called_from && f->called_from != from;
        f->called_from = from;
    }
    for (uint32_t i = 0; i < p->site_count; i++) {
        const function_extent *f = &functions[function_of[i]];
        p->sites[i].in_accessor =
            f->has_many_callers && f->last_line - f->first_line < ACCESSOR_LINES;
    }
    tally_free(&names);
    free(functions);
    free(function_of);
}

void program_locate(traced_program *p)
{
    size_t count = p->site_count - p->located_count;
    uint64_t *addresses = must_calloc(count, sizeof *addresses);
    code_place *places = must_calloc(count, sizeof *places);
    for (size_t i = 0; i < count; i++)
        addresses[i] = p->sites[p->located_count + i].address;
    text_list readable = build_readable(&p->build);
    symbolize_each(p->build.executable, &readable, addresses, count, places);
    for (size_t i = 0; i < count; i++)
        p->sites[p->located_count++].place = places[i];
    find_accessors(p);
    text_list_free(&readable);
    free(places);
    free(addresses);
}

const code_place *program_telling_place(const traced_program *p, uint32_t frame)
{
    const code_place *place = NULL;
    for (; frame != 0; frame = p->frames[frame].caller) {
        const code_site *site = &p->sites[p->frames[frame].site];
        place = site->place.path ? &site->place : place;
        if (site->place.path && !site->in_accessor)
            break;
    }
    return place;
}

const object_variable *program_variable(const traced_program *p, uint64_t address)
{
    for (size_t i = 0; i < p->symbols.variable_count; i++)
        if (address - p->symbols.variables[i].address < p->symbols.variables[i].bytes)
            return &p->symbols.variables[i];
    return NULL;
}
