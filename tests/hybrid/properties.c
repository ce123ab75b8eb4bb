/* What hybrid promises beyond being a correct allocator. The argument names a seeded property. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MM_EXTRAS
#include "config.h"
#include "memlib.h"
#include "mm.h"
#include "tests/random.h"

enum { MANY = 20000, HEAP_BYTES = 64 << 20, TAGGED_SIZE = 1500 };

static unsigned char *blocks[MANY];

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "properties.c:%d: expected %s\n", line, condition);
    exit(EXIT_FAILURE);
}

static void restart(void)
{
    mem_reset_brk();
    REQUIRE(mm_init() == 0);
}

static unsigned char *filled(size_t size, size_t value)
{
    unsigned char *block = mm_malloc(size);
    REQUIRE(block != NULL && (uintptr_t)block % ALIGNMENT == 0);
    return memset(block, (unsigned char)value, size);
}

static bool holds_value(const unsigned char *block, size_t size, size_t value)
{
    return block[0] == (unsigned char)value && memcmp(block, block + 1, size - 1) == 0;
}

/* Two sizes alternate, the larger are freed, and their sum is asked for as many times. */
static void pairs(void)
{
    enum { ROUNDS = 200 };
    double total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t a = random_between(8, 1024), b = random_between(8, 1024);
        size_t small = a < b ? a : b, large = a + b - small, count = random_between(1000, 4000);
        restart();
        for (size_t i = 0; i < count; i++) {
            REQUIRE(mm_malloc(small) != NULL);
            REQUIRE((blocks[i] = mm_malloc(large)) != NULL);
        }
        for (size_t i = 0; i < count; i++)
            mm_free(blocks[i]);
        for (size_t i = 0; i < count; i++)
            REQUIRE(mm_malloc(a + b) != NULL);
        total += (double)(count * (small + a + b)) / (double)mem_heapsize();
    }
    printf("%.2f\n", 100 * total / ROUNDS);
    REQUIRE(total / ROUNDS >= 0.85);
}

/* Survivors among slots of `size` keep their bytes and size while another size moves in. */
static void outlive_slab(size_t size, size_t survival_percent)
{
    size_t count = MANY * 8 / (size + 8), other_size = size + 2 * ALIGNMENT, freed = 0;
    static size_t usable[MANY];
    restart();
    for (size_t i = 0; i < count; i++)
        usable[i] = mm_usable_size(blocks[i] = filled(size, i));
    for (size_t i = 0; i < count; i++) {
        if (random_between(1, 100) > survival_percent) {
            mm_free(blocks[i]);
            blocks[i] = NULL;
            freed += size;
        }
    }
    size_t old_heap = mem_heapsize();
    for (size_t i = 0; i < freed / other_size; i++)
        filled(other_size, 0xEE);
    REQUIRE(mm_checkheap(__LINE__));
    if (survival_percent <= 5 && size >= 32 && size <= 128)
        REQUIRE(mem_heapsize() - old_heap < freed / 2);

    for (size_t i = 0; i < count; i++) {
        if (!blocks[i])
            continue;
        REQUIRE(mm_usable_size(blocks[i]) == usable[i]);
        size_t new_size = random_between(size, size + 2 * ALIGNMENT);
        unsigned char *resized = i % 2 ? mm_realloc(blocks[i], new_size) : blocks[i];
        REQUIRE(resized && holds_value(resized, size, i));
        REQUIRE(i % 2 == 0 || mm_usable_size(resized) >= new_size);
        mm_free(resized);
        REQUIRE(mm_usable_size(filled(new_size, 0xEE)) >= new_size);
    }
    REQUIRE(mm_checkheap(__LINE__));
}

static void survivors(void)
{
    static const size_t percents[] = {0, 2, 5, 20, 45};
    for (size_t size = 8; size <= 1024; size += size < 128 ? 8 : random_between(1, 200))
        for (size_t i = 0; i < sizeof percents / sizeof *percents; i++)
            outlive_slab(size, percents[i]);
}

/* A tag takes part of an aligned unit, and a slot has none. */
static bool is_slot(void *block)
{
    return mm_usable_size(block) % ALIGNMENT == 0;
}

