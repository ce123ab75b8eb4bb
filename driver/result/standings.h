/*
 * Ranks the results of one comparison. A rank is 1 + the number that are better by more than the
 * timing's noise. So no result ranks below another without cause, or level with one that beats it.
 */
#ifndef RESULT_STANDINGS_H
#define RESULT_STANDINGS_H

#include "driver/result/result.h"

typedef struct {
    const result *result;
    unsigned rank;              /* by relative index; 0 for one that has none, or a failure */
    unsigned speed_rank;        /* by steps if any were counted; 0 for one that has no speed */
    bool rank_tied, speed_tied; /* some other is within the noise of it */
    bool frontier; /* no other is as dense and clearly faster, or denser and faster at all */
} standing;

/* Best first, then peers, then failures. Allocated. */
standing *standings_of(const result *results, size_t count);

/* How far the logarithm of one speed over the other can be from 0 through noise alone. */
double standings_noise(const result *a, const result *b);

#endif
