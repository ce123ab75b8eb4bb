/* Reads course profiles; docs/profiles.md describes them. */
#include "driver/course/course.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"

typedef enum {
    AS_TEXT,
    AS_WORDS,
    AS_SOURCES,
    AS_TRACES,
    AS_SWITCH,
    AS_CHOICE,
    AS_BITS,
    AS_ALIGNMENT,
    AS_SIZE,
    AS_ADDRESS,
    AS_NUMBER,
    AS_FRACTION,
    AS_RAMP,
    AS_UTIL_RAMP,
    AS_REFERENCE,
    AS_STEPS_RAMP,
    AS_STEPS_REFERENCE,
} value_type;

typedef struct {
    const char *name;
    value_type type;
    size_t field;
    const char *choices; /* in the order of the field's enum */
} setting;

static const setting COURSE_SETTINGS[] = {
    {"interface", AS_CHOICE, offsetof(course, interface), "classic cmu14 cmu16 stanford wroclaw"},
    {"bits", AS_BITS, offsetof(course, bits), "auto 32 64"},
    {"null_sbrk", AS_SWITCH, offsetof(course, null_sbrk), "no yes"},
    {"optional_realloc", AS_SWITCH, offsetof(course, optional_realloc), "no yes"},
    {"compiler", AS_TEXT, offsetof(course, compiler), NULL},
    {"preferred_compiler", AS_TEXT, offsetof(course, preferred_compiler), NULL},
    {"cflags", AS_TEXT, offsetof(course, cflags), NULL},
    {"include", AS_TEXT, offsetof(course, include), NULL},
    {"starter", AS_TEXT, offsetof(course, starter), NULL},
    {"helper_sources", AS_WORDS, offsetof(course, helper_sources), NULL},
    {"handin", AS_SOURCES, offsetof(course, handin), NULL},
    {"alignment", AS_ALIGNMENT, offsetof(course, alignment), NULL},
    {"heap", AS_SIZE, offsetof(course, heap), NULL},
    {"heap_address", AS_ADDRESS, offsetof(course, heap_address), NULL},
    {"heap_measure", AS_CHOICE, offsetof(course, heap_measure), "break highest_address"},
    {"traces", AS_TRACES, offsetof(course, traces), NULL},
    {"weights", AS_SWITCH, offsetof(course, weights), "no yes"},
    {"speed", AS_CHOICE, offsetof(course, speed), "timed counted"},
    {"sbrk_cost", AS_CHOICE, offsetof(course, sbrk_cost), "none call break pages"},
    {"util_mean", AS_CHOICE, offsetof(course, util_mean), "plain by_ops whole_percent"},
    {"speed_mean", AS_CHOICE, offsetof(course, speed_mean), "total harmonic geometric"},
    {"result_lines", AS_CHOICE, offsetof(course, lines), "classic cmu14 pku cmu16 psu stanford"},
    {"stock_checks", AS_CHOICE, offsetof(course, stock_checks), "classic cmu14 cmu16 stanford"},
    {"call_checker", AS_SWITCH, offsetof(course, call_checker), "no yes"},
    {"stock_rules", AS_SWITCH, offsetof(course, stock_rules), "no yes"},
    {"static_limit", AS_SIZE, offsetof(course, static_limit), NULL},
    {"static_penalty", AS_NUMBER, offsetof(course, static_penalty), NULL},
    {"static_penalty_cap", AS_NUMBER, offsetof(course, static_penalty_cap), NULL},
    {"function_macros", AS_SWITCH, offsetof(course, function_macros), "no yes"},
    {"other_exports", AS_SWITCH, offsetof(course, other_exports), "no yes"},
    {0},
};

