/* Words for the things in a replay: calls, blocks, addresses and holes. */
#ifndef REPORT_DESCRIBE_H
#define REPORT_DESCRIBE_H

#include "driver/allocator/interface.h"
#include "driver/replay/placement.h"

typedef struct {
    FILE *out;
    const trace *trace;
    const heap_log *log;
    const char *const *functions; /* the interface's */
} narrator;

const char *describe_function_of(const narrator *n, uint32_t op);

/* Writes `text` with mm_init and its like called what the interface calls them. */
void describe_in_own_names(const narrator *n, const char *text);

void describe_address(const narrator *n, uint64_t address); /* heap+0x40, NULL, or 0x7f... */
void describe_call(const narrator *n, uint32_t op);         /* mm_realloc(heap+0x40, 100) */
void describe_op(const narrator *n, uint32_t op);           /* r 3 100 -> heap+0x80 */
void describe_block(const narrator *n, uint32_t block);     /* id 3: 24 bytes at ..., from line 7 */

/* describe_call, for a narrator whose log has no addresses. */
void describe_call_of(const narrator *n, uint32_t op, uint64_t argument);

/* The blocks around an address, just before `op`. OP_NONE where there is none. */
typedef struct {
    uint32_t below; /* the last that starts at or before it */
    uint32_t above;
    uint32_t freed; /* the last freed block that held it */
} neighbours;

neighbours describe_neighbours(const narrator *n, uint32_t op, uint64_t address);

typedef struct {
    uint64_t live_bytes, live_blocks, largest_hole;
} heap_census;

heap_census describe_census(const narrator *n, uint32_t op);

#endif
