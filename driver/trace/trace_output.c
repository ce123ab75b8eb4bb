#include "driver/trace/trace_output.h"

#include <stdlib.h>

#include "driver/base/text.h"
#include "driver/trace/trace.h"

static bool is_written_form(FILE *in, const trace *t)
{
    text_builder written;
    trace_write(text_begin(&written), t);
    char *text = text_finish(&written);
    const char *next = text;
    rewind(in);
    while (*next && getc_unlocked(in) == *next)
        next++;
    bool same = !*next && getc_unlocked(in) == EOF;
    free(text);
    return same;
}

/* The classic format has no room for a mark, but few others put the exact peak in the header. */
static bool is_our_trace(const char *path)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return false;
    trace t;
    char *error, *warning;
    bool ours = trace_read(in, path, &t, &error, &warning) && is_written_form(in, &t);
    trace_free(&t);
    free(error);
    free(warning);
    fclose(in);
    return ours;
}

const output_kind TRACE_OUTPUT = {"a trace as mdriver wrote it", is_our_trace};
