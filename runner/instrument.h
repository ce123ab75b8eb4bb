/*
 * An instrumented build calls the runner at each thing it does. The hooks in instrument.c pass that
 * on to an observer. `code` is always an address within the allocator's instruction for it.
 */
#ifndef RUNNER_INSTRUMENT_H
#define RUNNER_INSTRUMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void (*block)(uintptr_t code);                   /* a basic block begins */
    void (*enter)(uintptr_t code);                   /* a function was called, from there */
    void (*leave)(uintptr_t code);                   /* and returns */
    void (*bounds)(uintptr_t code, int64_t index);   /* an array is about to be overrun */
    void (*grow)(uintptr_t code, int64_t increment); /* mem_sbrk has just answered */

    /* Each comes before the deed. Local variables are left out, unless their address is taken. */
    void (*load)(uintptr_t code, uintptr_t address, size_t size);
    void (*store)(uintptr_t code, uintptr_t address, size_t size);
    void (*copy)(uintptr_t code, uintptr_t to, uintptr_t from, size_t size, bool may_overlap);
    void (*fill)(uintptr_t code, uintptr_t to, int byte, size_t size);

    void (*library)(uintptr_t code, uint64_t steps); /* a stand-in in library.c has searched */
} runner_observer;

/* A return address less one lies within the call, and so on the caller's line. */
#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)

/* Begins a function that no header declares, since only instrumented code calls it. */
#define HOOK(declaration)                                                                          \
    declaration;                                                                                   \
    declaration

#endif
