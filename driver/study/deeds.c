/* The rules about what a call does: its loads, stores and copies. Few of them need a layout. */
#include "driver/study/inspection.h"

#include <signal.h>

/* The textbook's realloc copies a block's whole size, tags included. That does no harm. */
enum { HARMLESS_EXCESS = 32, LOOP_STEPS_BLAMED = 32 };

/* With no layout, so much of the heap is taken to be mm_init's to fill. */
enum { FIRST_BYTES = 128, END_BYTES = 16 };

static bool in_heap(const heap_mirror *m, uint64_t address)
{
    return address - m->heap_start < m->heap_size;
}

static uint64_t old_size(const heap_mirror *m)
{
    return m->op == OP_INIT ? 0 : trace_old_size(m->trace, m->op);
}

static void suspect_address(breach *b, const heap_mirror *m, uint64_t address, double weight)
{
    const call_step *load = breach_trace_address(m, address, 1);
    if (load)
        breach_suspect(b, load->source.frame, weight);
}

/* The first words of a hole are its links. Whoever made the hole should have seen to them. */
static void suspect_hole_maker(const inspection *in, breach *b, const call_step *step)
{
    const heap_mirror *m = &in->mirror;
    const heap_layout *l = &in->known->layout;
    uint64_t tag, link;
    for (uint64_t field = 0; l->understood && field < 2; field++) {
        uint64_t at = step->address - field * step->size;
        if (mirror_read(m, at - l->header, 4, &tag) && layout_size(l, tag) < m->heap_size &&
            layout_size(l, tag) > l->header &&
            !mirror_read(m, at + (1 - field) * step->size, 4, &link))
            breach_suspect(b, mirror_word(m, at - l->header).origin.frame, 1.3);
    }
}

/* Either the address is wrong, or a store is missing, which would have stood next to these. */
static void check_load(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    uint64_t address = step->address;
    word_origin source = step->source;
    if (source.content == HOLDS_STORE && step->size == 8)
        source = mirror_word(m, address += 4).origin;
    bool copying = mirror_op(m).kind == OP_REALLOC && m->argument &&
                   address - m->argument < old_size(m) + HARMLESS_EXCESS;
    if (source.content == HOLDS_STORE || (copying && source.content != HOLDS_COPY) ||
        (source.content == HOLDS_COPY && source.op == m->op))
        return;
    uint32_t owner = mirror_owner(m, address);
    heap_rule rule = owner == OP_NONE ? RULE_UNWRITTEN_READ : RULE_PAYLOAD_READ;
    if (in->keeps_every_call)
        tally_add(&in->dirty_sites, step->site, 1);
    bool careless = tally_count(&in->known->careless_sites, step->site) > 0;
    if (careless ? in->careless.facts.rule != RULE_NONE : inspection_has_now(in, rule))
        return;

    breach b = breach_begin(m, rule, address);
    b.facts.found = step->value;
    b.facts.owner = source.content == HOLDS_PAYLOAD ? source.op : OP_NONE;
    b.facts.block = b.facts.owner == OP_NONE ? 0 : m->addresses[source.op];
    breach_suspect(&b, mirror_frame(m, step), 1);
    for (int side = -1; rule == RULE_UNWRITTEN_READ && side <= 1; side += 2) {
        uint64_t beside = step->address + (side < 0 ? -(uint64_t)4 : step->size);
        bool is_alike = mirror_width_at(m, beside) == step->size;
        breach_suspect(&b, mirror_word(m, beside).origin.frame, is_alike ? 0.9 : 0.5);
    }
    suspect_hole_maker(in, &b, step);
    breach_suspect_recent(&b, m, 0, 0.7);
    if (m->heap_start + m->heap_size - step->address <= step->size)
        breach_suspect(&b, in->end_writer, 1.2);
    suspect_address(&b, m, step->address, 0.6);
    if (address - m->heap_start <
        (in->known->layout.understood ? in->known->layout.first : FIRST_BYTES))
        b.init_weight = 0.9F;
    b.call = in->call_count;
    if (careless)
        in->careless = b;
    else
        inspection_note(in, &b);
}

