/* How an edition of the lab calls an allocator. All that differs between them is described here. */
#ifndef ALLOCATOR_INTERFACE_H
#define ALLOCATOR_INTERFACE_H

#include "driver/course/course.h"
#include "runner/protocol.h"

/* The first three are the op_kinds. */
typedef enum {
    CALL_MALLOC = OP_ALLOC,
    CALL_FREE = OP_FREE,
    CALL_REALLOC = OP_REALLOC,
    CALL_INIT,
    CALL_CHECK,
    CALL_KINDS,
} call_kind;

typedef enum { RETURNS_UNKNOWN, RETURNS_VOID, RETURNS_INT, RETURNS_BOOL } return_type;

typedef struct {
    const char *name;             /* in a profile; also the shipped profile that has it */
    const char *prelude;          /* in courses/include, and read before the source; or NULL */
    const char *const *functions; /* by call_kind */
    return_type init_returns;
    bool renames_malloc; /* its sources define malloc, and rename it with a macro */
    adapter_kind adapter;
} allocator_interface;

extern const allocator_interface INTERFACES[EDITION_COUNT];

#endif
