/* Linear probing. Removal closes the gap, so the table's size follows only the live blocks. */
#include "driver/record/live_blocks.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

static size_t home_of(const live_blocks *table, uint64_t address)
{
    return (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (table->capacity - 1);
}

/* The slot that holds `address`, or the empty one where it would go. */
static size_t slot_of(const live_blocks *table, uint64_t address)
{
    size_t at = home_of(table, address);
    while (table->slots[at].address && table->slots[at].address != address)
        at = (at + 1) & (table->capacity - 1);
    return at;
}

void live_blocks_add(live_blocks *table, live_block block)
{
    if (table->count >= table->capacity / 4 * 3) {
        live_blocks old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 16;
        table->slots = must_calloc(table->capacity, sizeof *table->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].address)
                table->slots[slot_of(table, old.slots[i].address)] = old.slots[i];
        free(old.slots);
    }
    table->slots[slot_of(table, block.address)] = block;
    table->count++;
}

bool live_blocks_take(live_blocks *table, uint64_t address, live_block *block)
{
    if (table->count == 0 || address == 0)
        return false;
    size_t gap = slot_of(table, address), mask = table->capacity - 1;
    *block = table->slots[gap];
    if (!block->address)
        return false;
    for (size_t at = (gap + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        size_t displacement = (at - home_of(table, table->slots[at].address)) & mask;
        if (displacement >= ((at - gap) & mask)) {
            table->slots[gap] = table->slots[at];
            gap = at;
        }
    }
    table->slots[gap].address = 0;
    table->count--;
    return true;
}

static int by_id(const void *a, const void *b)
{
    uint32_t first = ((const live_block *)a)->id, second = ((const live_block *)b)->id;
    return (first > second) - (first < second);
}

live_block *live_blocks_take_all(live_blocks *table, size_t *count)
{
    live_block *blocks = table->slots;
    *count = 0;
    for (size_t i = 0; i < table->capacity; i++)
        if (blocks[i].address)
            blocks[(*count)++] = blocks[i];
    if (*count > 0)
        qsort(blocks, *count, sizeof *blocks, by_id);
    *table = (live_blocks){0};
    return blocks;
}
