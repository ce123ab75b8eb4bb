/* What the libFuzzer harnesses share. tests/fuzz/run.sh builds and runs them. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as file_read would give it: with a NUL after the last byte. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    return memcpy(must_calloc(size + 1, 1), data, size);
}

static inline FILE *fuzz_sink(void)
{
    static FILE *sink;
    return sink ? sink : (sink = must_have(fopen("/dev/null", "w")));
}

static inline void fuzz_require(int holds)
{
    if (!holds)
        abort();
}

#endif
