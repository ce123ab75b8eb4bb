/* How well an allocator's own heap checker does: what it notices when its heap is damaged. */
#ifndef RESULT_CHECKER_MARK_H
#define RESULT_CHECKER_MARK_H

#include <stdbool.h>

typedef enum {
    CHECKER_NOT_MARKED,
    CHECKER_ABSENT,
    CHECKER_REJECTS_SOUND_HEAP,
    CHECKER_LAYOUT_UNKNOWN,
    CHECKER_MARKED,
    CHECKER_STATE_COUNT,
} checker_state;

typedef enum {
    SABOTAGE_FOOTER,
    SABOTAGE_SIZE,
    SABOTAGE_LINK,
    SABOTAGE_USED_ON_LIST,
    SABOTAGE_HOLE_OFF_LIST,
    SABOTAGE_ADJACENT_HOLES,
    SABOTAGE_COUNT,
} sabotage_kind;

/* {0} is a checker that was not marked. */
typedef struct {
    checker_state state;
    struct {
        bool applied; /* the design has such a thing to damage */
        bool noticed;
    } damage[SABOTAGE_COUNT];
} checker_mark;

/* As JSON has them. */
extern const char *const CHECKER_STATE_NAMES[CHECKER_STATE_COUNT];
extern const char *const SABOTAGE_NAMES[SABOTAGE_COUNT];

#endif
