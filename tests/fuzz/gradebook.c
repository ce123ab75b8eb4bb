/* Any bytes are refused with a message, or give a gradebook that can be filled in. */
#include "driver/grade/gradebook.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static course lab = {.final = {.util_points = 60, .speed_points = 40}};
    static student students[] = {
        {.name = "doej", .id = "12", .scheme = NAMING_CANVAS, .result.perf_index = 80},
        {.name = "J", .id = "3", .scheme = NAMING_MOODLE, .result.perf_index = 70},
    };
    char *text = fuzz_text(data, size), *error = NULL;
    gradebook book;
    if (gradebook_parse("g.csv", text, size, size % 4 ? NULL : "Grade", &book, &error)) {
        fuzz_require(book.count > 0);
        graded_class graded = {&(roster){students, 2}, &(judge_settings){.course = &lab}, false};
        gradebook_fill(fuzz_sink(), fuzz_sink(), &book, &graded);
        gradebook_free(&book);
    } else {
        fuzz_require(text_starts(error, "g.csv:"));
    }
    download_name called = naming_parse(text); /* the other text that a download brings */
    fuzz_require(called.student && called.file);
    naming_free(&called);
    free(error);
    free(text);
    return 0;
}
