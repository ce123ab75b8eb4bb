/*
 * Makes synthetic traces. A pattern keeps its blocks in numbered slots; the generator gives them
 * ids, counts operations, and ends the trace at the length asked for with every block freed.
 *
 * A seed must give the same bytes everywhere. So patterns use 32-bit integers only, and never draw
 * two random numbers in one expression, where C leaves the order to the compiler.
 */
#ifndef GEN_GENERATOR_H
#define GEN_GENERATOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct generator generator;

typedef struct {
    const char *name;
    uint32_t default_ops;
    void (*round)(generator *g); /* repeated until the trace is long enough */
} gen_pattern;

/* Ends with a NULL name. */
extern const gen_pattern GEN_PATTERNS[];

enum { GEN_DEFAULT_SEED = 1 }; /* of the shipped traces */

/* Writes a trace of exactly `ops` operations, in constant memory. */
void gen_write(FILE *out, const gen_pattern *pattern, uint64_t seed, uint32_t ops);

/* ---- For patterns ---- */

enum { GEN_SLOTS = 1 << 17 };

void gen_alloc(generator *g, uint32_t slot, uint32_t size);  /* frees what the slot held first */
void gen_resize(generator *g, uint32_t slot, uint32_t size); /* allocates if the slot is empty */
void gen_free(generator *g, uint32_t slot);                  /* does nothing if it is empty */
void gen_free_range(generator *g, uint32_t first, uint32_t count);
uint32_t gen_size(const generator *g, uint32_t slot); /* 0 if it is empty */

uint32_t gen_between(generator *g, uint32_t least, uint32_t most); /* inclusive */
bool gen_one_in(generator *g, uint32_t n);

/* From `least` up to `least << octaves`; each octave is `percent` as likely as the one below. */
uint32_t gen_skewed(generator *g, uint32_t least, uint32_t octaves, uint32_t percent);

#endif