/* Each may also be written with CHECKPOINT in front. */
static const char CHECKPOINT[] = "checkpoint_";
static const setting FORMULA_SETTINGS[] = {
    {"util_points", AS_NUMBER, offsetof(formula, util_points), NULL},
    {"util_ramp", AS_UTIL_RAMP, offsetof(formula, util_ramp), NULL},
    {"speed_points", AS_NUMBER, offsetof(formula, speed_points), NULL},
    {"speed_ramp", AS_RAMP, offsetof(formula, speed_ramp), NULL},
    {"speed_reference", AS_REFERENCE, offsetof(formula, reference), NULL},
    {"minimum_util", AS_FRACTION, offsetof(formula, minimum_util), NULL},
    {"minimum_speed", AS_NUMBER, offsetof(formula, minimum_speed), NULL},
    {"pass_mark", AS_NUMBER, offsetof(formula, pass_mark), NULL},
    {"steps_ramp", AS_STEPS_RAMP, offsetof(formula, steps_ramp), NULL},
    {"steps_reference", AS_STEPS_REFERENCE, offsetof(formula, steps_reference), NULL},
    {0},
};

static course defaults(const char *name)
{
    formula shape = {.util_ramp = {0, 1}, .speed_ramp = {0, 1}, .reference = {1, false}};
    course c = {.name = text_copy(name),
                .alignment = ALIGNMENT,
                .heap = (uint64_t)MAX_HEAP,
                .final = shape,
                .checkpoint = shape,
                .static_limit = 1024,
                .function_macros = true,
                .other_exports = true};
    c.final.util_points = 100 * UTIL_WEIGHT;
    c.final.speed_points = 100 - c.final.util_points;
    c.final.speed_ramp.high = AVG_LIBC_THRUPUT / 1e3;
    return c;
}

int course_trace_weight(const char *entry, size_t *name_length)
{
    static const char *const WEIGHTS[] = {":none", ":both", ":util", ":speed"};
    *name_length = strcspn(entry, ":");
    for (int i = 0; i < 4; i++)
        if (text_equal(entry + *name_length, WEIGHTS[i]))
            return i;
    return entry[*name_length] ? -2 : -1;
}

size_t course_handin_rank(const course *c, const char *name)
{
    for (size_t i = 0; i < c->handin.count; i++)
        if (strcasecmp(name, c->handin.items[i]) == 0)
            return i + 1;
    return strcasecmp(name, "mm.c") == 0 ? c->handin.count + 1 : 0;
}

static bool read_number(const char *word, double most, double *value)
{
    return word && text_to_real(word, value) && *value >= 0 && *value <= most;
}

static bool read_choice(const char *choices, const char *value, unsigned *index)
{
    text_list names = {0};
    text_list_add_words(&names, choices);
    for (*index = 0; *index < names.count && strcasecmp(names.items[*index], value) != 0;)
        ++*index;
    bool found = *index < names.count;
    text_list_free(&names);
    return found;
}

static bool read_ramp(const text_list *words, double most, ramp *r)
{
    return words->count == 2 && read_number(words->items[0], most, &r->low) &&
           read_number(words->items[1], most, &r->high) && r->low < r->high;
}

static bool read_reference(const text_list *words, reference_speed *speed)
{
    speed->of_libc = words->count == 2 && strcasecmp(words->items[1], "libc") == 0;
    return words->count == 1U + speed->of_libc &&
           read_number(words->items[0], 1e9, &speed->amount) && speed->amount > 0;
}

static bool read_steps_ramp(const text_list *words, ramp *r)
{
    r->low = INFINITY;
    return (words->count == 1 ||
            (words->count == 2 && read_number(words->items[0], 1e9, &r->low))) &&
           read_number(words->items[words->count - 1], 1e9, &r->high) && r->high > 0 &&
           r->high < r->low;
}

static bool read_steps_reference(const char *value, reference_steps *steps)
{
    if (text_to_real(value, &steps->amount))
        return steps->amount > 0 && steps->amount <= 1e9;
    *steps = (reference_steps){.allocator = text_copy(value)};
    return *value != '\0';
}

static bool read_traces(const text_list *words, text_list *traces)
{
    for (size_t i = 0, length; i < words->count; i++) {
        if (course_trace_weight(words->items[i], &length) == -2)
            return false;
        text_list_add(traces, words->items[i]);
    }
    return true;
}

