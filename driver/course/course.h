/* A course: the interface, heap, traces, rules and formula that a profile describes. */
#ifndef COURSE_COURSE_H
#define COURSE_COURSE_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/base/text.h"
#include "driver/course/rubric.h"

enum { COURSE_MAX_BYTES = 64 * 1024 };

/* The editions of the lab. A profile names one for its interface and one for its stock checks. */
typedef enum {
    EDITION_CLASSIC,
    EDITION_CMU14,
    EDITION_CMU16,
    EDITION_STANFORD,
    EDITION_WROCLAW, /* an interface only: its checks are those of cmu14 */
    EDITION_COUNT,
} edition;

typedef enum { MEASURE_BREAK, MEASURE_HIGHEST_ADDRESS } heap_measure;
typedef enum { UTIL_PLAIN, UTIL_BY_OPS, UTIL_WHOLE_PERCENT } util_mean;

typedef enum { SPEED_TIMED, SPEED_COUNTED } speed_measure;
typedef enum { SBRK_FREE, SBRK_CALL, SBRK_BREAK, SBRK_PAGES } sbrk_cost;
typedef enum { MEAN_TOTAL, MEAN_HARMONIC, MEAN_GEOMETRIC } speed_mean;
typedef enum {
    LINES_CLASSIC,
    LINES_CMU14,
    LINES_PKU,
    LINES_CMU16,
    LINES_PSU,
    LINES_STANFORD,
} result_lines;

/* Nothing at `low`, everything at `high`, and a straight line between. */
typedef struct {
    double low, high;
} ramp;

/* A speed in Kops, or as a multiple of libc's in the same run. */
typedef struct {
    double amount;
    bool of_libc;
} reference_speed;

/* Steps an operation: a number, or those of an allocator once it has been counted. */
typedef struct {
    double amount; /* 0 if it is not known */
    char *allocator;
} reference_steps;

/* Speeds here are multiples of the reference. */
typedef struct {
    double util_points, speed_points;
    ramp util_ramp, speed_ramp;
    reference_speed reference;
    double minimum_util, minimum_speed; /* below either, the index is 0 */
    double pass_mark;                   /* below it, the reported grade is 0 */
    ramp steps_ramp; /* it falls, from as much as infinity; all 0 if it is not set */
    reference_steps steps_reference;
} formula;

typedef struct {
    char *name;
    char *path; /* of the profile; NULL for the built-in defaults */

    const char *built_as; /* the course that course_build_as took settings from, or NULL */
    unsigned interface;   /* an edition */
    unsigned bits;        /* 32 or 64; 0 for auto */
    bool null_sbrk;
    bool optional_realloc;
    char *compiler;
    char *preferred_compiler; /* for the course's own allocators, where it is installed */
    char *cflags;
    char *include;            /* a folder of the course's own headers */
    char *starter;            /* the course's own, or NULL */
    text_list helper_sources; /* compiled in when a submission includes the matching header */
    text_list handin;         /* what the course calls a student's source; the first counts most */

    uint64_t alignment, heap, heap_address;
    unsigned heap_measure; /* a heap_measure */

    text_list traces; /* NAME or NAME:WEIGHT */
    bool weights;

    formula final, checkpoint; /* a checkpoint worth no points does not exist */
    unsigned speed;            /* a speed_measure */
    unsigned util_mean;        /* a util_mean */
    unsigned sbrk_cost;        /* an sbrk_cost */
    unsigned speed_mean;       /* a speed_mean */
    unsigned lines;            /* a result_lines */

    unsigned stock_checks; /* an edition */
    bool call_checker;     /* after every operation, as the course's own driver does */
    bool stock_rules;      /* the course's own grader enforces the rules */
    uint64_t static_limit;
    double static_penalty, static_penalty_cap; /* points for each byte over; 0 means failure */
    bool function_macros;
    bool other_exports; /* it may have names beyond the interface's that are not static */

    rubric final_rubric, checkpoint_rubric;
    uint64_t digest; /* of the settings that bear on what is measured: all but the rubrics' */
} course;

/* A shipped profile by name, any profile by path, or for NULL the default. Errors are fatal. */
course course_load(const char *name_or_path);

/* On failure returns false and sets *error to an allocated "PATH:LINE: cause". */
bool course_parse(const char *path, const char *text, size_t length, course *c, char **error);

/* Takes from a shipped profile all that an allocator written for it needs. `name` must last. */
void course_build_as(course *c, const char *name);
void course_free(course *c);

/* The name under which students hand their source in. */
static inline const char *course_handin(const course *c)
{
    return c->handin.count > 0 ? c->handin.items[0] : "mm.c";
}

/* From 1 for the name that counts most; 0 if the course has no such name. mm.c comes last. */
size_t course_handin_rank(const course *c, const char *name);

/* Splits an entry of `traces`. Returns its weight as a trace_weight, -1 for none, -2 if wrong. */
int course_trace_weight(const char *entry, size_t *name_length);

static inline bool formula_has_steps(const formula *f)
{
    return f->steps_ramp.high > 0 || f->steps_reference.amount > 0 || f->steps_reference.allocator;
}

static inline const rubric *course_rubric(const course *c, bool checkpoint)
{
    return checkpoint ? &c->checkpoint_rubric : &c->final_rubric;
}

static inline double formula_points(const formula *f)
{
    return f->util_points + f->speed_points;
}

#endif
