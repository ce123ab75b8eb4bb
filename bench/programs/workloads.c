/*
 * workloads SHAPE THREADS LARGEST: programs that do little but allocate, blocks of up to LARGEST
 * bytes. The threads share a fixed amount of work.
 *
 *   churn     each thread replaces its own blocks, at random
 *   relay     the same, but each thread soon exits and leaves its blocks to a new one
 *   handoff   half of the threads allocate, and the others free
 *   large     as churn, with few blocks, each written in full
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 64, STEPS = 8 * 1000 * 1000, BLOCKS = 2048, GENERATIONS = 100 };
enum { BATCHES = 8, LARGE_BLOCKS = 16, LARGE_STEPS = 400 };

/* What a thread works on. In a handoff, two share one. */
typedef struct {
    _Alignas(64) uint32_t random;
    char *blocks[BATCHES][BLOCKS];
    sem_t full, empty;
} lane;

static unsigned long thread_count, largest;
static lane lanes[MAX_THREADS];

static uint32_t next_random(lane *l)
{
    l->random = l->random * 1664525 + 1013904223;
    return l->random >> 6;
}

static char *new_block(lane *l, bool in_full)
{
    size_t size = 1 + next_random(l) % largest;
    char *block = malloc(size);
    if (!block)
        exit(1);
    *block = 1;
    return in_full ? memset(block, 1, size) : block;
}

static void replace_blocks(lane *l, size_t count, unsigned long steps, bool in_full)
{
    while (steps-- > 0) {
        char **block = &l->blocks[0][(next_random(l) >> 10) % count];
        free(*block);
        *block = new_block(l, in_full);
    }
}

static void *churn(void *l)
{
    replace_blocks(l, BLOCKS, STEPS / thread_count, false);
    return NULL;
}

static void *large(void *l)
{
    replace_blocks(l, LARGE_BLOCKS, LARGE_STEPS / thread_count, true);
    return NULL;
}

static void *run_a_leg(void *l)
{
    replace_blocks(l, BLOCKS, STEPS / thread_count / GENERATIONS, false);
    return NULL;
}

static pthread_t start(void *(*work)(void *), lane *l)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, l) != 0)
        exit(1);
    return thread;
}

static void *relay(void *l)
{
    for (int i = 0; i < GENERATIONS; i++)
        pthread_join(start(run_a_leg, l), NULL);
    return NULL;
}

static unsigned long batches_to_pass(void)
{
    return STEPS / BLOCKS / thread_count;
}

static void *consume(void *shared)
{
    lane *l = shared;
    for (unsigned long batch = 0; batch < batches_to_pass(); batch++) {
        sem_wait(&l->full);
        for (int i = 0; i < BLOCKS; i++)
            free(l->blocks[batch % BATCHES][i]);
        sem_post(&l->empty);
    }
    return NULL;
}

static void *handoff(void *shared)
{
    lane *l = shared;
    sem_init(&l->full, 0, 0);
    sem_init(&l->empty, 0, BATCHES);
    pthread_t consumer = start(consume, l);
    for (unsigned long batch = 0; batch < batches_to_pass(); batch++) {
        sem_wait(&l->empty);
        for (int i = 0; i < BLOCKS; i++)
            l->blocks[batch % BATCHES][i] = new_block(l, false);
        sem_post(&l->full);
    }
    pthread_join(consumer, NULL);
    return NULL;
}

static const struct shape {
    const char *name;
    void *(*work)(void *);
    unsigned long threads_per_lane;
} SHAPES[] = {
    {"churn", churn, 1}, {"relay", relay, 1}, {"handoff", handoff, 2}, {"large", large, 1}, {0},
};

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const struct shape *shape = SHAPES;
    while (shape->name && strcmp(shape->name, argv[1]) != 0)
        shape++;
    thread_count = strtoul(argv[2], NULL, 10);
    largest = strtoul(argv[3], NULL, 10);
    if (!shape->name || thread_count < 1 || thread_count > MAX_THREADS || largest < 1)
        return 2;

    pthread_t threads[MAX_THREADS] = {0};
    unsigned long lane_count = thread_count / shape->threads_per_lane;
    for (unsigned long i = 1; i < lane_count; i++) {
        lanes[i].random = (uint32_t)i;
        threads[i] = start(shape->work, &lanes[i]);
    }
    shape->work(&lanes[0]);
    for (unsigned long i = 1; i < lane_count; i++)
        pthread_join(threads[i], NULL);
    return puts("done") < 0;
}
