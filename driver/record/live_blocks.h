/* One process's live blocks, by address. Start from {0}. */
#ifndef RECORD_LIVE_BLOCKS_H
#define RECORD_LIVE_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t address; /* never 0 */
    uint64_t size;
    uint32_t id;
} live_block;

typedef struct {
    live_block *slots;
    size_t capacity, count;
} live_blocks;

void live_blocks_add(live_blocks *table, live_block block); /* its address must be new */

/* Removes the block at `address` into *block. False if there is none. */
bool live_blocks_take(live_blocks *table, uint64_t address, live_block *block);

/* Empties the table into an allocated array, oldest first. */
live_block *live_blocks_take_all(live_blocks *table, size_t *count);

#endif
