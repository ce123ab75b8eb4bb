/* Any bytes are refused with a message, or give a course whose formula can be applied. */
#include "driver/course/course.h"
#include "driver/result/score.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size), *error = NULL;
    course c;
    if (course_parse("p.course", text, size, &c, &error)) {
        result r = {.valid = true, .util = 0.7, .kops = 5000, .libc_kops = 20000};
        score_parts parts = score_by_formula(&r, &c.final);
        fuzz_require(parts.util + parts.speed >= 0 &&
                     parts.util + parts.speed <= formula_points(&c.final));
        fuzz_require(c.alignment == 8 || c.alignment == 16);
        course_free(&c);
    } else {
        fuzz_require(text_starts(error, "p.course:"));
    }
    free(error);
    free(text);
    return 0;
}
