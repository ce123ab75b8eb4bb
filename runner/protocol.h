/*
 * Everything that passes between the driver and a runner. Every record has the same layout at 32
 * and 64 bits: fields are fixed-width, and the 64-bit ones come first.
 *
 * A runner sends one byte on a channel once it has started, before it calls the allocator. The
 * driver sends a request; the runner carries it out, leaves its findings in shared memory, and
 * sends another byte. Shared memory outlives a runner that dies, which is how the driver learns
 * where it was.
 *
 *   shared file   | runner_page | addresses | growths | steps | sites | events | ops |
 *
 * The second to the fourth have op_count + 1 slots. Only a profile fills in steps and sites;
 * a count puts all its steps in the last slot.
 */
#ifndef RUNNER_PROTOCOL_H
#define RUNNER_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

enum { RUNNER_CHANNEL_FD = 3, RUNNER_SHARED_FD, RUNNER_FD_COUNT };
enum { RUNNER_STACK_BYTES = 8 << 20 };

typedef enum { OP_ALLOC, OP_FREE, OP_REALLOC } op_kind;

/* A block is named by the index of the operation that returned it. */
typedef struct {
    uint64_t size;
    uint32_t from; /* the block to free or resize; op_count stands for NULL */
    uint16_t kind; /* an op_kind */
    uint16_t seed; /* picks the payload's bytes; the low byte is that of the trace's id */
} trace_op;

/* Where the runner is when it is not in an operation of the trace. */
#define OP_INIT UINT32_C(0xffffffff) /* in mm_init, or before it */
#define OP_NONE UINT32_C(0xfffffffe) /* no operation at all, or one that is not known */

/* After operation `op` the heap held `size` bytes. Logged only when that changes. */
typedef struct {
    uint64_t size;
    uint32_t op;
    uint32_t unused;
} heap_growth;

enum {
    SETUP_NULL_SBRK = 1 << 0,      /* mem_sbrk fails with NULL */
    SETUP_CONFINE = 1 << 1,        /* give up all but a few system calls */
    SETUP_OTHER_MEMORY = 1 << 2,   /* ... but let libc's malloc grow */
    SETUP_ONE_REPLAY = 1 << 3,     /* it can keep state that only a new process is rid of */
    SETUP_DEBUGGED = 1 << 4,       /* no driver is listening, and the user is reading along */
    SETUP_CHECKER_BOOL = 1 << 5,   /* mm_checkheap returns false for a broken heap */
    SETUP_CHECKER_INT = 1 << 6,    /* it returns an int that is always or never 0 on a sound one */
    SETUP_SPARE_REALLOC = 1 << 12, /* it has no mm_realloc and needs none: the adapter's serves */

    SETUP_NO_CHECKER = 1 << 16,    /* leave mm_checkheap out */
    SETUP_MM_CHECK = 1 << 17,      /* call mm_check too */
    SETUP_MM_CHECK_BOOL = 1 << 18, /* as for mm_checkheap */
    SETUP_MM_CHECK_INT = 1 << 19,

    /* What growing the heap costs in a timed replay, as it does in the course's own driver. */
    SETUP_SBRK_CALLS = 1 << 20,       /* a system call that does nothing */
    SETUP_SBRK_MOVES_BREAK = 1 << 21, /* the process's real break moves too */
    SETUP_SBRK_OPENS_PAGES = 1 << 22, /* each page is opened, faulted in, and dropped at the end */

    SETUP_AS_PROGRAM = 1 << 23, /* a new program, for one replay that writes its payloads */
};

/* An allocator's own heap checkers: its interface's, and the 2002 handout's mm_check. */
typedef enum { OWN_CHECKHEAP, OWN_MM_CHECK, OWN_CHECKER_COUNT } own_checker_kind;

/* Which of the runner's adapters calls the allocator. */
typedef enum { ADAPTER_CLASSIC, ADAPTER_CMU16, ADAPTER_SEGMENT } adapter_kind;

/* Written by the driver before the runner starts. */
typedef struct {
    uint64_t heap_limit;
    uint64_t heap_address; /* a hint */
    uint32_t op_count;
    uint32_t alignment;
    uint32_t flags;   /* SETUP_* */
    uint32_t adapter; /* an adapter_kind */
} runner_setup;

/* What a checked replay does, beyond logging addresses. */
enum {
    CHECK_GARBAGE = 1 << 0,     /* new heap bytes hold garbage; otherwise zeros or stale data */
    CHECK_BOUNDS = 1 << 1,      /* no writes outside the heap, and no break resets */
    CHECK_POSITION = 1 << 2,    /* payload bytes depend on their offset, not on the id alone */
    CHECK_AT_REALLOC = 1 << 3,  /* when payloads are verified */
    CHECK_AT_FREE = 1 << 4,     /* ... */
    CHECK_AT_END = 1 << 5,      /* ... */
    CHECK_ALWAYS = 1 << 6,      /* every payload, and mm_checkheap, after every operation */
    CHECK_FIRST_BYTES = 1 << 7, /* only the start of each payload */
    CHECK_INVERTED = 1 << 8,    /* flip every bit of the garbage and the payloads */
    CHECK_NO_PAYLOADS = 1 << 9, /* neither write nor verify them */
    CHECK_CHECKER = 1 << 14,    /* the checker after every operation, for CHECKER_SECONDS */
    CHECK_CALLOC = 1 << 15,     /* allocate with mm_calloc, and expect zeros */

