/*
 * Stand-ins for the C library's string and sorting functions, which redirect.h leads to. Each tells
 * the observer what it cost. They are written out so that the cost is the same under every library,
 * and so that the runner imports no more names than an allocator may define.
 */
#include "runner/internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int comparison(const void *, const void *);

static void spend(uintptr_t code, uint64_t steps)
{
    if (runner_now.observer.library)
        runner_now.observer.library(code, steps);
}

/* How many bytes come before the first `byte` or `other`; at most `limit`. */
static size_t length_before(uintptr_t code, const void *bytes, int byte, int other, size_t limit)
{
    const unsigned char *at = bytes;
    size_t length = 0;
    while (length < limit && at[length] != (unsigned char)byte &&
           at[length] != (unsigned char)other)
        length++;
    spend(code, length / BYTES_PER_STEP);
    return length;
}

static int compare_bytes(uintptr_t code, const void *left, const void *right, size_t limit,
                         bool as_text)
{
    const unsigned char *a = left, *b = right;
    size_t same = 0;
    while (same < limit && a[same] == b[same] && (a[same] || !as_text))
        same++;
    spend(code, same / BYTES_PER_STEP);
    return same < limit ? a[same] - b[same] : 0;
}

static void *find_last(uintptr_t code, const void *bytes, int byte, size_t size)
{
    const unsigned char *at = bytes;
    size_t left = size;
    while (left > 0 && at[left - 1] != (unsigned char)byte)
        left--;
    spend(code, (size - left) / BYTES_PER_STEP);
    return left ? (void *)(at + left - 1) : NULL;
}

static void *find_run(uintptr_t code, const char *bytes, size_t size, const void *run,
                      size_t length)
{
    for (size_t at = 0; length <= size && at <= size - length; at++)
        if (compare_bytes(code, bytes + at, run, length, false) == 0)
            return (void *)(bytes + at);
    return NULL;
}

static size_t text_length(uintptr_t code, const char *text)
{
    return length_before(code, text, 0, 0, SIZE_MAX);
}

/* How many characters come before the first that is, or is not, in the set. */
static size_t span(uintptr_t code, const char *text, const char *set, bool inside)
{
    size_t length = 0;
    while (text[length] &&
           (set[length_before(code, set, text[length], 0, SIZE_MAX)] != 0) == inside)
        length++;
    return length;
}

/* Returns the end of the copy. */
static char *copy_bytes(uintptr_t code, void *to, const void *from, size_t size)
{
    if (runner_now.observer.copy)
        runner_now.observer.copy(code, (uintptr_t)to, (uintptr_t)from, size, true);
    return (char *)memmove(to, from, size) + size;
}

static void clear_bytes(uintptr_t code, void *to, size_t size)
{
    if (runner_now.observer.fill)
        runner_now.observer.fill(code, (uintptr_t)to, 0, size);
    memset(to, 0, size);
}

/* Returns the place of the terminator. */
static char *copy_text(uintptr_t code, char *to, const char *from, size_t limit)
{
    char *end = copy_bytes(code, to, from, length_before(code, from, 0, 0, limit));
    clear_bytes(code, end, 1);
    return end;
}

HOOK(void *instrumented_memchr(const void *bytes, int byte, size_t size))
{
    size_t length = length_before(CALLER, bytes, byte, byte, size);
    return length < size ? (char *)bytes + length : NULL;
}

HOOK(void *instrumented_rawmemchr(const void *bytes, int byte))
{
    return (char *)bytes + length_before(CALLER, bytes, byte, byte, SIZE_MAX);
}

HOOK(void *instrumented_memrchr(const void *bytes, int byte, size_t size))
{
    return find_last(CALLER, bytes, byte, size);
}

HOOK(int instrumented_memcmp(const void *left, const void *right, size_t size))
{
    return compare_bytes(CALLER, left, right, size, false);
}

HOOK(void *instrumented_memmem(const void *bytes, size_t size, const void *run, size_t length))
{
    return find_run(CALLER, bytes, size, run, length);
}

HOOK(void *instrumented_mempcpy(void *to, const void *from, size_t size))
{
    return copy_bytes(CALLER, to, from, size);
}

HOOK(void instrumented_bcopy(const void *from, void *to, size_t size))
{
    copy_bytes(CALLER, to, from, size);
}

HOOK(void instrumented_bzero(void *to, size_t size))
{
    clear_bytes(CALLER, to, size);
}

HOOK(size_t instrumented_strlen(const char *text))
{
    return text_length(CALLER, text);
}

HOOK(size_t instrumented_strnlen(const char *text, size_t limit))
{
    return length_before(CALLER, text, 0, 0, limit);
}

