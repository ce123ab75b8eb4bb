/* The overlap test, on seeded random logs, against the obvious quadratic one. */
#include <stdlib.h>

#include "driver/replay/placement.h"
#include "tests/random.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 3000, OPS = 60, IDS = 12, START = 0x10000 };

static bool agrees(overlap_test test, uint32_t heap_size, unsigned *overlaps)
{
    trace_builder builder = {0};
    uint64_t addresses[OPS] = {0}, starts[IDS] = {0}, ends[IDS] = {0};
    uint32_t first_overlap = OP_NONE;
    for (uint32_t op = 0; op < OPS; op++) {
        uint32_t id = random_below(IDS),
                 size = 1 + random_below(heap_size >> (5 + random_below(5)));
        op_kind kind = !ends[id] ? OP_ALLOC : random_below(2) ? OP_FREE : OP_REALLOC;
        trace_add(&builder, kind, id, size, op + 1);
        starts[id] = ends[id] = 0;
        if (kind == OP_FREE)
            continue;
        uint64_t start = START + random_below(heap_size - size) / 8 * 8, end = start + size;
        for (int other = 0; other < IDS && first_overlap == OP_NONE; other++) {
            bool encloses = start < starts[other] && ends[other] < end;
            if (start < ends[other] && starts[other] < end && !(encloses && test == OVERLAP_EDGES))
                first_overlap = op;
        }
        addresses[op] = starts[id] = start;
        ends[id] = end;
    }
    trace t = trace_finish(&builder, "random");
    heap_log log = {START, heap_size, addresses, NULL, OPS, 0};
    misplacement found = placement_judge(&t, &log, 8, test);
    trace_free(&t);
    *overlaps += first_overlap != OP_NONE;
    return first_overlap == OP_NONE ? found.kind == FAIL_NONE
                                    : found.kind == FAIL_OVERLAP && found.op == first_overlap;
}

void test_placement(void)
{
    bool all = true;
    unsigned overlaps = 0;
    for (unsigned round = 0; round < ROUNDS; round++)
        all &=
            agrees(round % 2 ? OVERLAP_ANY : OVERLAP_EDGES, 1024U << random_below(14), &overlaps);
    expect("the overlap test agrees with the quadratic one", all);
    expect("on logs of both kinds", overlaps > ROUNDS / 20 && overlaps < ROUNDS - ROUNDS / 20);
}
