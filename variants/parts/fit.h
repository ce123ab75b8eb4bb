/* The fit policies, over any sequence of blocks. */
#ifndef PARTS_FIT_H
#define PARTS_FIT_H

#include "tags.h"

enum { GOOD_FIT_CANDIDATES = 4 };

/* A sequence runs from `first` by way of `next` until `stop`. It may include used blocks. */
typedef struct {
    block first;
    block (*next)(block);
    block stop;
} sequence;

/* Where next fit resumes: a block of the sequence, or NONE for its start. */
static block rover;

/* `b` has swallowed its neighbours, and the rover must not be left inside it. */
static inline void rover_leave_inside(block b)
{
    if (RECIPE.fit == FIT_NEXT && rover > b && rover < block_after(b))
        rover = b;
}

static inline bool fits(block b, word size)
{
    return !is_used(b) && size_of(b) >= size;
}

static inline block first_fit(sequence s, word size)
{
    for (block b = s.first; b != s.stop; b = s.next(b))
        if (fits(b, size))
            return b;
    return NONE;
}

static inline block next_fit(sequence s, word size)
{
    block resume = rover == NONE ? s.first : rover;
    block b = first_fit((sequence){resume, s.next, s.stop}, size);
    if (b == NONE)
        b = first_fit((sequence){s.first, s.next, resume}, size);
    if (b != NONE)
        rover = b;
    return b;
}

/* The smallest of the first `candidates` fits; the earliest among equals. */
static inline block best_fit(sequence s, word size, word candidates)
{
    block best = NONE;
    for (block b = s.first; b != s.stop; b = s.next(b)) {
        if (!fits(b, size))
            continue;
        if (best == NONE || size_of(b) < size_of(best))
            best = b;
        if (size_of(b) == size || --candidates == 0)
            break;
    }
    return best;
}

static inline block worst_fit(sequence s, word size)
{
    block worst = NONE;
    for (block b = s.first; b != s.stop; b = s.next(b))
        if (fits(b, size) && (worst == NONE || size_of(b) > size_of(worst)))
            worst = b;
    return worst;
}

static inline block choose_fit(sequence s, word size)
{
    switch (RECIPE.fit) {
    case FIT_NEXT:
        return next_fit(s, size);
    case FIT_BEST:
        return best_fit(s, size, UINT32_MAX);
    case FIT_GOOD:
        return best_fit(s, size, GOOD_FIT_CANDIDATES);
    case FIT_WORST:
        return worst_fit(s, size);
    default:
        return first_fit(s, size);
    }
}

static inline bool check_rover(const audit *a, sequence s)
{
    if (RECIPE.fit != FIT_NEXT || rover == NONE)
        return true;
    block b = s.first;
    while (b != s.stop && b != rover)
        b = s.next(b);
    return expect(a, b == rover, rover, "the next-fit rover is not at a block");
}

#endif
