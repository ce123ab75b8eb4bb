/* mdriver grade: a whole class. */
#include "driver/commands/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/commands/setup.h"
#include "driver/grade/gradebook.h"
#include "driver/grade/lookalike.h"
#include "driver/grade/marking.h"
#include "driver/grade/roster.h"
#include "driver/judge/score.h"
#include "driver/os/os.h"
#include "driver/platform/platform.h"
#include "driver/report/html.h"
#include "driver/subject/known_good.h"

static const double DEFAULT_TIME_LIMIT = 900;

/* Returns the download's real path. */
static char *find_download(const options *given)
{
    if (given->operands.count != 1 || !given->out)
        fatal("name one folder of submissions and one for the results: grade DIR --out OUT");
    if (given->column && !given->gradebook)
        fatal("--column names a column of the --gradebook, and there is none");
    const char *name = given->operands.items[0];
    char *folder = realpath(name, NULL), *out = realpath(given->out, NULL);
    if (!folder)
        fatal_errno("cannot read %s", name);
    if (!path_is_folder(folder))
        fatal(naming_archive_stem(name) ? "%s is an archive; unpack it, and name the folder"
                                        : "%s is not a folder; for one file, use --allocator",
              name);
    if (text_equal(folder, out))
        fatal("the results need a folder of their own, which may be inside %s", name);
    free(out);
    return folder;
}

static gradebook find_gradebook(const options *given)
{
    if (!given->gradebook)
        return (gradebook){0};
    char *copy = path_join(given->out, "gradebook.csv");
    char *from = realpath(given->gradebook, NULL), *to = realpath(copy, NULL);
    if (from && text_equal(from, to))
        fatal("the filled-in copy would overwrite %s; move or rename it", given->gradebook);
    free(to);
    free(from);
    free(copy);
    return gradebook_load(given->gradebook, given->column);
}

/* Whatever would fail for every student is better said once, before any work. */
static void require_machine(const options *given, const judge_settings *settings,
                            const char *folder)
{
    const char *missing = subject_missing_confinement();
    if (missing && !given->unconfined)
        fatal("this kernel lacks %s, so submissions cannot be fully confined; inside a container "
              "or a machine that you can discard, add --unconfined",
              missing);
    build_request request = {.course = settings->course,
                             .bits = settings->bits ? settings->bits : DRIVER_BITS};
    char *fault = known_good_submit(&request, folder);
    if (fault && given->unconfined) {
        os_forgo_file_limits();
        if (!known_good_submit(&request, folder)) {
            advise("going on without Landlock: %s", fault);
            free(fault);
            fault = NULL;
        }
    }
    if (fault)
        fatal("%s", fault);
    request.bits = OTHER_BITS;
    if (!settings->bits && (fault = known_good_submit(&request, folder))) {
        advise("files that work only at %u bits will fail: %s", request.bits, fault);
        toolchain_rule_out(settings->course->compiler, request.bits, fault);
        free(fault);
    }
}

static void replace(char **text, char *replacement)
{
    free(*text);
    *text = replacement;
}

/* Diagnoses end with commands to run. They must be right in the student's folder, not in ours. */
static void speak_to_students(lab_setup *lab)
{
    static char driver[] = "./mdriver";
    program_invocation_name = driver;
    lab->settings.quiet = true;
    if (lab->suite.folder)
        replace(&lab->suite.folder, text_copy("traces/"));
    for (trace *t = lab->suite.traces; t < lab->suite.traces + lab->suite.count; t++)
        replace(&t->path, path_join("traces", path_name(t->path)));
    text_list *arguments = &lab->settings.arguments;
    for (size_t i = 0; i < arguments->count; i++)
        replace(&arguments->items[i], text_copy(path_name(arguments->items[i])));
}

static FILE *begin_in(output_file *file, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    FILE *out = output_begin(file, path);
    free(path);
    return out;
}

/* Feedback for someone who has left the download, or whose name has changed, would mislead. */
static void remove_old_feedback(const char *folder, const text_list *current)
{
    text_list names;
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        bool old = text_ends(path, ".txt") && !text_list_has(current, names.items[i]);
        char *text = old && path_is_file(path) ? file_read(path, SOURCE_MAX_BYTES, NULL) : NULL;
        if (text && text_starts(text, FEEDBACK_FIRST_WORD "  "))
            remove(path);
        free(text);
        free(path);
    }
    text_list_free(&names);
}

