/*
 * Watches one traced replay for the first call that does harm.
 *
 * Some breaches are harm in themselves, such as a live block that is marked free. Others may be
 * part of a design: a stale footer is harmless if nothing reads it. Those stay open until the
 * word at fault is read, or mended.
 */
#ifndef STUDY_INSPECTION_H
#define STUDY_INSPECTION_H

#include "driver/study/breach.h"

/* What the probes have shown of an allocator. */
typedef struct {
    heap_layout layout;
    bool relies_on[RULE_COUNT]; /* it has been seen to read a word that broke the rule */
    tally careless_sites;       /* that read words which were never written, and come to no harm */
} design;

typedef struct {
    uint32_t op;
    size_t first_site, site_count;
} kept_call;

_Static_assert(RULE_COUNT <= 32, "a rule is a bit");

enum { MAX_OPEN = 32, MAX_OPENING = 8 };

typedef struct {
    /* These may be set after inspection_begin. */
    const finding *failure; /* that another replay had: this one goes no further */
    bool keeps_every_call;
    bool is_sound; /* it is known to pass, so only a sure breach counts */
    bool is_short_of_memory;
    uint32_t exact_from, exact_to; /* between these operations, the heap is checked after each */

    const design *known;
    heap_mirror mirror;
    heap_walk walk, earlier_walk;
    uint32_t walked_op, earlier_op;
    bool reached_failure, harm_was_read;
    bool lost; /* the heap has shown that the layout does not describe it */

    breach harm;              /* the first that is sure; RULE_NONE until then */
    breach first[RULE_COUNT]; /* of each rule */
    breach now[RULE_COUNT];   /* by the present call, for the rules in `rules_now` */
    uint32_t rules_now;
    breach undersized; /* only its leads: who first gave out a block too small to be a hole */
    breach sure_waste; /* the first that no design would mean */
    breach careless;   /* the first read of an unwritten word by one of the careless sites */
    struct open_breach {
        breach breach;
        bool still_there;
    } open[MAX_OPEN];
    unsigned open_count, times_opened[RULE_COUNT];
    tally dirty_sites;
    uint32_t end_writer; /* the frame that first wrote the heap's last words */

    /* Of the present call. */
    uint32_t opening[MAX_OPENING], opening_count; /* the frames that ran before any load or store */
    bool has_stored, has_written_end;
    breach growth; /* its last mem_sbrk, which asked for `found` bytes */
    bool was_refused;
    call_step furthest_store, lowest_store, last_copy, bounds;

    kept_call *calls;
    size_t call_count;
    uint32_t *sites;
    size_t site_count;
} inspection;

/* Allocates. Its mirror is the context for mirror_hear. */
inspection *inspection_begin(traced_program *p, const design *known, const trace *t,
                             int64_t budget);
void inspection_free(inspection *in);

typedef struct {
    breach main;        /* RULE_NONE if nothing is known */
    breach_facts aside; /* something else that went wrong in the same call, or RULE_NONE */
} verdict;

/* Once the replay has ended, with `found`: what is to blame. */
verdict inspection_verdict(inspection *in, const finding *found, failure_kind circumstance);

/* The rest is for the files that hold the rules. */
static inline bool inspection_follows_layout(const inspection *in)
{
    return in->known->layout.understood && !in->lost && !in->mirror.blind;
}

static inline bool inspection_has_now(const inspection *in, heap_rule rule)
{
    return in->rules_now >> rule & 1;
}

/* The heap as it was just before the present call; NULL if it was not walked then. */
const heap_walk *inspection_heap_before(const inspection *in);

void inspection_note(inspection *in, const breach *b);
void inspection_suspect_opening(const inspection *in, breach *b, double weight);

/* Whether a breach at this word is news, and so worth describing to inspection_open. */
bool inspection_is_news(inspection *in, heap_rule rule, uint64_t word);
void inspection_open(inspection *in, const breach *b);

void deeds_check_step(inspection *in, const call_step *step);
void deeds_check_call(inspection *in);
void deeds_check_failure(inspection *in, const finding *found);
void rules_check_heap(inspection *in);
void shortage_check_heap(inspection *in);
breach shortage_verdict(inspection *in);

#endif
