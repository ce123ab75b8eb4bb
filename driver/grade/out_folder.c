#include "driver/grade/out_folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/grade/contents.h"

/* So that moving results.json away does not lose the other downloads' rows. */
#define SPARE_RESULTS GRADE_STATE_FOLDER "/" OUT_RESULTS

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
    if (text_equal(real, download))
        fatal("the results need a folder of their own, which may be inside %s", download);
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
    if (text_equal(real, ours) && (text_equal(name, OUT_TABLE) || text_equal(name, OUT_RESULTS) ||
                                   text_equal(name, OUT_GRADEBOOK)))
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

out_folder out_folder_open(const char *out, const gradebook *book, const judge_settings *settings)
{
    out_folder outputs = {.ledger = ledger_read(out), .book = book};
    size_t length;
    char *text = ledger_text_of(&outputs.ledger, OUT_RESULTS, &length);
    text = text ? text : ledger_text_of(&outputs.ledger, SPARE_RESULTS, &length);
    outputs.adopted = text && earlier_parse(text, length, &outputs.earlier) &&
                      !ledger_knows(&outputs.ledger, OUT_RESULTS) &&
                      text + length - 1 == strchr(text, '\n');
    if (outputs.adopted)
        out_folder_adopt(&outputs, settings);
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
}

char *out_folder_feedback_name(const student *s)
{
    return text_format(OUT_FEEDBACK "/%s.txt", s->name);
}

char *out_folder_feedback_text(const student *s, const judge_settings *settings)
{
    text_builder text;
    outputs_feedback(text_begin(&text), s, settings);
    return text_finish(&text);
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

/* An edited file stays. If there is something new to say, that goes beside it. */
static void write_feedback(ledger *l, const student *s, const judge_settings *settings,
                           text_list *current)
{
    char *first = out_folder_feedback_name(s), *name = text_copy(first);
    char *text = out_folder_feedback_text(s, settings);
    bool edited;
    while ((edited = ledger_is_theirs(l, name)) && !ledger_last_wrote(l, name, text)) {
        text_list_take(current, name);
        name = text_format("%s.new", name);
    }
    if (!edited)
        ledger_write(l, name, text);
    if (!text_equal(name, first))
        tell(text_format("Kept %s, which was edited; the new feedback is in %s", first, name));
    text_list_take(current, name);
    free(text);
    free(first);
}

/* Feedback for someone who has left, or whose name has changed, would mislead. */
static void remove_old_feedback(const ledger *l, const text_list *current)
{
    char *folder = path_join(l->out, OUT_FEEDBACK);
    text_list names;
    contents_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *name = path_join(OUT_FEEDBACK, names.items[i]);
        if (!text_list_has(current, name) && ledger_is_ours(l, name))
            discard(l, name);
        else if (!text_list_has(current, name) && ledger_knows(l, name))
            tell(text_format("Kept %s, which was edited, though no row has that name now", name));
        free(name);
    }
    text_list_free(&names);
    free(folder);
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
    outputs_csv(text_begin(&table), graded);
    write_table(l, OUT_TABLE, &table);

    text_list current = {0};
    for (size_t i = 0; i < graded->roster->count; i++)
        write_feedback(l, &graded->roster->students[i], graded->settings, &current);
    remove_old_feedback(l, &current);
    text_list_free(&current);
}
