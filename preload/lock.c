#include "preload/lock.h"

#include <pthread.h>
#include <stdbool.h>

#include "preload/derived.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SINGLE_THREADED __libc_single_threaded
#else
#define SINGLE_THREADED false
#endif

/* The lock is held briefly, so where there is a kind that spins before it sleeps, that is best. */
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
static pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
#else
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#endif

/* Only the outermost call locks. The depth rises first and falls last, for signal handlers. */
static PER_THREAD volatile struct {
    unsigned depth;
    bool has_mutex;
} holder;

/*
 * glibc's fork locks the list of streams after every handler has run. A thread in fflush(NULL) may
 * hold that list while it waits for a stream, whose holder waits for malloc. So the list's lock,
 * which is recursive, has to be taken before ours.
 */
void _IO_list_lock(void) __attribute__((weak));
void _IO_list_unlock(void) __attribute__((weak));
void _IO_list_resetlock(void) __attribute__((weak));

static inline void acquire(void (*lock_streams)(void))
{
    if (holder.depth++ > 0 || SINGLE_THREADED)
        return;
    if (lock_streams)
        lock_streams();
    pthread_mutex_lock(&mutex);
    holder.has_mutex = true;
}

static inline void release(void (*unlock_streams)(void))
{
    if (holder.depth == 1 && holder.has_mutex) {
        holder.has_mutex = false;
        pthread_mutex_unlock(&mutex);
        if (unlock_streams)
            unlock_streams();
    }
    holder.depth--;
}

void lock_acquire(void)
{
    acquire(NULL);
}

void lock_release(void)
{
    release(NULL);
}

static void before_fork(void)
{
    acquire(_IO_list_lock);
}

static void in_parent(void)
{
    release(_IO_list_unlock);
}

static void in_child(void)
{
    release(_IO_list_resetlock);
}

/* Linked with -z initfirst: the handler registered first locks last, after every library's own. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}
