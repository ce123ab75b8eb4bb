/* Finds each student's rows in a gradebook. When in doubt it finds none, and says so. */
#include "driver/grade/gradebook.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/grade/spelling.h"

void gradebook_put_finding(FILE *report, const char *name, const char *id, const char *remark)
{
    fputs("  ", report);
    text_put_line(report, name);
    if (id) {
        fputs(" [", report);
        text_put_line(report, id);
        fputc(']', report);
    }
    fprintf(report, ": %s\n", remark);
}

/* Moodle takes some characters out of a group's name, and turns its underscores into spaces. */
static bool is_in_group(const gradebook *book, const gradebook_entry *entry, const char *called)
{
    static const char DROPPED[] = "&<>\"`|':\\/";
    const char *group = csv_row_value(entry->row, book->group_column);
    if (!*group)
        return false;
    for (;; group++, called++) {
        group += strspn(group, DROPPED);
        called += strspn(called, DROPPED);
        if (*group != *called && !(*group == '_' && *called == ' '))
            return false;
        if (!*group)
            return true;
    }
}

/* Whether the row has `key` as a login, a student number or an address. */
static bool has_key(const gradebook *book, const gradebook_entry *entry, const char *key)
{
    static const char *const TITLES[] = {"SIS User ID", "SIS Login ID", "Email address",
                                         "ID number",   "Username",     NULL};
    for (size_t i = 0; key && *key && i < book->header->count; i++) {
        if (strcasecmp(csv_row_value(entry->row, i), key) != 0)
            continue;
        for (const char *const *title = TITLES; *title; title++)
            if (strcasecmp(book->header->cells[i].value, *title) == 0)
                return true;
    }
    return false;
}

/* "Doe, Jane" is also "Jane Doe". */
static bool has_name(const gradebook_entry *entry, const char *name)
{
    const char *comma = strstr(entry->name, ", ");
    char *turned =
        comma ? text_format("%s %.*s", comma + 2, (int)(comma - entry->name), entry->name) : NULL;
    bool has = name && (!strcasecmp(entry->name, name) || (turned && !strcasecmp(turned, name)));
    free(turned);
    return has;
}

/* A spreadsheet may have saved 1234 as 1234.0. */
static bool has_id(const gradebook_entry *entry, const char *id)
{
    if (!text_starts(entry->id, id))
        return false;
    const char *rest = entry->id + strlen(id);
    return !*rest || (*rest == '.' && !rest[1 + strspn(rest + 1, "0")]);
}

/* An id may be a group's, or from another assignment's worksheet, so the name must agree too. */
static bool vouches_for_id(const gradebook *book, const gradebook_entry *entry, const student *s)
{
    bool nameless = !*entry->name && book->group_column == NO_COLUMN;
    return nameless || spelling_agrees(entry->name, s->called) || has_key(book, entry, s->called) ||
           spelling_is_from(s->called, csv_row_value(entry->row, book->id_column)); /* anonymous */
}

/* One person to look for: a student, or one of those who submitted together. */
typedef struct {
    const student *student;
    submitter person;
    bool by_id;
} search;

static bool is_row_of(const gradebook *book, const gradebook_entry *entry, const search *wanted)
{
    const student *s = wanted->student;
    const submitter *p = &wanted->person;
    if (wanted->by_id)
        return has_id(entry, s->id) && vouches_for_id(book, entry, s);
    if (s->submitters.count == 0)
        return has_key(book, entry, p->name) || has_name(entry, p->name);
    return has_key(book, entry, p->sid) || has_key(book, entry, p->email);
}

/* A submitter's name is enough only if the row has no student number that says otherwise. */
static bool is_namesake_of(const gradebook *book, const gradebook_entry *entry,
                           const search *wanted)
{
    for (size_t i = 0; wanted->person.sid && i < book->header->count; i++) {
        const char *title = book->header->cells[i].value;
        if (*csv_row_value(entry->row, i) &&
            (!strcasecmp(title, "SIS User ID") || !strcasecmp(title, "ID number")))
            return false;
    }
    return !wanted->by_id && has_name(entry, wanted->person.name);
}

static size_t count_rows(const gradebook *book, const search *wanted, size_t *last,
                         bool (*test)(const gradebook *, const gradebook_entry *, const search *))
{
    size_t found = 0;
    for (size_t i = 0; i < book->count; i++) {
        if (test(book, &book->entries[i], wanted)) {
            found++;
            *last = i;
        }
    }
    return found;
}

static void claim(row_match *match, const student *s)
{
    *match = (row_match){s, match->claims + (match->student != s)};
}

static void match_person(FILE *report, const gradebook *book, const search *wanted,
                         row_match *matches)
{
    const student *s = wanted->student;
    size_t last = 0, found = count_rows(book, wanted, &last, is_row_of);
    found = found ? found : count_rows(book, wanted, &last, is_namesake_of);
    if (found == 1) {
        claim(&matches[last], s);
        return;
    }
    const char *remark = found ? "matches several rows of the gradebook"
                               : "handed in, but did not match a row of the gradebook";
    for (size_t i = 0; !found && wanted->by_id && i < book->count; i++)
        if (has_id(&book->entries[i], s->id))
            remark = "handed in, but did not match: the row with this id has another name";
    gradebook_put_finding(
        report, s->submitters.count > 1 && wanted->person.name ? wanted->person.name : s->name,
        s->id, remark);
}

static bool match_group(const gradebook *book, const student *s, row_match *matches)
{
    bool is_group = false;
    for (size_t i = 0; i < book->count; i++) {
        if (is_in_group(book, &book->entries[i], s->called)) {
            claim(&matches[i], s);
            is_group = true;
        }
    }
    return is_group;
}

row_match *gradebook_match(FILE *report, const gradebook *book, const roster *r)
{
    row_match *matches = must_calloc(book->count, sizeof *matches);
    for (const student *s = r->students; s < r->students + r->count; s++) {
        search wanted = {s, {.name = s->called}, s->scheme == book->platform && s->id};
        for (size_t i = 0; i < s->submitters.count; i++)
            match_person(report, book, &(search){s, s->submitters.people[i], false}, matches);
        if (s->submitters.count == 0 && !match_group(book, s, matches))
            match_person(report, book, &wanted, matches);
    }
    return matches;
}
