/* What a program may expect of libmm-preload.so. Built without builtins, so every call is made. */
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "tests/library/cases.h"
#include "tests/library/early.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */

#ifndef __GLIBC__
void *pvalloc(size_t size) __attribute__((weak));
#endif

static const size_t MIB = 1 << 20;

/* Hides a value, so that the compiler assumes nothing about it. */
static uintptr_t opaque(uintptr_t value)
{
    volatile uintptr_t hidden = value;
    return hidden;
}

static bool is_aligned(const void *ptr, size_t alignment)
{
    return ptr && opaque((uintptr_t)ptr) % alignment == 0;
}

static bool is_filled(const unsigned char *ptr, int byte, size_t size)
{
    return size == 0 || (ptr[0] == byte && memcmp(ptr, ptr + 1, size - 1) == 0);
}

static bool failed_with(const void *ptr, int error)
{
    bool as_expected = !ptr && errno == error;
    errno = 0;
    return as_expected;
}

enum { MAPPED, RESIDENT };

static size_t memory_in_use(int which)
{
    size_t pages[2];
    FILE *in = fopen("/proc/self/statm", "r");
    int fields = in ? fscanf(in, "%zu %zu", &pages[MAPPED], &pages[RESIDENT]) : 0;
    assert(fields == 2);
    fclose(in);
    return pages[which] * (size_t)getpagesize();
}

static void edges(void)
{
    void *first = malloc(0), *second = calloc(0, 0), *third = realloc(NULL, 0);
    assert(first && second && third && first != second && second != third);
    assert(realloc(first, 0) == NULL);
    free(NULL);
    assert(malloc_usable_size(NULL) == 0);

    size_t page = (size_t)getpagesize();
    assert(is_aligned(valloc(1), page) && is_aligned(memalign(opaque(48), 1), 64));
    assert(is_aligned(first = pvalloc(page + 1), page) && malloc_usable_size(first) >= 2 * page);
    for (size_t alignment = 1; alignment <= 64 * MIB; alignment *= 2) {
        unsigned char *ptr = aligned_alloc(alignment, 100);
        assert(is_aligned(ptr, alignment) && is_aligned(ptr, 16));
        ptr = reallocarray(memset(ptr, 7, 100), 1000, 300);
        assert(is_filled(ptr, 7, 100));
        free(ptr);
    }
}

static void errors(void)
{
    const size_t HUGE_SIZES[] = {SIZE_MAX, SIZE_MAX - 15, SIZE_MAX - 4096, SIZE_MAX / 2 + 1};
    unsigned char *small = memset(malloc(40), 1, 40), *large = memset(malloc(MIB), 2, MIB);
    void *untouched = &untouched;
    for (size_t i = 0; i < sizeof HUGE_SIZES / sizeof *HUGE_SIZES; i++) {
        size_t size = opaque(HUGE_SIZES[i]);
        assert(failed_with(malloc(size), ENOMEM) && failed_with(calloc(size, 2), ENOMEM));
        assert(failed_with(realloc(small, size), ENOMEM));
        assert(failed_with(realloc(large, size), ENOMEM));
        assert(failed_with(reallocarray(small, size, 2), ENOMEM));
        assert(failed_with(valloc(size), ENOMEM) && failed_with(pvalloc(size), ENOMEM));
        assert(failed_with(memalign(MIB, size), ENOMEM));
        assert(posix_memalign(&untouched, 64, size) == ENOMEM && failed_with(NULL, ENOMEM));
    }
    assert(is_filled(small, 1, 40) && is_filled(large, 2, MIB));
    assert(failed_with(aligned_alloc(opaque(24), 48), EINVAL));
    assert(failed_with(memalign(opaque(SIZE_MAX), 1), EINVAL));
    assert(failed_with(aligned_alloc(opaque(SIZE_MAX / 2 + 1), 1), ENOMEM));
    for (size_t alignment = 0; alignment < 4; alignment++)
        assert(posix_memalign(&untouched, alignment, 8) == EINVAL);
    assert(untouched == &untouched);
}

/* A block in the model. Its first word holds its size, and the rest one byte that follows from it.
 */
enum { SHARED_BLOCKS = 512 };
static _Atomic(size_t *) shared[SHARED_BLOCKS];

static uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static size_t *replace(size_t *old, uint32_t *state)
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
static void churn(uint32_t seed, int steps)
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

static void model(void)
{
    churn(1, 100000);
}

static void *churn_thread(void *number)
{
    churn((uint32_t)(uintptr_t)number, 50000);
    return NULL;
}

static void threads(void)
{
    in_threads(churn_thread);
}

static void *churn_briefly(void *number)
{
    churn((uint32_t)(uintptr_t)number, 300);
    return NULL;
}

