#include "driver/result/checker_mark.h"

const char *const CHECKER_STATE_NAMES[CHECKER_STATE_COUNT] = {
    [CHECKER_NOT_MARKED] = "not_marked",
    [CHECKER_ABSENT] = "absent",
    [CHECKER_REJECTS_SOUND_HEAP] = "rejects_sound_heap",
    [CHECKER_LAYOUT_UNKNOWN] = "layout_unknown",
    [CHECKER_MARKED] = "marked",
};

const char *const SABOTAGE_NAMES[SABOTAGE_COUNT] = {
    [SABOTAGE_FOOTER] = "footer",
    [SABOTAGE_SIZE] = "size",
    [SABOTAGE_LINK] = "link",
    [SABOTAGE_USED_ON_LIST] = "used_on_list",
    [SABOTAGE_HOLE_OFF_LIST] = "hole_off_list",
    [SABOTAGE_ADJACENT_HOLES] = "adjacent_holes",
};