static bool read_sources(const text_list *words, text_list *sources)
{
    text_list_add_all(sources, words);
    for (size_t i = 0; i < words->count; i++)
        if (!text_ends(words->items[i], ".c") || strchr(words->items[i], '/'))
            return false;
    return true;
}

/* Returns NULL, or what the setting takes if `value` is not that. */
static const char *store(const setting *s, void *field, const char *value, const text_list *words)
{
    unsigned on = 0;
    uint64_t *count = field;
    char *rest;
    switch (s->type) {
    case AS_TEXT:
        *(char **)field = *value ? text_copy(value) : NULL;
        return NULL;
    case AS_WORDS:
        text_list_add_words(field, value);
        return NULL;
    case AS_SOURCES:
        return read_sources(words, field) ? NULL : "file names that end in .c, with no folder";
    case AS_TRACES:
        return read_traces(words, field) ? NULL
                                         : "names, which may end in :both :util :speed or :none";
    case AS_SWITCH:
        if (!read_choice(s->choices, value, &on))
            return "yes or no";
        *(bool *)field = on;
        return NULL;
    case AS_CHOICE:
        return read_choice(s->choices, value, field) ? NULL : s->choices;
    case AS_BITS:
        if (!read_choice(s->choices, value, field))
            return "32, 64 or auto";
        *(unsigned *)field *= 32;
        return NULL;
    case AS_ALIGNMENT:
        return text_to_count(value, count) && (*count == 8 || *count == 16) ? NULL : "8 or 16";
    case AS_SIZE:
        return text_to_size(value, count) ? NULL : "a size such as 128 or 20M";
    case AS_ADDRESS:
        *count = strtoull(value, &rest, 16);
        return text_starts(value, "0x") && !*rest && *count % 0x10000 == 0
                   ? NULL
                   : "a multiple of 0x10000, in hexadecimal";
    case AS_NUMBER:
        return read_number(value, 1e9, field) ? NULL : "a number from 0 up, such as 40 or 0.5";
    case AS_FRACTION:
        return read_number(value, 1, field) ? NULL : "a fraction from 0 to 1";
    case AS_RAMP:
        return read_ramp(words, 1e9, field) ? NULL : "two rising numbers, such as 0 600";
    case AS_UTIL_RAMP:
        return read_ramp(words, 1, field) ? NULL : "two rising fractions, such as 0.55 0.74";
    case AS_REFERENCE:
        return read_reference(words, field) ? NULL : "Kops, such as 7000, or such as 0.5 libc";
    case AS_STEPS_RAMP:
        return read_steps_ramp(words, field)
                   ? NULL
                   : "two falling numbers, such as 400 50, or only the last";
    case AS_STEPS_REFERENCE:
        return read_steps_reference(value, field)
                   ? NULL
                   : "steps an operation, a variant or a source file";
    }
    return NULL;
}

static const setting *find_in(const setting *table, const char *name)
{
    while (table->name && !text_equal(table->name, name))
        table++;
    return table->name ? table : NULL;
}

static char *refuse_name(const char *name)
{
    text_list names = {0};
    for (const setting *s = COURSE_SETTINGS; s->name; s++)
        text_list_add(&names, s->name);
    for (const setting *s = FORMULA_SETTINGS; s->name; s++)
        text_list_take(&names, text_format("[%s]%s", CHECKPOINT, s->name));
    for (const char *const *each = RUBRIC_SETTINGS; *each; each++)
        text_list_take(&names, text_format("[%s]%s", CHECKPOINT, *each));
    char *choices = text_list_join(&names, ", ");
    char *problem = text_format("unknown setting \"%.60s\"; the choices are: %s", name, choices);
    free(choices);
    text_list_free(&names);
    return problem;
}

static const char *without_checkpoint(const char *name)
{
    return text_starts(name, CHECKPOINT) ? name + strlen(CHECKPOINT) : name;
}