/* How many of `count` new blocks are slots. They are freed again. */
static size_t slots_among(size_t count, size_t size)
{
    size_t slots = 0;
    for (size_t i = 0; i < count; i++)
        slots += is_slot(blocks[i] = filled(size, i));
    for (size_t i = 0; i < count; i++)
        mm_free(blocks[i]);
    return slots;
}

/* Many small blocks die, but for `survivors`. Returns the heap's size. */
static size_t end_phase(size_t survivors)
{
    restart();
    for (size_t i = 0; i < MANY; i++)
        blocks[i] = filled(48, i);
    for (size_t i = survivors; i < MANY; i++)
        mm_free(blocks[i * 7919 % MANY]);
    return mem_heapsize();
}

/* Giving back so many slots takes several calls, and their slabs are dissolved all the same. */
static void long_flush(void)
{
    size_t old_heap = end_phase(MANY / 50);
    slots_among(old_heap / 2 / TAGGED_SIZE, TAGGED_SIZE);
    REQUIRE(mem_heapsize() < old_heap + old_heap / 10 && mm_checkheap(__LINE__));
}

static void prefer_blocks(void)
{
    enum { COUNT = 2000, SIZE = 80, ROUNDS = 50 };
    slots_among(end_phase(0) / TAGGED_SIZE, TAGGED_SIZE);
    REQUIRE(slots_among(COUNT, SIZE) > COUNT / 10 * 9);
    slots_among(end_phase(MANY / 50) / TAGGED_SIZE, TAGGED_SIZE);
    REQUIRE(slots_among(COUNT, SIZE) < COUNT / 10 && mm_checkheap(__LINE__));
    for (int round = 0; round < ROUNDS; round++)
        slots_among(COUNT, SIZE);
    REQUIRE(slots_among(COUNT, SIZE) > COUNT / 10 * 9 && mm_checkheap(__LINE__));
}

/* Once the holes are full and the heap has grown to several times its size, slabs are back. */
static void blocks_then_slabs(void)
{
    enum { SIZE = 400, GROWTH = 4 };
    size_t old_heap = end_phase(MANY / 50);
    slots_among(old_heap / TAGGED_SIZE, TAGGED_SIZE);
    REQUIRE(slots_among(100, SIZE) == 0);
    while (mem_heapsize() < GROWTH * old_heap)
        filled(SIZE, 0);
    REQUIRE(slots_among(100, SIZE) > 90 && mm_checkheap(__LINE__));
}

/* Each phase's blocks replace older ones at random, so no slab is ever left empty. */
static void drift(void)
{
    enum { ROUNDS = 10, PHASES = 6, COUNT = 4000 };
    static size_t sizes[COUNT];
    double total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        restart();
        memset(sizes, 0, sizeof sizes);
        size_t live = 0, peak = 0;
        for (size_t call = 0, usual = 0; call < (size_t)PHASES * COUNT; call++) {
            if (call % COUNT == 0)
                usual = random_between(32, 256);
            size_t i = call < COUNT ? call : random_between(0, COUNT - 1);
            if (sizes[i]) {
                REQUIRE(holds_value(blocks[i], sizes[i], i));
                mm_free(blocks[i]);
            }
            live -= sizes[i];
            live += sizes[i] = random_between(usual, usual + 16);
            blocks[i] = filled(sizes[i], i);
            peak = live > peak ? live : peak;
        }
        REQUIRE(mm_checkheap(__LINE__));
        total += (double)peak / (double)mem_heapsize();
    }
    REQUIRE(total / ROUNDS >= 0.8);
}

/* Frees a last block, then `crumbs` lone small ones, and asks for `count` of `size` in between. */
static void reuse_buffer(size_t crumbs, size_t count, size_t size)
{
    enum { BUFFER = 4 << 20, CRUMB = 40, ROUNDS = 20 };
    restart();
    for (size_t i = 0; i < crumbs; i++) {
        blocks[i] = filled(CRUMB + i * ALIGNMENT, i);
        filled(CRUMB + i * ALIGNMENT, i);
    }
    for (size_t round = 0; round < ROUNDS; round++) {
        void *buffer = mm_malloc(BUFFER);
        REQUIRE(buffer != NULL);
        mm_free(buffer);
        for (size_t i = 0; round == ROUNDS / 2 && i < crumbs; i++)
            mm_free(blocks[i]);
        for (size_t i = 0; i < count; i++)
            filled(size, i);
    }
    REQUIRE(mem_heapsize() < BUFFER + BUFFER / 4 + ROUNDS * count * size && mm_checkheap(__LINE__));
}

