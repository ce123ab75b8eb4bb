#include <math.h>
#include <stdlib.h>

#include "driver/judge/score.h"
#include "driver/judge/standings.h"
#include "tests/unit/unit.h"

static result measured(double util, double ratio)
{
    result r = {.valid = true, .util = util, .speed_ratio = ratio, .uncertainty = 0.05};
    score_parts parts = score_relative(&r);
    r.relative_index = parts.util + parts.speed;
    return r;
}

void test_standings(void)
{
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
