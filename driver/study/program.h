/* An allocator's traced build, with a number for each piece of its code that has been seen to run.
 */
#ifndef STUDY_PROGRAM_H
#define STUDY_PROGRAM_H

#include "driver/replay/replay.h"
#include "driver/study/tally.h"
#include "driver/toolchain/symbolize.h"

/* A site is one instruction. A frame is a site together with the calls that led to it. */
typedef struct {
    uint32_t site;
    uint32_t caller; /* a frame; 0 is the runner */
} code_frame;

typedef struct {
    uint64_t address;
    uint8_t width;    /* of the word that it stores */
    code_place place; /* once program_locate has run. It has no path if it is not the allocator's */
    bool in_accessor; /* its function is a few lines long, and is called from several places */
} code_site;

typedef struct {
    build build;
    run_settings settings;
    object_facts symbols;
    uint64_t variables_start, variables_end; /* as the executable's file numbers them */
    code_site *sites;
    code_frame *frames;
    uint32_t site_count, frame_count, located_count;
    tally site_numbers, frame_numbers;
} traced_program;

/* False if the trial's allocator has no source, or does not build so. Free it either way. */
bool program_build(traced_program *p, const trial *t);
void program_free(traced_program *p);

/* The first pass of a checked replay, with no call to a checker. */
replay_plan program_plan(const traced_program *p, const trace *t);

/* Replays a trace for `listener`. The finding has no log. */
finding program_replay(traced_program *p, const trace *t, const replay_plan *plan,
                       const event_listener *listener);

uint32_t program_site(traced_program *p, uint32_t address);
uint32_t program_frame(traced_program *p, uint32_t site, uint32_t caller);

/* Finds the source lines of all sites so far. */
void program_locate(traced_program *p);

/* The innermost place of a frame that is not in an accessor, if there is one. May be NULL. */
const code_place *program_telling_place(const traced_program *p, uint32_t frame);

/* The variable that holds an address of the executable's file, or NULL. */
const object_variable *program_variable(const traced_program *p, uint64_t address);

#endif
