#include "driver/grade/merge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/grade/roster.h"
#include "driver/result/score.h"

typedef struct {
    const merge_plan *plan;
    roster *before, *now;
    size_t current; /* the place of this download among them all */
    bool *leaves;   /* one for each earlier row */
} merge;

static bool has_file_in(const student *s, const char *folder)
{
    char *path = s->file ? path_join(folder, s->file) : NULL;
    bool present = path && (access(path, F_OK) == 0 || errno == ENOTDIR); /* in an archive */
    free(path);
    return present;
}

/* Results that do not record their download's folder are from this one if most files are there. */
static bool is_download(const roster *before, size_t place, const char *folder)
{
    if (before->downloads[place].folder)
        return text_equal(before->downloads[place].folder, folder);
    size_t absent = 0, present = 0;
    for (const student *s = before->students; s < before->students + before->count; s++)
        if (s->download == place && s->file)
            ++*(has_file_in(s, folder) ? &present : &absent);
    return present > absent || absent == 0;
}

/* Moves the earlier downloads' records into `now`, and returns the place of its own among them. */
static size_t join_downloads(roster *before, roster *now)
{
    download_record own = now->downloads[0];
    size_t place = 0;
    while (place < before->download_count && !is_download(before, place, own.folder))
        place++;
    if (place == before->download_count)
        roster_add_download(before, (download_record){0});
    free(before->downloads[place].folder);
    account_free(&before->downloads[place].passed_over);
    before->downloads[place] = own;
    free(now->downloads);
    now->downloads = before->downloads;
    now->download_count = before->download_count;
    before->downloads = NULL;
    before->download_count = 0;
    return place;
}

/* The same name and id. Gradescope numbers submissions, not people. */
static bool is_namesake(const student *a, const student *b)
{
    if (!text_equal(a->called, b->called))
        return false;
    if (a->scheme != NAMING_GRADESCOPE || b->scheme != NAMING_GRADESCOPE)
        return text_equal(a->id, b->id);
    for (size_t i = 0; i < a->submitters.count && i < b->submitters.count; i++) {
        const char *first = a->submitters.people[i].email, *second = b->submitters.people[i].email;
        if (first && second && strcasecmp(first, second) != 0)
            return false;
    }
    return true;
}

/* For results that do not record the hash, the state folder tells whether it is new. */
static bool is_same_work(const merge *m, const student *row, const student *s)
{
    if (!text_equal(row->file, s->file))
        return false;
    if (!s->file)
        return text_equal(row->result.error.summary, s->result.error.summary);
    if (row->work || !s->work)
        return text_equal(row->work, s->work);
    char *place = path_join(m->plan->store->folder, s->work);
    bool seen = path_is_folder(place);
    free(place);
    return seen;
}

static bool is_still_here(const merge *m, const student *row)
{
    return row->download == m->current && has_file_in(row, m->now->downloads[m->current].folder);
}

static char *whereabouts(const merge *m, const student *s)
{
    const char *folder = m->now->downloads[s->download].folder;
    return text_format("%s in %s", s->file ? s->file : s->called,
                       folder ? path_name(folder) : "an earlier download");
}

static void note_displaced(const merge *m, const char *name)
{
    if (!text_list_has(&m->plan->outputs->displaced, name))
        text_list_add(&m->plan->outputs->displaced, name);
}

static void set_aside(const merge *m, const student *row)
{
    m->leaves[row - m->before->students] = true;
    note_displaced(m, row->name);
}

static void take_place(const merge *m, const student *row, student *s)
{
    ptrdiff_t index = row - m->before->students;
    m->leaves[index] = true;
    /* If two rows turn out to be one student's, the plainer name stays. */
    bool renamed = !s->name || strlen(row->name) < strlen(s->name);
    if (s->name)
        note_displaced(m, renamed ? s->name : row->name);
    if (renamed) {
        free(s->name);
        s->name = text_copy(row->name);
    }
    if (row->file && row->state == STUDENT_JUDGED && !is_same_work(m, row, s)) {
        char *loser = whereabouts(m, row);
        free(s->replaces);
        s->replaces = text_format("replaces %s, graded %.2f, which is kept in %s", loser,
                                  m->plan->outputs->earlier.grades[index], m->plan->outputs->shelf);
        free(loser);
        set_aside(m, row);
    } else if (!s->replaces) {
        s->replaces = text_copy(row->replaces);
    }
}

/* The ways to know a student's own row again, surest first. */
typedef enum { BY_FILE, BY_DOWNLOAD, BY_WORK, WAY_COUNT } recognition;

/* A grade whose file has left the folder gives way only to something that can be graded. */
static bool is_own_row(const merge *m, const student *row, const student *s, recognition way)
{
    if (way == BY_WORK)
        return is_same_work(m, row, s);
    return row->download == m->current &&
           (way == BY_FILE ? text_equal(row->file, s->file)
                           : s->file || !row->file || is_still_here(m, row));
}

/* The next earlier row from `row` on that has this student's name and has not left; or NULL. */
static const student *next_namesake(const merge *m, const student *row, const student *s)
{
    for (; row && row < m->before->students + m->before->count; row++)
        if (!m->leaves[row - m->before->students] && is_namesake(row, s))
            return row;
    return NULL;
}

static void find_own_rows(const merge *m)
{
    for (recognition way = BY_FILE; way < WAY_COUNT; way++)
        for (student *s = m->now->students; s < m->now->students + m->now->count; s++)
            for (const student *row = m->before->students;
                 !s->name && (row = next_namesake(m, row, s)); row++)
                if (is_own_row(m, row, s, way))
                    take_place(m, row, s);
}

