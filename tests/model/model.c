/*
 * Seeded random operations on any allocator, checked against a model of what C promises.
 *
 *   cc -I. tests/model/model.c ALLOCATOR.c memlib.c -o model
 *   ./model [SEED [OPERATIONS [HEAP_BYTES [CHECK_EVERY]]]]
 *
 * The operations are spread over several lives of the heap, each with its own mix of sizes. Any
 * request may be refused once the heap is at its limit, so allocators that waste space pass too.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MM_EXTRAS
#include "config.h"
#include "memlib.h"
#include "mm.h"
#include "runner/memlib_hooks.h"

enum { SLOTS = 1024, LIVES = 6, PHASE_LENGTH = 400, FENCE_BYTES = 256, FENCE_VALUE = 0xA5 };

/* A block the model believes is live. Its whole usable size holds a pattern made from `stamp`. */
typedef struct {
    unsigned char *start;
    size_t usable;
    uint32_t stamp;
} slot;

static slot slots[SLOTS];
static uint64_t random_state;
static uint64_t addresses_digest; /* of the heap offsets returned in this life */
static bool heap_refused;         /* mem_sbrk failed during the current call */

static struct {
    unsigned long long seed, operations, heap_limit, check_every;
} options = {1, 20000, 4 << 20, 50};

static struct {
    unsigned long long operations, refusals;
} totals;

static void require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "model: seed %llu, operation %llu: expected that %s\n", options.seed,
            totals.operations, promise);
    exit(EXIT_FAILURE);
}

static size_t random_below(size_t bound)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(random_state >> 33) % bound;
}

/* ---- The heap: garbage below the break, and a fence on either side ---- */

static unsigned char *heap_start(void)
{
    return mem_heap_lo();
}

static void check_fence(const unsigned char *fence)
{
    for (size_t i = 0; i < FENCE_BYTES; i++)
        require(fence[i] == FENCE_VALUE, "nothing is written outside the heap");
}

static void on_growth(size_t old_size, size_t new_size)
{
    static unsigned char garbage;
    check_fence(heap_start() + old_size);
    garbage += 85; /* runs through every value, so that each flag bit is seen set and clear */
    memset(heap_start() + old_size, garbage, new_size - old_size);
    memset(heap_start() + new_size, FENCE_VALUE, FENCE_BYTES);
}

static void on_refusal(intptr_t increment)
{
    require(increment >= 0, "mem_sbrk is never asked to shrink");
    heap_refused = true;
}

static void check_heap(void)
{
    require(mm_checkheap(__LINE__), "mm_checkheap passes");
    check_fence(heap_start() - FENCE_BYTES);
    check_fence(heap_start() + mem_heapsize());
}

static void start_life(void)
{
    memset(slots, 0, sizeof slots);
    addresses_digest = 0;
    mem_reset_brk();
    memset(heap_start() - FENCE_BYTES, FENCE_VALUE, 2 * FENCE_BYTES);
    require(mm_init() == 0, "mm_init succeeds");
    check_heap();
}

/* ---- Blocks ---- */

static unsigned char pattern(uint32_t stamp, size_t position)
{
    return (unsigned char)(stamp + position * 7 + (position >> 8));
}

static bool holds_pattern(const unsigned char *bytes, size_t count, uint32_t stamp)
{
    unsigned char differences = 0;
    for (size_t i = 0; i < count; i++)
        differences |= bytes[i] ^ pattern(stamp, i);
    return differences == 0;
}

static void check_block(const slot *s)
{
    if (!s->start)
        return;
    require(mm_usable_size(s->start) == s->usable, "a live block's usable size stays the same");
    require(holds_pattern(s->start, s->usable, s->stamp), "a live block keeps its bytes");
}

/* Checks where a new block lies. The block in `s` is the one it replaces. */
static void check_place(const slot *s, unsigned char *start, size_t size)
{
    size_t offset = (uintptr_t)start - (uintptr_t)heap_start();
    require((uintptr_t)start % ALIGNMENT == 0, "a payload is aligned");
    require(offset < mem_heapsize(), "a payload starts in the heap");
    size_t usable = mm_usable_size(start);
    require(usable >= size, "the usable size covers the request");
    require(usable <= mem_heapsize() - offset, "a payload ends in the heap");
    for (const slot *other = slots; other < slots + SLOTS; other++)
        if (other->start && other != s)
            require(start + usable <= other->start || other->start + other->usable <= start,
                    "live blocks do not overlap");
    addresses_digest = addresses_digest * 1000003 + offset;
}

