/* Sweeps: one source file becomes an allocator for each combination of some macros' values. */
#ifndef ALLOCATOR_SWEEP_H
#define ALLOCATOR_SWEEP_H

#include "driver/allocator/build.h"

enum { SWEEP_MAX_COMBINATIONS = 100 };

typedef struct {
    text_list defines; /* "NAME=VALUE", for each value */
    size_t stride;     /* how many combinations in a row have the same value */
    text_list excuses; /* "FILE: why", for each file on which it has no effect */
    bool has_effect;   /* on some file */
} sweep_axis;

typedef struct {
    sweep_axis *axes;
    size_t axis_count, combinations;
} sweep_plan;

/* Each option is "NAME=V1,V2,...", and none may name one of `defines`. A mistake is fatal. */
sweep_plan sweep_parse(const text_list *options, const text_list *defines);
void sweep_free(sweep_plan *plan);

/*
 * Adds to `list` an allocator for each combination of the macros that change the request's source,
 * and so at least one. Returns the new count. `list` must have room for all combinations.
 */
size_t sweep_expand(sweep_plan *plan, const build_request *request, allocator *list, size_t count);

/* Ends the program if a sweep has changed none of the files. */
void sweep_insist_on_effect(const sweep_plan *plan);

#endif
