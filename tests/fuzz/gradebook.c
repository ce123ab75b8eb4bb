/* Any bytes are refused with a message, or give a gradebook that can be filled in. */
#include "driver/grade/gradebook.h"
#include "driver/grade/earlier.h"
#include "driver/grade/marks.h"
#include "tests/fuzz/fuzz.h"

/* The other texts that `grade` reads: a folder's names, Gradescope's metadata, earlier results. */
static void read_as_download(const char *text, size_t size)
{
    text_list names = {0};
    text_list_add_words(&names, text);
    download_name *called = naming_read_all(&names);
    for (size_t i = 0; i < names.count; i++) {
        fuzz_require(called[i].student && called[i].file);
        naming_free(&called[i]);
    }
    free(called);
    text_list_free(&names);
    submitter_list people = gradescope_submitters(text, "s");
    submitter_list_free(&people);
    fuzz_require(gradescope_arrival(text, "s").seconds > -1e6);
    earlier_class earlier;
    if (earlier_parse(text, size, &earlier))
        earlier_free(&earlier);
}

static void read_as_marks(const char *text, size_t size)
{
    static char *items[] = {"style", NULL};
    static const course lab = {.final_rubric = {.checker_points = 5,
                                                .manual_names = {items, 1},
                                                .manual_points = {10},
                                                .deadline = "",
                                                .deadline_seconds = 1e9}};
    marks_sheet sheet;
    char *error = NULL;
    if (marks_parse("m.csv", text, size, &lab, false, &sheet, &error)) {
        for (size_t i = 0; i < sheet.count; i++)
            fuzz_require(sheet.rows[i].student && sheet.rows[i].marks.manual[0].value <= 10);
        marks_free(&sheet);
    } else {
        fuzz_require(text_starts(error, "m.csv:"));
    }
    free(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static course lab = {.final = {.util_points = 60, .speed_points = 40}};
    static student students[] = {
        {.name = "doej",
         .called = "doej",
         .id = "12",
         .scheme = NAMING_CANVAS,
         .result.perf_index = 80},
        {.name = "J", .called = "J", .id = "3", .scheme = NAMING_MOODLE, .result.perf_index = 70},
    };
    char *text = fuzz_text(data, size), *error = NULL;
    gradebook book;
    if (gradebook_parse("g.csv", text, size, size % 4 ? NULL : "Grade", &book, &error)) {
        fuzz_require(book.count > 0);
        graded_class graded = {.roster = &(roster){.students = students, .count = 2},
                               .settings = &(run_settings){.course = &lab}};
        gradebook_fill(fuzz_sink(), fuzz_sink(), &book, &graded);
        gradebook_free(&book);
    } else {
        fuzz_require(text_starts(error, "g.csv:"));
    }
    read_as_download(text, size);
    read_as_marks(text, size);
    free(error);
    free(text);
    return 0;
}