static char *apply_to_rubric(course *c, const char *name, const char *value, text_list *seen)
{
    const char *plain = without_checkpoint(name);
    if (!rubric_setting_repeats(plain) && text_list_has(seen, name))
        return text_format("%s is set twice", name);
    text_list_add(seen, name);
    const char *wanted =
        rubric_set(plain == name ? &c->final_rubric : &c->checkpoint_rubric, plain, value);
    return wanted ? text_format("%s takes %s, not \"%.60s\"", name, wanted, value) : NULL;
}

/* Returns NULL, or what is wrong with the line. */
static char *apply_line(course *c, char *line, text_list *seen)
{
    char *value = strchr(line, '=');
    if (!value)
        return text_format("expected NAME = VALUE, not \"%.60s\"", line);
    *value = '\0';
    value = text_trim(value + 1);
    char *name = text_trim(line);
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (rubric_has_setting(without_checkpoint(name)))
        return apply_to_rubric(c, name, value, seen);
    c->digest = text_hash(text_hash(c->digest, name, strlen(name) + 1), value, strlen(value) + 1);

    void *owner = c;
    const setting *s = find_in(COURSE_SETTINGS, name);
    if (!s) {
        bool checkpoint = text_starts(name, CHECKPOINT);
        owner = checkpoint ? &c->checkpoint : &c->final;
        s = find_in(FORMULA_SETTINGS, without_checkpoint(name));
    }
    if (!s)
        return refuse_name(name);
    if (s->type != AS_TRACES && text_list_has(seen, name))
        return text_format("%s is set twice", name);
    text_list_add(seen, name);

    text_list words = {0};
    text_list_add_words(&words, value);
    const char *wanted = store(s, (char *)owner + s->field, value, &words);
    text_list_free(&words);
    return wanted ? text_format("%s takes %s%s, not \"%.60s\"", name,
                                s->type == AS_CHOICE ? "one of: " : "", wanted, value)
                  : NULL;
}

static bool counts_against_libc(const course *c, const formula *f)
{
    return c->speed == SPEED_COUNTED && f->reference.of_libc && !formula_has_steps(f);
}

static const char *lack_in_rubrics(const course *c)
{
    const char *lack = rubric_lack(&c->final_rubric);
    return lack ? lack : rubric_lack(&c->checkpoint_rubric);
}

bool course_parse(const char *path, const char *text, size_t length, course *c, char **error)
{
    *c = defaults(path_name(path));
    c->path = text_copy(path);
    if (text_ends(c->name, ".course"))
        *strrchr(c->name, '.') = '\0';

    text_list seen = {0};
    char *problem = NULL;
    unsigned number = 0, lacking_since = 0;
    for (const char *at = text_skip_bom(text); *at && !problem;) {
        char *line = must_have(strndup(at, strcspn(at, "#\r\n")));
        number++;
        if (*text_trim(line))
            problem = apply_line(c, text_trim(line), &seen);
        lacking_since = !lack_in_rubrics(c) ? 0 : lacking_since ? lacking_since : number;
        free(line);
        at += strcspn(at, "\r\n");
        at += text_starts(at, "\r\n") ? 2 : *at != '\0';
    }
    if (!problem && (strlen(text) < length || seen.count == 0)) {
        problem = text_copy(strlen(text) < length ? "a NUL byte: a profile is plain UTF-8 text"
                                                  : "the profile has no settings");
        number += !*text || text_ends(text, "\n");
    }
    if (!problem && (counts_against_libc(c, &c->final) || counts_against_libc(c, &c->checkpoint)))
        problem = text_format("libc cannot be counted, so speed = counted needs a %ssteps_ramp; "
                              "mdriver calibrate prints one",
                              counts_against_libc(c, &c->final) ? "" : CHECKPOINT);
    if (!problem && lacking_since) {
        problem = text_copy(lack_in_rubrics(c));
        number = lacking_since;
    }
    text_list_free(&seen);
    if (!problem)
        return true;
    *error = text_format("%s:%u: %s", path, number, problem);
    free(problem);
    course_free(c);
    return false;
}

