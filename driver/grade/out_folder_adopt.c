/*
 * An OUT can lack its ledger: the state folder was deleted, or an older mdriver wrote it. A file
 * there is unedited if results.json gives the same text again.
 */
#include "driver/grade/out_folder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/grade/contents.h"
#include "driver/result/score.h"

/* In seconds: longer than it takes to write the tables, and shorter than it takes to grade. */
static const double MOMENT = 0.05, ALL_FEEDBACK = 2;

/* NaN if there is no such file. */
static double time_of(const ledger *l, const char *name)
{
    struct stat status;
    char *path = path_join(l->out, name);
    bool exists = stat(path, &status) == 0;
    free(path);
    return exists ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9 : NAN;
}

/* Takes `expected` over. */
static bool holds(const ledger *l, const char *name, char *expected)
{
    size_t length;
    char *text = ledger_text_of(l, name, &length);
    bool same = text && length == strlen(expected) && text_equal(text, expected);
    free(text);
    free(expected);
    return same;
}

/* A file's time is weaker evidence than its text, so the state folder gets a copy. */
static void vouch_by_time(ledger *l, const char *name)
{
    char *text = ledger_text_of(l, name, NULL);
    char *copy = text_format("%s/" GRADE_STATE_FOLDER "/former-%s", l->out, path_name(name));
    if (text) {
        output_file file;
        fputs(text, output_begin(&file, copy));
        output_commit(&file);
        ledger_vouch(l, name);
    }
    free(copy);
    free(text);
}

static bool table_is_unedited(const ledger *l, graded_class graded, const double *grades)
{
    char *table = ledger_text_of(l, OUT_TABLE, NULL);
    bool exists = table != NULL;
    graded.has_hidden = table && strstr(table, ",id,hidden_util,");
    free(table);
    text_builder text;
    outputs_csv_as_graded(text_begin(&text), &graded, grades);
    return holds(l, OUT_TABLE, text_finish(&text)) || !exists;
}

/* Another version or course words it differently. Then it counts if it is from before the JSON. */
static void adopt_feedback(ledger *l, const student *s, const judge_settings *settings)
{
    student scored = *s;
    if (s->state == STUDENT_JUDGED)
        score_result(&scored.result, settings->course, settings->checkpoint);
    char *name = out_folder_feedback_name(s);
    double written = time_of(l, name), lead = time_of(l, OUT_RESULTS) - written;
    bool times_are_original = written - time_of(l, GRADE_STATE_FOLDER "/lock") > MOMENT;
    if (holds(l, name, out_folder_feedback_text(&scored, settings)))
        ledger_vouch(l, name);
    else if (times_are_original && lead >= 0 && lead < ALL_FEEDBACK)
        vouch_by_time(l, name);
    free(name);
}

static void adopt_gradebook(out_folder *outputs, const graded_class *graded)
{
    ledger *l = &outputs->ledger;
    text_builder text, report;
    text_begin(&text);
    text_begin(&report);
    if (outputs->book)
        gradebook_fill(text.out, report.out, outputs->book, graded);
    free(text_finish(&report));
    double lag = time_of(l, OUT_GRADEBOOK) - time_of(l, OUT_TABLE);
    if (holds(l, OUT_GRADEBOOK, text_finish(&text)))
        ledger_vouch(l, OUT_GRADEBOOK);
    else if (fabs(lag) < MOMENT)
        vouch_by_time(l, OUT_GRADEBOOK);
}

void out_folder_adopt(out_folder *outputs, const judge_settings *settings)
{
    ledger *l = &outputs->ledger;
    const earlier_class *earlier = &outputs->earlier;
    graded_class graded = {.roster = &earlier->roster, .settings = settings};
    if (!table_is_unedited(l, graded, earlier->grades)) {
        char *table = path_join(l->out, OUT_TABLE);
        fatal("that would overwrite %s and " OUT_RESULTS ", which disagree, so one was edited; "
              "move it away, or choose another --out",
              table);
    }
    for (size_t i = 0; i < earlier->roster.count; i++)
        adopt_feedback(l, &earlier->roster.students[i], settings);
    adopt_gradebook(outputs, &graded);
    if (fabs(time_of(l, OUT_PLATFORM) - time_of(l, OUT_TABLE)) < MOMENT)
        vouch_by_time(l, OUT_PLATFORM);
    ledger_vouch(l, OUT_TABLE);
    ledger_vouch(l, OUT_RESULTS);
}
