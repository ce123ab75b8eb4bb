#include "driver/grade/earlier.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/grade/roster.h"
#include "driver/report/json.h"
#include "driver/result/score.h"

/* ---- Reading results.json ---- */

static uint64_t get_count(const json_value *object, const char *key)
{
    double value = json_get_real(object, key);
    return value > 0 && value < 0x1p63 ? (uint64_t)value : 0;
}

/* For results that do not record it, the path of the graded file tells. */
static void infer_origin(student *s)
{
    char *suffix = text_format(" (%s)", s->id ? s->id : "");
    s->called = must_have(
        strndup(s->name, strlen(s->name) - (text_ends(s->name, suffix) ? strlen(suffix) : 0)));
    s->scheme = s->id && text_starts(s->id, "submission_") ? NAMING_GRADESCOPE : NAMING_PLAIN;
    char *path = text_copy(s->file), *rest = path;
    for (char *part; s->scheme == NAMING_PLAIN && (part = strsep(&rest, "/"));) {
        download_name parsed = naming_parse(part);
        if (text_equal(parsed.student, s->called) && text_equal(parsed.id, s->id)) {
            s->scheme = parsed.scheme;
            s->version = parsed.version;
        }
        naming_free(&parsed);
    }
    free(path);
    free(suffix);
}

static void read_origin(const json_value *object, student *s)
{
    if (!(s->called = text_copy(json_get_string(object, "called")))) {
        infer_origin(s);
        return;
    }
    for (size_t i = 0; i < NAMING_COUNT; i++)
        if (text_equal(json_get_string(object, "naming"), NAMING_NAMES[i]))
            s->scheme = (naming_scheme)i;
    s->download = (size_t)get_count(object, "download");
    s->version = get_count(object, "version");
    s->replaces = text_copy(json_get_string(object, "replaces"));
    s->files = account_from_json(object, "files");
    const json_value *people = json_get(object, "submitters", JSON_ARRAY);
    for (size_t i = 0; people && i < people->count; i++)
        *submitter_list_add(&s->submitters) =
            (submitter){text_copy(json_get_string(&people->items[i], "name")),
                        text_copy(json_get_string(&people->items[i], "sid")),
                        text_copy(json_get_string(&people->items[i], "email"))};
}

static bool read_student(const json_value *object, earlier_class *earlier)
{
    student s = {.state = student_state_named(json_get_string(object, "status")),
                 .late = json_get_bool(object, "late"),
                 .hidden = {NAN, NAN, 0}};
    char *error = NULL;
    if (!json_get_string(object, "student") || !result_from_json("", object, &s.result, &error)) {
        free(error);
        return false;
    }
    s.name = text_copy(json_get_string(object, "student"));
    s.id = text_copy(json_get_string(object, "id"));
    s.file = text_copy(json_get_string(object, "file"));
    s.remark = text_copy(json_get_string(object, "remark"));
    const json_value *hidden = json_get(object, "hidden", JSON_OBJECT);
    if (hidden)
        s.hidden = (hidden_outcome){json_get_real(hidden, "util"), json_get_real(hidden, "change"),
                                    (size_t)get_count(hidden, "failed")};
    earlier->has_hidden |= hidden != NULL;
    read_origin(object, &s);
    earlier->grades[earlier->roster.count] = json_get_real(object, "grade");
    return roster_add(&earlier->roster, s)->download < earlier->roster.download_count;
}

bool earlier_parse(const char *text, size_t length, earlier_class *earlier)
{
    *earlier = (earlier_class){0};
    json_value root;
    char *error = NULL;
    if (!json_parse("", text, length, &root, &error)) {
        free(error);
        return false;
    }
    const json_value *downloads = json_get(&root, "downloads", JSON_ARRAY);
    for (size_t i = 0; downloads && i < downloads->count; i++)
        roster_add_download(
            &earlier->roster,
            (download_record){text_copy(json_get_string(&downloads->items[i], "folder")),
                              account_from_json(&downloads->items[i], "passed_over")});
    if (!downloads)
        roster_add_download(&earlier->roster, (download_record){0});
    earlier->terms = text_copy(json_get_string(&root, "terms"));
    const json_value *list = json_get(&root, "results", JSON_ARRAY);
    bool fine = list && list->count > 0 && json_get_real(&root, "format") == (double)RESULT_FORMAT;
    earlier->grades = must_calloc(fine ? list->count : 0, sizeof *earlier->grades);
    for (size_t i = 0; fine && i < list->count; i++)
        fine = read_student(&list->items[i], earlier);
    json_free(&root);
    if (!fine)
        earlier_free(earlier);
    return fine;
}

