#include "tests/library/early.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *text;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
    free(malloc(3000));
}

static void unlock(void)
{
    free(malloc(3000));
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(lock, unlock, unlock);
    text = strdup("early");
}

char *early_text(void)
{
    return text;
}

void early_allocate_locked(void)
{
#ifdef __GLIBC__ /* no other loader lets the preload register its handlers first */
    lock();
    unlock();
#endif
}
