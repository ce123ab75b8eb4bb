#include "driver/heap/map.h"

#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"
#include "driver/heap/digits.h"
#include "driver/heap/log.h"

enum { SKIP_LINES = 3, CODES }; /* after the op_kinds */

char *heap_map_pack_trace(const trace *t, uint32_t ops)
{
    text_builder packed;
    FILE *out = text_begin(&packed);
    op_origin last = {0};
    for (uint32_t op = 0; op < ops; op++) {
        const trace_op *call = &t->ops[op];
        op_origin origin = t->origins[op];
        if (origin.line != last.line + 1)
            digits_put(out, digits_step(last.line + 1, origin.line) * CODES + SKIP_LINES);
        last.line = origin.line;
        uint64_t age = call->from < t->count ? op - call->from : 0;
        digits_put(out, age * CODES + call->kind);
        if (call->kind != OP_FREE)
            digits_put(out, call->size);
        if (call->kind != OP_FREE && age == 0) {
            digits_put(out, digits_step(last.id, origin.id));
            last.id = origin.id;
        }
    }
    return text_finish(&packed);
}

/*
 * A place is a step from the nearest of a few guesses, which makes most of them one character:
 * the end of the last block placed, the last place vacated, and both of those for a like size.
 */
enum { GUESSES = 4, SIZE_SLOTS = 61 };

typedef struct {
    uint64_t placed, vacated;
} recent_places;

static void put_place(FILE *out, recent_places any, recent_places alike, uint64_t place)
{
    const uint64_t guesses[GUESSES] = {any.placed, any.vacated, alike.placed, alike.vacated};
    uint64_t best = UINT64_MAX;
    for (unsigned i = 0; i < GUESSES; i++) {
        uint64_t code = digits_step(guesses[i], place) * GUESSES + i;
        best = code < best ? code : best;
    }
    digits_put(out, best + 1);
}

static char *pack_places(const trace *t, const heap_log *log, heap_map *map)
{
    uint64_t offset, bits = 16;
    for (uint32_t op = 0; op < map->ops; op++)
        bits |= heap_log_block(t, log, op, &offset) ? offset : 0;
    uint64_t unit = map->unit = 1U << __builtin_ctzll(bits);

    text_builder packed;
    FILE *out = text_begin(&packed);
    recent_places any = {0}, by_size[SIZE_SLOTS] = {{0}};
    for (uint32_t op = 0; op < map->ops; op++) {
        uint64_t size = t->ops[op].size;
        if (heap_log_block(t, log, t->ops[op].from, &offset))
            any.vacated = by_size[trace_old_size(t, op) % SIZE_SLOTS].vacated = offset / unit;
        if (heap_log_block(t, log, op, &offset)) {
            put_place(out, any, by_size[size % SIZE_SLOTS], offset / unit);
            any.placed = by_size[size % SIZE_SLOTS].placed = (offset + size + unit - 1) / unit;
        } else if (size > 0) {
            digits_put(out, 0);
        }
    }
    return text_finish(&packed);
}

static char *pack_growths(const heap_log *log, uint32_t ops)
{
    text_builder packed;
    FILE *out = text_begin(&packed);
    heap_extent extent = {0};
    for (uint32_t done = 0, last = 0; done <= ops; done++) {
        uint64_t before = extent.size;
        heap_log_size_after(log, &extent, done);
        uint64_t size = done == ops ? log->heap_size : extent.size; /* a failed call logs none */
        if (size > before) {
            digits_put(out, done - last);
            digits_put(out, size - before);
            last = done;
        }
    }
    return text_finish(&packed);
}

static void mark(heap_map *map, const trace *t, const heap_log *log, const uint32_t *ends,
                 uint32_t block, const char *role)
{
    for (unsigned i = 0; i < map->mark_count; i++)
        if (map->marks[i].block == block)
            return;
    if (block < log->logged && block < map->ops && t->ops[block].size > 0 && log->addresses[block])
        map->marks[map->mark_count++] = (map_mark){
            block, ends[block], (int64_t)(log->addresses[block] - log->heap_start), role};
}

static call_ending ending_of(const trace *t, const heap_log *log, uint32_t op)
{
    if (op >= log->logged)
        return CALL_UNFINISHED;
    return t->ops[op].size > 0 && !log->addresses[op] ? CALL_GAVE_NULL : CALL_CARRIED_OUT;
}

heap_map *heap_map_make(const trace *t, const heap_log *log, const map_fault *fault, uint32_t cells)
{
    heap_map *map = must_calloc(1, sizeof *map);
    *map = (heap_map){.ops = t->count, .heap_size = log->heap_size, .fault_op = OP_NONE};
    uint32_t *ends = trace_block_ends(t);
    if (fault) {
        map->ops = fault->last_op + 1 < t->count ? fault->last_op + 1
                                                 : t->count; /* OP_INIT + 1 wraps to 0 */
        map->fault_op = fault->op;
        if (fault->last_op < t->count)
            map->ending = ending_of(t, log, fault->last_op);
        if (map->ending != CALL_CARRIED_OUT)
            ends[t->ops[fault->last_op].from] = t->count;
        mark(map, t, log, ends, fault->victim, fault->overlapped ? "overlapped" : "damaged");
        if (fault->op < t->count) {
            mark(map, t, log, ends, fault->op, "returned");
            mark(map, t, log, ends, t->ops[fault->op].from, "argument");
        }
    }
    heap_log shown = *log;
    if (map->ops < log->logged) /* the runner went on past a wrong address */
        map->heap_size = shown.heap_size = heap_log_size_after(log, &(heap_extent){0}, map->ops);
    if (map->ops <= MAP_MAX_EXACT_OPS) {
        map->places = pack_places(t, &shown, map);
        map->growths = pack_growths(&shown, map->ops);
    }
    map->reduced = heap_map_reduce(t, &shown, ends, map->ops, cells);
    free(ends);
    return map;
}

void heap_map_free(heap_map *map)
{
    if (!map)
        return;
    free(map->places);
    free(map->growths);
    free(map->reduced.moments);
    free(map->reduced.cells);
    free(map->reduced.blocks);
    free(map);
}
