/* The command line: one table of options, of which each command takes some groups. */
#ifndef COMMANDS_OPTIONS_H
#define COMMANDS_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

/* Every command, as a bit, so that an option can say which ones take it. */
enum {
    FOR_RUN = 1 << 0,
    FOR_COMPARE = 1 << 1,
    FOR_GRADE = 1 << 2,
    FOR_SHRINK = 1 << 3,
    FOR_GEN = 1 << 4,
    FOR_RECORD = 1 << 5,
    FOR_BUNDLE = 1 << 6,
    FOR_CALIBRATE = 1 << 7,
    FOR_HANDOUT = 1 << 8,
    FOR_STATS = 1 << 9,
};

typedef struct {
    uint64_t value;
    bool given;
} count_option;

/* What the user asked for. Whatever was not given is zero. */
typedef struct {
    const char *program; /* how the driver was started */
    text_list operands;

    text_list trace_files;
    const char *trace_folder;
    const char *course;
    const char *allocator;
    const char *bits;
    const char *compiler;
    const char *checks;
    text_list defines, include_folders, sweeps;
    const char *heap_measure;
    count_option heap;
    double timeout;
    bool trust;
    bool count;
    bool as_program;

    bool verbose, very_verbose;
    count_option level; /* -v N */
    bool grader_lines, autograder_line, skip_team, with_libc, checkpoint;
    text_list checked_files; /* -c */
    bool check_always;
    count_option debug_level;
    bool no_fork;
    count_option stop_at, dump;

    bool json, csv;
    const char *html;
    const char *baseline;
    const char *out;

    count_option seed, ops;

    const char *gradebook, *column, *marks;
    text_list dropped; /* --drop */
    count_option hidden_seed;
    double time_limit;
    bool unconfined;
    const char *platform, *problem;
} options;

typedef struct {
    const char *name; /* "" for the default command */
    unsigned bit;     /* FOR_* */
    const char *synopsis;
    const char *summary;
    const char *details; /* the end of its --help: examples, and what else there is to know */
    int (*run)(const options *given);
} command;

/* Parses argv[1] onward. Exits after -h, --version or a mistake. `all` ends with NULL. */
options options_parse(const command *chosen, const command *const *all, int argc, char **argv);
void options_free(options *given);

/* Ends the program, listing `choices` as what `what` may be. */
_Noreturn void options_refuse_choice(const char *what, const char *given, const text_list *choices);

#endif
