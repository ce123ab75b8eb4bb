/* A grade under a rubric, item by item. */
#ifndef RESULT_BREAKDOWN_H
#define RESULT_BREAKDOWN_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    ITEM_CORRECTNESS,
    ITEM_PERFORMANCE,
    ITEM_CHECKER,
    ITEM_STRICT,
    ITEM_LATE,
    ITEM_MANUAL,
} item_kind;

extern const char *const ITEM_NAMES[ITEM_MANUAL];

typedef struct {
    item_kind kind;
    char *name;
    double points; /* in whole hundredths; negative for a penalty; NaN if there are none yet */
    double out_of; /* 0 for a penalty */
    bool to_mark;  /* it waits for a person */
    char *note;    /* why; the report fills it in */
} breakdown_item;

/* {0} is none: the grade is then the perf index. Under one rubric, all have the same items. */
typedef struct {
    breakdown_item *items;
    size_t count;
    double grade, out_of;
    bool overridden;
    bool is_late;
    char *comment;
} breakdown;

/* Of the items that have points. */
double breakdown_sum(const breakdown *b);

/* So that the lines, as they are printed, add up to the grade. */
double breakdown_round(double points);

/* The first item of a kind, or NULL. */
const breakdown_item *breakdown_find(const breakdown *b, item_kind kind);

/* The names of the items that wait for a person, joined by spaces; allocated, and may be empty. */
char *breakdown_to_mark(const breakdown *b);

/* Takes a copy of `name`, which gives the kind. */
breakdown_item *breakdown_add(breakdown *b, const char *name, double points, double out_of);
void breakdown_free(breakdown *b);

#endif