static void thread_exits(void)
{
    in_threads(churn_thread);
    size_t before = memory_in_use(RESIDENT);
    for (int i = 0; i < 300; i++)
        in_threads(churn_briefly);
    assert(memory_in_use(RESIDENT) < before + 8 * MIB);
}

static void churn_after_fork(void)
{
    churn(9, 300);
}

static void *fork_or_churn(void *number)
{
    for (int i = 0; i < 40; i++) {
        if ((uintptr_t)number % 2)
            in_child(churn_after_fork);
        for (int j = 0; j < 100; j++) {
            churn((uint32_t)(i * 100 + j), 5);
            early_allocate_locked();
        }
    }
    return NULL;
}

static void fork_with_threads(void)
{
    in_threads(churn_briefly);
}

static void forks(void)
{
    in_child(churn_after_fork);
    in_threads(fork_or_churn);
    in_child(fork_with_threads);
}

static atomic_bool done_forking;

/* One thread allocates while it holds a stream, one flushes every stream, and one forks. */
static void *use_streams(void *number)
{
    for (int i = 0; (uintptr_t)number == 1 && !done_forking; i++) {
        in_child(churn_after_fork);
        done_forking = i == 100;
    }
    while ((uintptr_t)number == 2 && !done_forking)
        fflush(NULL);
    while ((uintptr_t)number == 3 && !done_forking) {
        flockfile(stdout);
        free(malloc(5000));
        funlockfile(stdout);
    }
    return NULL;
}

static void streams(void)
{
    in_threads(use_streams);
}

static void early(void)
{
    char *text = early_text();
    assert(is_aligned(text, 16) && strcmp(text, "early") == 0);
    free(text);
}

static void big_heap(void)
{
    assert(memory_in_use(MAPPED) < 64 * MIB);
    for (size_t total = 0; total < 300 * MIB; total += 100000)
        assert(malloc(100000));
}

static void large_blocks(void)
{
    size_t before = memory_in_use(RESIDENT);
    unsigned char *ptr = calloc(256, MIB);
    assert(ptr && ptr[100 * MIB] == 0 && memory_in_use(RESIDENT) < before + 8 * MIB);

    /* Copying would touch every page. */
    ptr[0] = 1;
    for (size_t size = 257 * MIB; size < 600 * MIB; size += MIB)
        assert((ptr = realloc(ptr, size)) && ptr[0] == 1); /* NOLINT: a failure ends the test */
    assert(memory_in_use(RESIDENT) < before + 8 * MIB);

    ptr = realloc(memset(ptr, 3, 48 * MIB), MIB);
    assert(is_filled(ptr, 3, MIB) && memory_in_use(RESIDENT) < before + 8 * MIB);
    free(ptr);
    for (int i = 0; i < 3; i++)
        free(memset(malloc(40 * MIB), 4, 40 * MIB));
    assert(memory_in_use(RESIDENT) < before + 8 * MIB);
}

/* The heap's holes are too small for the large block, so they must give their pages back. */
static void holes(void)
{
    enum { COUNT = 800, SIZE = 50000 };
    void *blocks[COUNT];
    size_t before = memory_in_use(RESIDENT);
    for (int i = 0; i < COUNT; i++)
        blocks[i] = memset(malloc(SIZE), 5, SIZE);
    for (int i = 1; i < COUNT; i++)
        free(blocks[i]);
    assert(memset(malloc(48 * MIB), 6, 48 * MIB) && is_filled(blocks[0], 5, SIZE));
    assert(memory_in_use(RESIDENT) < before + 56 * MIB);
}

static void exhaustion(void)
{
    size_t limit = memory_in_use(MAPPED) + 64 * MIB, total = 0;
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
    void **chain = NULL;
    for (void **block; (block = malloc(30000)); total += 30000) {
        *block = chain;
        chain = block;
    }
    assert(errno == ENOMEM && total > 48 * MIB);
    for (void **next; chain; chain = next) {
        next = *chain;
        free(chain);
    }
    assert(malloc(30000));
}

static void invalid_free(void)
{
    _Alignas(16) char local[64] = {0};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    free((void *)opaque((uintptr_t)(local + 32)));
}

int main(int argc, char **argv)
{
    static const test_case CASES[] = {
        {"edges", edges},
        {"errors", errors},
        {"model", model},
        {"threads", threads},
        {"thread-exits", thread_exits},
        {"forks", forks},
        {"streams", streams},
        {"early", early},
        {"big-heap", big_heap},
        {"large-blocks", large_blocks},
        {"holes", holes},
        {"exhaustion", exhaustion},
        {"invalid-free", invalid_free},
        {NULL, NULL},
    };
    return run_case(CASES, argc, argv);
}

/* NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */
