#include "driver/allocator/peer.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/lib-names.h>
#include <malloc.h>
#endif

#include "driver/base/fatal.h"
#include "driver/base/text.h"
#include "driver/os/os.h"

/* They are preloaded because jemalloc's thread-local data is too large for dlopen. */
const peer PEERS[] = {
    {"libc", NULL, NULL, NULL, NULL},
    {"mimalloc", "libmimalloc.so", "libmimalloc-dev",
     "mi_malloc", /* Each version has its own name for it. */
     "MIMALLOC_PURGE_DELAY=-1 MIMALLOC_ALLOW_DECOMMIT=0 MIMALLOC_PAGE_RESET=0"},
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
    runner_allocator libc = {.allocate = malloc, .release = free, .resize = realloc};
#ifdef __GLIBC__
    /* Under LD_PRELOAD the plain names are someone else's. */
    int (*tune)(int, int) = mallopt;
    void *library = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
    if (library) {
        *(void **)&libc.allocate = dlsym(library, "malloc");
        *(void **)&libc.release = dlsym(library, "free");
        *(void **)&libc.resize = dlsym(library, "realloc");
        *(void **)&tune = dlsym(library, "mallopt");
    }
    /* The simulated heap keeps its pages warm from one replay to the next; so must libc. */
    tune(M_TRIM_THRESHOLD, INT_MAX);
    tune(M_MMAP_MAX, 0);
    tune(M_PERTURB, 0);
#endif
    return libc;
}

void peer_execute(const peer *p)
{
    setenv("LD_PRELOAD", p->library, 1);
    text_list settings = {0};
    text_list_add_words(&settings, p->tuning);
    for (size_t i = 0; i < settings.count; i++)
        putenv(settings.items[i]);
    execl(os_executable(), os_executable(), SERVE, p->name, (char *)NULL);
}

void peer_serve_if_asked(int argc, char **argv)
{
    const peer *p = argc == 3 && text_equal(argv[1], SERVE) ? peer_named(argv[2]) : NULL;
    if (!p || !p->library)
        return;
    if (!dlsym(RTLD_DEFAULT, p->marker))
        _exit(STATUS_FAULT);
    runner_serve_shared(
        &(runner_allocator){.allocate = malloc, .release = free, .resize = realloc});
}
