#include "driver/allocator/peer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#endif

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/input.h"
#include "driver/os/os.h"

/* They are preloaded because jemalloc's thread-local data is too large for dlopen. */
const peer PEERS[] = {
    {"libc", NULL, NULL, NULL},
    {"mimalloc", "libmimalloc.so", "libmimalloc-dev", /* Each version has its own name for it. */
     "MIMALLOC_PURGE_DELAY=-1 MIMALLOC_ALLOW_DECOMMIT=0 MIMALLOC_PAGE_RESET=0"},
    {"jemalloc", "libjemalloc.so.2", "libjemalloc-dev",
     "MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1"},
    {"tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4", "TCMALLOC_RELEASE_RATE=0"},
    {"empty", NULL, NULL, NULL},
    {0},
};

static const char SERVE[] = "--serve-peer", SERVE_AS_PROGRAM[] = "--serve-peer-as-program";

peer *peer_copy(const peer *p)
{
    peer *copy = must_calloc(1, sizeof *copy);
    *copy = (peer){text_copy(p->name), text_copy(p->library), p->package, p->tuning};
    return copy;
}

peer *peer_named(const char *name)
{
    const peer *p = PEERS;
    while (p->name && !text_equal(p->name, name))
        p++;
    return p->name ? peer_copy(p) : NULL;
}

peer *peer_in_file(const char *path)
{
    input_note(path);
    return peer_copy(&(peer){(char *)path, (char *)path, NULL, NULL});
}

void peer_free(peer *p)
{
    if (p) {
        free(p->name);
        free(p->library);
    }
    free(p);
}

bool peer_looks_like_library(const char *path)
{
    const char *name = path_name(path);
    char magic[5] = "";
    FILE *in = path_is_file(path) ? fopen(path, "rb") : NULL;
    bool is_elf = in && fread(magic, 1, 4, in) == 4 && text_equal(magic, "\177ELF");
    if (in)
        fclose(in);
    return is_elf || text_ends(name, ".so") || text_ends(name, ".dylib") ||
           (strstr(name, ".so.") && !text_ends(name, ".c"));
}

bool peer_is_libc(const peer *p)
{
    return text_equal(p->name, "libc");
}

