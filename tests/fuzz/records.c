/* An allocator can write anything into the runner's records; the driver must judge them safely. */
#include "driver/report/explain.h"
#include "tests/fuzz/fuzz.h"

enum { OPS = 8 };

typedef struct {
    uint8_t strict, timed, died, limit;
    uint64_t offsets[OPS];
    heap_growth growths[OPS + 1];
    runner_report report;
} input;

static trace small_trace(void)
{
    static char text[] = "a 0 24\na 1 100\nf 0\nr 1 300\na 2 0\nf -1\na 3 5000\nf 1\n";
    FILE *in = must_have(fmemopen(text, sizeof text - 1, "r"));
    char *error, *warning;
    trace t;
    fuzz_require(trace_read(in, "t", &t, &error, &warning) && t.count == OPS);
    fclose(in);
    return t;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const failure_kind LIMITS[] = {FAIL_NONE, FAIL_HANG, FAIL_TIMEOUT, FAIL_OUTPUT};
    input in = {0};
    memcpy(&in, data, size < sizeof in ? size : sizeof in);
    uint64_t addresses[OPS + 1] = {0};
    for (int i = 0; i < OPS; i++)
        addresses[i] = in.report.heap_start + in.offsets[i];

    course c = {.alignment = 8, .heap = 1 << 16};
    run_settings settings = {.course = &c, .strict = in.strict & 1};
    allocator a = {ORIGIN_LAB, TRUST_FULL, .name = "mm.c"};
    judge_entry entry = {
        .build = {{&a, &c, DRIVER_BITS, .mode = BUILD_LINKED}, .interface = INTERFACES}};
    trace t = small_trace();
    trial judged = {&settings, &entry.build, &t, 0};
    runner_reply reply = {.report = in.report, .died = in.died & 1, .limit = LIMITS[in.limit % 4]};
    runner_process_bring_into_range(&judged, &reply.report);
    heap_log log = {reply.report.heap_start, reply.report.heap_size,   addresses, in.growths,
                    reply.report.logged,     reply.report.growth_count};

    runner_request request = {.kind = in.timed & 1 ? REQUEST_TIME : REQUEST_CHECK};
    finding found = replay_judge(&judged, &request, &reply, &log);
    if (found.kind != FAIL_NONE) {
        found.reply.report.stack.depth = 0; /* addr2line is not under test */
        evidence *against = evidence_keep(&judged, &found, diagnose_finding(&judged, &found));
        failure f = evidence_failure(against);
        explain_failure(&(explanation){&entry, &settings, &(audience){.driver = "mdriver"}},
                        against, &f);
        fuzz_require(f.line >= 1 && f.line <= OPS && *f.summary);
        failure_free(&f);
        evidence_free(against);
    }
    trace_free(&t);
    return 0;
}
