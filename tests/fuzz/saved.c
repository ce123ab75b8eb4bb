/* Any bytes are refused with a message, or give results that can be compared and saved again. */
#include "driver/report/comparison.h"
#include "driver/report/json.h"
#include "tests/fuzz/fuzz.h"

static void save_and_reopen(const result *r)
{
    text_builder written;
    report_json(text_begin(&written), r);
    char *text = text_finish(&written), *error;
    saved_results again;
    fuzz_require(saved_results_parse("s", text, written.length, &again, &error));
    fuzz_require(again.count == 1 && again.results[0].trace_count == r->trace_count);
    saved_results_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size), *error = NULL;
    saved_results saved;
    if (saved_results_parse("s", text, size, &saved, &error)) {
        report_changes(fuzz_sink(), "s", saved.results, saved.count, saved.results, saved.count);
        for (size_t i = 0; i < saved.count; i++)
            save_and_reopen(&saved.results[i]);
        saved_results_free(&saved);
    } else {
        fuzz_require(text_starts(error, "s:"));
    }
    free(error);
    free(text);
    return 0;
}