/* Neither a slab nor a block is put above a freed buffer that is still to be merged. */
static void transient(void)
{
    for (int round = 0; round < 400; round++)
        reuse_buffer(random_between(0, 1) * random_between(1, 100), random_between(1, 30),
                     random_between(1, round % 2 ? 300 : TAGGED_SIZE));
}

/* Buffers take turns to grow by a small step. Returns how many times each byte was copied. */
static size_t copies_in_turns(size_t count, size_t step)
{
    enum { FINAL = 32 << 10 };
    size_t copied = 0;
    restart();
    for (size_t i = 0; i < count; i++)
        blocks[i] = filled(TAGGED_SIZE, i);
    for (size_t size = TAGGED_SIZE; size < FINAL; size += step) {
        for (size_t i = 0; i < count; i++) {
            unsigned char *grown = mm_realloc(blocks[i], size + step);
            REQUIRE(grown != NULL);
            memset(grown + size, (unsigned char)i, step);
            copied += grown == blocks[i] ? 0 : size;
            blocks[i] = grown;
        }
    }
    for (size_t i = 0; i < count; i++)
        REQUIRE(holds_value(blocks[i], FINAL, i));
    REQUIRE(mem_heapsize() < 2 * count * FINAL && mm_checkheap(__LINE__));
    return copied / (count * FINAL);
}

static void small_steps(void)
{
    for (int round = 0; round < 10; round++)
        REQUIRE(copies_in_turns(random_between(20, 100), random_between(8, 64)) <= 20);
}

/* The heap cannot grow, and its one hole has room for the step and no more. */
static void no_headroom(void)
{
    enum { SIZE = 100000, STEP = 64 };
    restart();
    unsigned char *block = filled(SIZE, 1);
    filled(SIZE, 0);
    void *hole = filled(SIZE + STEP, 0);
    for (size_t size = HEAP_BYTES; size >= TAGGED_SIZE;)
        size /= mm_malloc(size) ? 1 : 2;
    mm_free(hole);
    block = mm_realloc(block, SIZE + STEP);
    REQUIRE(block != NULL && holds_value(block, SIZE, 1) && mm_checkheap(__LINE__));
}

/* Neither slabs nor the allocator's own tables split what many small blocks leave. */
static void one_hole(void)
{
    restart();
    for (size_t i = 0; i < MANY; i++)
        blocks[i] = filled(random_between(1, 200), i);
    for (size_t i = 0; i < MANY; i++)
        mm_free(blocks[i * 7 % MANY]);
    size_t old_heap = mem_heapsize();
    filled(old_heap / 20 * 19, 0);
    REQUIRE(mem_heapsize() == old_heap);
    REQUIRE(mm_checkheap(__LINE__));
}

/* Large blocks are not placed among small ones that are freed but still wait to be merged. */
static void backlog(void)
{
    enum { COUNT = MANY / 2, LARGE = 8000 };
    restart();
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = filled(random_between(1, i % 10 ? 128 : 4096), i);
    for (size_t i = 0; i < COUNT; i++)
        mm_free(blocks[i * 7919 % COUNT]);
    size_t old_heap = mem_heapsize();
    for (size_t i = 0; i < old_heap / 10 * 9 / LARGE; i++)
        filled(LARGE, i);
    REQUIRE(mem_heapsize() == old_heap);
}

