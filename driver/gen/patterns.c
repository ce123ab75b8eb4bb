/*
 * The workloads; traces/README.md says what each one tests. Each bounds its live bytes to a few
 * MiB by the slots and sizes it uses, so a trace of any length fits the default heap.
 */
#include "driver/gen/generator.h"

/* A split, a reuse, and merges with the block before, the block after and both. */
static void short_merges(generator *g)
{
    for (uint32_t slot = 0; slot < 5; slot++)
        gen_alloc(g, slot, gen_between(g, 200, 1500));
    uint32_t hole = gen_size(g, 1);
    gen_free(g, 1);
    gen_alloc(g, 1, hole / 3);
    uint32_t merged = hole + gen_size(g, 2) + gen_size(g, 3);
    gen_free(g, 3);
    gen_free(g, 1);
    gen_free(g, 2);
    gen_alloc(g, 1, merged);
    gen_free(g, 1);
    gen_free(g, 0);
    gen_free(g, 4);
}

/* realloc at the heap's end, hemmed in, shrinking, and beside a hole; one tiny block. */
static void short_resizes(generator *g)
{
    uint32_t size = gen_between(g, 300, 900);
    gen_alloc(g, 0, size);
    gen_resize(g, 0, 2 * size);
    gen_alloc(g, 1, gen_between(g, 1, 7));
    gen_alloc(g, 2, gen_between(g, 1000, 3000));
    gen_resize(g, 0, 5 * size);
    gen_alloc(g, 3, gen_between(g, 2000, 5000));
    gen_resize(g, 0, size + 1);
    gen_free(g, 2);
    gen_resize(g, 1, gen_between(g, 100, 900));
    gen_free_range(g, 0, 4);
}

/* Runs of neighbours are freed upwards, downwards or alternately, then asked for as one block. */
static void coalesce(generator *g)
{
    enum { RUNS = 48, MAX_PIECES = 8, STRIDE = MAX_PIECES + 1 };
    uint32_t pieces = 2 * gen_between(g, 1, MAX_PIECES / 2);
    uint32_t mean = gen_between(g, 12000, 16000) / pieces;
    uint32_t sums[RUNS] = {0};
    for (uint32_t run = 0; run < RUNS; run++) {
        for (uint32_t i = 0; i <= pieces; i++) { /* the last stays, to keep runs apart */
            uint32_t size = gen_between(g, mean / 2, mean + mean / 2);
            gen_alloc(g, run * STRIDE + i, size);
            sums[run] += i < pieces ? size : 0;
        }
    }
    for (uint32_t run = 0; run < RUNS; run++) {
        uint32_t order = gen_between(g, 0, 2);
        for (uint32_t i = 0; i < pieces; i++) {
            uint32_t orders[] = {i, pieces - 1 - i, 2 * i % pieces + 2 * i / pieces};
            gen_free(g, run * STRIDE + orders[order]);
        }
        gen_alloc(g, run * STRIDE, sums[run]);
    }
    gen_free_range(g, 0, RUNS * STRIDE);
}

/* Two sizes alternate. The larger are freed, and what comes next is too big for their holes. */
static void pairs(generator *g)
{
    enum { PAIRS = 500 };
    uint32_t sum = gen_between(g, 500, 1100);
    uint32_t small = sum / gen_between(g, 3, 16);
    for (uint32_t i = 0; i < PAIRS; i++) {
        gen_alloc(g, i, small);
        gen_alloc(g, PAIRS + i, sum - small);
    }
    gen_free_range(g, PAIRS, PAIRS);
    for (uint32_t i = 0; i < PAIRS; i++)
        gen_alloc(g, PAIRS + i, sum);
    gen_free_range(g, 0, 2 * PAIRS);
}

static void toggle(generator *g, uint32_t slot, uint32_t size)
{
    if (gen_size(g, slot))
        gen_free(g, slot);
    else
        gen_alloc(g, slot, size);
}

static void uniform(generator *g)
{
    uint32_t slot = gen_between(g, 0, 1199);
    toggle(g, slot, gen_between(g, 1, 6000));
}

/* Low slots are picked far more often, so most blocks die young and a few live long. */
static void powerlaw(generator *g)
{
    uint32_t slot = gen_skewed(g, 8, 9, 85) - 8;
    toggle(g, slot, gen_skewed(g, 8, 13, 60));
}

/* Each phase works in its own band of sizes, and leaves a few survivors for later ones to avoid. */
static void phases(generator *g)
{
    enum { PHASE_BYTES = 400000, MAX_BLOCKS = 900, SURVIVORS = 100 };
    for (uint32_t band = 0; band < 4; band++) {
        uint32_t least = gen_between(g, 16, 40) << (band * 3 % 4 * 2);
        uint32_t count = PHASE_BYTES / (2 * least);
        count = count < MAX_BLOCKS ? count : MAX_BLOCKS;
        for (uint32_t i = 0; i < count + count / 3; i++) {
            uint32_t slot = SURVIVORS + (i < count ? i : gen_between(g, 0, count - 1));
            if (gen_one_in(g, 20))
                slot = gen_between(g, 0, SURVIVORS - 1);
            gen_alloc(g, slot, gen_between(g, least, 3 * least));
        }
        gen_free_range(g, SURVIVORS, count);
    }
}

