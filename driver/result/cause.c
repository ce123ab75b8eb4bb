#include "driver/result/cause.h"

#include <stdlib.h>

#include "driver/base/text.h"

static const char *const RULE_NAMES[RULE_COUNT] = {
    [RULE_NONE] = "none",
    [RULE_ARRAY_OVERRUN] = "array_overrun",
    [RULE_STALE_VARIABLE] = "stale_variable",
    [RULE_BAD_FIT] = "bad_fit",
    [RULE_UNWRITTEN_READ] = "unwritten_read",
    [RULE_PAYLOAD_READ] = "payload_read",
    [RULE_COPY_OVERRUN] = "copy_overrun",
    [RULE_COPY_OVERLAP] = "copy_overlap",
    [RULE_TILING] = "tiling",
    [RULE_END_TAG] = "end_tag",
    [RULE_LIVE_LOST] = "live_block_lost",
    [RULE_LIVE_FREE] = "live_block_free",
    [RULE_LIVE_SMALL] = "block_too_small",
    [RULE_FOOTER] = "footer",
    [RULE_PREVIOUS_BIT] = "previous_bit",
    [RULE_STALE_LINK] = "stale_link",
    [RULE_BACK_LINK] = "back_link",
    [RULE_CYCLE] = "list_cycle",
    [RULE_ROVER] = "stale_rover",
    [RULE_SIZE_CLASS] = "size_class",
    [RULE_UNLISTED] = "unlisted",
    [RULE_PAYLOAD_STORE] = "payload_store",
    [RULE_STRAY_STORE] = "stray_store",
    [RULE_SHORT_COPY] = "short_copy",
    [RULE_BAD_POINTER] = "bad_pointer",
    [RULE_FAILING_CALL] = "failing_call",
    [RULE_UNMERGED] = "unmerged",
    [RULE_LEAK] = "leak",
    [RULE_OVERSIZED] = "oversized",
    [RULE_MISSED_HOLE] = "missed_hole",
    [RULE_BAD_INCREMENT] = "bad_increment",
    [RULE_HEAP_TOO_SMALL] = "heap_too_small",
};

const char *heap_rule_name(heap_rule rule)
{
    return RULE_NAMES[rule];
}

heap_rule heap_rule_named(const char *name)
{
    for (int rule = 0; rule < RULE_COUNT; rule++)
        if (text_equal(RULE_NAMES[rule], name))
            return (heap_rule)rule;
    return RULE_NONE;
}

bool failure_cause_is_shared(const failure_cause *a, const failure_cause *b)
{
    if (a->rule == RULE_NONE || b->rule == RULE_NONE)
        return false;
    if (a->suspect_count == 0 || b->suspect_count == 0)
        return a->rule == b->rule;
    unsigned common = 0;
    for (unsigned i = 0; i < a->suspect_count; i++)
        for (unsigned k = 0; k < b->suspect_count; k++)
            common +=
                text_equal(a->suspects[i].source, b->suspects[k].source) ? 1 + (i + k == 0) : 0U;
    return common + (a->rule == b->rule) +
               (a->rule == b->rule &&
                text_equal(a->suspects[0].function, b->suspects[0].function)) >=
           2;
}

void failure_cause_free(failure_cause *c)
{
    for (unsigned i = 0; i < c->suspect_count; i++) {
        free(c->suspects[i].source);
        free(c->suspects[i].function);
    }
    *c = (failure_cause){0};
}