static void check_variable(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    const breach *first = &in->first[RULE_STALE_VARIABLE];
    bool leads_to_heap = shadow_covers(&m->heap, step->value);
    if (step->source.content == HOLDS_NOTHING || step->source.op != OP_NONE || step->value == 0 ||
        (first->facts.rule && (!leads_to_heap || shadow_covers(&m->heap, first->facts.found))))
        return;
    in->first[RULE_STALE_VARIABLE].facts.rule = RULE_NONE; /* a pointer outweighs a counter */
    breach b = breach_begin(m, RULE_STALE_VARIABLE, step->address);
    b.facts.found = step->value;
    breach_suspect(&b, mirror_frame(m, step), 0.7);
    b.init_weight = 1.5F;
    inspection_note(in, &b);
}

/* A struct may end with an array of one element on purpose, so only a variable's bounds count. */
static void check_index(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    call_step bounds = in->bounds;
    in->bounds = (call_step){0};
    uint64_t array = step->address - bounds.value * step->size;
    const object_variable *v = program_variable(m->program, array - m->bias);
    if (!v || v->address != array - m->bias || bounds.value * step->size < v->bytes)
        return;
    breach b = breach_begin(m, RULE_ARRAY_OVERRUN, array);
    b.facts.found = bounds.value;
    b.facts.expected = v->bytes / step->size;
    b.facts.writes = step_writes(step);
    breach_suspect(&b, mirror_frame(m, step), 1);
    breach_suspect_recent(&b, m, 1, 1.2);
    inspection_note(in, &b);
}

static void check_store(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    if (step->address + step->size > in->furthest_store.address + in->furthest_store.size)
        in->furthest_store = *step;
    if (!in->lowest_store.size || step->address < in->lowest_store.address)
        in->lowest_store = *step;
    if (in->growth.facts.rule && !in->has_written_end &&
        m->heap_start + m->heap_size - step->address <= END_BYTES) {
        in->end_writer = mirror_frame(m, step);
        in->has_written_end = true;
    }
    uint64_t address = step->address;
    uint32_t owner = mirror_owner(m, address);
    if (owner == OP_NONE && step->size <= 8)
        owner = mirror_owner(m, address += step->size - 1);
    if (owner == OP_NONE || inspection_has_now(in, RULE_PAYLOAD_STORE))
        return;
    breach b = breach_begin(m, RULE_PAYLOAD_STORE, address);
    b.facts.owner = owner;
    b.facts.block = m->addresses[owner];
    breach_suspect(&b, mirror_frame(m, step), 1);
    suspect_address(&b, m, step->address, 0.6);
    inspection_note(in, &b);
}

/* How many bytes lie between an address and the end of its block; 0 if that is not known. */
static uint64_t room_at(const inspection *in, uint64_t address)
{
    const heap_mirror *m = &in->mirror;
    const heap_layout *l = &in->known->layout;
    uint64_t tag, flags;
    if (!inspection_follows_layout(in) || !mirror_read(m, address - l->header, 4, &tag) ||
        !mirror_read(m, address - l->flag, 4, &flags) || !layout_says_used(l, flags))
        return 0;
    return layout_size(l, tag) > layout_overhead(l) ? layout_size(l, tag) - layout_overhead(l) : 0;
}

/* With no layout, the block ends at the latest where another payload or the heap does. */
static uint64_t room_of_argument(const inspection *in, uint64_t wanted)
{
    const heap_mirror *m = &in->mirror;
    const heap_walk *before = inspection_heap_before(in);
    const heap_block *b = before ? walk_find(before, &in->known->layout, m->argument) : NULL;
    uint64_t room = room_at(in, m->argument);
    if (b && b->at == m->argument && b->size - layout_overhead(&in->known->layout) > room)
        room = b->size - layout_overhead(&in->known->layout);
    if (room >= old_size(m) || inspection_follows_layout(in))
        return room >= old_size(m) ? room : wanted;
    for (room = old_size(m); room < wanted && in_heap(m, m->argument + room) &&
                             mirror_owner(m, m->argument + room) == OP_NONE;)
        room += 4;
    return room;
}