    CHECK_TRACED = 1 << 16,           /* log a traced build's events */
    CHECK_TRACED_VARIABLES = 1 << 17, /* ... only its stores to variables */
    CHECK_SABOTAGE = 1 << 18,         /* at the end: ask the checkers, make the pokes, ask again */
};

typedef enum {
    EVENT_BEGIN,  /* of a replay: the heap's `address`, the executable's bias, the checks */
    EVENT_CALL,   /* mm_init, then each operation. Here and in the next two, `size` is the heap's */
    EVENT_RETURN, /* `value` is the result */
    EVENT_GROW,   /* mem_sbrk has been asked for `value` bytes */
    EVENT_REACH,  /* a basic block runs, for the first time in this call */
    EVENT_ENTER,  /* a function is called */
    EVENT_LEAVE,
    EVENT_BOUNDS, /* an array has no index `value` */
    EVENT_LOAD,   /* at most eight bytes */
    EVENT_STORE,
    EVENT_COPY, /* memcpy, from the address `value` */
    EVENT_MOVE, /* memmove */
    EVENT_FILL,
} event_kind;

typedef enum { REGION_ELSEWHERE, REGION_HEAP, REGION_VARIABLES, REGION_STACK } event_region;

typedef struct {
    uint64_t address, value, size;
    uint32_t code;   /* as the executable's file numbers it */
    uint16_t kind;   /* an event_kind */
    uint16_t region; /* an event_region, for `address` */
} runner_event;

/*
 * When the log is full the runner sends CHANNEL_EVENTS. The driver empties the log, and answers
 * with a byte: 0 if it has seen enough.
 */
enum { EVENT_CAPACITY = 1 << 16, EVENT_SCRATCH_BYTES = 1 << 15, CHANNEL_EVENTS = 1 };

/* Under CHECK_CALLOC, how many elements a request is split into. */
static inline uint64_t calloc_count(uint64_t size)
{
    uint64_t count = 12;
    while (size % count != 0)
        count--;
    return count;
}

/* A thorough checker can take hours on a long trace, and must not cost its author the score. */
enum { CHECKER_SECONDS = 5 };

/* What new heap bytes hold under CHECK_GARBAGE; CHECK_INVERTED flips it. */
enum { GARBAGE_BYTE = 0xa5 };

typedef enum {
    WATCH_OFF,
    WATCH_FIND_OP,    /* from watch_op on, stop after the operation that changes the byte */
    WATCH_FIND_STORE, /* during watch_op, catch the stores to the bytes */
} watch_mode;

typedef enum {
    REQUEST_CHECK,
    REQUEST_TIME,
    REQUEST_TEAM,
    REQUEST_COUNT,
    REQUEST_PROFILE,
    REQUEST_WEIGH
} request_kind;

/*
 * A weighed replay sends CHANNEL_EVENTS and waits: at its start and end, after `audit_op`, and once
 * it has had more page faults than `spare_pages`. A peak is missed by one part in this many at
 * most.
 */
enum { WEIGHING_PARTS = 256 };

/* A word to write into the heap, at an offset from its start. */
typedef struct {
    uint32_t offset, value;
} runner_poke;

enum { MAX_POKES = 16 };

/* The wrong byte; and for realloc, the byte it should be a copy of, and one that was copied. */
enum { WATCH_DAMAGED, WATCH_ORIGINAL, WATCH_COPIED, WATCH_BYTES };

typedef struct {
    int64_t watch_offsets[WATCH_BYTES]; /* from the heap's start */
    uint64_t warm_bytes;                /* TIME: touch this much heap before the clock starts */
    uint64_t budget_ns;                 /* TIME: take samples for about this long */
    uint64_t settling_ns;    /* TIME: and up to this long, until `steady_samples` bring no gain */
    uint64_t trusted_digest; /* TIME: stop at a sample whose addresses differ from it */
    uint32_t kind;           /* a request_kind */
    uint32_t checks;         /* CHECK_* */
    uint32_t audit_op;       /* verify every payload around this one, or OP_NONE */
    uint32_t stop_op;        /* raise SIGTRAP before this one, or OP_NONE */
    uint32_t watch;          /* a watch_mode */
    uint32_t watch_op;
    uint32_t watch_count;
    uint32_t watch_value; /* what the bytes should hold */
    uint32_t steady_samples;
    uint32_t poke_count;
    runner_poke pokes[MAX_POKES];
} runner_request;

