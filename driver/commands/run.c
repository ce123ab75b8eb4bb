#include "driver/commands/commands.h"

#include "driver/trace/trace.h"

static int run(const options *given)
{
    for (size_t i = 0; i < given->trace_files.count; i++) {
        trace t = trace_load(given->trace_files.items[i]);
        printf("%s: %u operations, peak payload %s\n", t.path, (unsigned)t.count,
               text_grouped(t.peak_payload).text);
        trace_free(&t);
    }
    return STATUS_VALID;
}

const command RUN_COMMAND = {"", FOR_RUN, "-f FILE", "Read traces", "", run};
