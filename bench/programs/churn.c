/* churn THREADS LARGEST: the worst case for one lock, threads that do nothing but allocate. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 64, STEPS = 2 * 1000 * 1000, BLOCKS = 2048 };

static unsigned long thread_count, largest;

static void *churn(void *seed)
{
    char *blocks[BLOCKS] = {0};
    uint32_t random = (uint32_t)(uintptr_t)seed;
    for (unsigned long step = 0; step < STEPS / thread_count; step++) {
        random = random * 1664525 + 1013904223;
        char **block = &blocks[(random >> 21) % BLOCKS];
        free(*block);
        *block = malloc(1 + (random >> 5 & 0xffff) % largest);
        if (*block)
            **block = 1;
    }
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    return NULL;
}

int main(int argc, char **argv)
{
    thread_count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
    largest = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS || largest < 1)
        return 2;
    pthread_t threads[MAX_THREADS] = {0};
    for (uintptr_t i = 1; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, churn, (void *)i) != 0)
            return 1;
    churn(NULL);
    for (uintptr_t i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return puts("done") < 0;
}