typedef enum {
    STOP_RUNNING,      /* no verdict: if the runner is gone, something killed it */
    STOP_DONE,         /* `code` is 1 if mm_check returned the int 0 for every heap */
    STOP_NO_HEAP,      /* the heap could not be mapped; `code` is errno */
    STOP_NO_START,     /* it could not be executed or confined; `code` is errno */
    STOP_INIT_FAILED,  /* `code` is what mm_init returned */
    STOP_BAD_ADDRESS,  /* the last address logged cannot be filled */
    STOP_PAYLOAD,      /* byte `offset` of `block` changed */
    STOP_REALLOC_DATA, /* byte `offset` of `block` is not in realloc's result */
    STOP_GUARD,        /* the byte at heap offset `offset`, outside the heap, changed */
    STOP_BREAK_RESET,
    STOP_CHECKER, /* a heap checker said no */
    STOP_SIGNAL,  /* `code` is the signal */
    STOP_SYSCALL, /* `code` is the forbidden call's number */
    STOP_EXIT,
    STOP_WATCHED,  /* the watch has its answer */
    STOP_NOT_ZERO, /* byte `offset` of mm_calloc's result holds `found` */
} runner_stop;

enum { STACK_DEPTH = 24 };

/* Code addresses as the executable's file numbers them, innermost first. */
typedef struct {
    uint64_t frames[STACK_DEPTH];
    uint32_t depth;
    uint32_t unused;
} call_stack;

typedef struct {
    call_stack stack; /* of the store that left the byte wrong, else of the last store to it */
    uint32_t stored;  /* that store's number, from 1; 0 if nothing changed the byte */
    uint32_t spoiled; /* whether it was right, and a store made it wrong */
} watched_byte;

/* A signal that no access caused; an access that the processor gave no address for; a full stack.
 */
enum { FAULT_RAISED = 1, FAULT_NO_ADDRESS, FAULT_STACK_OVERFLOW };

/* The runner's findings. It shares memory with the allocator, so the driver trusts no index here.
 */
typedef struct {
    call_stack stack;
    watched_byte watched[WATCH_BYTES];
    uint64_t heap_start;
    uint64_t heap_size;   /* the break's high-water mark in this replay */
    int64_t refused_sbrk; /* the increment that mem_sbrk refused during `op`, or 0 */
    int64_t offset;       /* see runner_stop */
    uint64_t fault_address;
    uint64_t digest;       /* of the addresses returned and the heap's size */
    uint64_t best_ps;      /* TIME: the quickest replay, in picoseconds */
    uint64_t spare_pages;  /* WEIGH: the driver's answer to a pause */
    uint64_t copied_pages; /* WEIGH: how many a realloc has touched since the pause before */
    uint32_t stop;         /* a runner_stop */
    uint32_t op;           /* the operation under way; op_count after the last */
    uint32_t logged;       /* how many operations have returned */
    uint32_t growth_count;
    uint32_t block;
    uint32_t expected; /* a changed byte's right and wrong values */
    uint32_t found;
    int32_t code;
    uint32_t fault_kind; /* FAULT_*, or 0 */
    uint32_t event_count;
    uint32_t checker_spared; /* whether CHECKER_SECONDS ran out */
    uint32_t in_checker;     /* 1 + the own_checker_kind that is running, or that said no; or 0 */
} runner_report;

/* What a counted replay charges. A basic block is one step. */
enum { STEPS_PER_OPERATION = 6, STEPS_PER_FUNCTION = 2, STEPS_PER_MISS = 10, BYTES_PER_STEP = 10 };

/* What was charged to one place in the code. Places that are far apart may share a slot. */
typedef struct {
    uint64_t code;
    uint64_t steps;
    uint64_t runs[OP_REALLOC + 1]; /* of the basic block that begins here, by op_kind */
    uint64_t leaps;                /* runs whose last load was far from that of the run before */
    uint32_t loader, loaded;       /* that load's code, and its offset in the heap */
} site_tally;

enum { SITE_SLOTS = 1 << 15 };

enum { TEAM_FIELDS = 5, TEAM_FIELD_SIZE = 256 };

typedef struct {
    runner_setup setup;
    runner_report report;
    uint32_t has_team;
    uint32_t unused;
    char team[TEAM_FIELDS][TEAM_FIELD_SIZE];
} runner_page;

_Static_assert(sizeof(trace_op) == 16 && sizeof(runner_request) == 224 &&
                   sizeof(runner_page) == 2264,
               "the layout must not depend on the word size");

/* Byte offsets into the shared file; each part starts on a page of any size. */
typedef struct {
    size_t addresses, growths, steps, sites, events, ops, end;
} shared_layout;

static inline size_t shared_round(size_t bytes)
{
    return (bytes + 0xffff) & ~(size_t)0xffff;
}

static inline shared_layout shared_layout_for(uint32_t op_count)
{
    size_t slots = (size_t)op_count + 1;
    shared_layout at = {.addresses = shared_round(sizeof(runner_page))};
    at.growths = at.addresses + shared_round(slots * sizeof(uint64_t));
    at.steps = at.growths + shared_round(slots * sizeof(heap_growth));
    at.sites = at.steps + shared_round(slots * sizeof(uint64_t));
    at.events = at.sites + shared_round(SITE_SLOTS * sizeof(site_tally));
    at.ops = at.events + shared_round(EVENT_CAPACITY * sizeof(runner_event) + EVENT_SCRATCH_BYTES);
    at.end = at.ops + shared_round(slots * sizeof(trace_op));
    return at;
}

#endif
