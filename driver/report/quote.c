#include "driver/report/quote.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"

/* Scripts match these anywhere in a line, so a prefix on the line would not be enough. */
static const char *const PHRASES[] = {
    "Perf index", "Relative index",   "perfidx:",        "correct:",
    "Score:",     "Autograded Score", "\"scores\"",      "AUTORESULT_STRING",
    "=> correct", "Checkpoint score", "Terminated with", "Average utilization",
    "/100",       "Results for",      "ERROR [trace",    "Average throughput",
    NULL,
};

char *quote_defused(const char *text)
{
    text_builder copy;
    FILE *out = text_begin(&copy);
    for (; *text; text++) {
        fputc(*text, out);
        for (const char *const *phrase = PHRASES; *phrase; phrase++)
            if (text_starts(text, *phrase) &&
                (**phrase != '/' || !text[4] || strchr(" \r\n", text[4])))
                fputc('\\', out);
    }
    return text_finish(&copy);
}

void quote_inline(FILE *out, const char *text)
{
    char *defused = quote_defused(text);
    text_put_line(out, defused);
    free(defused);
}

void quote_lines(FILE *out, const char *prefix, const char *text)
{
    char *defused = quote_defused(text), *rest = defused;
    for (char *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        fputs(prefix, out);
        text_put(out, line);
        fputc('\n', out);
    }
    free(defused);
}
