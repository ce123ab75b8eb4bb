#include "driver/commands/commands.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config.h"
#include "driver/base/files.h"
#include "driver/base/input.h"
#include "driver/os/os.h"
#include "driver/record/transcript.h"
#include "driver/trace/trace.h"
#include "driver/trace/trace_output.h"

/* What the command reads is not known, so whatever it names counts, as in FILE or --in=FILE. */
static void note_inputs(const text_list *words)
{
    input_note("/dev/stdin");
    for (size_t i = strchr(words->items[0], '/') ? 0 : 1; i < words->count; i++) {
        const char *equals = strchr(words->items[i], '=');
        input_note(words->items[i]);
        if (equals)
            input_note(equals + 1);
    }
}

static void save(const transcript *t, const char *path)
{
    output_file file;
    transcript_write(t, output_replace(&file, path, &TRACE_OUTPUT));
    output_commit(&file);
    if (t->cut_short)
        advise("recording stopped at the limit of %s operations", text_grouped(t->ops).text);
    if (isatty(STDERR_FILENO))
        advise("wrote %s: %s operations, at most %s bytes live", path, text_grouped(t->ops).text,
               text_grouped(t->peak_payload).text);
    if (t->peak_payload > MAX_HEAP / 2)
        advise("the trace may need a larger heap, such as --heap %s",
               text_size(((t->peak_payload >> 19) + 1) << 20).text);
}

static bool take_event(void *context, const ring_event *event)
{
    transcript *t = context;
    if (!t->cut_short)
        transcript_add(t, event);
    return !t->cut_short;
}

static int record(const options *given)
{
    uint64_t op_limit = given->ops.given ? given->ops.value : TRACE_MAX_OPS;
    if (op_limit < 1 || op_limit > TRACE_MAX_OPS)
        fatal("--ops takes a number from 1 to %s", text_grouped(TRACE_MAX_OPS).text);
    if (!given->out || given->operands.count == 0)
        fatal("record needs a trace to write and a command: mdriver record -o OUT -- COMMAND...");
    note_inputs(&given->operands);
    output_claim(given->out, &TRACE_OUTPUT);

    char *scratch = scratch_make();
    char *spool = path_join(scratch, "operations");
    transcript t = {.spool = fopen(spool, "w+e"), .op_limit = (uint32_t)op_limit};
    if (!t.spool)
        fatal_errno("cannot write %s", spool);
    const char *program = given->operands.items[0];
    int status = os_record(given->operands.items, scratch, take_event, &t);

    if (t.programs == 0)
        fatal("cannot record %s, as it did not load the recorder: it is statically linked, "
              "set-user-ID, or built for another word size or libc",
              program);
    if (WIFSIGNALED(status))
        advise("%s was ended by a signal (%s)%s", program, strsignal(WTERMSIG(status)),
               t.ops > 0 ? "; the trace so far is kept" : "");
    if (t.ops > 0)
        save(&t, given->out);
    else
        advise("no trace was written: %s never called malloc, or has one of its own", program);

    transcript_free(&t);
    free(spool);
    scratch_remove(scratch);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const command RECORD_COMMAND = {
    "record",
    FOR_RECORD,
    "record [--ops N] -o OUT -- COMMAND...",
    "Write a real program's allocations as a trace",
    "Every thread and child process is recorded. The command keeps its input, output and exit\n"
    "status, and runs on to its end after --ops is reached. It must be dynamically linked.\n"
    "\n"
    "Example\n"
    "  mdriver record -o sort.rep -- sort README.md >/dev/null && mdriver -V -f sort.rep\n",
    record,
};
