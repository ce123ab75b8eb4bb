#include "driver/result/breakdown.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

const char *const ITEM_NAMES[ITEM_MANUAL] = {[ITEM_CORRECTNESS] = "correctness",
                                             [ITEM_PERFORMANCE] = "performance",
                                             [ITEM_CHECKER] = "checker",
                                             [ITEM_STRICT] = "strict",
                                             [ITEM_LATE] = "late"};

/* Adding 0 makes -0 into 0. */
double breakdown_round(double points)
{
    return round(points * 100) / 100 + 0.0;
}

breakdown_item *breakdown_add(breakdown *b, const char *name, double points, double out_of)
{
    item_kind kind = ITEM_CORRECTNESS;
    while (kind < ITEM_MANUAL && !text_equal(ITEM_NAMES[kind], name))
        kind++;
    b->items = must_grow(b->items, b->count, sizeof *b->items);
    b->items[b->count] =
        (breakdown_item){kind, text_copy(name), breakdown_round(points), .out_of = out_of};
    return &b->items[b->count++];
}

double breakdown_sum(const breakdown *b)
{
    double sum = 0;
    for (size_t i = 0; i < b->count; i++)
        sum += isnan(b->items[i].points) ? 0 : b->items[i].points;
    return breakdown_round(sum);
}

const breakdown_item *breakdown_find(const breakdown *b, item_kind kind)
{
    for (size_t i = 0; i < b->count; i++)
        if (b->items[i].kind == kind)
            return &b->items[i];
    return NULL;
}

char *breakdown_to_mark(const breakdown *b)
{
    text_list names = {0};
    for (size_t i = 0; i < b->count; i++)
        if (b->items[i].to_mark)
            text_list_add(&names, b->items[i].name);
    char *joined = text_list_join(&names, " ");
    text_list_free(&names);
    return joined;
}

void breakdown_free(breakdown *b)
{
    for (size_t i = 0; i < b->count; i++) {
        free(b->items[i].name);
        free(b->items[i].note);
    }
    free(b->items);
    free(b->comment);
    *b = (breakdown){0};
}
