#include "driver/report/abort_message.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"

/* A message runs from the first of these texts to the second, or to the end of its line. */
static const struct {
    const char *start, *end, *advice;
} RUN_TIME_CHECKS[] = {
    {"AddressSanitizer: ", " ", "run with --no-fork for the sanitizer's whole report"},
    {"runtime error: ", "\n", NULL},
    {"stack smashing detected", " ***",
     "the stack protector found that a local array of this function was overrun, some time before "
     "the function returned"},
    {"buffer overflow detected", " ***",
     "_FORTIFY_SOURCE stopped a library call that would have written past the end of an array"},
};

static char *message_from(const char *start, size_t least, const char *end)
{
    enum { LONGEST = 200 };
    size_t length = strcspn(start, "\n");
    const char *stop = strstr(start + least, end);
    length = stop && (size_t)(stop - start) < length ? (size_t)(stop - start) : length;
    return text_format("%.*s", length < LONGEST ? (int)length : LONGEST, start);
}

static const char *last_mention(const char *text, const char *words)
{
    const char *last = NULL;
    for (; (text = strstr(text, words)); text++)
        last = text;
    return last;
}

abort_message abort_message_in(const char *printed)
{
    for (size_t i = 0; printed && i < sizeof RUN_TIME_CHECKS / sizeof *RUN_TIME_CHECKS; i++) {
        const char *start = last_mention(printed, RUN_TIME_CHECKS[i].start);
        const char *place = last_mention(printed, " is located ");
        if (start)
            return (abort_message){
                message_from(start, strlen(RUN_TIME_CHECKS[i].start), RUN_TIME_CHECKS[i].end),
                place ? message_from(place + strlen(" is located "), 0, " defined in") : NULL,
                RUN_TIME_CHECKS[i].advice};
    }
    return (abort_message){0};
}

void abort_message_free(abort_message *message)
{
    free(message->words);
    free(message->access);
}
