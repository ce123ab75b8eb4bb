/* A hash table from numbers to counts, for votes and for numbering things. Start from {0}. */
#ifndef STUDY_TALLY_H
#define STUDY_TALLY_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t count;
} tally_entry;

typedef struct {
    tally_entry *entries; /* those with a count of 0 are empty */
    size_t slots, used;
} tally;

uint32_t tally_count(const tally *t, uint64_t key);
void tally_add(tally *t, uint64_t key, uint32_t amount);

/* The commonest key in [from, to); of equals, the least. Its count is 0 if there is none. */
tally_entry tally_winner(const tally *t, uint64_t from, uint64_t to);
void tally_free(tally *t);

#endif
