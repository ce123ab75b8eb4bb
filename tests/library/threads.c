/*
 * What threads may expect of libmm-preload.so. With LINKED_IN, the library's sources are part of
 * this program, under other names, so that ThreadSanitizer can watch them.
 */
#include <semaphore.h>

#include "tests/library/early.h"
#include "tests/library/model.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */

#ifdef LINKED_IN
#define MM_EXTRAS
#include "mm.h"
#include "preload/lock.h"

enum { SLOWDOWN = 8 };

/* The lock keeps out a thread that would tend this one's heap. */
static void check_own_heap(void)
{
    void *block = malloc(1);
    lock_acquire();
    assert(mm_checkheap(__LINE__));
    lock_release();
    free(block);
}
#else
enum { SLOWDOWN = 1 };

static void check_own_heap(void)
{
}
#endif

/* The sanitizer's own memory would hide ours. */
static bool has_grown_less_than(size_t limit, size_t before)
{
    return SLOWDOWN > 1 || memory_in_use(RESIDENT) < before + limit;
}

static pthread_t start(void *(*work)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, work, argument);
    assert(error == 0);
    return thread;
}

static void *churn_thread(void *number)
{
    for (uint32_t i = 0; i < 50; i++) {
        churn((uint32_t)(uintptr_t)number * 100 + i, 1000 / SLOWDOWN);
        check_own_heap();
    }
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
    for (int i = 0; i < 300 / SLOWDOWN; i++)
        in_threads(churn_briefly);
    assert(has_grown_less_than(8 * MIB, before));
}

static void churn_after_fork(void)
{
    churn(9, 300);
}

static void *fork_or_churn(void *number)
{
    for (int i = 0; i < 40 / SLOWDOWN; i++) {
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

/* Piles pass from one thread to the next, who shrinks some blocks and grows others. */
static _Atomic(pile *) passed;

static void *pass_piles(void *number)
{
    uint32_t seed = (uint32_t)(uintptr_t)number;
    for (int round = 0; round < 160 / SLOWDOWN; round++) {
        size_t size = 16 + next_random(&seed) % (round % 3 ? 600 : 6000);
        pile *made = malloc(sizeof *made);
        *made = pile_up(next_random(&seed) % (2 * MIB), size);
        pile *taken = atomic_exchange(&passed, made);
        if (next_random(&seed) % 2)
            usleep(500);
        for (size_t i = 0; taken && i < taken->count; i += 7)
            taken->blocks[i] = realloc(taken->blocks[i], taken->size * (1 + i % 3));
        if (taken)
            pile_free(round % 2 ? pile_shuffle(*taken) : *taken);
        free(taken);
        churn(next_random(&seed), 100);
        if (round % 8 == 0)
            malloc_trim(0);
        struct mallinfo2 totals = mallinfo2();
        assert(totals.uordblks <= totals.arena);
        check_own_heap();
    }
    return NULL;
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* In the end every byte is accounted for, except what libc keeps for threads to come. */
static void piles(void)
{
    in_threads(do_nothing);
    size_t before = mallinfo2().uordblks;
    for (int generation = 0; generation < 2; generation++)
        in_threads(pass_piles);
    pile_free(*passed);
    free(passed);
    churn_end();
    assert(mallinfo2().uordblks == before);
}

enum { HANDOFFS = 2000 / SLOWDOWN };
static sem_t filled, emptied;
static pile handed[2];

static void *consume(void *unused)
{
    for (int i = 0; i < HANDOFFS; i++) {
        sem_wait(&filled);
        pile_free(handed[i % 2]);
        sem_post(&emptied);
    }
    return unused;
}

/* 200 MiB pass through, 100 KiB at a time. */
static void handoff(void)
{
    size_t before = memory_in_use(RESIDENT);
    sem_init(&filled, 0, 0);
    sem_init(&emptied, 0, 2);
    pthread_t consumer = start(consume, NULL);
    uint32_t seed = 1;
    for (int i = 0; i < HANDOFFS; i++) {
        sem_wait(&emptied);
        handed[i % 2] = pile_up(100 << 10, 16 + next_random(&seed) % (i % 2 ? 500 : 9000));
        sem_post(&filled);
        assert(i % 100 || has_grown_less_than(3 * MIB, before));
    }
    pthread_join(consumer, NULL);
}

static pthread_barrier_t meeting;

static void *pile_and_sleep(void *unused)
{
    handed[0] = pile_up(40 * MIB / SLOWDOWN, 500);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    churn(1, 2000);
    check_own_heap();
    return unused;
}

static void sleeping_owner(void)
{
    size_t before = memory_in_use(RESIDENT);
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t owner = start(pile_and_sleep, NULL);
    pthread_barrier_wait(&meeting);
    assert(mallinfo2().uordblks > 40 * MIB / SLOWDOWN);
    pile_free(pile_shuffle(handed[0]));
    assert(has_grown_less_than(2 * MIB, before));
    pthread_barrier_wait(&meeting);
    pthread_join(owner, NULL);
}

static void *pile_and_exit(void *unused)
{
    handed[0] = pile_up(40 * MIB / SLOWDOWN, 500);
    return unused;
}

static void dead_owner(void)
{
    size_t before = memory_in_use(RESIDENT);
    pthread_join(start(pile_and_exit, NULL), NULL);
    pile_free(pile_shuffle(handed[0]));
    assert(has_grown_less_than(2 * MIB, before));
}

static pthread_key_t late_key;

/* Runs after the library has seen the thread exit. */
static void allocate_late(void *block)
{
    free(realloc(block, 5000)); /* NOLINT(bugprone-suspicious-realloc-usage) */
}

static void *work_in_crowd(void *unused)
{
    (void)unused;
    pile blocks = pile_up(20 << 10, 100);
    pthread_setspecific(late_key, malloc(50));
    pthread_barrier_wait(&meeting);
    pile_free(blocks);
    return malloc(70);
}

/* All are alive at once, and they are more than can have a heap each. */
static void crowd(void)
{
    enum { CROWD = 1100 / SLOWDOWN / (8 / sizeof(void *)) };
    static pthread_t threads[CROWD];
    size_t before = memory_in_use(RESIDENT);
    pthread_key_create(&late_key, allocate_late);
    pthread_barrier_init(&meeting, NULL, CROWD);
    for (int wave = 0; wave < 2; wave++) {
        for (int i = 0; i < CROWD; i++)
            threads[i] = start(work_in_crowd, NULL);
        for (int i = 0; i < CROWD; i++) {
            void *result = NULL;
            pthread_join(threads[i], &result);
            assert(result);
            free(result);
        }
        /* libc keeps some stacks, and a heap that both waves have used may stay warm. */
        assert(has_grown_less_than(wave == 0 ? 6 * MIB : 16 * MIB, before));
    }
}

int main(int argc, char **argv)
{
    static const test_case CASES[] = {
        {"threads", threads},
        {"thread-exits", thread_exits},
        {"forks", forks},
        {"streams", streams},
        {"early", early},
        {"piles", piles},
        {"handoff", handoff},
        {"sleeping-owner", sleeping_owner},
        {"dead-owner", dead_owner},
        {"crowd", crowd},
        {NULL, NULL},
    };
    return run_case(CASES, argc, argv);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