void earlier_free(earlier_class *earlier)
{
    roster_free(&earlier->roster);
    free(earlier->grades);
    free(earlier->terms);
    *earlier = (earlier_class){0};
}

/* ---- Joining a download to it ---- */

static bool has_file_in(const student *s, const char *folder)
{
    char *path = s->file ? path_join(folder, s->file) : NULL;
    bool present = path && access(path, F_OK) == 0;
    free(path);
    return present;
}

/* The first download's folder may be unrecorded. Graded again, it must not pass for the latest. */
static bool is_first_download(const roster *before, const char *folder)
{
    size_t rows = 0, present = 0;
    for (size_t i = 0; i < before->count; i++) {
        rows += before->students[i].download == 0;
        present += before->students[i].download == 0 && has_file_in(&before->students[i], folder);
    }
    return before->download_count > 1 && !before->downloads[0].folder && 2 * present > rows;
}

/* Moves the earlier downloads' records into `now`, and returns the place of its own among them. */
static size_t join_downloads(roster *before, roster *now)
{
    download_record own = now->downloads[0];
    size_t place = 0;
    if (is_first_download(before, own.folder))
        before->downloads[0].folder = text_copy(own.folder);
    now->download_count = 0;
    for (size_t i = 0; i < before->download_count; i++)
        roster_add_download(now, before->downloads[i]);
    before->download_count = 0;
    while (place < now->download_count && !text_equal(now->downloads[place].folder, own.folder))
        place++;
    if (place == now->download_count)
        roster_add_download(now, (download_record){0});
    free(now->downloads[place].folder);
    account_free(&now->downloads[place].passed_over);
    now->downloads[place] = own;
    for (size_t i = 0; i < now->count; i++)
        now->students[i].download = place;
    return place;
}

/* Gradescope numbers submissions, not people. */
static bool is_same_person(const student *a, const student *b)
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

/* Whether the earlier row was made from an entry that is still in the download. */
static bool is_read_again(const student *before, const roster *now, size_t current)
{
    return (before->download == current || !now->downloads[before->download].folder) &&
           has_file_in(before, now->downloads[current].folder);
}

/* For each student of `now`, the earlier row or NULL. Namesakes are paired by their files first. */
static student **pair_up(const roster *before, const roster *now, bool *paired)
{
    student **partners = must_calloc(now->count, sizeof(student *));
    for (int by_file = 1; by_file >= 0; by_file--) {
        for (size_t i = 0; i < now->count; i++) {
            for (size_t j = 0; !partners[i] && j < before->count; j++) {
                student *s = &now->students[i], *other = &before->students[j];
                if (!paired[j] && is_same_person(s, other) &&
                    (!by_file || text_equal(s->file, other->file))) {
                    partners[i] = other;
                    paired[j] = true;
                }
            }
        }
    }
    return partners;
}

/* Between two downloads: work beats none, then the platform's version, then the later download. */
static bool stands_against(const student *before, const student *s)
{
    if ((before->state == STUDENT_MISSING) != (s->state == STUDENT_MISSING))
        return s->state == STUDENT_MISSING;
    if (before->version && s->version && before->version != s->version)
        return before->version > s->version;
    return before->download > s->download;
}

static char *whereabouts(const student *s, const roster *now)
{
    const char *folder = now->downloads[s->download].folder;
    return text_format("%s in %s", s->file ? s->file : s->called,
                       folder ? path_name(folder) : "an earlier download");
}

