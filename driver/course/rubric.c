#include "driver/course/rubric.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/moment.h"

enum { MAX_ITEM_NAME = 40, MOST_POINTS = 1000000 };

typedef enum {
    SET_CORRECTNESS,
    SET_PERFORMANCE,
    SET_CHECKER,
    SET_MANUAL,
    SET_STRICT,
    SET_DEADLINE,
    SET_LATE,
    SET_LATE_CAP,
    SET_NONE,
} rubric_setting;

const char *const RUBRIC_SETTINGS[] = {
    [SET_CORRECTNESS] = "correctness_points",
    [SET_PERFORMANCE] = "performance_points",
    [SET_CHECKER] = "checker_points",
    [SET_MANUAL] = "manual_points",
    [SET_STRICT] = "strict_penalty",
    [SET_DEADLINE] = "deadline",
    [SET_LATE] = "late_penalty",
    [SET_LATE_CAP] = "late_penalty_cap",
    [SET_NONE] = NULL,
};

/* The other lines of a breakdown, and the other columns of the staff's marks. */
static const char TAKEN_NAMES[] = "correctness performance checker strict late student comment "
                                  "comments extension late_by override notes";

static rubric_setting rubric_setting_named(const char *name)
{
    rubric_setting which = SET_CORRECTNESS;
    while (which < SET_NONE && !text_equal(RUBRIC_SETTINGS[which], name))
        which++;
    return which;
}

bool rubric_has_setting(const char *name)
{
    return rubric_setting_named(name) != SET_NONE;
}

bool rubric_setting_repeats(const char *name)
{
    return rubric_setting_named(name) == SET_MANUAL;
}

static const char *set_points(const char *value, double *points)
{
    return isdigit((unsigned char)value[*value == '.']) && text_to_real(value, points) &&
                   *points <= (double)MOST_POINTS
               ? NULL
               : "a number of points, such as 20 or 2.5";
}

/* Puts it in lower case, too. */
static bool is_item_name(char *name)
{
    bool fine = strlen(name) <= MAX_ITEM_NAME && !isdigit((unsigned char)*name);
    for (char *at = name; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
        fine &= isalnum((unsigned char)*at) || *at == '_' || (unsigned char)*at >= 0x80;
    }
    return fine;
}

static const char *add_manual_item(rubric *r, const text_list *words)
{
    double points;
    if (words->count != 2 || !is_item_name(words->items[0]) ||
        set_points(words->items[1], &points) || points == 0)
        return "a one-word name and its points, such as style 5";
    if (r->manual_names.count == RUBRIC_MAX_MANUAL)
        return "at most 20 items";
    text_list taken = {0};
    text_list_add_words(&taken, TAKEN_NAMES);
    text_list_add_all(&taken, &r->manual_names);
    bool is_taken = text_list_has(&taken, words->items[0]);
    text_list_free(&taken);
    if (is_taken)
        return "a name that no other item or column of the marks has";
    r->manual_points[r->manual_names.count] = points;
    text_list_add(&r->manual_names, words->items[0]);
    return NULL;
}

static bool read_deduction(const char *word, deduction *d)
{
    d->is_percent = text_ends(word, "%");
    char *number = text_format("%.*s", (int)strlen(word) - d->is_percent, word);
    bool fine = !set_points(number, &d->amount) && (!d->is_percent || d->amount <= 100);
    free(number);
    return fine;
}

static bool read_late_penalty(rubric *r, const text_list *words)
{
    if (words->count == 3 && strcasecmp(words->items[1], "per") == 0)
        r->late_period = moment_unit(words->items[2]);
    return (words->count == 1 || r->late_period > 0) &&
           read_deduction(words->items[0], &r->late_penalty);
}

static const char *set_from_words(rubric *r, rubric_setting which, const char *value,
                                  const text_list *words)
{
    switch (which) {
    case SET_CORRECTNESS:
        return set_points(value, &r->correctness_points);
    case SET_PERFORMANCE:
        r->sets_performance = true;
        return set_points(value, &r->performance_points);
    case SET_CHECKER:
        return set_points(value, &r->checker_points);
    case SET_MANUAL:
        return add_manual_item(r, words);
    case SET_STRICT:
        r->has_strict_penalty = true;
        return set_points(value, &r->strict_penalty);
    case SET_DEADLINE:
        r->deadline = text_list_join(words, " ");
        return moment_parse(r->deadline, &r->deadline_seconds)
                   ? NULL
                   : "a date, a time and the time zone's offset from UTC, such as " MOMENT_EXAMPLE;
    case SET_LATE:
        r->has_late_penalty = true;
        return read_late_penalty(r, words)
                   ? NULL
                   : "points or a percentage, such as 5, 10% per day or 1 per hour";
    case SET_LATE_CAP:
        r->has_late_cap = true;
        return read_deduction(value, &r->late_cap) ? NULL : "points or a percentage, such as 50%";
    case SET_NONE:
        break;
    }
    return NULL;
}

const char *rubric_set(rubric *r, const char *name, const char *value)
{
    text_list words = {0};
    text_list_add_words(&words, value);
    const char *wanted = set_from_words(r, rubric_setting_named(name), value, &words);
    text_list_free(&words);
    r->is_set = true;
    return wanted;
}

const char *rubric_lack(const rubric *r)
{
    if (r->has_late_cap && !r->has_late_penalty)
        return "late_penalty_cap needs a late_penalty";
    return r->has_late_penalty && !r->deadline ? "late_penalty needs a deadline" : NULL;
}

void rubric_free(rubric *r)
{
    text_list_free(&r->manual_names);
    free(r->deadline);
    *r = (rubric){0};
}
