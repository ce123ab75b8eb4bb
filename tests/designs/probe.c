/*
 * Sets up small heaps through the mm_ interface alone, and says in a word what the allocator did.
 *
 *   probe QUESTION...     prints one answer for each, on one line
 */
#define _DEFAULT_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MM_EXTRAS
#include "memlib.h"
#include "mm.h"

enum { HEAP_LIMIT = 256 << 20 };

static char *get(size_t size)
{
    char *ptr = mm_malloc(size);
    if (!ptr) {
        fprintf(stderr, "probe: no room for %zu bytes\n", size);
        exit(EXIT_FAILURE);
    }
    return ptr;
}

static const char *number(unsigned long value)
{
    static char text[24];
    snprintf(text, sizeof text, "%lu", value);
    return text;
}

/* ---- Which hole is chosen ---- */

enum { REQUEST = 200, HOLES = 10 };

/* In order of address and of freeing, each named for the policy that gives it to a REQUEST. */
static const struct {
    const char *name;
    size_t size;
} holes[HOLES] = {
    {"too-small", 160}, {"first", 400}, {"second", 360}, {"good", 320},  {"fourth", 384},
    {"worst", 640},     {"next", 280},  {"best", 216},   {"class", 232}, {"newest", 440},
};
static char *hole_starts[HOLES];

/* Leaves those holes and no other that could hold a REQUEST. */
static void dig_holes(void)
{
    for (int i = 0; i < HOLES; i++) {
        hole_starts[i] = get(holes[i].size);
        get(REQUEST);
    }
    while ((char *)mem_heap_hi() - get(REQUEST / 2) > REQUEST)
        continue;
    for (int i = 0; i < HOLES; i++)
        mm_free(hole_starts[i]);
}

static const char *hole_holding(const char *ptr)
{
    for (int i = 0; i < HOLES; i++)
        if (ptr >= hole_starts[i] && ptr < hole_starts[i] + holes[i].size)
            return holes[i].name;
    return "none";
}

static const char *fit(void)
{
    dig_holes();
    return hole_holding(get(REQUEST));
}

/* The same, after a request that only the largest hole could meet. */
static const char *resume(void)
{
    dig_holes();
    get(600);
    return hole_holding(get(REQUEST));
}

/* Whether a hole that just fits is found behind a newer one that is just too small. */
static const char *buried(void)
{
    char *fits = get(2088);
    get(2088);
    char *too_small = get(2056);
    get(2088);
    get(2088);
    mm_free(fits);
    mm_free(too_small);
    return get(2088) == fits ? "found" : "missed";
}

/* Which end of a hole a block takes, after a run of 2000-byte requests. */
static const char *end_taken(size_t size)
{
    char *hole = get(2000);
    for (int i = 0; i < 50; i++)
        get(2000);
    mm_free(hole);
    char *ptr = get(size);
    return ptr == hole ? "low" : ptr > hole && ptr < hole + 2000 ? "high" : "none";
}

static const char *small_end(void)
{
    return end_taken(100);
}

static const char *large_end(void)
{
    return end_taken(1500);
}

/* Whether small and large requests made in turn end up side by side. */
static const char *alternate(void)
{
    int side_by_side = 0;
    for (int i = 0; i < 500; i++) {
        char *small = get(40);
        side_by_side += (uintptr_t)(get(600) - small) < 100;
    }
    return side_by_side > 250 ? "mixed" : "apart";
}

/* ---- Merging and resizing, in a row of four equal blocks ---- */

enum { QUARTER = 1000 };
static char *row[4];

static void lay_row(void)
{
    for (int i = 0; i < 4; i++)
        row[i] = get(QUARTER);
}

/* Frees two neighbours of a new row, and returns where a request then lands. */
static char *after_freeing_pair(int lower, size_t request)
{
    mem_reset_brk();
    mm_init();
    lay_row();
    mm_free(row[lower]);
    mm_free(row[lower + 1]);
    return get(request);
}

static const char *merge(void)
{
    char *ptr = after_freeing_pair(0, 2 * QUARTER);
    if (ptr >= row[1])
        return "never";
    ptr = after_freeing_pair(1, 2 * QUARTER);
    if (ptr >= row[2])
        return "buddies";
    ptr = after_freeing_pair(0, QUARTER - 200);
    return ptr == row[1] ? "later" : "at-once";
}

static const char *regrow(int freed, int grown)
{
    lay_row();
    if (freed >= 0)
        mm_free(row[freed]);
    char *ptr = mm_realloc(row[grown], 2 * QUARTER);
    return ptr == row[grown] ? "stays" : freed >= 0 && ptr == row[freed] ? "slides" : "moves";
}

static const char *grow_forward(void)
{
    return regrow(2, 1);
}

static const char *grow_back(void)
{
    return regrow(0, 1);
}

static const char *grow_last(void)
{
    return regrow(-1, 3);
}

static const char *shrink(void)
{
    lay_row();
    return mm_realloc(row[1], QUARTER / 4) == row[1] ? "stays" : "moves";
}

/* Where a block goes when it shrinks, if a hole elsewhere would hold it tightly. */
static const char *shrink_to_hole(void)
{
    char *hole = get(2 * QUARTER);
    get(4 * QUARTER);
    char *ptr = get(4 * QUARTER);
    get(4 * QUARTER);
    mm_free(hole);
    get(8 * QUARTER); /* an allocator that puts merging off does it now */
    char *shrunk = mm_realloc(ptr, 2 * QUARTER);
    return shrunk == ptr ? "stays" : shrunk == hole ? "fills" : "moves";
}

