/* Ending the program with a message, and allocation that ends it on failure. */
#ifndef BASE_FATAL_H
#define BASE_FATAL_H

#include <stddef.h>

typedef enum {
    STATUS_VALID = 0,
    STATUS_WRONG = 1, /* the allocator is wrong, broke a rule or did not build */
    STATUS_FAULT = 2, /* bad usage, bad input, or a fault of the driver */
} exit_status;

/* These print one line on stderr. Arguments may hold anything: control characters are escaped. */
_Noreturn void fatal(const char *format, ...) __asm__(
    "driver_fatal") /* mm.c may have its own */ __attribute__((format(printf, 1, 2)));
_Noreturn void fatal_errno(const char *format, ...) __attribute__((format(printf, 1, 2)));
void advise(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *must_have(void *allocated) __attribute__((returns_nonnull));
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for item `count` of an array that only this function has sized, starting at NULL. */
void *must_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
