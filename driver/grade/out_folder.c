#include "driver/grade/out_folder.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/grade/contents.h"
#include "driver/result/score.h"

/* So that moving results.json away does not lose the other downloads' rows. */
#define SPARE_RESULTS GRADE_STATE_FOLDER "/" OUT_RESULTS
#define FEEDBACK_NAME OUT_FEEDBACK "/%s.txt"

/* The real path of the nearest folder that exists, at or above `path`. */
static char *nearest_folder(const char *path)
{
    char *real = realpath(path, NULL), *parent = path_folder(path);
    if (!real && !text_equal(parent, path))
        real = nearest_folder(parent);
    free(parent);
    return real;
}

void out_folder_require_apart(const char *out, const char *download)
{
    char *real = realpath(out, NULL), *entry = nearest_folder(out);
    char *sources = real ? path_join(real, GRADE_SOURCES_FOLDER) : NULL;
    if (text_equal(real, download))
        fatal("the results need a folder of their own, which may be inside %s", download);
    if (sources && (text_equal(download, sources) || path_is_within(download, sources)))
        fatal("the graded sources go in %s, which holds the download; choose another --out",
              sources);
    free(sources);
    if (entry && path_is_within(entry, download) && !text_equal(entry, download)) {
        char *end = strchr(entry + strlen(download) + 1, '/');
        if (end)
            *end = '\0';
        text_list names;
        folder_list(entry, &names);
        if (names.count > 0 && !contents_why_ignored(entry))
            fatal("the results need a folder of their own, and %s is part of the download", entry);
        text_list_free(&names);
    }
    free(entry);
    free(real);
}

void out_folder_require_other(const char *out, const char *path)
{
    char *folder = path_folder(path), *real = realpath(folder, NULL), *ours = realpath(out, NULL);
    const char *name = path_name(path);
    if (text_equal(real, ours) &&
        (text_equal(name, OUT_TABLE) || text_equal(name, OUT_RESULTS) ||
         text_equal(name, OUT_GRADEBOOK) || text_equal(name, OUT_SIMILAR)))
        fatal("that would overwrite %s, which is one of the results; write elsewhere", path);
    free(ours);
    free(real);
    free(folder);
}

/* The ledger has spoken by the time that output_claim asks. */
static bool is_any(const char *path)
{
    (void)path;
    return true;
}

void out_folder_claim(const out_folder *outputs, const char *name)
{
    const ledger *l = &outputs->ledger;
    static const output_kind IN_LEDGER = {"a result of grading", is_any};
    char *path = path_join(l->out, name);
    output_claim(path, &IN_LEDGER);
    if (ledger_is_theirs(l, name))
        fatal("that would overwrite %s, which was edited or is not from mdriver grade; move it "
              "away, or choose another --out",
              path);
    free(path);
}

static void claim_tables(const out_folder *outputs)
{
    const ledger *l = &outputs->ledger;
    /* One that is beside our results would be taken for theirs. Any other is not our concern. */
    if (outputs->book || ledger_knows(l, OUT_GRADEBOOK) || outputs->adopted)
        out_folder_claim(outputs, OUT_GRADEBOOK);
    out_folder_claim(outputs, OUT_TABLE);
    out_folder_claim(outputs, OUT_RESULTS);
}

static char *feedback_text(const student *s, const run_settings *settings)
{
    text_builder text;
    outputs_feedback(text_begin(&text), s, settings);
    return text_finish(&text);
}

/* Copies a file of OUT, if it is there, to `to` within `folder` of OUT. */
static void keep_copy(const ledger *l, const char *name, const char *folder, const char *to)
{
    char *path = path_join(l->out, name), *copy = text_format("%s/%s/%s", l->out, folder, to);
    char *parent = path_folder(copy);
    input_suspend(true);
    if (path_is_file(path) && !folder_make(parent))
        fatal_errno("cannot make %s", parent);
    if (path_is_file(path))
        file_copy(path, copy);
    input_suspend(false);
    free(parent);
    free(copy);
    free(path);
}

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* NaN if there is no such file. */
static double time_of(const ledger *l, const char *name)
{
    struct stat status;
    char *path = path_join(l->out, name);
    bool exists = stat(path, &status) == 0;
    free(path);
    return exists ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9 : NAN;
}