static _Noreturn void refuse_course(const char *name)
{
    text_list files, names = {0};
    folder_list(home_path("courses"), &files);
    for (size_t i = 0; i < files.count; i++)
        if (text_ends(files.items[i], ".course"))
            text_list_take(&names,
                           text_format("%.*s", (int)strcspn(files.items[i], "."), files.items[i]));
    fatal("unknown course \"%s\"; the choices are: %s, or a profile's path", name,
          text_list_join(&names, ", "));
}

/* A profile names its files relative to itself. */
static void locate_beside(const course *c, const char *name, char **value)
{
    if (!*value)
        return;
    char *folder = path_folder(c->path);
    char *joined = **value == '/' ? text_copy(*value) : path_join(folder, *value);
    free(*value);
    if (!(*value = realpath(joined, NULL)))
        fatal_errno("%s: %s = %s", c->path, name, joined);
    free(joined);
    free(folder);
}

/* And a reference allocator too, unless it is a variant. */
static void locate_reference(const course *c, reference_steps *reference)
{
    char *name = reference->allocator;
    if (!name || name[0] == '/' || !(strchr(name, '/') || text_ends(name, ".c")))
        return;
    char *folder = path_folder(c->path);
    reference->allocator = path_join(folder, name);
    free(folder);
    free(name);
}

course course_load(const char *name_or_path)
{
    const char *name = name_or_path ? name_or_path : "classic";
    /* Feedback names the staff's file, which a handout keeps among the shipped ones. */
    bool is_absent_file = text_ends(name, ".course") && !path_is_file(name);
    char *path =
        text_format("%s/courses/%s%s", home_folder(), name, is_absent_file ? "" : ".course");
    if (strchr(name, '/') || !path_is_file(path)) {
        free(path);
        if (!name_or_path)
            return defaults(name);
        if (!strpbrk(name, "/.") && !path_is_file(name))
            refuse_course(name);
        path = text_copy(name);
    }
    size_t length;
    char *text = file_read(path, COURSE_MAX_BYTES, &length), *error;
    if (!text && errno == EFBIG)
        fatal("%s: a profile may be at most %s", path, text_size(COURSE_MAX_BYTES).text);
    if (!text)
        fatal_errno("cannot read the profile %s", path);
    course c;
    if (!course_parse(path, text, length, &c, &error))
        fatal("%s", error);
    locate_beside(&c, "include", &c.include);
    locate_beside(&c, "starter", &c.starter);
    locate_reference(&c, &c.final.steps_reference);
    locate_reference(&c, &c.checkpoint.steps_reference);
    free(text);
    free(path);
    return c;
}

void course_build_as(course *c, const char *name)
{
    course other = course_load(name), own = *c;
    c->built_as = name;
    c->interface = other.interface;
    c->null_sbrk = other.null_sbrk;
    c->optional_realloc = other.optional_realloc;
    c->heap = other.interface == EDITION_STANFORD ? other.heap : own.heap; /* myinit is told it */
    c->alignment = other.alignment;
    c->heap_address = other.heap_address;
    c->bits = other.bits;
    c->static_limit = other.static_limit > own.static_limit ? other.static_limit : own.static_limit;
    c->cflags = other.cflags;
    c->helper_sources = other.helper_sources;
    c->preferred_compiler = other.preferred_compiler;
    other.preferred_compiler = own.preferred_compiler;
    other.cflags = own.cflags;
    other.helper_sources = own.helper_sources;
    course_free(&other);
}

void course_free(course *c)
{
    free(c->name);
    free(c->path);
    free(c->compiler);
    free(c->preferred_compiler);
    free(c->cflags);
    free(c->include);
    free(c->starter);
    free(c->final.steps_reference.allocator);
    free(c->checkpoint.steps_reference.allocator);
    text_list_free(&c->helper_sources);
    text_list_free(&c->handin);
    text_list_free(&c->traces);
    rubric_free(&c->final_rubric);
    rubric_free(&c->checkpoint_rubric);
    *c = (course){0};
}
