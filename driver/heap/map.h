/*
 * A replay's heap through time, packed for the page. A short replay is kept in two forms, and the
 * page takes the exact one if it has room. Each string is a list of numbers; see digits.h.
 */
#ifndef HEAP_MAP_H
#define HEAP_MAP_H

#include "driver/heap/log.h"

enum {
    MAP_MAX_EXACT_OPS = 500 * 1000,
    MAP_MAX_CELLS = 512 * 384,
    MAP_CELL_BYTES = 4, /* the most that a reduced map takes, for each of its cells */
    MAP_MAX_MARKS = 3,
};

typedef struct {
    uint32_t block, end; /* the operations that made it and ended it */
    int64_t offset;      /* from the heap's start; it may lie outside */
    const char *role;
} map_mark;

typedef struct {
    uint32_t columns, rows;
    uint64_t row_bytes;
    char *moments; /* for each column: operations done, live bytes, heap size */
    char *cells;   /* by column: how many are as in the column before, then one that is not */
    char
        *blocks; /* those that fill most of the map: operation, lifetime, offset, size, id, lines */
} reduced_map;

/* How the last call shown ended. Unless it was carried out, its argument stays live. */
typedef enum { CALL_CARRIED_OUT, CALL_GAVE_NULL, CALL_UNFINISHED } call_ending;

typedef struct {
    uint32_t ops; /* how many are shown: all, or up to the one that failed */
    uint64_t heap_size;

    char *places;  /* where each block is; NULL if there is no exact form */
    char *growths; /* steps in operations and in bytes */
    uint32_t unit; /* of which every offset in `places` is a multiple */
    reduced_map reduced;

    uint32_t fault_op; /* OP_NONE for a valid replay */
    call_ending ending;
    map_mark marks[MAP_MAX_MARKS];
    unsigned mark_count;
} heap_map;

typedef struct {
    uint32_t op, last_op; /* the operation at fault, and where the replay stopped */
    uint32_t victim;
    bool overlapped; /* the victim was overlapped, not written to */
} map_fault;

/* `fault` is NULL for a valid replay. */
heap_map *heap_map_make(const trace *t, const heap_log *log, const map_fault *fault,
                        uint32_t cells);
void heap_map_free(heap_map *map);

/* The first `ops` operations, which all the exact maps of one trace share. Allocated. */
char *heap_map_pack_trace(const trace *t, uint32_t ops);

/* `ends` is as from trace_block_ends. */
reduced_map heap_map_reduce(const trace *t, const heap_log *log, const uint32_t *ends, uint32_t ops,
                            uint32_t cells);

#endif
