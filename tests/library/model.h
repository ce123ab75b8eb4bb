/* What the tests of libmm-preload.so share: a seeded model of a heap, and a gauge of memory. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#include "preload/family.h"
#include "tests/library/cases.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */

/* libc may lack these when the program is linked. */
#pragma weak free_sized
#pragma weak free_aligned_sized
#pragma weak pvalloc
#pragma weak malloc_trim
#pragma weak mallinfo2

static const size_t MIB = 1 << 20;

/* Hides a value, so that the compiler assumes nothing about it. */
static inline uintptr_t opaque(uintptr_t value)
{
    volatile uintptr_t hidden = value;
    return hidden;
}

static inline bool is_aligned(const void *ptr, size_t alignment)
{
    return ptr && opaque((uintptr_t)ptr) % alignment == 0;
}

static inline bool is_filled(const unsigned char *ptr, int byte, size_t size)
{
    return size == 0 || (ptr[0] == byte && memcmp(ptr, ptr + 1, size - 1) == 0);
}

enum { MAPPED, RESIDENT };

static inline size_t memory_in_use(int which)
{
    size_t pages[2];
    FILE *in = fopen("/proc/self/statm", "r");
    int fields = in ? fscanf(in, "%zu %zu", &pages[MAPPED], &pages[RESIDENT]) : 0;
    assert(fields == 2);
    fclose(in);
    return pages[which] * (size_t)getpagesize();
}

/* A block's first word holds its size, and the rest one byte that follows from it. */
enum { SHARED_BLOCKS = 512 };
static _Atomic(size_t *) shared[SHARED_BLOCKS];

static inline uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static inline size_t *replace(size_t *old, uint32_t *state)
{
    size_t size = next_random(state) % 64 ? 300 : next_random(state) % 4 ? 20000 : 400000;
    size = sizeof(size_t) + next_random(state) % size;
    size_t alignment = 16, kept = old ? (size < *old ? size : *old) - sizeof *old : 0;
    int byte = old ? (int)(*old % 251) : 0;
    uint32_t how = next_random(state) % 8;
    size_t *block;
    if (how < 2) {
        block = realloc(old, size);
        assert(block && is_filled((unsigned char *)(block + 1), byte, kept));
    } else {
        free(old);
        alignment <<= how == 2 ? next_random(state) % 10 : 0;
        block = how == 2 ? memalign(alignment, size) : how == 3 ? calloc(1, size) : malloc(size);
        assert(block && (how != 3 || is_filled((unsigned char *)block, 0, size)));
    }
    assert(is_aligned(block, alignment) && malloc_usable_size(block) >= size);
    size = malloc_usable_size(block);
    memset(block, (int)(size % 251), size);
    *block = size;
    return block;
}

/* Blocks pass between all who call this. No call that succeeds may change errno. */
static inline void churn(uint32_t seed, int steps)
{
    while (steps-- > 0) {
        _Atomic(size_t *) *slot = &shared[next_random(&seed) % SHARED_BLOCKS];
        size_t *old = atomic_exchange(slot, NULL);
        assert(!old ||
               is_filled((unsigned char *)(old + 1), (int)(*old % 251), *old - sizeof *old));
        errno = EDOM;
        free(atomic_exchange(slot, replace(old, &seed)));
        assert(errno == EDOM);
    }
}

static inline void churn_end(void)
{
    for (int i = 0; i < SHARED_BLOCKS; i++)
        free(atomic_exchange(&shared[i], NULL));
}

/* Blocks of one size, written in full. */
typedef struct {
    unsigned char **blocks;
    size_t count, size;
} pile;

static inline pile pile_up(size_t total, size_t size)
{
    pile made = {calloc(total / size + 1, sizeof *made.blocks), total / size + 1, size};
    for (size_t i = 0; i < made.count; i++)
        made.blocks[i] = memset(malloc(size), 9, size);
    return made;
}

static inline pile pile_shuffle(pile p)
{
    uint32_t seed = 1;
    for (size_t i = 1; i < p.count; i++) {
        size_t other = next_random(&seed) % i;
        unsigned char *block = p.blocks[i];
        p.blocks[i] = p.blocks[other];
        p.blocks[other] = block;
    }
    return p;
}

static inline void pile_free(pile p)
{
    for (size_t i = 0; i < p.count; i++) {
        assert(is_filled(p.blocks[i], 9, p.size));
        free(p.blocks[i]);
    }
    free(p.blocks);
}

/* NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */

#endif
