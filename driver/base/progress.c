#include "driver/base/progress.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/base/text.h"

static bool showing;

static bool is_terminal(FILE *out)
{
    return isatty(fileno(out)) && !text_equal(getenv("TERM"), "dumb");
}

void progress_show(const char *doing, size_t done, size_t total, const char *item)
{
    if (!is_terminal(stderr))
        return;
    char clipped[44]; /* a line that wrapped could not be erased */
    snprintf(clipped, sizeof clipped, "%s", item);
    fprintf(stderr, "\r%s: %zu/%zu ", doing, done, total);
    text_put_line(stderr, clipped);
    fputs("\033[K", stderr);
    fflush(stderr);
    showing = true;
}

void progress_clear(void)
{
    if (showing) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    showing = false;
}

const char *colour_code(FILE *out, colour which)
{
    static const char *const CODES[] = {"\033[0m", "\033[1m", "\033[2m", "\033[31m", "\033[32m"};
    const char *refused = getenv("NO_COLOR");
    return is_terminal(out) && !(refused && *refused) ? CODES[which] : "";
}
