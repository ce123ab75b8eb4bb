#include "driver/commands/options.h"

#include <getopt.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/base/version.h"
#include "driver/course/course.h"
#include "driver/os/home.h"

typedef enum { AS_FLAG, AS_TEXT, AS_CHOICE, AS_LIST, AS_COUNT, AS_SIZE, AS_SECONDS } option_type;

typedef struct {
    char letter;
    const char *name;
    const char *argument; /* for AS_CHOICE, the choices */
    option_type type;
    size_t field;
    unsigned commands;
    const char *help;
} option_spec;

enum {
    FOR_JUDGING =
        FOR_RUN | FOR_COMPARE | FOR_GRADE | FOR_SHRINK | FOR_BUNDLE | FOR_HANDOUT | FOR_CALIBRATE,
    FOR_SUITES = FOR_JUDGING & ~FOR_SHRINK,
    FOR_TINKERING = FOR_RUN | FOR_COMPARE | FOR_SHRINK,
};

#define FIELD(name) offsetof(options, name)

/* clang-format off */
static const option_spec SPECS[] = {
    {'f', NULL, "FILE", AS_LIST, FIELD(trace_files), FOR_JUDGING | FOR_STATS,
     "use this trace; may be repeated"},
    {'t', NULL, "DIR", AS_TEXT, FIELD(trace_folder), FOR_SUITES | FOR_STATS,
     "use the default traces in DIR, or else every trace there"},
    {'v', NULL, NULL, AS_FLAG, FIELD(verbose), FOR_RUN | FOR_COMPARE,
     "show each trace's result; a level from 0 to 2 may follow"},
    {'V', NULL, NULL, AS_FLAG, FIELD(very_verbose), FOR_RUN,
     "also show progress and where the heap and the time went"},
    {'l', NULL, NULL, AS_FLAG, FIELD(with_libc), FOR_RUN,
     "show libc's malloc as well"},
    {'a', NULL, NULL, AS_FLAG, FIELD(skip_team), FOR_RUN,
     "do not check or print the team"},
    {'g', NULL, NULL, AS_FLAG, FIELD(grader_lines), FOR_RUN,
     "end with the correct: and perfidx: lines, and exit 0"},
    {'A', NULL, NULL, AS_FLAG, FIELD(autograder_line), FOR_RUN,
     "end with the course's autograder line, and exit 0"},
    {'p', "checkpoint", NULL, AS_FLAG, FIELD(checkpoint), FOR_SUITES,
     "score by the course's checkpoint formula"},
    {'C', NULL, NULL, AS_FLAG, FIELD(checkpoint), FOR_RUN,
     "the same as -p"},
    {'c', NULL, "FILE", AS_LIST, FIELD(checked_files), FOR_RUN,
     "check this trace for correctness only; may be repeated"},
    {'D', NULL, NULL, AS_FLAG, FIELD(check_always), FOR_RUN | FOR_SHRINK,
     "after every operation, call the heap checker and verify every payload"},
    {'d', NULL, "N", AS_COUNT, FIELD(debug_level), FOR_RUN,
     "-d 2 is -D; lower levels change nothing"},
    {0, "allocator", "NAME|FILE.c", AS_TEXT, FIELD(allocator),
     FOR_RUN | FOR_SHRINK | FOR_CALIBRATE,
     "run a variant or any source file in place of mm.c"},
    {0, "bits", "32|64|auto", AS_CHOICE, FIELD(bits), FOR_JUDGING,
     "word size; auto checks both, and judges at the better"},
    {0, "cc", "COMPILER", AS_TEXT, FIELD(compiler), FOR_JUDGING,
     "build source files with this compiler"},
    {0, "define", "NAME[=VALUE]", AS_LIST, FIELD(defines), FOR_TINKERING,
     "define a macro, as a compiler's -D does; may be repeated"},
    {0, "include-dir", "DIR", AS_LIST, FIELD(include_folders), FOR_TINKERING,
     "look for headers here, as a compiler's -I does; may be repeated"},
    {0, "sweep", "NAME=V1,V2,...", AS_LIST, FIELD(sweeps), FOR_COMPARE,
     "build at each value of a macro; several multiply, up to 100"},
    {0, "course", "NAME|FILE", AS_TEXT, FIELD(course), FOR_JUDGING | FOR_STATS,
     "interface, heap, traces, rules and formula; default classic"},
    {0, "heap", "SIZE", AS_SIZE, FIELD(heap), FOR_JUDGING,
     "the heap's limit, such as 64M"},
    {0, "heap-measure", "break|highest_address", AS_CHOICE, FIELD(heap_measure), FOR_TINKERING,
     "what utilization divides by; the second suits one fixed arena"},
    {'s', "timeout", "SECS", AS_SECONDS, FIELD(timeout), FOR_JUDGING,
     "limit for a replay of one trace; default 60, and 1 for one call"},
    {0, "checks", "strict|stock", AS_CHOICE, FIELD(checks), FOR_JUDGING,
     "stock applies only what the course's own driver tests"},
    {0, "count", NULL, AS_FLAG, FIELD(count), FOR_RUN | FOR_COMPARE | FOR_GRADE,
     "also measure speed in steps, which are the same in every run"},
    {0, "as-program", NULL, AS_FLAG, FIELD(as_program), FOR_COMPARE,
     "replay once in each new process, write payloads, and weigh resident memory"},
    {0, "trust", NULL, AS_FLAG, FIELD(trust), FOR_RUN | FOR_COMPARE | FOR_SHRINK | FOR_CALIBRATE,
     "the source files are your own: no confinement and no rules"},
    {0, "no-fork", NULL, AS_FLAG, FIELD(no_fork), FOR_RUN,
     "stay in one process, for valgrind; automatic under gdb"},
    {0, "stop-at", "LINE", AS_COUNT, FIELD(stop_at), FOR_RUN,
     "under gdb, stop just before this line of the trace"},
    {0, "dump", "LINE", AS_COUNT, FIELD(dump), FOR_RUN,
     "print the decoded heap after this line of the trace; 0 is mm_init"},
    {0, "json", NULL, AS_FLAG, FIELD(json), FOR_RUN | FOR_COMPARE | FOR_STATS,
     "print the result as one JSON object"},
    {0, "csv", NULL, AS_FLAG, FIELD(csv), FOR_RUN | FOR_COMPARE,
     "print the result as CSV"},
    {0, "html", "FILE", AS_TEXT, FIELD(html), FOR_RUN | FOR_COMPARE | FOR_GRADE | FOR_STATS,
     "also write a self-contained page"},
    {0, "baseline", "FILE.json", AS_TEXT, FIELD(baseline), FOR_RUN | FOR_COMPARE,
     "show what changed since a saved --json result"},
    {'o', "out", "PATH", AS_TEXT, FIELD(out),
     FOR_GRADE | FOR_SHRINK | FOR_GEN | FOR_RECORD | FOR_BUNDLE | FOR_HANDOUT,
     "where to write"},
    {0, "gradebook", "FILE.csv", AS_TEXT, FIELD(gradebook), FOR_GRADE,
     "fill in a copy of this export from Canvas or Moodle"},
    {0, "column", "TITLE", AS_TEXT, FIELD(column), FOR_GRADE,
     "the gradebook's column to fill in, where that is not plain"},
    {0, "marks", "FILE.csv", AS_TEXT, FIELD(marks), FOR_GRADE,
     "your marks, comments, extensions and overrides; OUT remembers the path"},
    {0, "drop", "STUDENT", AS_LIST, FIELD(dropped), FOR_GRADE,
     "move this row out of the results, to OUT/replaced; may be repeated"},
    {0, "hidden-seed", "N", AS_COUNT, FIELD(hidden_seed), FOR_GRADE,
     "also measure utilization on look-alikes of the traces"},
    {0, "time-limit", "SECS", AS_SECONDS, FIELD(time_limit), FOR_GRADE,
     "limit for the whole of one submission; default 900"},
    {0, "unconfined", NULL, AS_FLAG, FIELD(unconfined), FOR_GRADE,
     "go on even if the kernel lacks Landlock or seccomp"},
    {0, "platform", "gradescope|autolab", AS_CHOICE, FIELD(platform), FOR_GRADE,
     "DIR is one student's; also write OUT/platform-result"},
    {0, "problem", "NAME", AS_TEXT, FIELD(problem), FOR_GRADE | FOR_BUNDLE,
     "Autolab's name for the score, in place of the usual or the rubric's"},
    {0, "seed", "N", AS_COUNT, FIELD(seed), FOR_GEN,
     "the same seed gives the same trace on every machine"},
    {0, "ops", "N", AS_COUNT, FIELD(ops), FOR_GEN | FOR_RECORD,
     "at most this many operations"},
};
/* clang-format on */