static void give_way(student *s, const student *before, roster *now)
{
    char *winner = whereabouts(before, now), *why = text_format("superseded by %s", winner);
    account *passed_over = &now->downloads[s->download].passed_over;
    for (size_t i = 0; i < s->files.count; i++)
        account_add(passed_over, s->files.lines[i].file, FATE_SUPERSEDED, why);
    if (s->files.count == 0)
        account_add(passed_over, s->called, FATE_SUPERSEDED, why);
    student_free(s);
    free(why);
    free(winner);
}

/* Results that do not record their terms still show the course, the checks and the traces. */
static bool is_on_terms(const earlier_class *earlier, student *s, const graded_class *graded,
                        const trace_suite *suite)
{
    const judge_settings *settings = graded->settings;
    result *r = &s->result;
    if (s->state != STUDENT_JUDGED)
        return true;
    score_result(r, settings->course, settings->checkpoint);
    if (earlier->terms)
        return strtoull(earlier->terms, NULL, 16) == graded->terms;
    bool same =
        text_equal(r->course, settings->course->name) &&
        (r->trace_count == 0 || (r->trace_count == suite->count && r->strict == settings->strict));
    for (size_t i = 0; same && i < r->trace_count; i++)
        same = text_equal(r->traces[i].name, path_name(suite->traces[i].path)) &&
               r->traces[i].ops == suite->traces[i].count &&
               (!r->traces[i].valid || r->traces[i].peak_payload == suite->traces[i].peak_payload);
    return same &&
           fabs(outputs_grade(s, settings) - earlier->grades[s - earlier->roster.students]) < 0.005;
}

/* Sets `stays` for the earlier rows that win, and takes their rivals out of `now`. */
static void settle_pairs(earlier_class *earlier, roster *now, student **partners,
                         const grade_store *store, bool *stays)
{
    size_t count = 0;
    for (size_t i = 0; i < now->count; i++) {
        student *s = &now->students[i], *before = partners[i];
        ptrdiff_t index = before ? before - earlier->roster.students : 0;
        bool elsewhere = before && before->download != s->download;
        if (elsewhere && stands_against(before, s)) {
            give_way(s, before, now);
            stays[index] = true;
            continue;
        }
        /* The same files again, as when a class is downloaded twice, are no news. */
        if (elsewhere && before->file && before->state == STUDENT_JUDGED &&
            !store_has_seen(store, s)) {
            char *loser = whereabouts(before, now);
            s->replaces = text_format("replaces %s, graded %.2f", loser, earlier->grades[index]);
            free(loser);
        } else if (before) {
            s->replaces = text_copy(before->replaces);
        }
        now->students[count++] = *s;
    }
    now->count = count;
}

roster earlier_reconcile(earlier_class *earlier, roster *now, const graded_class *graded,
                         const trace_suite *suite, const grade_store *store, const char *out)
{
    roster *before = &earlier->roster, kept = {0};
    size_t current = join_downloads(before, now), were_here = 0, still_here = 0;
    bool *paired = must_calloc(before->count, sizeof *paired);
    bool *stays = must_calloc(before->count, sizeof *stays);
    student **partners = pair_up(before, now, paired);
    bool newcomers = false;
    for (size_t i = 0; i < now->count; i++)
        newcomers |= !partners[i];
    for (size_t i = 0; i < before->count; i++) {
        were_here += before->students[i].download == current;
        still_here += before->students[i].download == current && paired[i];
    }
    /* A folder that was emptied and filled again is another download, and has not lost anyone. */
    bool only_removals = !newcomers && 2 * still_here > were_here;
    settle_pairs(earlier, now, partners, store, stays);

    for (size_t i = 0; i < before->count; i++) {
        student *s = &before->students[i];
        if (!paired[i] && s->download == current && only_removals)
            advise("%s is no longer in the download, so the row is removed", s->name);
        else if (!paired[i])
            stays[i] = !is_read_again(s, now, current);
        if (!stays[i])
            continue;
        if (!is_on_terms(earlier, s, graded, suite))
            fatal("%s holds results from another download, such as %s's, that were graded with "
                  "another course, traces or options; use the same, or choose another --out",
                  out, s->name);
        roster_add(&kept, *s);
        *s = (student){0};
    }
    free(partners);
    free(stays);
    free(paired);
    return kept;
}
