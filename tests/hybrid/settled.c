/* Slabs that dissolving could not break up are left alone until more of their slots come back. */
#include "variants/hybrid.c" /* NOLINT(bugprone-suspicious-include): uses its own functions */

enum { SLOTS = 20000, SLOT_BYTES = 32, ROW = 8, KEPT = 2 };

static void *slots[SLOTS];

static void free_column(size_t column)
{
    for (size_t i = column; i < SLOTS; i += ROW)
        mm_free(slots[i]);
}

/* Passes of small budgets get through the whole heap only if each starts on new slabs. */
static size_t stranded_after(size_t passes, size_t budget)
{
    mem_reset_brk();
    mm_init();
    for (size_t i = 0; i < SLOTS; i++)
        slots[i] = mm_malloc(SLOT_BYTES);
    for (size_t column = KEPT; column < ROW; column++)
        free_column(column);
    flush(SIZE_MAX);
    while (passes--)
        dissolve_sparse(budget);
    return heap.stranded;
}

int main(void)
{
    mem_init();
    size_t untouched = stranded_after(0, 0), whole = stranded_after(1, SIZE_MAX);
    size_t piecemeal = stranded_after(2 * SLOTS / FLUSH_BUDGET_MIN, FLUSH_BUDGET_MIN);
    free_column(0);
    flush(SIZE_MAX);
    dissolve_sparse(SIZE_MAX);
    printf("stranded: %zu at first, %zu after one pass, %zu after many, %u after more frees\n",
           untouched, whole, piecemeal, heap.stranded);
    bool as_expected = whole < untouched && piecemeal == whole && heap.stranded < whole / 4;
    return as_expected && mm_checkheap(__LINE__) ? 0 : 1;
}