static void adopt(slot *s, unsigned char *start)
{
    slot adopted = {start, mm_usable_size(start), (uint32_t)random_below(256)};
    for (size_t i = 0; i < adopted.usable; i++)
        start[i] = pattern(adopted.stamp, i);
    *s = adopted;
}

/* Whether a request for at least one byte was met; a refusal must have a reason. */
static bool granted(const void *result, size_t size)
{
    if (!result) {
        require(heap_refused || size > options.heap_limit / 2, "only a full heap refuses");
        totals.refusals++;
    }
    heap_refused = false;
    return result != NULL;
}

static bool do_malloc(slot *s, size_t size)
{
    unsigned char *start = mm_malloc(size);
    if (!granted(start, size))
        return false;
    check_place(s, start, size);
    adopt(s, start);
    return true;
}

static void do_calloc(slot *s, size_t count, size_t size)
{
    unsigned char *start = mm_calloc(count, size);
    if (!granted(start, count * size))
        return;
    check_place(s, start, count * size);
    for (size_t i = 0; i < count * size; i++)
        require(start[i] == 0, "calloc zeroes its block");
    adopt(s, start);
}

static bool do_realloc(slot *s, size_t size)
{
    check_block(s);
    unsigned char *start = mm_realloc(s->start, size);
    if (!granted(start, size)) {
        check_block(s);
        return false;
    }
    check_place(s, start, size);
    require(holds_pattern(start, size < s->usable ? size : s->usable, s->stamp),
            "realloc keeps the old bytes");
    adopt(s, start);
    return true;
}

static void do_free(slot *s)
{
    check_block(s);
    if (random_below(16) == 0 && s->start)
        require(mm_realloc(s->start, 0) == NULL, "realloc to size 0 returns NULL");
    else
        mm_free(s->start);
    *s = (slot){0};
}

static void free_all(void)
{
    for (slot *s = slots; s < slots + SLOTS; s++)
        do_free(s);
    check_heap();
}

/* ---- Scenarios ---- */

/* What the program is doing for a while: which sizes it favours, and whether it is growing. */
typedef struct {
    size_t favourites[2];
    size_t size_bits;
    size_t slots_in_use;
    size_t free_percent;
} phase;

static phase random_phase(void)
{
    phase p;
    p.favourites[0] = 1 + random_below(64);
    p.favourites[1] = 1 + random_below(1000);
    p.size_bits = 5 + random_below(11);
    p.slots_in_use = (size_t)SLOTS >> random_below(8);
    p.free_percent = 10 + random_below(85);
    return p;
}

static size_t random_size(const phase *p)
{
    size_t magnitude = (size_t)1 << random_below(p->size_bits + 1);
    switch (random_below(4)) {
    case 0:
        return p->favourites[random_below(2)];
    case 1: /* size classes change around powers of two */
        return magnitude > 16 ? magnitude - 16 + random_below(19) : magnitude;
    default:
        return 1 + random_below(magnitude);
    }
}

static void random_operation(const phase *p)
{
    slot *s = &slots[random_below(p->slots_in_use)];
    size_t size = random_size(p);
    size_t choice = random_below(100);
    if (s->start && choice < p->free_percent)
        do_free(s);
    else if (s->start)
        do_realloc(s, choice % 2 ? size : s->usable + 1 + size / 8);
    else if (choice < 10)
        do_calloc(s, 1 + choice, 1 + size / (1 + choice));
    else if (choice < 15)
        do_realloc(s, size);
    else
        do_malloc(s, size);
}

static void random_operations(unsigned long long count)
{
    phase p = random_phase();
    for (unsigned long long i = 1; i <= count; i++) {
        if (i % PHASE_LENGTH == 0)
            p = random_phase();
        totals.operations++;
        random_operation(&p);
        if (options.check_every && i % options.check_every == 0)
            check_heap();
    }
}

