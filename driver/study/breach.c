#include "driver/study/breach.h"

static const double EARLIER_CALL_SHARE = 0.15, RECENT_DECAY = 0.8;

breach breach_begin(const heap_mirror *m, heap_rule rule, uint64_t word)
{
    shadow_word held = mirror_word(m, word);
    return (breach){.facts = {rule, m->op, m->argument, word, held.origin, held.value,
                              .owner = OP_NONE, .result = m->result},
                    .sites_before = m->ran_count,
                    .sound_op = m->op - 1};
}

void breach_suspect(breach *b, uint32_t frame, double weight)
{
    unsigned i = 0;
    while (i < b->lead_count && b->leads[i].frame != frame)
        i++;
    if (frame == 0 || i == MAX_LEADS || (i < b->lead_count && b->leads[i].weight >= weight))
        return;
    b->leads[i] = (breach_lead){frame, (float)weight, false};
    b->lead_count += i == b->lead_count;
}

void breach_suspect_itself(breach *b, uint32_t frame, double weight)
{
    breach_suspect(b, frame, weight);
    for (unsigned i = 0; i < b->lead_count; i++)
        b->leads[i].is_direct |= b->leads[i].frame == frame;
}

void breach_suspect_writer(breach *b, const heap_mirror *m, uint64_t address, double weight)
{
    word_origin origin = mirror_word(m, address).origin;
    breach_suspect(b, origin.frame, weight * (origin.op == m->op ? 1 : EARLIER_CALL_SHARE));
}

bool breach_suspect_reader(breach *b, const heap_mirror *m, uint64_t address, double weight)
{
    for (uint32_t back = 0; back < mirror_step_count(m); back++) {
        const call_step *step = mirror_step(m, back);
        if (step->kind == EVENT_LOAD && step->address == address) {
            breach_suspect(b, mirror_frame(m, step), weight);
            return true;
        }
    }
    return false;
}

void breach_suspect_recent(breach *b, const heap_mirror *m, uint32_t back, double weight)
{
    enum { MOST_FUNCTIONS = 8 };
    uint32_t callers[MOST_FUNCTIONS], count = 0;
    for (; back < mirror_step_count(m) && count < MOST_FUNCTIONS; back++) {
        const call_step *step = mirror_step(m, back);
        uint32_t known = 0;
        while (known < count && callers[known] != step->caller)
            known++;
        if (known < count)
            continue;
        callers[count++] = step->caller;
        breach_suspect(b, mirror_frame(m, step), weight);
        weight *= RECENT_DECAY;
    }
}

/* As a pointer, give or take a field; or as a size or an offset that is larger than the heap. */
const call_step *breach_trace_address(const heap_mirror *m, uint64_t address, uint32_t back)
{
    enum { FIELD_REACH = 64, LOOK_BACK = 48 };
    uint64_t mask = m->program->build.request.bits == 32 ? UINT32_MAX : UINT64_MAX;
    for (uint32_t end = back + LOOK_BACK; back < end && back < mirror_step_count(m); back++) {
        const call_step *step = mirror_step(m, back);
        if (step->kind != EVENT_LOAD || step->region == REGION_ELSEWHERE || step->size < 4)
            continue;
        uint64_t value = step->value, slack = m->heap_size + FIELD_REACH;
        if (((address - value + FIELD_REACH) & mask) <= 2 * FIELD_REACH)
            return step;
        if (value > slack && value - m->heap_start > slack &&
            (((address - value - m->heap_start + FIELD_REACH) & mask) <= slack + FIELD_REACH ||
             ((address + value - m->heap_start + FIELD_REACH) & mask) <= slack + FIELD_REACH))
            return step;
    }
    return NULL;
}
