/*
 * Preloaded by `mdriver record`. Passes each call on to the program's own malloc, and reports it.
 * A block is reported after it is obtained and before it is freed, so that two threads never seem
 * to own one address.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "preload/derived.h"
#include "preload/ring.h"

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void (*free)(void *); /* found last */
} next;

static event_ring *ring;

/* Calls made on behalf of another, or by a signal handler during one, are not the program's. */
static PER_THREAD unsigned depth;

/* Waits for the driver to make room. False if it never will. */
static bool await_room(void)
{
    int cancel_state;
    while (!ring->closed && ring->written - ring->read == RING_EVENTS) {
        if (kill(ring->driver, 0) != 0 && errno == ESRCH)
            ring->closed = true;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        nanosleep(&(struct timespec){.tv_nsec = 200 * 1000}, NULL);
        pthread_setcancelstate(cancel_state, &cancel_state);
    }
    return !ring->closed;
}

/* Takes the ring's lock, if the call is to be reported. */
static bool report_begin(void)
{
    if (!ring || ring->closed || depth > 1)
        return false;
    int error = pthread_mutex_lock(&ring->lock);
    if (error == EOWNERDEAD) /* an event counts only once it is whole, so nothing needs repair */
        error = pthread_mutex_consistent(&ring->lock);
    return error == 0;
}

static void report_end(ring_event_kind kind, uintptr_t from, uintptr_t to, size_t size)
{
    int saved = errno;
    if (await_room()) {
        uint32_t written = ring->written;
        ring->events[written % RING_EVENTS] = (ring_event){from, to, size, getpid(), kind};
        atomic_store_explicit(&ring->written, written + 1, memory_order_release);
    }
    pthread_mutex_unlock(&ring->lock);
    errno = saved;
}

static void report(ring_event_kind kind, uintptr_t from, uintptr_t to, size_t size)
{
    if (report_begin())
        report_end(kind, from, to, size);
}

/* The lock is robust, because exit, exec or a crash may end a thread that holds it. */
static void make_lock(event_ring *shared)
{
    uint32_t unmade = RING_LOCK_UNMADE;
    if (atomic_compare_exchange_strong(&shared->lock_state, &unmade, RING_LOCK_BEING_MADE)) {
        pthread_mutexattr_t kind;
        pthread_mutexattr_init(&kind);
        pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
        pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
        pthread_mutex_init(&shared->lock, &kind);
        shared->lock_state = RING_LOCK_MADE;
    }
    while (shared->lock_state != RING_LOCK_MADE)
        sched_yield();
}

/* Keeps no descriptor, so the program may close or count its own as it likes. */
static void join_ring(void)
{
    const char *path = getenv(RING_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    event_ring *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (shared == MAP_FAILED)
        return;
    make_lock(shared);
    ring = shared;
    report(EVENT_START, 0, 0, 0);
}

static void find_next(void *function, const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    memcpy(function, &found, sizeof found); /* C has no cast from data to function pointers */
}

/* Starts a call. False for one that dlsym makes while we look for malloc: it copes with NULL. */
static bool enter(void)
{
    static bool joined;
    if (++depth > 1 || joined)
        return next.free != NULL;
    int saved = errno;
    if (!next.free) {
        find_next(&next.malloc, "malloc");
        find_next(&next.calloc, "calloc");
        find_next(&next.realloc, "realloc");
        find_next(&next.aligned_alloc, "aligned_alloc");
        find_next(&next.free, "free");
    }
    if (environ) { /* the loader may allocate before there is one */
        joined = true;
        join_ring();
    }
    errno = saved;
    return true;
}

static void *leave_with(void *ptr, size_t size)
{
    if (ptr)
        report(EVENT_BLOCK, 0, (uintptr_t)ptr, size);
    depth--;
    return ptr;
}

EXPORTED void *malloc(size_t size)
{
    return leave_with(enter() ? next.malloc(size) : NULL, size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return leave_with(enter() ? next.calloc(nmemb, size) : NULL, nmemb * size);
}

void *allocate_aligned(size_t alignment, size_t size)
{
    return leave_with(enter() ? next.aligned_alloc(alignment, size) : NULL, size);
}

EXPORTED void free(void *ptr)
{
    if (enter() && ptr) {
        report(EVENT_BLOCK, (uintptr_t)ptr, 0, 0);
        next.free(ptr);
    }
    depth--;
}

/* It both frees and obtains, so the lock is held throughout. */
EXPORTED void *realloc(void *ptr, size_t size)
{
    bool ready = enter(), reporting = report_begin();
    uintptr_t from = (uintptr_t)ptr;
    void *result = ready ? next.realloc(ptr, size) : NULL;
    if (reporting)
        report_end(EVENT_BLOCK, result || size == 0 ? from : 0, (uintptr_t)result, size);
    depth--;
    return result;
}

/* So that a program that never allocates can be told from one that was never reached. */
__attribute__((constructor)) static void report_start(void)
{
    enter();
    depth--;
}

__attribute__((destructor)) static void report_exit(void)
{
    depth++;
    report(EVENT_EXIT, 0, 0, 0);
    depth--;
}

/* Shells and forked children end this way, which runs no destructor. */
EXPORTED void _exit(int status)
{
    report_exit();
    _Exit(status);
}
