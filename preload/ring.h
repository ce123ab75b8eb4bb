/*
 * How the recorder, inside a program, tells `mdriver record` what happens: a ring of events in a
 * shared file. Every process of the program writes to it, and what they wrote outlives a crash.
 * The layout is the same at 32 and 64 bits.
 */
#ifndef PRELOAD_RING_H
#define PRELOAD_RING_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/* The environment variable that holds the file's path. */
#define RING_VARIABLE "MDRIVER_RECORD_RING"

typedef enum {
    EVENT_START, /* a program was loaded into the process; any earlier one's blocks are gone */
    EVENT_EXIT,  /* the process is ending, though a few events may follow */
    EVENT_BLOCK, /* `from` became `to`; 0 stands for no block, as in malloc and free */
} ring_event_kind;

typedef struct {
    uint64_t from, to, size;
    int32_t process;
    uint32_t kind;
} ring_event;

enum { RING_EVENTS = 1 << 15 };
enum { RING_LOCK_UNMADE, RING_LOCK_BEING_MADE, RING_LOCK_MADE };

/* The two counts wrap, and each has a cache line to itself. */
typedef struct {
    _Alignas(64) _Atomic uint32_t written;
    _Alignas(64) _Atomic uint32_t read;
    _Alignas(64) _Atomic uint32_t closed; /* the driver wants no more */
    _Atomic uint32_t lock_state;
    int32_t driver;
    int32_t exec_error; /* errno, if the command could not be started */
    _Alignas(64)
        pthread_mutex_t lock; /* among writers, who make it: the driver's libc may differ */
    _Alignas(64) ring_event events[RING_EVENTS];
} event_ring;

_Static_assert(sizeof(event_ring) == 4 * 64 + RING_EVENTS * 32, "the layout must not vary");

#endif