static void write_feedback(const char *out, const graded_class *graded)
{
    char *folder = path_join(out, "feedback");
    if (!folder_make(folder))
        fatal_errno("cannot make %s", folder);
    text_list names = {0};
    for (size_t i = 0; i < graded->roster->count; i++) {
        const student *s = &graded->roster->students[i];
        char *name = text_format("%s.txt", s->name);
        output_file file;
        sheets_feedback(begin_in(&file, folder, name), s, graded->settings);
        output_commit(&file);
        text_list_take(&names, name);
    }
    remove_old_feedback(folder, &names);
    text_list_free(&names);
    free(folder);
}

static void write_page(const char *path, const graded_class *graded)
{
    const judge_settings *settings = graded->settings;
    html_student *rows = must_calloc(graded->roster->count, sizeof *rows);
    for (size_t i = 0; i < graded->roster->count; i++) {
        const student *s = &graded->roster->students[i];
        rows[i] = (html_student){s->name,
                                 &s->result,
                                 sheets_grade(s, settings),
                                 s->state == STUDENT_JUDGED ? NULL : student_status(s),
                                 s->late,
                                 s->hidden.util,
                                 s->hidden.change,
                                 s->hidden.failed};
    }
    output_file file;
    report_html_class(output_begin(&file, path), rows, graded->roster->count,
                      settings->course->name,
                      score_full_marks(settings->course, settings->checkpoint));
    output_commit(&file);
    free(rows);
}

static void write_results(const options *given, const graded_class *graded, const gradebook *book)
{
    output_file file;
    write_feedback(given->out, graded);
    sheets_json(begin_in(&file, given->out, "results.json"), graded);
    output_commit(&file);
    sheets_csv(begin_in(&file, given->out, "grades.csv"), graded);
    output_commit(&file);
    sheets_summary(stdout, graded);
    if (given->gradebook) {
        gradebook_fill(begin_in(&file, given->out, "gradebook.csv"), stdout, book, graded);
        output_commit(&file);
    }
    if (given->platform) {
        const student *only = graded->roster->students;
        FILE *out = begin_in(&file, given->out, "platform-result");
        if (text_equal(given->platform, "autolab"))
            platform_autolab(out, only, graded->settings, given->problem);
        else
            platform_gradescope(out, only, graded->settings);
        output_commit(&file);
    }
    if (given->html)
        write_page(given->html, graded);
    printf("Wrote grades.csv, results.json%s and feedback/ in ",
           given->gradebook ? ", gradebook.csv" : "");
    text_put_line(stdout, given->out);
    putchar('\n');
}

static int run(const options *given)
{
    char *download = find_download(given);
    gradebook book = find_gradebook(given);
    lab_setup *lab = setup_from(given);
    roster students = (given->platform ? roster_of_one : roster_read)(download, &lab->course);
    grade_store store = store_open(given->out);
    require_machine(given, &lab->settings, store.folder);

    speak_to_students(lab);
    bool has_hidden = given->hidden_seed.given;
    trace_suite hidden = has_hidden
                             ? lookalike_suite(&lab->suite, &lab->course, given->hidden_seed.value)
                             : (trace_suite){0};
    marking_plan plan = {&lab->settings,
                         &lab->suite,
                         has_hidden ? &hidden : NULL,
                         &store,
                         given->time_limit > 0 ? given->time_limit : DEFAULT_TIME_LIMIT,
                         given->platform != NULL};
    size_t reused = marking_run(&plan, &students);
    if (reused)
        printf("Kept %zu of %zu results from an earlier run.\n", reused, students.count);
    write_results(given, &(graded_class){&students, &lab->settings, has_hidden}, &book);

    suite_free(&hidden);
    store_close(&store);
    roster_free(&students);
    setup_free(lab);
    gradebook_free(&book);
    free(download);
    return STATUS_VALID;
}

const command GRADE_COMMAND = {
    "grade",
    FOR_GRADE,
    "grade [OPTIONS] DIR --out OUT",
    "Grade a whole class",
    "DIR is an unpacked download: a folder for each student, loose files, or the files of Canvas,\n"
    "Moodle, Autolab or Gradescope. OUT gets grades.csv, results.json and feedback/. Run it again\n"
    "to resume, or after a change: only what changed is redone. See docs/grading.md.\n"
    "\n"
    "Examples\n"
    "  mdriver grade submissions --out graded\n"
    "  mdriver grade submissions --out graded --gradebook export.csv --column 'Malloc Lab'\n"
    "  mdriver grade submissions --out graded --course cmu16 -t course-traces --hidden-seed 4711\n",
    run,
};