/* Buffers grow side by side, by appending or by half, while small blocks land between them. */
static void realloc_grow(generator *g)
{
    enum { BUFFERS = 64, NOTES = 200, FULL = 16000 };
    uint32_t slot = gen_between(g, 0, BUFFERS - 1);
    uint32_t size = gen_size(g, slot);
    if (size > FULL)
        gen_free(g, slot);
    else if (slot % 4 == 0)
        gen_resize(g, slot, size + size / 2 + gen_between(g, 8, 64));
    else
        gen_resize(g, slot, size + gen_between(g, 16, 600));
    if (gen_one_in(g, 5)) {
        slot = BUFFERS + gen_between(g, 0, NOTES - 1);
        gen_alloc(g, slot, gen_between(g, 8, 160));
    }
}

/* Buffers start generous and are trimmed in steps; new ones need what the old gave back. */
static void realloc_shrink(generator *g)
{
    enum { BUFFERS = 400, TRIMMED = 200 };
    uint32_t slot = gen_between(g, 0, BUFFERS - 1);
    uint32_t size = gen_size(g, slot);
    if (size < TRIMMED)
        gen_alloc(g, slot, gen_between(g, 1000, 12000));
    else
        gen_resize(g, slot, gen_between(g, size / 4, size - size / 8));
}

/* Node n has children 2n and 2n + 1. It is in slot n, and a leaf's value in slot NODES + n. */
enum { NODES = 2048, NODE_KINDS = 3 };

static void grow_tree(generator *g, uint32_t node, const uint32_t *node_sizes)
{
    gen_alloc(g, node, node_sizes[gen_between(g, 0, NODE_KINDS - 1)]);
    if (2 * node >= NODES || (node >= 16 && gen_one_in(g, 7))) {
        gen_alloc(g, NODES + node, gen_skewed(g, 4, 7, 55));
        return;
    }
    grow_tree(g, 2 * node, node_sizes);
    grow_tree(g, 2 * node + 1, node_sizes);
}

static void prune_tree(generator *g, uint32_t node)
{
    if (node >= NODES || !gen_size(g, node))
        return;
    prune_tree(g, 2 * node);
    prune_tree(g, 2 * node + 1);
    gen_free(g, NODES + node);
    gen_free(g, node);
}

/* A tree is built parents first, has subtrees rewritten, and is freed children first. */
static void trees(generator *g)
{
    uint32_t node_sizes[NODE_KINDS];
    for (uint32_t kind = 0; kind < NODE_KINDS; kind++)
        node_sizes[kind] = 8 * gen_between(g, 2 + 3 * kind, 4 + 3 * kind);
    grow_tree(g, 1, node_sizes);
    for (uint32_t rewrite = 0; rewrite < 60; rewrite++) {
        uint32_t node = gen_between(g, 8, 127);
        if (gen_size(g, node)) {
            prune_tree(g, node);
            grow_tree(g, node, node_sizes);
        }
    }
    prune_tree(g, 1);
}

/* Words are joined into a line by copying. Some words go into a table, and lines into a history. */
static void strings(generator *g)
{
    enum { WORD, LINE, HISTORY = LINE + 2, LINES = 300, TABLE = HISTORY + LINES, ENTRIES = 1500 };
    uint32_t length = 1;
    for (uint32_t words = gen_between(g, 1, 9); words > 0; words--) {
        uint32_t word = gen_skewed(g, 3, 5, 55);
        uint32_t slot = gen_one_in(g, 2) ? TABLE + gen_between(g, 0, ENTRIES - 1) : WORD;
        gen_alloc(g, slot, word);
        length += word;
        gen_alloc(g, words > 1 ? LINE + words % 2 : HISTORY + gen_between(g, 0, LINES - 1), length);
        gen_free(g, LINE + 1 - words % 2);
        gen_free(g, WORD);
    }
}

enum { VALUES = 100000, SCRATCH = VALUES };

/* Makes one value of a document, as a parser does: now and then by way of a scratch buffer. */
static void parse_value(generator *g, uint32_t slot, uint32_t least, uint32_t least_scratch)
{
    if (gen_one_in(g, 2))
        gen_alloc(g, SCRATCH, gen_skewed(g, least_scratch, 4, 50));
    gen_alloc(g, slot, gen_between(g, least, least + 32));
    gen_free(g, SCRATCH);
}

/* A large document is built. Then a scattered quarter of it is dropped, and made anew. */
static void many_blocks(generator *g)
{
    uint32_t least_scratch = gen_between(g, 16, 80);
    uint32_t least = gen_between(g, 22, 30);
    for (uint32_t slot = 0; slot < VALUES; slot++)
        parse_value(g, slot, least, least_scratch);
    for (uint32_t slot = 0; slot < VALUES; slot++)
        if (gen_one_in(g, 4))
            gen_free(g, slot);
    for (uint32_t slot = 0; slot < VALUES; slot++)
        if (!gen_size(g, slot))
            parse_value(g, slot, least, least_scratch);
    gen_free_range(g, 0, VALUES);
}

const gen_pattern GEN_PATTERNS[] = {
    {"short1-bal", 14, short_merges},
    {"short2-bal", 12, short_resizes},
    {"coalesce", 10000, coalesce},
    {"pairs", 12000, pairs},
    {"random", 10000, uniform},
    {"powerlaw", 16000, powerlaw},
    {"phases", 14000, phases},
    {"realloc-grow", 8000, realloc_grow},
    {"realloc-shrink", 8000, realloc_shrink},
    {"trees", 14000, trees},
    {"strings", 16000, strings},
    {"many-blocks", 370000, many_blocks},
    {NULL, 0, NULL},
};