static void check_copy(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    bool of_argument = m->argument && step->value == m->argument;
    breach b = breach_begin(m, RULE_COPY_OVERRUN, 0);
    b.facts.found = step->size;
    b.facts.other = step->value;
    b.facts.block = step->address;
    breach_suspect(&b, mirror_frame(m, step), 1);
    breach_suspect_recent(&b, m, 1, 0.3);
    breach_suspect_reader(&b, m, m->argument - 8, 0.8);
    if (of_argument || step->size > in->last_copy.size)
        in->last_copy = *step;

    /* In a slide over the old block, the new one has no header yet. */
    bool overlaps = step->address != step->value && (step->address - step->value < step->size ||
                                                     step->value - step->address < step->size);
    uint64_t to_room = of_argument && !overlaps ? room_at(in, step->address) : 0;
    uint64_t from_room = of_argument ? room_of_argument(in, step->size) : step->size;
    b.facts.writes = to_room >= mirror_op(m).size && step->size > to_room && to_room > 0;
    b.facts.expected = b.facts.writes ? to_room : from_room;
    if (b.facts.writes || step->size > from_room + HARMLESS_EXCESS)
        inspection_note(in, &b);
    b.facts.rule = RULE_COPY_OVERLAP;
    uint64_t apart =
        step->address > step->value ? step->address - step->value : step->value - step->address;
    if (overlaps && step->kind == EVENT_COPY && (!of_argument || apart < old_size(m)))
        inspection_note(in, &b);
}

/* The first header that malloc writes is that of the block which its search chose. */
static void check_fit(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    const heap_layout *l = &in->known->layout;
    const heap_walk *before = inspection_heap_before(in);
    const heap_block *chosen = before ? walk_find(before, l, step->address) : NULL;
    if (!chosen || chosen->at - l->header != step->address)
        return;
    in->has_stored = true;
    bool claims = layout_says_used(l, step->value) && l->flag == l->header;
    bool is_flag_only = chosen->used && layout_size(l, step->value & UINT32_MAX) == chosen->size &&
                        step->value != mirror_word(m, step->address).value;
    if (!claims || is_flag_only || in->growth.facts.rule ||
        (!chosen->used && chosen->size >= mirror_op(m).size + layout_overhead(l)))
        return;
    breach b = breach_begin(m, RULE_BAD_FIT, step->address);
    b.facts.block = chosen->at;
    b.facts.found = chosen->size;
    b.facts.owner = chosen->live;
    b.facts.target = chosen->used ? TARGET_LIVE : TARGET_HOLE;
    /* A search that asked for too little is not at fault; one that passed over the request is. */
    bool was_enough = layout_size(l, step->value & UINT32_MAX) <= chosen->size && !chosen->used;
    const call_step *looked = NULL;
    for (uint32_t back = 0; back < mirror_step_count(m); back++)
        if (mirror_step(m, back)->kind == EVENT_LOAD &&
            mirror_step(m, back)->address == step->address)
            looked = mirror_step(m, back);
    if (looked)
        breach_suspect(&b, mirror_frame(m, looked), was_enough ? 1 : 1.4);
    inspection_suspect_opening(in, &b, was_enough ? 1 : 0.3);
    inspection_note(in, &b);
}

static void note_growth(inspection *in, const call_step *step)
{
    heap_mirror *m = &in->mirror;
    in->growth = breach_begin(m, RULE_BAD_INCREMENT, 0);
    in->growth.facts.found = step->value;
    in->has_written_end = false;
    in->was_refused = step->size == m->heap_size && step->value != 0;
    breach_suspect(&in->growth, mirror_frame(m, step), 1);
    breach_suspect_recent(&in->growth, m, 1, 0.8);
}

void deeds_check_step(inspection *in, const call_step *step)
{
    if (step->kind == EVENT_BOUNDS)
        in->bounds = *step;
    else if (step->kind == EVENT_GROW)
        note_growth(in, step);
    else if (in->bounds.kind == EVENT_BOUNDS && step->size > 0 && step->region != REGION_HEAP &&
             step->kind <= EVENT_STORE)
        check_index(in, step);
    if (step->kind == EVENT_LOAD && step->region == REGION_VARIABLES)
        check_variable(in, step);
    if (step->kind == EVENT_COPY || step->kind == EVENT_MOVE)
        check_copy(in, step);
    if (step->region != REGION_HEAP || step->size == 0)
        return;
    if (step->kind == EVENT_LOAD)
        check_load(in, step);
    if (step->kind == EVENT_STORE && !in->has_stored && mirror_op(&in->mirror).kind == OP_ALLOC)
        check_fit(in, step);
    if (step_writes(step))
        check_store(in, step);
}

