/*
 * Numbers packed as text for the page, which history.js reads: five bits to a character, low bits
 * first, with 32 added to all but the last. No character needs escaping in JSON or HTML.
 */
#ifndef HEAP_DIGITS_H
#define HEAP_DIGITS_H

#include <stdint.h>
#include <stdio.h>

static inline void digits_put(FILE *out, uint64_t value)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; value >= 32; value /= 32)
        fputc(DIGITS[32 + value % 32], out);
    fputc(DIGITS[value], out);
}

/* to - from, with the sign in the low bit, so that a short step either way is a small number. */
static inline uint64_t digits_step(uint64_t from, uint64_t to)
{
    return to >= from ? 2 * (to - from) : 2 * (from - to) - 1;
}

#endif
