/* Seeded logs, from nearly right to wild: the parts must sum to the heap, and the maps be bounded.
 */
#include <stdlib.h>
#include <string.h>

#include "driver/heap/map.h"
#include "driver/heap/survey.h"
#include "driver/heap/waste.h"

enum { ROUNDS = 200, MAX_OPS = 3000, IDS = 400, CELLS = 2000 };

static uint64_t state = 1;

static uint64_t below(uint64_t limit)
{
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return limit ? (state >> 20) % limit : 0;
}

static trace random_trace(void)
{
    trace_builder builder = {0};
    uint64_t largest = UINT64_C(2) << below(14);
    for (uint32_t line = 1, count = 1 + (uint32_t)below(MAX_OPS); line <= count; line++)
        free(trace_add(&builder, (op_kind)below(3), (uint32_t)below(IDS), below(largest), line));
    return trace_finish(&builder, "random.rep");
}

/* Blocks are laid end to end, but one value in `sanity` is anything at all. */
static heap_log random_log(const trace *t, uint64_t sanity)
{
    static uint64_t addresses[MAX_OPS];
    static heap_growth growths[MAX_OPS];
    heap_log log = {4096, 0, addresses, growths, t->count, t->count};
    for (uint32_t op = 0; op < t->count; op++) {
        addresses[op] = log.heap_start + log.heap_size;
        log.heap_size += (t->ops[op].size + 15) / 8 * 8;
        growths[op] = (heap_growth){.size = log.heap_size, .op = op};
        if (below(sanity) == 0)
            addresses[op] = below(2) ? state : log.heap_start + below(log.heap_size);
        if (below(sanity) == 0)
            growths[op] = (heap_growth){.size = state >> below(64), .op = (uint32_t)state};
    }
    log.heap_size = below(sanity) == 0 ? below(log.heap_size) : log.heap_size;
    log.logged = below(sanity) == 0 ? (uint32_t)below(t->count) : t->count;
    return log;
}

static bool parts_add_up(const trace *t, const heap_log *log)
{
    heap_survey s = heap_survey_take(t, log, 8, t->peak_op + 1, log->heap_size);
    const uint64_t parts[] = {s.payload, s.padding, s.overhead, s.holes, s.tail};
    uint64_t left = log->heap_size;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (__builtin_sub_overflow(left, parts[i], &left))
            return false;
    heap_waste waste = heap_waste_of(t, log, 8);
    free(waste.evidence);
    uint64_t forced = waste.payload + waste.padding, least = trace_least_heap(t, 8);
    return left == 0 && forced + waste.overhead + waste.holes <= log->heap_size &&
           forced == (least < log->heap_size ? least : log->heap_size) &&
           s.payload <= t->peak_payload;
}

static bool map_is_bounded(const trace *t, const heap_log *log)
{
    map_fault fault = {.op = (uint32_t)below(t->count + 1), .overlapped = true};
    fault.last_op = fault.op;
    fault.victim = (uint32_t)below(2 * t->count);
    heap_map *map = heap_map_make(t, log, &fault, CELLS);
    const reduced_map *small = &map->reduced;
    size_t bytes = strlen(small->moments) + strlen(small->cells) + strlen(small->blocks);
    heap_map_free(map);
    return bytes <= (size_t)CELLS * MAP_CELL_BYTES;
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        trace t = random_trace();
        heap_log log = random_log(&t, UINT64_C(1) << below(16));
        bool holds = parts_add_up(&t, &log) && map_is_bounded(&t, &log);
        trace_free(&t);
        if (!holds)
            return printf("round %d\n", round);
    }
    return 0;
}
