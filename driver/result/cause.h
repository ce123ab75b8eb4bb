/* The cause of a failure, as a result keeps it. docs/debugging.md describes each rule. */
#ifndef RESULT_CAUSE_H
#define RESULT_CAUSE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RULE_NONE,

    /* Seen as they happen, whatever the layout. Of several in one call, the first here is blamed.
     */
    RULE_ARRAY_OVERRUN,
    RULE_STALE_VARIABLE,
    RULE_BAD_FIT,
    RULE_UNWRITTEN_READ,
    RULE_PAYLOAD_READ,
    RULE_COPY_OVERRUN,
    RULE_COPY_OVERLAP,

    /* Broken by a heap, between calls. */
    RULE_TILING,
    RULE_END_TAG,
    RULE_LIVE_LOST,
    RULE_LIVE_FREE,
    RULE_LIVE_SMALL,
    RULE_FOOTER,
    RULE_PREVIOUS_BIT,
    RULE_STALE_LINK,
    RULE_BACK_LINK,
    RULE_CYCLE,
    RULE_ROVER,
    RULE_SIZE_CLASS,
    RULE_UNLISTED,

    /* The failure itself. */
    RULE_PAYLOAD_STORE,
    RULE_STRAY_STORE,
    RULE_SHORT_COPY,
    RULE_BAD_POINTER,
    RULE_FAILING_CALL,

    /* These only waste memory. */
    RULE_UNMERGED,
    RULE_LEAK,
    RULE_OVERSIZED,
    RULE_MISSED_HOLE,
    RULE_BAD_INCREMENT,
    RULE_HEAP_TOO_SMALL,
    RULE_COUNT,
} heap_rule;

const char *heap_rule_name(heap_rule rule);
heap_rule heap_rule_named(const char *name); /* RULE_NONE if there is none */

enum { MAX_SUSPECTS = 3 };

typedef struct {
    heap_rule rule; /* RULE_NONE if no cause was found */
    uint32_t line;  /* of the trace: the first call that did harm */
    struct {
        char *source; /* "mm.c:212" */
        char *function;
    } suspects[MAX_SUSPECTS];
    unsigned suspect_count;
} failure_cause;

/* Whether one bug probably gave both. */
bool failure_cause_is_shared(const failure_cause *a, const failure_cause *b);
void failure_cause_free(failure_cause *c);

#endif
