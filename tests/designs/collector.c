/*
 * The collector against a model that keeps its own copy of every block.
 *
 *   collector graphs SEED          seeded edits and collections, in a heap that is often full
 *   collector pointers             each address in and around a block, as a root and as a field
 *   collector up|down|shuffled N   a chain of N blocks in a full heap; prints the seconds taken
 *   collector wide N               one block that points at N others
 */
#include <stdlib.h>
#include <time.h>

#include "tests/random.h"
#include "variants/collected.c" /* NOLINT(bugprone-suspicious-include): walks its heap */

static void require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "collector: expected that %s\n", promise);
    exit(EXIT_FAILURE);
}

static void start(size_t limit)
{
    void *usual_place = (void *)0x60000000; /* so that torn pointers are the same in every run */
    require(mem_init_sized(limit, usual_place) == 0 && mm_init() == 0, "the heap starts");
}

/* Collects, and returns the number of blocks that are left. */
static size_t collect(void *roots[], int count)
{
    size_t heap_size = mem_heapsize(), used = 0;
    mm_garbage_collect(roots, count);
    require(mem_heapsize() == heap_size, "a collection does not grow the heap");
    require(mm_checkheap(__LINE__), "mm_checkheap passes");
    for (block b = heap.first; b != heap.end; b = block_after(b))
        used += is_used(b);
    return used;
}

/* ---- Seeded graphs ---- */

enum { NODES = 600, LARGEST = 400, MOST_ROOTS = 12, ROUNDS = 150 };

typedef struct {
    char *start; /* NULL if the node is not live */
    char *last_start;
    size_t size;
    bool reached;
    char written[LARGEST + 4 * MIN_BLOCK]; /* zeros, but for what the program stored */
} node;

static node nodes[NODES];
static struct {
    unsigned long kept, freed, refused;
} totals;

static node *random_node(void)
{
    return &nodes[random_below(NODES)];
}

static void *random_pointer(void)
{
    const node *n = random_node();
    uintptr_t payload = (uintptr_t)n->last_start; /* perhaps freed since, or part of another */
    switch (random_below(10)) {
    case 0:
        return random_below(2) ? NULL : (void *)(payload + UINTPTR_MAX / 2 + 1); /* far away */
    case 1:
        return (void *)((uintptr_t)mem_heap_lo() + random_between(0, mem_heapsize() + 64) - 32);
    case 2:
        return (void *)(payload - random_between(1, 12));
    case 3:
        return (void *)(payload + n->size + random_below(4) - 1);
    case 4:
    case 5:
        return (void *)(payload + random_between(0, n->size));
    default:
        return (void *)payload;
    }
}

static void resize(node *n)
{
    size_t size = random_between(1, random_below(4) ? 48 : LARGEST);
    char *moved = mm_realloc(n->start, size);
    totals.refused += !moved;
    if (!moved)
        return;
    size_t kept = n->start ? size : 0;
    memset(n->written + kept, 0, sizeof n->written - kept);
    n->start = n->last_start = moved;
    n->size = mm_usable_size(moved);
}

/* One store in eight is at any byte, and so mostly hides its pointer. */
static void store_pointer(node *n)
{
    void *pointer = random_pointer();
    size_t at = random_between(0, n->size - sizeof pointer);
    if (random_below(8))
        at -= at % sizeof pointer;
    memcpy(n->start + at, &pointer, sizeof pointer);
    memcpy(n->written + at, &pointer, sizeof pointer);
}

static void edit(node *n)
{
    uint32_t choice = random_below(20);
    if (!n->start || choice == 0) {
        resize(n);
    } else if (choice == 1) {
        mm_free(n->start);
        n->start = NULL;
    } else {
        store_pointer(n);
    }
}

static void model_reach(const void *pointer)
{
    for (node *n = nodes; pointer && n < nodes + NODES; n++) {
        if (!n->start || n->reached || (uintptr_t)pointer - (uintptr_t)n->start > n->size)
            continue;
        n->reached = true;
        for (size_t at = 0; at < n->size; at += sizeof(void *)) {
            void *field;
            memcpy(&field, n->written + at, sizeof field);
            model_reach(field);
        }
    }
}

static void collect_and_compare(void)
{
    void *roots[MOST_ROOTS];
    int count = (int)random_below(MOST_ROOTS + 1);
    for (int i = 0; i < count; i++)
        model_reach(roots[i] = random_pointer());
    size_t used = collect(roots, count), reached = 0;
    for (node *n = nodes; n < nodes + NODES; n++) {
        if (n->reached) {
            require(is_used(core_block_of(n->start)), "a reachable block survives");
            require(mm_usable_size(n->start) == n->size, "a block keeps its size");
            require(memcmp(n->start, n->written, n->size) == 0, "a block holds what was written");
            reached++;
        } else if (n->start) {
            n->start = NULL;
            totals.freed++;
        }
        n->reached = false;
    }
    require(used == reached, "every other block is freed");
    totals.kept += reached;
}

