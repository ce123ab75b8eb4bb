/* Any bytes are refused with a message, or give a course whose formula can be applied. */
#include "driver/course/course.h"
#include "driver/result/score.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size), *error = NULL;
    course c;
    if (course_parse("p.course", text, size, &c, &error)) {
        trace_result t = {.weight = WEIGHT_BOTH,
                          .valid = true,
                          .util = 0.7,
                          .ops = 5000,
                          .steps = 400000,
                          .secs = 0.001,
                          .libc_secs = 0.00025};
        result r = {.traces = &t, .trace_count = 1};
        score_result(&r, &c, false);
        fuzz_require(r.valid && r.perf_index >= 0 && r.perf_index <= score_full_marks(&c, false));
        fuzz_require(c.alignment == 8 || c.alignment == 16);
        course_free(&c);
    } else {
        fuzz_require(text_starts(error, "p.course:"));
    }
    free(error);
    free(text);
    return 0;
}