/* Blocks replace one another at a steady level; then all that room serves far larger ones. */
static void racks(void)
{
    enum {
        COUNT = 3000,
        LEAST = 1100,
        MOST = 9000,
        ROW = 20,
        ROW_SIZE = 20000,
        LATE_SIZE = 200000
    };
    static size_t sizes[COUNT];
    unsigned char *row[ROW];
    restart();
    for (size_t i = 0; i < ROW; i++)
        row[i] = filled(ROW_SIZE, i);
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = filled(sizes[i] = random_between(LEAST, MOST), i);
    size_t old_heap = mem_heapsize();
    for (size_t i = COUNT / 2; i < COUNT; i++)
        mm_free(blocks[i]);
    for (size_t round = 0; round < MANY; round++) {
        size_t i = random_between(0, COUNT / 2 - 1), size = random_between(LEAST, MOST);
        REQUIRE(holds_value(blocks[i], sizes[i], i));
        mm_free(blocks[i]);
        blocks[i] = filled(sizes[i] = size, i);
        REQUIRE(mm_usable_size(blocks[i]) - size < size / 6);
        REQUIRE(round % 1000 != 0 || mm_checkheap(__LINE__));
    }

    /* Merged, these neighbours would be cut to the smaller size. */
    for (size_t i = 0; i < ROW; i++)
        mm_free(row[i]);
    for (size_t i = 0; i < ROW; i++)
        REQUIRE(mm_usable_size(row[i] = filled(ROW_SIZE - 100, i)) >= ROW_SIZE);

    for (size_t i = 0; i < ROW; i++)
        mm_free(row[i]);
    for (size_t i = 0; i < COUNT / 2; i++)
        mm_free(blocks[i]);
    for (size_t i = 0; i < old_heap / 20 * 19 / LATE_SIZE; i++)
        filled(LATE_SIZE, i);
    REQUIRE(mem_heapsize() == old_heap && mm_checkheap(__LINE__));
}

static void odd_start(void)
{
    for (int start = 1; start <= 32; start++) {
        mem_reset_brk();
        unsigned char *before = memset(mem_sbrk(start), 0xEE, (size_t)start);
        REQUIRE(mm_init() == 0);
        for (size_t i = 0; i < 2000; i++)
            blocks[i] = filled(random_between(1, 64), i);
        for (size_t i = 0; i < 2000; i += 2)
            mm_free(blocks[i]);
        REQUIRE(mm_checkheap(__LINE__) && holds_value(before, (size_t)start, 0xEE));
    }
}

/* With room for more than 4 GiB, slabs work just below that, and nothing goes past it. */
static void limit(void)
{
    const uint64_t gib = 1 << 30;
    if (SIZE_MAX == UINT32_MAX || mem_init_sized((size_t)(5 * gib), NULL) != 0) {
        puts("no address space");
        return;
    }
    restart();
    REQUIRE(mm_malloc((size_t)(4 * gib)) == NULL);
    void *huge = mm_malloc((size_t)(4 * gib - (40 << 20)));
    REQUIRE(huge != NULL);
    size_t count = 0;
    for (void *block; (block = mm_malloc(random_between(1, 300))) != NULL; count++)
        blocks[count % MANY] = block;
    REQUIRE(count > MANY && mem_heapsize() > 4 * gib - (1 << 20) && mem_heapsize() < 4 * gib);
    for (size_t i = 0; i < MANY; i++)
        mm_free(blocks[i]);
    mm_free(huge);
    REQUIRE(mm_malloc((size_t)(3 * gib)) != NULL && mm_malloc((size_t)(2 * gib)) == NULL);
    REQUIRE(mm_checkheap(__LINE__));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } properties[] = {{"pairs", pairs},
                      {"survivors", survivors},
                      {"one-hole", one_hole},
                      {"backlog", backlog},
                      {"racks", racks},
                      {"odd-start", odd_start},
                      {"long-flush", long_flush},
                      {"limit", limit},
                      {"prefer-blocks", prefer_blocks},
                      {"blocks-then-slabs", blocks_then_slabs},
                      {"transient", transient},
                      {"drift", drift},
                      {"small-steps", small_steps},
                      {"no-headroom", no_headroom}};
    REQUIRE(argc == 2 && mem_init_sized(HEAP_BYTES, NULL) == 0);
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
        if (strcmp(argv[1], properties[i].name) == 0) {
            properties[i].check();
            return 0;
        }
    }
    return 2;
}