static void impossible_size(slot *s, size_t size)
{
    if (size <= options.heap_limit)
        return;
    require(mm_malloc(size) == NULL, "malloc refuses more than the heap can hold");
    require(mm_calloc(1, size) == NULL, "calloc refuses more than the heap can hold");
    require(!do_realloc(s, size), "realloc refuses more than the heap can hold");
}

static void edge_cases(void)
{
    slot *s = &slots[0];
    mm_free(NULL);
    mm_free(mm_malloc(0));
    mm_free(mm_realloc(NULL, 0));
    mm_free(mm_calloc(0, SIZE_MAX));
    mm_free(mm_calloc(SIZE_MAX, 0));
    require(do_realloc(s, 100), "realloc of NULL allocates");

    /* Sizes that wrap when rounded, or when narrowed to an int or to 32 bits. */
    const size_t edges[] = {SIZE_MAX, SIZE_MAX / 2, UINT32_MAX, INT32_MAX, 1U << 30};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) {
        for (size_t distance = 0; distance < 8192; distance += 1 + distance / 16) {
            impossible_size(s, edges[i] - distance);
            impossible_size(s, edges[i] + distance);
        }
    }
    impossible_size(s, (size_t)options.heap_limit + 1);
    require(mm_calloc(SIZE_MAX / 2 + 2, 2) == NULL, "calloc notices a product that wraps");
    require(mm_calloc(8, SIZE_MAX / 8 + 9) == NULL, "calloc notices a product that wraps");
    free_all();
}

/* Fills the heap with ever smaller blocks, then works in what little room there is. */
static void full_heap(void)
{
    slot *s = slots;
    for (size_t size = (size_t)options.heap_limit / 16; size > 0; size /= 3)
        for (int i = 0; i < SLOTS / 16 && s < slots + SLOTS && do_malloc(s, size); i++)
            s++;
    check_heap();
    require(!do_realloc(&slots[0], (size_t)options.heap_limit / 2), "a full heap refuses realloc");
    random_operations(options.operations / LIVES);
    free_all();
}

/* Where a life's blocks land, when the life before it was abandoned with blocks of one size. */
static uint64_t places_after(size_t earlier_size, uint64_t state)
{
    start_life();
    for (slot *s = slots; s < slots + 64; s++)
        do_malloc(s, earlier_size);
    do_free(&slots[1]);

    random_state = state;
    start_life();
    random_operations(options.operations / LIVES / 2);
    return addresses_digest;
}

static void repeated_life(void)
{
    uint64_t state = random_state;
    uint64_t after_small = places_after(8, state);
    require(places_after(9000, state) == after_small, "nothing survives mm_init");
    free_all();
}

static bool parse_options(int argc, char **argv)
{
    unsigned long long *fields[] = {&options.seed, &options.operations, &options.heap_limit,
                                    &options.check_every};
    if (argc > 5)
        return false;
    for (int i = 1; i < argc; i++) {
        char *end;
        errno = 0;
        *fields[i - 1] = strtoull(argv[i], &end, 10);
        if (errno || end == argv[i] || *end || argv[i][0] == '-')
            return false;
    }
    return options.heap_limit >= 64 * 1024 && options.heap_limit <= 1 << 30;
}

int main(int argc, char **argv)
{
    if (!parse_options(argc, argv)) {
        fputs("usage: model [SEED [OPERATIONS [HEAP_BYTES [CHECK_EVERY]]]]\n"
              "HEAP_BYTES is from 64 KiB to 1 GiB. CHECK_EVERY 0 checks only between scenarios.\n",
              stderr);
        return 2;
    }
    random_state = options.seed;

    require(mem_init_sized(0, NULL) == 0, "an empty heap can be mapped");
    if (mm_init() == 0)
        require(mm_malloc(1) == NULL, "a heap of no bytes holds no block");

    require(mem_init_sized((size_t)options.heap_limit, NULL) == 0, "the heap can be mapped");
    memlib_set_hooks((memlib_hooks){.growing = on_growth, .refused = on_refusal});
    start_life();
    edge_cases();
    start_life();
    full_heap();
    repeated_life();
    for (int life = 2; life < LIVES; life++) {
        start_life();
        random_operations(options.operations / LIVES);
        free_all();
    }
    printf("%llu operations, %llu requests refused, last places %016llx\n", totals.operations,
           totals.refusals, (unsigned long long)addresses_digest);
    return 0;
}