/* Takes `expected` over, which may be NULL. A time is weak evidence, so then a copy is kept. */
static void adopt_file(ledger *l, const char *name, char *expected, bool is_timely)
{
    char *text = ledger_text_of(l, name, NULL);
    if (is_timely && !text_equal(text, expected))
        keep_copy(l, name, GRADE_STATE_FOLDER "/former", name);
    if (text && (is_timely || text_equal(text, expected)))
        ledger_record(l, name, text);
    free(expected);
    free(text);
}

/*
 * An OUT can lack its ledger: the state folder was deleted, or an older mdriver wrote it. A file
 * there is unedited if results.json gives the same text again, or was written along with it.
 */
static void adopt(out_folder *outputs, const char *results, const run_settings *settings)
{
    /* In seconds: longer than it takes to write the tables, and shorter than it takes to grade. */
    static const double MOMENT = 0.05, ALL_FEEDBACK = 2;
    ledger *l = &outputs->ledger;
    const roster *r = &outputs->earlier.roster;
    char *table = ledger_text_of(l, OUT_TABLE, NULL);
    graded_class graded = {r, settings, table && strstr(table, ",id,hidden_util,"), 0, NULL};
    text_builder expected;
    outputs_csv(text_begin(&expected), &graded, outputs->earlier.grades);
    adopt_file(l, OUT_TABLE, text_finish(&expected), false);
    if (ledger_is_theirs(l, OUT_TABLE))
        fatal("that would overwrite %s/" OUT_TABLE " and " OUT_RESULTS ", which disagree, so one "
              "was edited; move it away, or choose another --out",
              l->out);
    free(table);
    for (size_t i = 0; i < r->count; i++) {
        student s = r->students[i];
        if (s.state == STUDENT_JUDGED)
            score_result(&s.result, settings->course, settings->checkpoint);
        char *name = text_format(FEEDBACK_NAME, s.name);
        double written = time_of(l, name), lead = time_of(l, OUT_RESULTS) - written;
        bool times_are_original = written - time_of(l, GRADE_STATE_FOLDER "/lock") > MOMENT;
        adopt_file(l, name, feedback_text(&s, settings),
                   times_are_original && lead >= 0 && lead < ALL_FEEDBACK);
        free(name);
    }
    double tabled = time_of(l, OUT_TABLE);
    adopt_file(l, OUT_GRADEBOOK, NULL, fabs(time_of(l, OUT_GRADEBOOK) - tabled) < MOMENT);
    adopt_file(l, OUT_PLATFORM, NULL, fabs(time_of(l, OUT_PLATFORM) - tabled) < MOMENT);
    ledger_record(l, OUT_RESULTS, results);
}

static char *unused_shelf(const char *out)
{
    for (unsigned number = 1;; number++) {
        char *name = text_format("replaced/%u", number), *path = path_join(out, name);
        bool used = access(path, F_OK) == 0;
        free(path);
        if (!used)
            return name;
        free(name);
    }
}

out_folder out_folder_open(const char *out, const gradebook *book, const run_settings *settings)
{
    out_folder outputs = {.ledger = ledger_read(out), .book = book, .shelf = unused_shelf(out)};
    size_t length;
    char *text = ledger_text_of(&outputs.ledger, OUT_RESULTS, &length);
    text = text ? text : ledger_text_of(&outputs.ledger, SPARE_RESULTS, &length);
    outputs.adopted = text && earlier_parse(text, length, &outputs.earlier) &&
                      !ledger_knows(&outputs.ledger, OUT_RESULTS) &&
                      text + length - 1 == strchr(text, '\n');
    if (outputs.adopted)
        adopt(&outputs, text, settings);
    free(text);
    claim_tables(&outputs);
    char *feedback = path_join(out, OUT_FEEDBACK);
    if (!folder_make(feedback) || access(feedback, W_OK | X_OK) != 0)
        fatal_errno("cannot write to %s", feedback);
    free(feedback);
    return outputs;
}

void out_folder_close(out_folder *outputs)
{
    ledger_free(&outputs->ledger);
    earlier_free(&outputs->earlier);
    text_list_free(&outputs->displaced);
    free(outputs->shelf);
}

