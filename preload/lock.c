#include "preload/lock.h"

#include <pthread.h>

#include "preload/derived.h"

/* The lock is held briefly, so where there is a kind that spins before it sleeps, that is best. */
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
static pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
#else
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#endif

/* This thread holds the lock for a fork, and other fork handlers may still allocate. */
static PER_THREAD bool forking;

void lock_acquire(void)
{
    if (!SINGLE_THREADED && !forking)
        pthread_mutex_lock(&mutex);
}

void lock_release(void)
{
    if (!SINGLE_THREADED && !forking)
        pthread_mutex_unlock(&mutex);
}

/*
 * glibc's fork locks the list of streams after every handler has run. A thread in fflush(NULL) may
 * hold that list while it waits for a stream, whose holder waits for malloc. So the list's lock,
 * which is recursive, has to be taken before ours.
 */
void _IO_list_lock(void) __attribute__((weak));
void _IO_list_unlock(void) __attribute__((weak));
void _IO_list_resetlock(void) __attribute__((weak));

static void before_fork(void)
{
    if (_IO_list_lock)
        _IO_list_lock();
    pthread_mutex_lock(&mutex);
    forking = true;
}

static void after_fork(void (*release_streams)(void))
{
    forking = false;
    pthread_mutex_unlock(&mutex);
    if (release_streams)
        release_streams();
}

static void in_parent(void)
{
    after_fork(_IO_list_unlock);
}

static void in_child(void)
{
    after_fork(_IO_list_resetlock);
}

/* Linked with -z initfirst: the handler registered first locks last, after every library's own. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}