HOOK(char *instrumented_strchr(const char *text, int byte))
{
    text += length_before(CALLER, text, byte, 0, SIZE_MAX);
    return *text == (char)byte ? (char *)text : NULL;
}

HOOK(char *instrumented_strrchr(const char *text, int byte))
{
    return find_last(CALLER, text, byte, text_length(CALLER, text) + 1);
}

HOOK(int instrumented_strcmp(const char *left, const char *right))
{
    return compare_bytes(CALLER, left, right, SIZE_MAX, true);
}

HOOK(int instrumented_strncmp(const char *left, const char *right, size_t limit))
{
    return compare_bytes(CALLER, left, right, limit, true);
}

HOOK(char *instrumented_strstr(const char *text, const char *run))
{
    return find_run(CALLER, text, text_length(CALLER, text), run, text_length(CALLER, run));
}

HOOK(size_t instrumented_strspn(const char *text, const char *set))
{
    return span(CALLER, text, set, true);
}

HOOK(size_t instrumented_strcspn(const char *text, const char *set))
{
    return span(CALLER, text, set, false);
}

HOOK(char *instrumented_strpbrk(const char *text, const char *set))
{
    text += span(CALLER, text, set, false);
    return *text ? (char *)text : NULL;
}

HOOK(char *instrumented_stpcpy(char *to, const char *from))
{
    return copy_text(CALLER, to, from, SIZE_MAX);
}

HOOK(char *instrumented_strcpy(char *to, const char *from))
{
    copy_text(CALLER, to, from, SIZE_MAX);
    return to;
}

HOOK(char *instrumented_strncpy(char *to, const char *from, size_t size))
{
    size_t length = length_before(CALLER, from, 0, 0, size);
    clear_bytes(CALLER, copy_bytes(CALLER, to, from, length), size - length);
    return to;
}

HOOK(char *instrumented_strcat(char *to, const char *from))
{
    copy_text(CALLER, to + text_length(CALLER, to), from, SIZE_MAX);
    return to;
}

HOOK(char *instrumented_strncat(char *to, const char *from, size_t limit))
{
    copy_text(CALLER, to + text_length(CALLER, to), from, limit);
    return to;
}

/* A heap checker may well format its messages with these. Each character costs a step. */
__attribute__((format(printf, 4, 0))) static int format_text(uintptr_t code, char *to, size_t size,
                                                             const char *format, va_list values)
{
    int length = vsnprintf(to, size, format, values);
    spend(code, length > 0 ? (uint64_t)length : 0);
    return length;
}

HOOK(__attribute__((format(printf, 3, 0))) int instrumented_vsnprintf(char *to, size_t size,
                                                                      const char *format,
                                                                      va_list values))
{
    return format_text(CALLER, to, size, format, values);
}

HOOK(__attribute__((format(printf, 3, 4))) int instrumented_snprintf(char *to, size_t size,
                                                                     const char *format, ...))
{
    va_list values;
    va_start(values, format);
    int length = format_text(CALLER, to, size, format, values);
    va_end(values);
    return length;
}

HOOK(__attribute__((format(printf, 2, 3))) int instrumented_sprintf(char *to, const char *format,
                                                                    ...))
{
    enum { NO_LIMIT = 1 << 27 }; /* a library may add it to `to`, which must not wrap */
    va_list values;
    va_start(values, format);
    int length = format_text(CALLER, to, NO_LIMIT, format, values);
    va_end(values);
    return length;
}

HOOK(void *instrumented_bsearch(const void *key, const void *items, size_t count, size_t size,
                                comparison *compare))
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *item = (char *)items + middle * size;
        spend(CALLER, 1);
        int order = compare(key, item);
        if (order == 0)
            return item;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

static void swap_items(uintptr_t code, char *a, char *b, size_t size)
{
    spend(code, size / BYTES_PER_STEP);
    for (size_t i = 0; i < size; i++) {
        char kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* Heapsort, which needs no memory. */
HOOK(void instrumented_qsort(void *items, size_t count, size_t size, comparison *compare))
{
    char *base = items;
    for (size_t unsifted = count / 2; count > 1;) {
        if (unsifted > 0)
            unsifted--;
        else
            swap_items(CALLER, base, base + --count * size, size);
        for (size_t parent = unsifted, child; (child = 2 * parent + 1) < count; parent = child) {
            child +=
                child + 1 < count && compare(base + child * size, base + (child + 1) * size) < 0;
            spend(CALLER, 1);
            if (compare(base + parent * size, base + child * size) >= 0)
                break;
            swap_items(CALLER, base + parent * size, base + child * size, size);
        }
    }
}