/* Takes `news` over. */
static void tell(char *news)
{
    text_put_line(stdout, news);
    putchar('\n');
    free(news);
}

static void discard(const ledger *l, const char *name)
{
    char *path = path_join(l->out, name);
    if (unlink(path) != 0 && errno != ENOENT)
        fatal_errno("cannot remove %s", path);
    free(path);
}

/* Takes `name` over. */
static char *beside(char *name)
{
    char *next = text_format("%s.new", name);
    free(name);
    return next;
}

void out_folder_offer(ledger *l, const char *first, const char *what, const char *text)
{
    char *name = text_copy(first);
    bool edited;
    while ((edited = ledger_is_theirs(l, name)) && !ledger_last_wrote(l, name, text))
        name = beside(name);
    if (!edited)
        ledger_write(l, name, text);
    if (!text_equal(name, first))
        tell(text_format("Kept %s, which was edited; the new %s is in %s", first, what, name));
    name = beside(name);
    if (ledger_is_ours(l, name)) /* it is out of date */
        discard(l, name);
    free(name);
}

static void write_feedback(ledger *l, const student *s, const run_settings *settings)
{
    char *name = text_format(FEEDBACK_NAME, s->name), *text = feedback_text(s, settings);
    out_folder_offer(l, name, "feedback", text);
    free(text);
    free(name);
}

/* A copy goes on the shelf. If no row has the name now, the feedback goes unless it was edited. */
static void shelve_feedback(const out_folder *outputs, const char *row, const roster *r)
{
    const ledger *l = &outputs->ledger;
    bool has_left = true;
    for (size_t i = 0; i < r->count; i++)
        has_left &= !text_equal(r->students[i].name, row);
    char *name = text_format(FEEDBACK_NAME, row);
    for (bool edited = true; edited; name = beside(name)) {
        keep_copy(l, name, outputs->shelf, name);
        edited = ledger_is_theirs(l, name);
        if (has_left && !edited)
            discard(l, name);
    }
    free(name);
}

static void shelve_displaced(const out_folder *outputs, const roster *r)
{
    const ledger *l = &outputs->ledger;
    keep_copy(l, ledger_is_ours(l, OUT_RESULTS) ? OUT_RESULTS : SPARE_RESULTS, outputs->shelf,
              OUT_RESULTS);
    keep_copy(l, OUT_TABLE, outputs->shelf, OUT_TABLE);
    for (size_t i = 0; i < outputs->displaced.count; i++)
        shelve_feedback(outputs, outputs->displaced.items[i], r);
    char *names = text_list_join(&outputs->displaced, ", ");
    tell(text_format("Moved the earlier results of %s to %s", names, outputs->shelf));
    free(names);
}

static void write_table(ledger *l, const char *name, text_builder *table)
{
    char *text = text_finish(table);
    ledger_write(l, name, text);
    free(text);
}

void out_folder_write(out_folder *outputs, const graded_class *graded)
{
    ledger *l = &outputs->ledger;
    claim_tables(outputs); /* again, since grading can take an hour */
    if (outputs->displaced.count > 0)
        shelve_displaced(outputs, graded->roster);
    outputs_summary(stdout, graded);
    if (!outputs->book && ledger_is_ours(l, OUT_GRADEBOOK)) {
        discard(l, OUT_GRADEBOOK);
        puts("Removed the earlier " OUT_GRADEBOOK "; give --gradebook to fill in a new one.");
    }
    text_builder table;
    if (outputs->book) {
        gradebook_fill(text_begin(&table), stdout, outputs->book, graded);
        write_table(l, OUT_GRADEBOOK, &table);
    }
    outputs_json(text_begin(&table), graded);
    char *results = text_finish(&table);
    ledger_write(l, OUT_RESULTS, results);
    ledger_write(l, SPARE_RESULTS, results);
    free(results);
    outputs_csv(text_begin(&table), graded, NULL);
    write_table(l, OUT_TABLE, &table);

    for (size_t i = 0; i < graded->roster->count; i++)
        write_feedback(l, &graded->roster->students[i], graded->settings);
}
