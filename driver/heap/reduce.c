/* Reduces a replay of any length to a grid: evenly spaced moments by even bands of address. */
#include "driver/heap/map.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"
#include "driver/heap/digits.h"
#include "driver/heap/log.h"

/* A cell is 0 if empty, else FILL_LEVELS * (1 + mean log2 of size) + how full it is. */
enum { FILL_LEVELS = 16, CELLS_FOR_EACH_BLOCK = 64, AREA_RANKS = 4 * 100 };

typedef struct {
    uint64_t bytes, weighted; /* each byte weighs the log2 of its block's size */
    uint32_t cell;            /* as last written */
} band;

typedef struct {
    const trace *trace;
    const heap_log *log;
    const uint32_t *ends;
    uint32_t ops;
    reduced_map map;
    band *bands;
    uint64_t live;
    uint32_t unchanged; /* cells since the last one written */
} reducer;

/* `sign` is 1 to add the block, or its negation to take it away. */
static void tally(reducer *r, uint32_t block, uint64_t sign)
{
    uint64_t from, height = r->map.row_bytes;
    if (!heap_log_block(r->trace, r->log, block, &from))
        return;
    uint64_t size = r->trace->ops[block].size, end = from + size;
    uint64_t weight = (uint64_t)(63 - __builtin_clzll(size));
    r->live += sign * size;
    for (uint64_t row = from / height; from < end; row++) {
        uint64_t to = (row + 1) * height < end ? (row + 1) * height : end;
        r->bands[row].bytes += sign * (to - from);
        r->bands[row].weighted += sign * (to - from) * weight;
        from = to;
    }
}

static uint32_t cell_of(const band *b, uint64_t row_bytes)
{
    if (b->bytes == 0)
        return 0;
    uint64_t level = b->bytes < row_bytes ? b->bytes * FILL_LEVELS / row_bytes : FILL_LEVELS - 1;
    uint64_t magnitude = (b->weighted + b->bytes / 2) / b->bytes % 63;
    return (uint32_t)(FILL_LEVELS * (1 + magnitude) + level);
}

static void put_column(reducer *r, FILE *out)
{
    for (band *b = r->bands; b < r->bands + r->map.rows; b++) {
        uint32_t cell = cell_of(b, r->map.row_bytes);
        if (cell == b->cell) {
            r->unchanged++;
            continue;
        }
        digits_put(out, r->unchanged);
        digits_put(out, b->cell = cell);
        r->unchanged = 0;
    }
}

/* Evenly spaced, except that the peak takes the place of the column that it falls in. */
static uint32_t moment_of(const reducer *r, uint32_t column)
{
    uint64_t start = (uint64_t)r->ops * column / r->map.columns;
    uint64_t end = (uint64_t)r->ops * (column + 1) / r->map.columns;
    uint32_t peak = r->trace->peak_op + 1;
    return start < peak && peak < end && end < r->ops ? peak : (uint32_t)end;
}

static void pack_grid(reducer *r)
{
    text_builder moments, cells;
    text_begin(&moments);
    text_begin(&cells);
    heap_extent extent = {0};
    for (uint32_t column = 0, op = 0; column < r->map.columns; column++) {
        for (uint32_t moment = moment_of(r, column); op < moment; op++) {
            uint32_t argument = r->trace->ops[op].from;
            if (r->ends[argument] == op)
                tally(r, argument, UINT64_MAX);
            tally(r, op, 1);
        }
        digits_put(moments.out, op);
        digits_put(moments.out, r->live);
        digits_put(moments.out,
                   op == r->ops ? r->log->heap_size : heap_log_size_after(r->log, &extent, op));
        put_column(r, cells.out);
    }
    r->map.moments = text_finish(&moments);
    r->map.cells = text_finish(&cells);
}

static uint32_t end_of(const reducer *r, uint32_t block)
{
    return r->ends[block] < r->ops ? r->ends[block] : r->ops;
}

/* Rises with the area that the block covers on the map; 0 if it has no place there. */
static uint32_t area_rank(const reducer *r, uint32_t block, uint64_t *offset)
{
    if (!heap_log_block(r->trace, r->log, block, offset))
        return 0;
    double area = (double)r->trace->ops[block].size * (end_of(r, block) - block);
    return 1 + (uint32_t)(4 * log2(area));
}

static void pack_largest(reducer *r, uint32_t room)
{
    uint32_t counts[AREA_RANKS] = {0}, cutoff = AREA_RANKS - 1, above = 0;
    uint64_t offset = 0;
    for (uint32_t block = 0; block < r->ops; block++)
        counts[area_rank(r, block, &offset)]++;
    while (cutoff > 1 && above + counts[cutoff] <= room)
        above += counts[cutoff--];

    text_builder packed;
    FILE *out = text_begin(&packed);
    uint64_t due = 0; /* spreads the room that is left over the blocks at the cutoff */
    for (uint32_t block = 0; block < r->ops; block++) {
        uint32_t rank = area_rank(r, block, &offset), end = end_of(r, block);
        if (rank < cutoff || (rank == cutoff && (due += room - above) < counts[cutoff]))
            continue;
        due -= rank == cutoff ? counts[cutoff] : 0;
        const op_origin *origins = r->trace->origins;
        digits_put(out, block);
        digits_put(out, end - block);
        digits_put(out, offset);
        digits_put(out, r->trace->ops[block].size);
        digits_put(out, origins[block].id);
        digits_put(out, origins[block].line);
        digits_put(out, end < r->ops ? origins[end].line : 0);
    }
    r->map.blocks = text_finish(&packed);
}

reduced_map heap_map_reduce(const trace *t, const heap_log *log, const uint32_t *ends, uint32_t ops,
                            uint32_t cells)
{
    reducer r = {.trace = t, .log = log, .ends = ends, .ops = ops};
    r.map.rows = (uint32_t)ceil(sqrt(cells * 0.75));
    r.map.columns = cells / r.map.rows < ops ? cells / r.map.rows : ops + (ops == 0);
    r.map.row_bytes = log->heap_size / r.map.rows + 1;
    r.bands = must_calloc(r.map.rows, sizeof *r.bands);
    pack_grid(&r);
    pack_largest(&r, cells / CELLS_FOR_EACH_BLOCK);
    free(r.bands);
    return r.map;
}