/* What a block holds beyond its owner's bytes, after it has shrunk and grown over used memory. */
static const char *leftovers(void)
{
    char *ptr = get(3 * QUARTER);
    memset(ptr, 'x', 3 * QUARTER);
    ptr = mm_realloc(mm_realloc(ptr, 1), 2 * QUARTER);
    for (size_t i = 1; i < mm_usable_size(ptr); i++)
        if (ptr[i] != 0)
            return "stale";
    return *ptr == 'x' ? "zeros" : "lost";
}

/* ---- Sizes ---- */

/* The distance between two blocks asked for in a row. */
static const char *stride(size_t size)
{
    char *first = get(size);
    return number((unsigned long)labs(get(size) - first));
}

static const char *stride_of_20(void)
{
    return stride(20);
}

static const char *stride_of_136(void)
{
    return stride(136);
}

/* How much the heap grows for 12000 bytes when its last 5000 are free. */
static const char *growth(void)
{
    mm_free(get(5000));
    size_t before = mem_heapsize();
    get(12000);
    return number(mem_heapsize() - before);
}

/* ---- How much of the heap one search reads, counted in page faults ---- */

enum { SPREAD = 400 };
static char *spread[SPREAD];
static size_t page_size;
static volatile sig_atomic_t pages_read;

static void on_fault(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    void *page = (void *)((uintptr_t)info->si_addr / page_size * page_size);
    if ((uintptr_t)page - (uintptr_t)mem_heap_lo() >= HEAP_LIMIT ||
        mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
        _Exit(128 + signal_number);
    pages_read++;
}

/* Ever larger blocks, each on pages of its own. Returns a size above them all. */
static size_t lay_spread(void)
{
    page_size = mem_pagesize();
    for (size_t i = 0; i < SPREAD; i++) {
        spread[i] = get(2 * page_size + 16 * i);
        get(2 * page_size + 16 * i);
    }
    return 2 * page_size + 16 * SPREAD;
}

static void free_spread(void)
{
    for (size_t i = 0; i < SPREAD; i++)
        mm_free(spread[i]);
}

static size_t spread_holes(void)
{
    size_t above = lay_spread();
    free_spread();
    return above;
}

static const char *search(size_t size)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    size_t watched = mem_heapsize() / page_size * page_size;
    sigaction(SIGSEGV, &action, NULL);
    pages_read = 0;
    mprotect(mem_heap_lo(), watched, PROT_NONE);
    get(size);
    mprotect(mem_heap_lo(), watched, PROT_READ | PROT_WRITE);
    signal(SIGSEGV, SIG_DFL);
    return pages_read >= SPREAD / 2 ? "all" : pages_read <= SPREAD / 10 ? "few" : "some";
}

static const char *used_read(void)
{
    return search(lay_spread());
}

static const char *near_read(void)
{
    return search(spread_holes());
}

static const char *far_read(void)
{
    return search(4 * spread_holes());
}

/* A search fails again, after a hole that fits has come and gone. */
static const char *fail_again_read(void)
{
    size_t size = spread_holes();
    char *passing = get(size);
    get(size);
    mm_free(passing);
    get(size);
    return search(size);
}

/* A search succeeds again, with the holes that fit listed before all the others. */
static const char *find_again_read(void)
{
    size_t size = 8 * mem_pagesize() + 16 * SPREAD;
    for (int i = 0; i < 4; i++)
        row[i] = get(size);
    lay_spread();
    mm_free(row[0]);
    mm_free(row[2]);
    free_spread();
    get(size);
    return search(size);
}

/* ---- Misuse and limits ---- */

static const char *checker_verdict(void)
{
    return mm_checkheap(__LINE__) ? "unnoticed" : "noticed";
}

static const char *overrun(void)
{
    lay_row();
    memset(row[1], 'x', (size_t)(row[2] - row[1]));
    return checker_verdict();
}

static const char *use_after_free(void)
{
    lay_row();
    mm_free(row[1]);
    memset(row[1], 'x', QUARTER);
    return checker_verdict();
}

/* Fills a heap that is larger than 32-bit offsets reach, touching little of it. */
static const char *huge_heap(void)
{
    if (SIZE_MAX == UINT32_MAX || mem_init_sized((size_t)(UINT64_C(6) << 30), NULL) != 0)
        return "unmapped";
    mm_init();
    unsigned long blocks = 0;
    for (size_t size = (1 << 28) - 64; size > 0; size /= 16)
        for (int i = 0; i < 30 && mm_malloc(size); i++)
            blocks += size > 1 << 27;
    return blocks >= 14 && mm_checkheap(__LINE__) ? "sound" : "unsound";
}

static const struct {
    const char *name;
    const char *(*answer)(void);
} questions[] = {
    {"fit", fit},
    {"resume", resume},
    {"buried", buried},
    {"small-end", small_end},
    {"large-end", large_end},
    {"alternate", alternate},
    {"merge", merge},
    {"grow-forward", grow_forward},
    {"grow-back", grow_back},
    {"grow-last", grow_last},
    {"shrink", shrink},
    {"shrink-to-hole", shrink_to_hole},
    {"leftovers", leftovers},
    {"stride-20", stride_of_20},
    {"stride-136", stride_of_136},
    {"growth", growth},
    {"used-read", used_read},
    {"near-read", near_read},
    {"far-read", far_read},
    {"fail-again-read", fail_again_read},
    {"find-again-read", find_again_read},
    {"overrun", overrun},
    {"use-after-free", use_after_free},
    {"huge-heap", huge_heap},
};

static const char *ask(const char *name)
{
    if (mem_init_sized(HEAP_LIMIT, NULL) != 0 || mm_init() != 0)
        return "no-heap";
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        if (strcmp(name, questions[i].name) == 0)
            return questions[i].answer();
    return "no-such-question";
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        printf("%s%c", ask(argv[i]), i + 1 < argc ? ' ' : '\n');
    return 0;
}
