/* One rule, broken by one call: what was seen, and which code had a hand in it. */
#ifndef STUDY_BREACH_H
#define STUDY_BREACH_H

#include "driver/result/cause.h"
#include "driver/study/layout.h"

/* Which members mean anything depends on the rule; report/breach_words.c reads them all. */
typedef struct {
    heap_rule rule;
    uint32_t op;
    uint64_t argument;

    uint64_t word;      /* the address at fault */
    word_origin source; /* of that word */
    uint64_t found, expected;
    uint64_t block, other; /* the block at fault, and a second one */
    uint32_t owner;        /* a block of the trace, or OP_NONE */
    target_kind target;    /* of a link */
    bool writes;           /* it is a store or a copy's destination, not a load */
    bool was_just_written; /* the word was written wrongly, not left as it had been */
    bool may_be_meant;     /* a leak that could be a block put aside */
    bool is_wasteful;      /* a full heap that is not mostly payload */
    uint64_t result;       /* of the call, if it has returned */
} breach_facts;

enum { MAX_LEADS = 24 };

/* A frame to suspect. A weight of 1 is for the very store that broke the rule. */
typedef struct {
    uint32_t frame;
    float weight;
    bool is_direct; /* it is suspected for what it computes, even if it is in an accessor */
} breach_lead;

typedef struct {
    breach_facts facts;
    breach_lead leads[MAX_LEADS];
    unsigned lead_count;
    float init_weight;     /* if mm_init as a whole is suspected, of leaving something out */
    uint32_t sites_before; /* how many of the call's sites had run: no later one is to blame */
    uint32_t sound_op;     /* the last after which the heap was checked: the cause lies after it */
    size_t call;           /* which of the inspection's kept calls it was */
} breach;

breach breach_begin(const heap_mirror *m, heap_rule rule, uint64_t word);

void breach_suspect(breach *b, uint32_t frame, double weight);
void breach_suspect_itself(breach *b, uint32_t frame, double weight);

/* Whoever wrote a word. One from an earlier call is seldom to blame, and counts for little. */
void breach_suspect_writer(breach *b, const heap_mirror *m, uint64_t address, double weight);

/* The present call's last load of a word. Returns whether there was one. */
bool breach_suspect_reader(breach *b, const heap_mirror *m, uint64_t address, double weight);

/* What the call did last in each of the functions it ran, going back from step `back`. */
void breach_suspect_recent(breach *b, const heap_mirror *m, uint32_t back, double weight);

/* The latest load, before step `back`, of a value that `address` was probably made from; or NULL.
 */
const call_step *breach_trace_address(const heap_mirror *m, uint64_t address, uint32_t back);

#endif
