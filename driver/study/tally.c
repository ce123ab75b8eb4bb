#include "driver/study/tally.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

static tally_entry *tally_slot(const tally *t, uint64_t key)
{
    size_t slot = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) & (t->slots - 1);
    while (t->entries[slot].count > 0 && t->entries[slot].key != key)
        slot = (slot + 1) & (t->slots - 1);
    return &t->entries[slot];
}

uint32_t tally_count(const tally *t, uint64_t key)
{
    return t->slots > 0 ? tally_slot(t, key)->count : 0;
}

void tally_add(tally *t, uint64_t key, uint32_t amount)
{
    if (t->used * 2 >= t->slots) {
        tally larger = {.slots = t->slots > 0 ? t->slots * 4 : 256, .used = t->used};
        larger.entries = must_calloc(larger.slots, sizeof *larger.entries);
        for (size_t i = 0; i < t->slots; i++)
            if (t->entries[i].count > 0)
                *tally_slot(&larger, t->entries[i].key) = t->entries[i];
        free(t->entries);
        *t = larger;
    }
    tally_entry *entry = tally_slot(t, key);
    t->used += entry->count == 0;
    *entry = (tally_entry){key, entry->count + amount};
}

tally_entry tally_winner(const tally *t, uint64_t from, uint64_t to)
{
    tally_entry best = {0};
    for (size_t i = 0; i < t->slots; i++) {
        tally_entry each = t->entries[i];
        if (each.key >= from && each.key < to &&
            (each.count > best.count || (each.count == best.count && each.key < best.key)))
            best = each;
    }
    return best;
}

void tally_free(tally *t)
{
    free(t->entries);
    *t = (tally){0};
}
