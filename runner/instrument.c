/*
 * The functions that instrumented code calls. They are ThreadSanitizer's, without its library:
 * unlike AddressSanitizer, it reports every access, those to variables too, and every call.
 * This file is not part of the driver, where a real sanitizer may need these names.
 */
#include "runner/internal.h"

#include <string.h>

#include "runner/memlib_hooks.h"

#define TELL(event, ...)                                                                           \
    (runner_now.observer.event ? runner_now.observer.event(__VA_ARGS__) : (void)0)

#define ACCESS_HOOKS(read, write, size)                                                            \
    HOOK(void read##size(void *address))                                                           \
    {                                                                                              \
        TELL(load, CALLER, (uintptr_t)address, size);                                              \
    }                                                                                              \
    HOOK(void write##size(void *address))                                                          \
    {                                                                                              \
        TELL(store, CALLER, (uintptr_t)address, size);                                             \
    }

#define COPY_HOOK(name, may_overlap)                                                               \
    HOOK(void *name(void *to, const void *from, size_t size))                                      \
    {                                                                                              \
        TELL(copy, CALLER, (uintptr_t)to, (uintptr_t)from, size, may_overlap);                     \
        return memmove(to, from, size);                                                            \
    }

#define FILL_HOOK(name)                                                                            \
    HOOK(void *name(void *to, int byte, size_t size))                                              \
    {                                                                                              \
        TELL(fill, CALLER, (uintptr_t)to, byte, size);                                             \
        return memset(to, byte, size);                                                             \
    }

/*
 * gcc hands atomic operations over as well. A runner has one thread, so they can be plain, and the
 * memory orders that follow these arguments are not read.
 */
#define UPDATE_HOOK(bits, name, result)                                                            \
    HOOK(uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t value))    \
    {                                                                                              \
        TELL(load, CALLER, (uintptr_t)at, sizeof *at);                                             \
        TELL(store, CALLER, (uintptr_t)at, sizeof *at);                                            \
        uint##bits##_t old = *at;                                                                  \
        *at = (uint##bits##_t)(result);                                                            \
        return old;                                                                                \
    }

#define SWAP_HOOK(bits, name)                                                                      \
    HOOK(int __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t *expected,            \
                                          uint##bits##_t value))                                   \
    {                                                                                              \
        TELL(load, CALLER, (uintptr_t)at, sizeof *at);                                             \
        bool matches = *at == *expected;                                                           \
        TELL(store, CALLER, (uintptr_t)(matches ? at : expected), sizeof *at);                     \
        *expected = *at;                                                                           \
        *at = matches ? value : *at;                                                               \
        return matches;                                                                            \
    }

#define ATOMIC_HOOKS(bits)                                                                         \
    HOOK(uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *at))                      \
    {                                                                                              \
        TELL(load, CALLER, (uintptr_t)at, sizeof *at);                                             \
        return *at;                                                                                \
    }                                                                                              \
    UPDATE_HOOK(bits, store, value)                                                                \
    UPDATE_HOOK(bits, exchange, value)                                                             \
    UPDATE_HOOK(bits, fetch_add, old + value)                                                      \
    UPDATE_HOOK(bits, fetch_sub, old - value)                                                      \
    UPDATE_HOOK(bits, fetch_and, old &value)                                                       \
    UPDATE_HOOK(bits, fetch_or, old | value)                                                       \
    UPDATE_HOOK(bits, fetch_xor, old ^ value)                                                      \
    SWAP_HOOK(bits, compare_exchange_strong)                                                       \
    SWAP_HOOK(bits, compare_exchange_weak)

#define SBRK_HOOK(name, type)                                                                      \
    HOOK(void *name(type increment))                                                               \
    {                                                                                              \
        void *old_break = mem_sbrk_wide(increment);                                                \
        TELL(grow, CALLER, increment);                                                             \
        return old_break;                                                                          \
    }

ACCESS_HOOKS(__tsan_read, __tsan_write, 1)
ACCESS_HOOKS(__tsan_read, __tsan_write, 2)
ACCESS_HOOKS(__tsan_read, __tsan_write, 4)
ACCESS_HOOKS(__tsan_read, __tsan_write, 8)
ACCESS_HOOKS(__tsan_read, __tsan_write, 16)
ACCESS_HOOKS(__tsan_unaligned_read, __tsan_unaligned_write, 2)
ACCESS_HOOKS(__tsan_unaligned_read, __tsan_unaligned_write, 4)
ACCESS_HOOKS(__tsan_unaligned_read, __tsan_unaligned_write, 8)
ACCESS_HOOKS(__tsan_unaligned_read, __tsan_unaligned_write, 16)

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

/* clang calls the first of each pair by itself; redirect.h leads to the other. */
COPY_HOOK(__tsan_memcpy, false)
COPY_HOOK(instrumented_memcpy, false)
COPY_HOOK(__tsan_memmove, true)
COPY_HOOK(instrumented_memmove, true)
FILL_HOOK(__tsan_memset)
FILL_HOOK(instrumented_memset)

SBRK_HOOK(instrumented_sbrk, int)
SBRK_HOOK(instrumented_sbrk_wide, intptr_t)

HOOK(void __tsan_read_range(void *address, size_t size))
{
    TELL(load, CALLER, (uintptr_t)address, size);
}

HOOK(void __tsan_write_range(void *address, size_t size))
{
    TELL(store, CALLER, (uintptr_t)address, size);
}

HOOK(void __tsan_atomic_thread_fence(void))
{
}

HOOK(void __tsan_atomic_signal_fence(void))
{
}

HOOK(void __tsan_init(void))
{
}

HOOK(void __tsan_func_entry(void *return_address))
{
    TELL(enter, (uintptr_t)return_address - 1);
}

HOOK(void __tsan_func_exit(void))
{
    TELL(leave, CALLER);
}

HOOK(void __sanitizer_cov_trace_pc(void))
{
    TELL(block, CALLER);
}

HOOK(void instrumented_bounds(void *description, intptr_t index))
{
    (void)description;
    TELL(bounds, CALLER, index);
}
