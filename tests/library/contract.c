/* What a program may expect of libmm-preload.so. Built without builtins, so every call is made. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/library/model.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */

static bool failed_with(const void *ptr, int error)
{
    bool as_expected = !ptr && errno == error;
    errno = 0;
    return as_expected;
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
        assert(posix_memalign(&untouched, alignment, 8) == EINVAL && failed_with(NULL, EINVAL));
    assert(untouched == &untouched);
}

static void model(void)
{
    churn(1, 100000);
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

/* A survivor at each end leaves a hole, whose pages must go back. */
static void holes(void)
{
    enum { COUNT = 800, SIZE = 50000 };
    void *blocks[COUNT];
    size_t before = memory_in_use(RESIDENT);
    for (int i = 0; i < COUNT; i++)
        blocks[i] = memset(malloc(SIZE), 5, SIZE);
    for (int i = 1; i < COUNT - 1; i++)
        free(blocks[i]);
    assert(is_filled(blocks[0], 5, SIZE) && is_filled(blocks[COUNT - 1], 5, SIZE));
    assert(memory_in_use(RESIDENT) < before + 2 * MIB);
}

static void sized(void)
{
    size_t before = mallinfo2().uordblks;
    for (size_t size = 1; size < 8 * MIB; size *= 3) {
        free_sized(malloc(size), size);
        free_aligned_sized(aligned_alloc(256, size), 256, size);
    }
    free_sized(NULL, 0);
    assert(mallinfo2().uordblks == before && mallinfo2().hblks == 0);
}

static void statistics(void)
{
    struct mallinfo2 before = mallinfo2();
    pile blocks = pile_up(MIB, 1000);
    void *mapped = malloc(40 * MIB);
    struct mallinfo2 during = mallinfo2();
    size_t added = during.uordblks - before.uordblks;
    assert(added >= MIB && added < MIB + MIB / 16);
    assert(during.arena == during.uordblks + during.fordblks && during.arena < 3 * MIB);
    assert(during.hblks == 1 && during.hblkhd >= 40 * MIB && during.hblkhd < 41 * MIB);
#ifdef __GLIBC__
    int narrow = mallinfo().uordblks; /* NOLINT(clang-diagnostic-deprecated-declarations) */
    assert((size_t)narrow == during.uordblks);
#endif
    pile_free(blocks);
    free(mapped);
    churn(3, 5000);
    churn_end();
    assert(mallinfo2().uordblks == before.uordblks && mallinfo2().hblkhd == 0);
}

/* Of every kind of block, in any order, and each time. */
static void gives_back(void)
{
    const size_t SIZES[] = {48, 1024, 5000, 100000};
    size_t before = memory_in_use(RESIDENT);
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        for (int shuffled = 0; shuffled < 2; shuffled++) {
            pile blocks = pile_up(40 * MIB, SIZES[i]);
            assert(memory_in_use(RESIDENT) > 40 * MIB);
            pile_free(shuffled ? pile_shuffle(blocks) : blocks);
            assert(memory_in_use(RESIDENT) < before + 2 * MIB);
        }
    }
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* A program that keeps needing the same memory is not made to ask the system each time. */
static void keeps(void)
{
    size_t before = memory_in_use(RESIDENT);
    for (int round = 0; round < 3; round++)
        pile_free(pile_up(8 * MIB, 200));
    long faults = page_faults();
    for (int round = 0; round < 10; round++)
        pile_free(pile_up(8 * MIB, 200));
    assert(page_faults() < faults + 100);
    assert(malloc_trim(0) == 1 && memory_in_use(RESIDENT) < before + MIB);
}

/* Too little is freed for any to go back unasked. */
static void trim(void)
{
    pile freed = pile_up(16 * MIB, 3000), kept = pile_up(24 * MIB, 3000);
    pile_free(freed);
    size_t before = memory_in_use(RESIDENT);
    errno = EDOM;
    assert(malloc_trim(0) == 1 && errno == EDOM && memory_in_use(RESIDENT) < before - 15 * MIB);
    pile_free(kept);
    churn(4, 5000);
}

static void own_break(void)
{
    churn(5, 1000);
    char *start = sbrk(0);
    for (size_t grown = 0; grown < 512 * MIB; grown += 32 * MIB)
        assert(syscall(SYS_brk, start + grown) == (long)(start + grown));
    churn(6, 1000);
}

static void do_nothing(void)
{
}

static void fork_on_signal(int number)
{
    (void)number;
    in_child(do_nothing); /* NOLINT(bugprone-signal-handler): its calls are all safe there */
}

static void signal_parent(void)
{
    kill(getppid(), SIGUSR1);
}

/* The signal often comes while the parent is still in fork. */
static void fork_in_handler(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fork_on_signal, .sa_flags = SA_RESTART},
              NULL);
    for (int i = 0; i < 200; i++)
        in_child(signal_parent);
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
        {"sized", sized},
        {"statistics", statistics},
        {"gives-back", gives_back},
        {"keeps", keeps},
        {"trim", trim},
        {"own-break", own_break},
        {"fork-in-handler", fork_in_handler},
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
