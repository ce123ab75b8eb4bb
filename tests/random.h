/* Random numbers for tests and benches. Each source file draws the same sequence in every run. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline uint32_t random_below(uint32_t bound)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(state >> 33) % bound;
}

static inline size_t random_between(size_t least, size_t most)
{
    return least + random_below((uint32_t)(most - least + 1));
}

#endif