bool peer_is_empty(const peer *p)
{
    return text_equal(p->name, "empty");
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

static const runner_allocator EMPTY_PEER = {
    .allocate = allocate_nothing, .release = release_nothing, .resize = resize_nothing};

static runner_allocator functions_in(void *library)
{
    runner_allocator found = {0};
    *(void **)&found.allocate = dlsym(library, "malloc");
    *(void **)&found.release = dlsym(library, "free");
    *(void **)&found.resize = dlsym(library, "realloc");
    return found;
}

/* The file that defines a symbol, as the loader names it; or "". */
static const char *file_defining(void *library, const char *symbol)
{
    Dl_info info;
    void *address = dlsym(library, symbol);
    return address && dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

/* There is no standard way to ask. These are the ways of the best known. */
static void ask_version(char *version, size_t room)
{
    int (*mimalloc)(void);
    int (*jemalloc)(const char *, void *, size_t *, void *, size_t);
    const char *(*tcmalloc)(int *, int *, const char **);
    *(void **)&mimalloc = dlsym(RTLD_NEXT, "mi_version");
    *(void **)&jemalloc = dlsym(RTLD_NEXT, "mallctl");
    *(void **)&tcmalloc = dlsym(RTLD_NEXT, "tc_version");
    const char *text = tcmalloc ? tcmalloc(NULL, NULL, NULL) : NULL;
    if (jemalloc && jemalloc("version", &text, &(size_t){sizeof text}, NULL, 0) != 0)
        text = NULL;
    if (text) { /* jemalloc adds its commit */
        snprintf(version, room, "%.*s", (int)strcspn(text, "-"), text);
    } else if (mimalloc) { /* 209, 3208 or 30300: the last parts have one digit or two */
        int all = mimalloc(), patches = all < 1000 ? 10 : 100, minors = all < 10000 ? 10 : 100;
        snprintf(version, room, "%d.%d.%d", all / patches / minors, all / patches % minors,
                 all % patches);
    }
}

static char peer_file[PATH_MAX], peer_version[TEAM_FIELD_SIZE];
static char *const PEER_IDENTITY[TEAM_FIELDS] = {
    [PEER_FILE] = peer_file, [PEER_VERSION] = peer_version};

static void note_peer_file(void *library)
{
    if (!realpath(file_defining(library, "malloc"), peer_file))
        peer_file[0] = '\0';
}

/* Under LD_PRELOAD or a sanitizer, the plain names are someone else's. */
static void *libc_handle(void)
{
#ifdef __GLIBC__
    return dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
#else
    return NULL;
#endif
}

static runner_allocator libc_functions(void *library)
{
    return library ? functions_in(library)
                   : (runner_allocator){.allocate = malloc, .release = free, .resize = realloc};
}

runner_allocator peer_allocator(const peer *p)
{
    if (peer_is_empty(p))
        return EMPTY_PEER;
    void *library = libc_handle();
#ifdef __GLIBC__
    int (*tune)(int, int) = mallopt;
    if (library)
        *(void **)&tune = dlsym(library, "mallopt");
    /* The simulated heap keeps its pages warm from one replay to the next; so must libc. */
    tune(M_TRIM_THRESHOLD, INT_MAX);
    tune(M_MMAP_MAX, 0);
    tune(M_PERTURB, 0);
    snprintf(peer_version, sizeof peer_version, "glibc %s", gnu_get_libc_version());
#endif
    note_peer_file(library ? library : RTLD_NEXT);
    runner_allocator libc = libc_functions(library);
    libc.team = PEER_IDENTITY;
    return libc;
}

void peer_execute(const peer *p, bool as_program)
{
    /* LD_PRELOAD splits at spaces and colons, and expands what follows a dollar sign. */
    char *library = p->library && strpbrk(p->library, " :$")
                        ? text_format("/dev/fd/%d", open(p->library, O_RDONLY))
                        : p->library;
    if (library)
        setenv("LD_PRELOAD", library, 1);
    else
        unsetenv("LD_PRELOAD");
    text_list settings = {0};
    text_list_add_words(&settings, p->tuning && !as_program ? p->tuning : "");
    for (size_t i = 0; i < settings.count; i++)
        putenv(settings.items[i]);
    execl(os_executable(), os_executable(), as_program ? SERVE_AS_PROGRAM : SERVE,
          library ? library : p->name, (char *)NULL);
}

/* The loader only warns of a library that it cannot preload, and then libc's malloc would serve. */
static void insist_on_library(const char *library)
{
    static const char *const NEEDED[] = {"malloc", "free", "realloc", NULL};
    for (const char *const *name = NEEDED; *name; name++) {
        if (text_ends(file_defining(RTLD_NEXT, *name), library))
            continue;
        if (dlopen(library, RTLD_LAZY | RTLD_NOLOAD))
            dprintf(STDOUT_FILENO, "it does not export %s, so libc's would serve instead\n", *name);
        else if (dlopen(library, RTLD_LAZY))
            dprintf(STDOUT_FILENO, "this system does not preload it\n");
        else
            dprintf(STDOUT_FILENO, "it cannot be loaded into this %zu-bit driver: %s\n",
                    CHAR_BIT * sizeof(void *), dlerror());
        _exit(STATUS_FAULT);
    }
}

void peer_serve_if_asked(int argc, char **argv)
{
    bool as_program = argc == 3 && text_equal(argv[1], SERVE_AS_PROGRAM);
    if (!as_program && !(argc == 3 && text_equal(argv[1], SERVE)))
        return;
    const peer asked = {.name = argv[2]};
    if (peer_is_empty(&asked))
        runner_serve_shared(&EMPTY_PEER);
    if (!peer_is_libc(&asked))
        insist_on_library(asked.name);
    runner_allocator served =
        peer_is_libc(&asked) ? libc_functions(libc_handle()) : functions_in(RTLD_NEXT);
    if (!as_program) { /* asking may allocate */
        note_peer_file(RTLD_NEXT);
        ask_version(peer_version, sizeof peer_version);
        served.team = PEER_IDENTITY;
    }
    runner_serve_shared(&served);
}
