#include "driver/subject/peer.h"

#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"
#include "driver/os/os.h"

/* They are preloaded because jemalloc's thread-local data is too large for dlopen. */
const peer PEERS[] = {
    {"libc", NULL, NULL, NULL, NULL},
    {"mimalloc", "libmimalloc.so", "libmimalloc-dev", "mi_malloc", "MIMALLOC_PURGE_DELAY=-1"},
    {"jemalloc", "libjemalloc.so.2", "libjemalloc-dev", "mallctl",
     "MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1"},
    {"tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4", "tc_malloc",
     "TCMALLOC_RELEASE_RATE=0"},
    {"empty", NULL, NULL, NULL, NULL},
    {0},
};

static const char SERVE[] = "--serve-peer";

const peer *peer_named(const char *name)
{
    const peer *p = PEERS;
    while (p->name && !text_equal(p->name, name))
        p++;
    return p->name ? p : NULL;
}

static void *allocate_nothing(size_t size)
{
    (void)size;
    return NULL;
}

static void release_nothing(void *ptr)
{
    (void)ptr;
}

static void *resize_nothing(void *ptr, size_t size)
{
    (void)size;
    return ptr;
}

runner_allocator peer_allocator(const peer *p)
{
    if (text_equal(p->name, "empty"))
        return (runner_allocator){
            .allocate = allocate_nothing, .release = release_nothing, .resize = resize_nothing};
#ifdef __GLIBC__
    /* The simulated heap keeps its pages warm from one replay to the next; so must libc. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_MAX, 0);
#endif
    return (runner_allocator){.allocate = malloc, .release = free, .resize = realloc};
}

void peer_execute(const peer *p)
{
    setenv("LD_PRELOAD", p->library, 1);
    putenv(text_copy(p->tuning));
    execl(os_executable(), os_executable(), SERVE, p->name, (char *)NULL);
}

void peer_serve_if_asked(int argc, char **argv)
{
    const peer *p = argc == 3 && text_equal(argv[1], SERVE) ? peer_named(argv[2]) : NULL;
    if (!p || !p->library)
        return;
    if (!dlsym(RTLD_DEFAULT, p->marker))
        _exit(STATUS_FAULT);
    runner_serve_shared((runner_allocator){.allocate = malloc, .release = free, .resize = realloc});
}