static void graphs(size_t seed)
{
    while (seed-- > 0)
        random_below(1);
    start(40 << 10);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t edits = random_below(8 * NODES); edits > 0; edits--)
            edit(random_node());
        collect_and_compare();
    }
    printf("%lu kept, %lu freed, %lu refused\n", totals.kept, totals.freed, totals.refused);
}

/* ---- Which pointers count ---- */

static void pointers(void)
{
    enum { SIZE = 24 }; /* needs no padding at either alignment */
    for (int distance = -2 * WORD + 1; distance <= SIZE + 2 * WORD; distance++) {
        for (int as_field = 0; as_field <= 1; as_field++) {
            start(1 << 16);
            void **holder = mm_malloc(SIZE);
            char *target = mm_malloc(SIZE);
            *holder = target + distance;
            require(collect(as_field ? (void *[]){holder} : holder, 1) ==
                        (size_t)as_field + (distance >= 0 && distance <= SIZE),
                    "a payload and the address just past it count, and tags and holes do not");
        }
    }

    void *kept = mm_malloc(SIZE), **freed = mm_malloc(SIZE);
    freed[2] = mm_malloc(SIZE);
    mm_free(freed);
    require(collect((void *[]){kept, freed}, 2) == 1, "a pointer in a hole keeps nothing");
    require(collect((void *[]){kept, NULL, &totals}, 3) == 1, "foreign roots do no harm");
    require(collect(NULL, -1) == 1, "a negative count frees nothing");
    require(collect(NULL, 0) == 0, "no roots keep nothing");
    require(collect(NULL, 0) == 0, "an empty heap stays empty");
}

/* ---- Large graphs ---- */

static void fill_with_garbage(void)
{
    while (mm_malloc(1))
        continue;
}

/* Each link points at the last byte of the next block's pointer. */
static void chain(const char *order, size_t length)
{
    require(length > 0, "a chain has a link");
    void **links = calloc(length, sizeof *links);
    require(links, "the test has memory");
    start((length + CHUNK) * MIN_BLOCK);
    for (size_t i = 0; i < length; i++)
        links[strcmp(order, "down") == 0 ? length - 1 - i : i] = mm_malloc(sizeof(void *));
    for (size_t i = 0; strcmp(order, "shuffled") == 0 && i < length; i++) {
        size_t other = random_between(i, length - 1);
        void *link = links[other];
        links[other] = links[i];
        links[i] = link;
    }
    for (size_t i = 0; i + 1 < length; i++)
        *(char **)links[i] = (char *)links[i + 1] + sizeof(void *) - 1;
    fill_with_garbage();

    clock_t before = clock();
    mm_garbage_collect(links, 1);
    printf("%.3f\n", (double)(clock() - before) / CLOCKS_PER_SEC);

    size_t cut = length - length / 8;
    require(mm_malloc(1), "a collection makes room");
    for (size_t i = 0; i + 1 < length; i++)
        require(is_used(core_block_of(links[i + 1])) &&
                    *(char **)links[i] == (char *)links[i + 1] + sizeof(void *) - 1,
                "the whole chain survives");
    require(collect(links + cut, 1) == length - cut, "only the chain's end survives");
    require(collect(NULL, 0) == 0 && mm_malloc(length * MIN_BLOCK), "the heap is one hole again");
    free(links);
}

static void wide(size_t width)
{
    start((width + CHUNK) * (MIN_BLOCK + sizeof(void *)));
    void **hub = mm_malloc(width * sizeof *hub);
    for (size_t i = 0; i < width; i++) {
        void **spoke = mm_malloc(sizeof *spoke);
        require(hub && spoke, "the heap holds the graph");
        *spoke = hub;
        hub[i] = spoke;
    }
    fill_with_garbage();
    require(collect(hub + width / 2, 1) == width + 1, "the hub and every spoke survive");
}

int main(int argc, char **argv)
{
    require(argc > 1, "a scenario is named");
    size_t number = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
    if (strcmp(argv[1], "graphs") == 0)
        graphs(number);
    else if (strcmp(argv[1], "pointers") == 0)
        pointers();
    else if (strcmp(argv[1], "wide") == 0)
        wide(number);
    else
        chain(argv[1], number);
    return 0;
}