enum { SPEC_COUNT = sizeof SPECS / sizeof *SPECS, KEY_VERSION = 256, KEY_FIRST_SPEC };

static int key_of(size_t spec)
{
    return SPECS[spec].letter ? SPECS[spec].letter : KEY_FIRST_SPEC + (int)spec;
}

static char *spelling(const option_spec *spec)
{
    return spec->name ? text_format("--%s", spec->name) : text_format("-%c", spec->letter);
}

static _Noreturn void show_help(const command *chosen, const command *const *all)
{
    printf("Usage: mdriver %s\n%s.\n\nOptions\n", chosen->synopsis, chosen->summary);
    for (const option_spec *spec = SPECS; spec < SPECS + SPEC_COUNT; spec++) {
        if (!(spec->commands & chosen->bit))
            continue;
        char *name = spelling(spec);
        int used = spec->letter && spec->name ? printf("  -%c,", spec->letter) : printf(" ");
        used += printf(" %s %s", name, spec->argument ? spec->argument : "");
        printf("%*s%s\n", used < 27 ? 27 - used : 1, "", spec->help);
        free(name);
    }
    printf("  %-25s%s\n", "-h, --help, --version", "print this text, or the version");
    if (chosen->bit == FOR_RUN) {
        puts("\nOther commands, each with its own --help");
        for (; *all; all++)
            if (*all != chosen)
                printf("  mdriver %-17s%s\n", (*all)->name, (*all)->summary);
    }
    printf("\n%s", chosen->details);
    exit(STATUS_VALID);
}