typedef enum { ROW_COUNTS, NEWCOMER_COUNTS, BOTH_COUNT } precedence;

/* Only a platform can say that two namesakes are one person. What has no grade never beats one. */
static precedence precedence_of(const student *row, const student *s)
{
    if (s->state == STUDENT_MISSING || row->state == STUDENT_MISSING)
        return s->state == STUDENT_MISSING ? ROW_COUNTS : NEWCOMER_COUNTS;
    if (row->download == s->download && !row->file)
        return NEWCOMER_COUNTS;
    bool versioned = row->version && s->version && row->version != s->version;
    if (!s->id && !(versioned && row->scheme == s->scheme))
        return BOTH_COUNT;
    bool row_is_later = versioned ? row->version > s->version : row->download > s->download;
    const student *later = row_is_later ? row : s, *other = row_is_later ? s : row;
    return !later->file && other->file ? BOTH_COUNT : row_is_later ? ROW_COUNTS : NEWCOMER_COUNTS;
}

static void give_way(const merge *m, const student *s, const student *row)
{
    char *winner = whereabouts(m, row), *why = text_format("superseded by %s", winner);
    account *passed_over = &m->now->downloads[m->current].passed_over;
    for (size_t i = 0; i < s->files.count; i++)
        account_add(passed_over, s->files.lines[i].file, FATE_SUPERSEDED, why);
    if (s->files.count == 0)
        account_add(passed_over, s->called, FATE_SUPERSEDED, why);
    free(why);
    free(winner);
}

/* Whether the student has a row, once the namesakes from other downloads have had their say. */
static bool meet_namesakes(const merge *m, student *s)
{
    for (const student *row = m->before->students; (row = next_namesake(m, row, s)); row++) {
        precedence winner = precedence_of(row, s);
        if (winner == NEWCOMER_COUNTS) {
            take_place(m, row, s);
        } else if (winner == ROW_COUNTS && !s->name) {
            give_way(m, s, row);
            return false;
        } else {
            advise("the row %s stays, and another of that name is in this download; if they are "
                   "one student, --drop the one that should not count",
                   row->name);
        }
    }
    return true;
}

static void drop(const merge *m, const char *name)
{
    for (const student *row = m->before->students;
         row && row < m->before->students + m->before->count; row++) {
        if (!text_equal(row->name, name))
            continue;
        for (const student *s = m->now->students; s < m->now->students + m->now->count; s++)
            if (is_namesake(row, s) && is_own_row(m, row, s, BY_FILE))
                fatal("--drop %s: the work is still in the download; move it away first", name);
        set_aside(m, row);
        return;
    }
    fatal("--drop %s: %s has no such row; give the name as " OUT_TABLE " has it", name,
          m->plan->outputs->ledger.out);
}

/* Results that do not record their terms still show the course, the checks and the traces. */
static bool is_on_terms(const merge_plan *plan, student *s)
{
    const earlier_class *earlier = &plan->outputs->earlier;
    const trace_suite *suite = plan->suite;
    const run_settings *settings = plan->graded->settings;
    result *r = &s->result;
    if (s->state != STUDENT_JUDGED)
        return true;
    score_result(r, settings->course, settings->checkpoint);
    if (earlier->terms)
        return strtoull(earlier->terms, NULL, 16) == plan->graded->terms;
    bool same =
        text_equal(r->course, settings->course->name) &&
        (r->trace_count == 0 || (r->trace_count == suite->count && r->strict == settings->strict));
    for (size_t i = 0; same && i < r->trace_count; i++)
        same = text_equal(r->traces[i].name, path_name(suite->traces[i].path)) &&
               r->traces[i].ops == suite->traces[i].count &&
               (!r->traces[i].valid || r->traces[i].peak_payload == suite->traces[i].peak_payload);
    return same && fabs(score_grade(r, settings->course, settings->checkpoint) -
                        earlier->grades[s - earlier->roster.students]) < 0.005;
}

static roster rows_that_stay(const merge *m)
{
    roster kept = {0};
    for (size_t i = 0; i < m->before->count; i++) {
        student *row = &m->before->students[i];
        if (!m->leaves[i] && is_still_here(m, row))
            set_aside(m, row); /* its file now counts under another name */
        if (m->leaves[i])
            continue;
        if (!is_on_terms(m->plan, row))
            fatal("%s holds results that are not from this download, such as %s's, and were graded "
                  "with another course, traces or options; use the same, --drop them, or choose "
                  "another --out",
                  m->plan->outputs->ledger.out, row->name);
        if (row->download == m->current)
            advise("%s is no longer in this folder; the row stays until you --drop it", row->name);
        roster_add(&kept, *row);
        *row = (student){0};
    }
    return kept;
}

roster merge_download(const merge_plan *plan, roster *now)
{
    roster *before = &plan->outputs->earlier.roster;
    merge m = {plan, before, now, join_downloads(before, now),
               must_calloc(before->count, sizeof *m.leaves)};
    for (student *s = now->students; s < now->students + now->count; s++) {
        s->download = m.current;
        s->work = store_name_of(plan->store, s);
    }
    for (size_t i = 0; i < plan->dropped->count; i++)
        drop(&m, plan->dropped->items[i]);
    find_own_rows(&m);
    size_t count = 0;
    for (student *s = now->students; s < now->students + now->count; s++) {
        if (meet_namesakes(&m, s))
            now->students[count++] = *s;
        else
            student_free(s);
    }
    now->count = count;
    roster kept = rows_that_stay(&m);
    roster_name_newcomers(now, &kept);
    free(m.leaves);
    return kept;
}
