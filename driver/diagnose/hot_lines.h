/* Adds up counted replays by place in the code, and finds the source lines that cost most. */
#ifndef DIAGNOSE_HOT_LINES_H
#define DIAGNOSE_HOT_LINES_H

#include "driver/allocator/build.h"
#include "driver/result/time_account.h"

typedef struct {
    uint64_t codes[SITE_SLOTS];
    double costs[SITE_SLOTS];
    double total;
} code_costs;

/* One replay of `steps` in all, which is to weigh `weight`. Start from zeros. */
void hot_lines_add(code_costs *sums, const site_tally *sites, uint64_t steps, double weight);

/* Sets the account's lines, and names the loop of its first trace. */
void hot_lines_find(time_account *account, const code_costs *sums, const build *counted);

#endif