void options_refuse_choice(const char *what, const char *given, const text_list *choices)
{
    fatal("unknown %s \"%s\"; the choices are: %s", what, given, text_list_join(choices, ", "));
}

static _Noreturn void refuse_option(const command *chosen, const char *given)
{
    if (chosen->bit & FOR_TINKERING && (text_equal(given, "-D") || text_equal(given, "-I")))
        fatal("unknown option \"%s\"; for the compiler's, use %s", given,
              given[1] == 'D' ? "--define NAME=VALUE" : "--include-dir DIR");
    text_list names = {0};
    for (const option_spec *spec = SPECS; spec < SPECS + SPEC_COUNT; spec++)
        if (spec->commands & chosen->bit)
            text_list_take(&names, spelling(spec));
    text_list_add_words(&names, "--help --version");
    options_refuse_choice("option", given, &names);
}

static bool is_choice(const char *choices, const char *value)
{
    for (size_t length; choices && *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (strlen(value) == length && strncmp(choices, value, length) == 0)
            return true;
    }
    return false;
}

/* Returns NULL, or what the option takes if `value` is not that. */
static const char *store(const option_spec *spec, options *given, const char *value)
{
    void *field = (char *)given + spec->field;
    count_option *count = field;
    switch (spec->type) {
    case AS_FLAG:
        *(bool *)field = true;
        return NULL;
    case AS_LIST:
        text_list_add(field, value);
        return NULL;
    case AS_COUNT:
        count->given = true;
        return text_to_count(value, &count->value) ? NULL : "a whole number";
    case AS_SIZE:
        count->given = true;
        return text_to_size(value, &count->value) && count->value ? NULL : "a size such as 64M";
    case AS_SECONDS:
        return text_to_real(value, field) && *(double *)field > 0 && *(double *)field <= 1e6
                   ? NULL
                   : "a number of seconds, above 0 and at most 1000000";
    case AS_TEXT:
    case AS_CHOICE:
        *(const char **)field = value;
        break;
    }
    bool fits = spec->type == AS_TEXT ? *value != '\0' : is_choice(spec->argument, value);
    return fits ? NULL : spec->argument;
}

