/* Programs to record. Their sizes are from 7000 to 7999, to tell them from libc's own. */
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/library/cases.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */

static const char *self;
static void *inherited[2];

static void calls(void)
{
    volatile size_t too_much = SIZE_MAX;
    void *first = malloc(7001), *second = calloc(2, 3501), *third = NULL;
    int error = posix_memalign(&third, 256, 7003);
    assert(!error && (uintptr_t)third % 256 == 0);
    assert(!malloc(too_much) && !realloc(first, too_much));
    free(realloc(first, 7004));
    free(reallocarray(second, 5, 1401));
    free(NULL);
    free(third);
    free(aligned_alloc(64, 7040));
    free(memalign(32, 7006));
    free(valloc(7007));
#ifdef __GLIBC__
    assert(!realloc(realloc(NULL, 7008), 0));
#else
    free(realloc(NULL, 7008));
#endif
    free(malloc(0));
}

static void *swap_blocks(void *number)
{
    static void *_Atomic shared;
    for (int i = 0; i < 20000; i++)
        free(atomic_exchange(&shared, realloc(malloc(7100), 7200)));
    return number;
}

static void threads(void)
{
    in_threads(swap_blocks);
}

static void use_inherited(void)
{
    free(inherited[0]);
    assert(realloc(inherited[1], 7003));
}

static void forks(void)
{
    inherited[0] = malloc(7001);
    inherited[1] = malloc(7002);
    in_child(use_inherited);
    free(inherited[1]);
    free(inherited[0]);
}

static void leak(void)
{
    assert(malloc(7002));
}

static void execs(void)
{
    assert(malloc(7001));
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    execl(self, self, "leak", (char *)NULL);
}

static void *allocate_forever(void *number)
{
    for (;;)
        free(realloc(malloc(100), 200));
    return number;
}

static void die_busy(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, allocate_forever, NULL);
    usleep(1000);
    _Exit(0);
}

/* Each child is likely to end while one of its threads holds the recorder's lock. */
static void abandoned_lock(void)
{
    for (int i = 0; i < 20; i++)
        in_child(die_busy);
    leak();
}

static void killed(void)
{
    leak();
    raise(SIGKILL);
}

static void terminated(void)
{
    leak();
    kill(getppid(), SIGTERM);
    pause();
}

static void echo(void)
{
    leak();
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
    fputs("to stderr\n", stderr);
    exit(42);
}

/* Three million operations on a sliding window of blocks; then prints the driver's memory. */
static void long_run(void)
{
    static void *window[1000];
    for (size_t i = 0; i < 1500000; i++) {
        free(window[i % 1000]);
        window[i % 1000] = malloc(1 + i % 777);
    }
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)getppid());
    FILE *in = fopen(line, "r");
    while (in && fgets(line, sizeof line, in))
        fputs(line, stdout);
}

int main(int argc, char **argv)
{
    static const test_case CASES[] = {
        {"calls", calls},   {"threads", threads},
        {"forks", forks},   {"leak", leak},
        {"execs", execs},   {"abandoned-lock", abandoned_lock},
        {"killed", killed}, {"terminated", terminated},
        {"echo", echo},     {"long-run", long_run},
        {NULL, NULL},
    };
    self = argv[0];
    return run_case(CASES, argc, argv);
}

/* NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI) */
