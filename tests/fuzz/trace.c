/* Any bytes are refused with a message, or give a trace that survives being written and read. */
#include "driver/trace/trace.h"
#include "driver/base/text.h"
#include "tests/fuzz/fuzz.h"

static bool parse(char *text, size_t size, trace *t)
{
    FILE *in = must_have(fmemopen(text, size, "r"));
    char *error, *warning;
    bool fine = trace_read(in, "t", t, &error, &warning);
    fuzz_require(fine ? !error : text_starts(error, "t:"));
    free(error);
    free(warning);
    fclose(in);
    return fine;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    trace first, second;
    if (size > 0 && parse(text, size, &first)) {
        text_builder written;
        trace_write(text_begin(&written), &first);
        char *again = text_finish(&written);
        fuzz_require(parse(again, written.length, &second) && second.count == first.count &&
                     memcmp(first.ops, second.ops, first.count * sizeof *first.ops) == 0);
        fuzz_require(trace_least_heap(&first, 16) >= first.peak_payload);
        trace_free(&first);
        trace_free(&second);
        free(again);
    }
    free(text);
    return 0;
}