/* Fills getopt_long's two tables with what `chosen` takes. */
static void describe(const command *chosen, char *letters, struct option *names)
{
    /* A recorded program keeps its own options; digits are the level in -v2. */
    letters = stpcpy(letters, chosen->bit == FOR_RECORD ? "+:h" : "-:h");
    letters = stpcpy(letters, chosen->bit == FOR_RUN ? "0123" : "");
    *names++ = (struct option){"help", no_argument, NULL, 'h'};
    *names++ = (struct option){"version", no_argument, NULL, KEY_VERSION};
    for (size_t i = 0; i < SPEC_COUNT; i++) {
        if (!(SPECS[i].commands & chosen->bit))
            continue;
        if (SPECS[i].letter) {
            *letters++ = SPECS[i].letter;
            letters = stpcpy(letters, SPECS[i].argument ? ":" : "");
        }
        if (SPECS[i].name)
            *names++ = (struct option){SPECS[i].name, SPECS[i].argument != NULL, NULL, key_of(i)};
    }
}

/* Whether --course, as the user gave it, means this shipped profile. */
static bool means_course(const char *given, const char *name)
{
    return text_starts(given, name) &&
           (!given[strlen(name)] || text_equal(given + strlen(name), ".course"));
}

/* Each line is "--NAME" or "--NAME VALUE". It counts unless the user gave that, or another course.
 */
static void take_handout_options(const command *chosen, options *given, const bool *is_given)
{
    static char *text; /* the options point into it */
    char *path = home_path(HOME_OPTIONS);
    if (!(text = file_read(path, COURSE_MAX_BYTES, NULL)))
        fatal_errno("cannot read %s", path);
    char *rest = text + (text_skip_bom(text) - text), *value;
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (unsigned number = 1; (value = strsep(&rest, line_end)); number++) {
        value = text_trim(value);
        const char *name = strsep(&value, " \t");
        if (!*name || *name == '#')
            continue;
        size_t i = 0;
        while (i < SPEC_COUNT && !(text_starts(name, "--") && text_equal(SPECS[i].name, name + 2)))
            i++;
        if (i == SPEC_COUNT || !value != !SPECS[i].argument)
            fatal("%s:%u: expected an option and its value, such as --course classic", path,
                  number);
        value = value ? text_trim(value) : NULL;
        if (SPECS[i].field == FIELD(course) && is_given[i] && value &&
            !means_course(given->course, value))
            break;
        const char *wanted = is_given[i] || !(SPECS[i].commands & chosen->bit)
                                 ? NULL
                                 : store(&SPECS[i], given, value ? value : "");
        if (wanted)
            fatal("%s:%u: %s takes %s", path, number, name, wanted);
    }
    if (!given->course)
        fatal("%s names no --course; copy it from the handout again", path);
    free(path);
}

options options_parse(const command *chosen, const command *const *all, int argc, char **argv)
{
    char letters[2 * SPEC_COUNT + 16];
    struct option names[SPEC_COUNT + 3] = {{0}};
    describe(chosen, letters, names);

    options given = {0};
    bool is_given[SPEC_COUNT] = {false};
    for (int key, last = 0; (key = getopt_long(argc, argv, letters, names, NULL)) != -1;
         last = key) {
        if (key == 'h')
            show_help(chosen, all);
        if (key == KEY_VERSION) {
            puts("mdriver " MDRIVER_VERSION);
            exit(STATUS_VALID);
        }
        if (key == ':')
            fatal("%s needs a value; see --help", argv[optind - 1]);
        if (key == '?')
            refuse_option(chosen, optopt > ' ' && optopt < 127 ? text_format("-%c", optopt)
                                                               : argv[optind - 1]);
        if (key >= '0' && key <= '3')
            given.level = (count_option){(uint64_t)(key - '0'), true};
        else if (key == 1 && last == 'v' && text_to_count(optarg, &given.level.value))
            given.level.given = true;
        else if (key == 1)
            text_list_add(&given.operands, optarg);
        for (size_t i = 0; i < SPEC_COUNT; i++) {
            is_given[i] |= key == key_of(i);
            const char *wanted = key == key_of(i) ? store(&SPECS[i], &given, optarg) : NULL;
            if (wanted)
                fatal("%s takes %s, not \"%s\"", spelling(&SPECS[i]), wanted, optarg);
        }
    }
    for (; optind < argc; optind++)
        text_list_add(&given.operands, argv[optind]);
    if (chosen->bit & (FOR_JUDGING | FOR_STATS) && home_is_handout())
        take_handout_options(chosen, &given, is_given);
    return given;
}

void options_free(options *given)
{
    text_list_free(&given->operands);
    for (const option_spec *spec = SPECS; spec < SPECS + SPEC_COUNT; spec++)
        if (spec->type == AS_LIST)
            text_list_free((text_list *)((char *)given + spec->field));
}
