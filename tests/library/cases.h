/* A test program made of named cases: it runs the one that its argument names. */
#ifndef TESTS_CASES_H
#define TESTS_CASES_H

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *name;
    void (*run)(void);
} test_case;

enum { CASE_SECONDS = 60, THREADS = 4 };

/* `cases` ends with a NULL name. A deadlock ends in SIGALRM. */
static inline int run_case(const test_case *cases, int argc, char **argv)
{
    alarm(CASE_SECONDS);
    for (; argc == 2 && cases->name; cases++) {
        if (strcmp(cases->name, argv[1]) == 0) {
            cases->run();
            return 0;
        }
    }
    return 2;
}

/* Runs `work` in THREADS threads at once, each given its number from 1 up. */
static inline void in_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) {
        int error = pthread_create(&threads[i], NULL, work, (void *)(i + 1));
        assert(error == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Runs `work` in a child process, which must succeed. */
static inline void in_child(void (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(CASE_SECONDS);
        work();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert(child > 0 && status == 0);
}

#endif
