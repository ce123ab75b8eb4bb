#include "driver/base/fatal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/progress.h"
#include "driver/base/text.h"

__attribute__((format(printf, 2, 0))) static void complain(const char *cause, const char *format,
                                                           va_list args)
{
    char message[8192];
    vsnprintf(message, sizeof message, format, args);
    progress_clear();
    fflush(stdout);
    fputs("mdriver: ", stderr);
    text_put_line(stderr, message);
    if (cause)
        fprintf(stderr, ": %s", cause);
    fputc('\n', stderr);
}

void fatal(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(NULL, format, args);
    va_end(args);
    exit(STATUS_FAULT);
}

void fatal_errno(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(strerror(errno), format, args);
    va_end(args);
    exit(STATUS_FAULT);
}

void advise(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(NULL, format, args);
    va_end(args);
}

void *must_have(void *allocated)
{
    if (!allocated)
        fatal("out of memory");
    return allocated;
}

void *must_calloc(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

void *must_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (items && (count & (count - 1)) != 0)
        return items;
    size_t bytes;
    bool fits = !__builtin_mul_overflow(count ? count : 1, count ? 2 * size : size, &bytes);
    return must_have(fits ? realloc(items, bytes) : NULL);
}
