/* Runs tasks in processes of their own, so that none can stop the rest, whatever it does. */
#ifndef GRADE_WORKERS_H
#define GRADE_WORKERS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double seconds;
    bool timed_out;
    const char *fault; /* NULL if it finished or timed out; otherwise its last words */
} worker_end;

typedef struct {
    void *context;
    size_t count;
    unsigned at_once;
    bool (*overdue)(void *context, size_t task, double seconds); /* since it started */
    void (*work)(void *context, size_t task);                    /* called in the worker */
    void (*ended)(void *context, size_t task, const worker_end *how);
} worker_plan;

void workers_run(const worker_plan *plan);

#endif
