/* Breaks one invariant of mm.c's heap, named by the argument, and exits with 1 if it is noticed. */
#include "mm.c" /* NOLINT(bugprone-suspicious-include): the damage is done with its own functions */

enum { BLOCKS = 7, PAYLOAD = 92 };

static void flip(block *b, word bits)
{
    store(b, 0, load(b, 0) ^ bits);
}

/* Blocks 1 and 4 are holes, listed in the order 4, 1. */
static void damage(const char *kind, block *b[BLOCKS])
{
    if (strcmp(kind, "long-block") == 0) {
        flip(b[6], 1 << 20);
    } else if (strcmp(kind, "end-tag") == 0) {
        flip(heap.end, USED);
    } else if (strcmp(kind, "stray-sbrk") == 0) {
        mem_sbrk(ALIGNMENT);
    } else if (strcmp(kind, "zero-size") == 0) {
        flip(b[3], block_size(b[3]));
    } else if (strcmp(kind, "odd-size") == 0) {
        flip(b[3], 4);
    } else if (strcmp(kind, "prev-flag") == 0) {
        flip(b[2], PREV_USED);
    } else if (strcmp(kind, "unmerged") == 0) {
        add_hole(b[2], block_size(b[2]));
        flip(b[2], PREV_USED);
    } else if (strcmp(kind, "footer") == 0) {
        store(b[2], -WORD, ALIGNMENT);
    } else if (strcmp(kind, "unlisted") == 0) {
        list_remove(b[1]);
    } else if (strcmp(kind, "used-listed") == 0) {
        list_insert(b[3], 0);
    } else if (strcmp(kind, "wild-link") == 0) {
        store(b[1], NEXT, UINT32_MAX - 3);
    } else if (strcmp(kind, "forged-hole") == 0) {
        list_remove(b[1]);
        store(block_at(b[3], 32), 0, 32 | PREV_USED);
        list_insert(block_at(b[3], 32), 0);
    } else if (strcmp(kind, "prev-link") == 0) {
        store(b[1], PREV, 0);
    } else if (strcmp(kind, "cycle") == 0) {
        store(b[1], NEXT, block_offset(b[4]));
    } else if (strcmp(kind, "limit") == 0) {
        heap.old = b[1];
        heap.old_limit = MIN_LISTED;
    } else if (strcmp(kind, "old-unlisted") == 0) {
        heap.old = b[3];
    } else if (strcmp(kind, "reserve") == 0) {
        heap.reserve = b[1];
    }
}

int main(int argc, char **argv)
{
    mem_init();
    if (argc != 2 || mm_init() != 0)
        return 2;
    block *b[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        b[i] = take_from_top(size_for(PAYLOAD));
    release(b[1]);
    release(b[4]);
    damage(argv[1], b);
    return mm_checkheap(42) ? 0 : 1;
}