void deeds_check_call(inspection *in)
{
    heap_mirror *m = &in->mirror;
    const call_step *stray =
        in->lowest_store.address < m->heap_start ? &in->lowest_store : &in->furthest_store;
    if (stray->size == 0 ||
        (in_heap(m, stray->address) && in_heap(m, stray->address + stray->size - 1)))
        return;
    breach b = breach_begin(m, RULE_STRAY_STORE, stray->address);
    b.facts.expected = m->heap_size;
    breach_suspect(&b, mirror_frame(m, stray), 1);
    if (in->growth.facts.rule)
        breach_suspect(&b, in->growth.leads[0].frame, 0.7);
    inspection_note(in, &b);
}

static void check_pointer(inspection *in)
{
    heap_mirror *m = &in->mirror;
    const call_step *last = mirror_step(m, 0);
    bool copies = last->kind == EVENT_COPY || last->kind == EVENT_MOVE;
    uint64_t address = copies && last->region == REGION_HEAP ? last->value : last->address;
    if (last->kind < EVENT_LOAD || in_heap(m, address) || shadow_covers(&m->variables, address))
        return;
    const call_step *load = breach_trace_address(m, address, 1);
    breach b = breach_begin(m, RULE_BAD_POINTER, load ? load->address : 0);
    b.facts.other = address;
    b.facts.writes = step_writes(last) && address == last->address;
    breach_suspect(&b, mirror_frame(m, last), 1);
    if (load) {
        b.facts.found = load->value;
        b.facts.source = load->source;
        b.facts.owner = load->source.content == HOLDS_PAYLOAD ? load->source.op : OP_NONE;
        breach_suspect(&b, load->source.frame, load->value == 0 ? 0.4 : 0.9);
        breach_suspect(&b, mirror_frame(m, load), 0.6);
        b.init_weight =
            load->region == REGION_VARIABLES && load->source.content == HOLDS_NOTHING ? 1.5F : 0;
    }
    breach_suspect_recent(&b, m, 0, load ? 0.4 : 0.9);
    inspection_note(in, &b);
}

static void check_preserved(inspection *in)
{
    heap_mirror *m = &in->mirror;
    const call_step *copy = &in->last_copy;
    uint64_t needed = old_size(m) < mirror_op(m).size ? old_size(m) : mirror_op(m).size;
    bool is_right = copy->value == m->argument && copy->address == m->result;
    if (m->result == m->argument || (is_right && copy->size >= needed) ||
        (copy->size == 0 && mirror_is_fresh(m, mirror_word(m, m->result + needed / 2).origin)))
        return;
    breach b = breach_begin(m, RULE_SHORT_COPY, 0);
    b.facts.found = copy->size;
    b.facts.expected = needed;
    b.facts.block = copy->address;
    b.facts.other = copy->value;
    if (copy->size > 0)
        breach_suspect(&b, mirror_frame(m, copy), 1);
    breach_suspect_reader(&b, m, m->argument - 8, 0.5);
    /* What the function itself did, and called. */
    for (uint32_t back = 0; back < mirror_step_count(m); back++) {
        uint32_t frame = mirror_frame(m, mirror_step(m, back));
        const code_frame *frames = m->program->frames;
        while (frames[frames[frame].caller].caller != 0)
            frame = frames[frame].caller;
        breach_suspect(&b, frame, 0.5);
    }
    inspection_note(in, &b);
}

void deeds_check_failure(inspection *in, const finding *found)
{
    heap_mirror *m = &in->mirror;
    int signal_number = found->reply.report.code;
    if (!m->looping && m->in_call && m->step_count > 0 && found->kind == FAIL_CRASH &&
        (signal_number == SIGSEGV || signal_number == SIGBUS))
        check_pointer(in);
    if (!m->in_call && found->kind == FAIL_REALLOC)
        check_preserved(in);
    breach b = breach_begin(m, RULE_FAILING_CALL, 0);
    breach_suspect_recent(&b, m, 0, 0.8);
    for (uint32_t back = 0; m->looping && back < LOOP_STEPS_BLAMED; back++)
        if (mirror_step(m, back)->kind == EVENT_LOAD && in_heap(m, mirror_step(m, back)->value))
            breach_suspect(&b, mirror_step(m, back)->source.frame, 1); /* the links of a cycle */
    if (found->kind == FAIL_MISALIGNED || found->kind == FAIL_OVERLAP ||
        found->kind == FAIL_OUTSIDE_HEAP)
        inspection_suspect_opening(in, &b, 0.5);
    inspection_note(in, &b);
}
