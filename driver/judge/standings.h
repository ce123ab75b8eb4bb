/* Ranks the results of one comparison. Differences within the timing's noise are ties. */
#ifndef JUDGE_STANDINGS_H
#define JUDGE_STANDINGS_H

#include "driver/judge/result.h"

typedef struct {
    const result *result;
    unsigned rank;       /* by relative index; 0 for a peer or a failure */
    unsigned speed_rank; /* 0 for a failure */
    bool rank_tied, speed_tied;
    bool frontier; /* no other is as dense and clearly faster, or denser and faster at all */
} standing;

/* Best first, then peers, then failures. Allocated. */
standing *standings_of(const result *results, size_t count);

/* Whether the two speeds, relative to libc, differ by no more than their uncertainties. */
bool standings_same_speed(const result *a, const result *b);

#endif
