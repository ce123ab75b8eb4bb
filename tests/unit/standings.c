#include <math.h>
#include <stdlib.h>

#include "driver/result/score.h"
#include "driver/result/standings.h"
#include "tests/unit/unit.h"

static result measured(double util, double ratio)
{
    result r = {.valid = true, .util = util, .speed_ratio = ratio, .uncertainty = 0.05};
    score_parts parts = score_relative(&r);
    r.relative_index = parts.util + parts.speed;
    return r;
}

/* Seeded fields, each entry with a noise of its own. */
static bool ranks_agree_with_noise(void)
{
    enum { FIELDS = 200, COUNT = 8 };
    uint32_t state = 1;
    bool agree = true;
    for (int field = 0; field < FIELDS; field++) {
        result results[COUNT];
        for (int i = 0; i < COUNT; i++) {
            state = state * 1664525 + 1013904223;
            results[i] = measured(0.8, 1 + (state >> 24) / 200.0);
            results[i].uncertainty = (state >> 16 & 255) / 1000.0;
        }
        standing *table = standings_of(results, COUNT);
        for (const standing *a = table; a < table + COUNT; a++) {
            for (const standing *b = table; b < table + COUNT; b++) {
                double lead = log(a->result->speed_ratio / b->result->speed_ratio);
                if (lead > standings_noise(a->result, b->result))
                    agree &= a->speed_rank < b->speed_rank && a->rank < b->rank;
                else if (a != b && lead >= 0)
                    agree &= a->speed_tied && b->speed_tied && a->rank_tied && b->rank_tied;
            }
        }
        free(table);
    }
    return agree;
}

static void test_chain(void)
{
    result results[] = {measured(0.8, 1.33), measured(0.8, 1.27), measured(0.8, 1.22)};
    standing *table = standings_of(results, 3);
    const standing *last = &table[2];
    expect("a rank counts only those that are clearly better",
           table[1].rank == 1 && last->rank == 2 && last->speed_rank == 2 && last->rank_tied);
    free(table);
}

void test_standings(void)
{
    test_chain();
    expect("no two ranks contradict their noise", ranks_agree_with_noise());
    result results[] = {{.valid = false, .speed_ratio = NAN},
                        measured(0.7, 1.0),
                        measured(0.9, 2.0),
                        measured(0.9, 2.05),
                        measured(0.4, 8.0),
                        {.valid = true, .is_peer = true, .speed_ratio = 20}};
    standing *table = standings_of(results, 6);
    static const int ORDER[] = {3, 2, 1, 4, 5, 0};
    bool ordered = true;
    for (int i = 0; i < 6; i++)
        ordered &= table[i].result == &results[ORDER[i]];
    expect("the order is by index, then peers, then failures", ordered);
    expect("a difference within the noise is a tie",
           table[0].rank_tied && table[1].rank == 1 && table[0].speed_rank == table[1].speed_rank);
    expect("a larger one is not", table[2].rank == 3 && !table[2].rank_tied);
    expect("both of a tie are on the frontier, with the fastest",
           table[0].frontier && table[1].frontier && table[3].frontier);
    expect("one that is beaten, and a peer, are not", !table[2].frontier && !table[4].frontier);
    free(table);
}
