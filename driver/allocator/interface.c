#include "driver/allocator/interface.h"

static const char *const MM_NAMES[CALL_KINDS] = {"mm_malloc", "mm_free", "mm_realloc", "mm_init",
                                                 "mm_checkheap"};
static const char *const STANFORD_NAMES[CALL_KINDS] = {"mymalloc", "myfree", "myrealloc", "myinit",
                                                       "validate_heap"};

const allocator_interface INTERFACES[EDITION_COUNT] = {
    [EDITION_CLASSIC] = {"classic", NULL, MM_NAMES, RETURNS_INT, false, ADAPTER_CLASSIC},
    [EDITION_CMU14] = {"cmu14", "cmu14/prelude.h", MM_NAMES, RETURNS_INT, true, ADAPTER_CLASSIC},
    [EDITION_CMU16] = {"cmu16", "cmu16/prelude.h", MM_NAMES, RETURNS_BOOL, true, ADAPTER_CMU16},
    [EDITION_STANFORD] = {"stanford", "stanford/prelude.h", STANFORD_NAMES, RETURNS_BOOL, false,
                          ADAPTER_SEGMENT},
    [EDITION_WROCLAW] = {"wroclaw", "wroclaw/prelude.h", MM_NAMES, RETURNS_INT, true,
                         ADAPTER_CLASSIC},
};
