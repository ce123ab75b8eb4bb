/* Stands in for the mutex calls, and prints how many a single-threaded program caused. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int calls;

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    (void)mutex;
    calls++;
    return 0;
}

int main(void)
{
    for (size_t size = 1; size < 1 << 26; size *= 2) {
        free(reallocarray(calloc(1, size), 2, size)); /* NOLINT: a failure leaks, harmlessly */
        free(aligned_alloc(64, size));
    }
    printf("%d locks\n", calls);
    return 0;
}
