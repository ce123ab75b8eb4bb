/* mdriver grade: a whole class. */
#include "driver/commands/commands.h"

#include <stdlib.h>

#include "driver/allocator/known_good.h"
#include "driver/autograder/autograder.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/commands/setup.h"
#include "driver/grade/copies.h"
#include "driver/grade/lookalike.h"
#include "driver/grade/marks.h"
#include "driver/grade/merge.h"
#include "driver/grade/roster.h"
#include "driver/grade/stages.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/report/html.h"
#include "driver/report/page_output.h"

static const double DEFAULT_TIME_LIMIT = 900;

/* Returns the download's real path. */
static char *find_download(const options *given)
{
    if (given->operands.count != 1 || !given->out)
        fatal("name one folder of submissions and one for the results: grade DIR --out OUT");
    if (given->column && !given->gradebook)
        fatal("--column names a column of the --gradebook, and there is none");
    const char *name = given->operands.items[0];
    char *folder = realpath(name, NULL);
    if (!folder)
        fatal_errno("cannot read %s", name);
    if (!path_is_folder(folder))
        fatal(naming_archive_stem(name) ? "%s is an archive; unpack it, and name the folder"
                                        : "%s is not a folder; for one file, use --allocator",
              name);
    out_folder_require_apart(given->out, folder);
    return folder;
}

static void require_confinement(const options *given)
{
    const char *missing = os_missing_confinement();
    if (missing && !given->unconfined)
        fatal("%s, so submissions cannot be fully confined; inside a container "
              "or a machine that you can discard, add --unconfined",
              missing);
}

/* Whatever would fail for every student is better said once, before any work. */
static void require_machine(const options *given, const run_settings *settings, const char *folder)
{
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
        toolchain_rule_out(allocator_compiler(NULL, settings->course), request.bits, fault);
        free(fault);
    }
}

/* Diagnoses end with commands to run. They must be right in the student's folder, not in ours. */
static audience students_of(const course *c)
{
    audience students = {"./mdriver", .trace_folder = "traces/"};
    text_list_add(&students.our_folders, c->include ? c->include : "");
    text_list_add(&students.our_folders, home_cache());
    text_list_add(&students.our_folders, home_folder());
    return students;
}

static void write_page(const char *path, const graded_class *graded)
{
    const run_settings *settings = graded->settings;
    html_student *rows = must_calloc(graded->roster->count, sizeof *rows);
    for (size_t i = 0; i < graded->roster->count; i++) {
        const student *s = &graded->roster->students[i];
        rows[i] = (html_student){s->name,
                                 &s->result,
                                 outputs_grade(s, settings),
                                 s->state == STUDENT_JUDGED ? NULL : student_status(s),
                                 student_is_late(s),
                                 s->hidden.util,
                                 s->hidden.change,
                                 s->hidden.failed};
    }
    output_file file;
    report_html_class(output_replace(&file, path, &PAGE_OUTPUT), rows, graded->roster->count,
                      settings->course->name,
                      breakdown_full_marks(settings->course, settings->checkpoint));
    output_commit(&file);
    free(rows);
}

static void write_platform_result(const options *given, const graded_class *graded, ledger *written)
{
    text_builder built;
    FILE *out = text_begin(&built);
    if (text_equal(given->platform, "autolab"))
        autograder_autolab(out, graded->roster->students, graded->settings, given->problem);
    else
        autograder_gradescope(out, graded->roster->students, graded->settings);
    char *text = text_finish(&built);
    ledger_write(written, OUT_PLATFORM, text);
    free(text);
}

static void write_results(const options *given, const graded_class *graded, out_folder *outputs)
{
    out_folder_write(outputs, graded);
    if (given->platform)
        write_platform_result(given, graded, &outputs->ledger);
    else
        copies_write(outputs, graded);
    if (given->html)
        write_page(given->html, graded);
    printf("Wrote grades.csv, results.json%s and feedback/ in ",
           given->gradebook ? ", gradebook.csv" : "");
    text_put_line(stdout, given->out);
    putchar('\n');
}

/* A run that forgot --marks would take every manual point away, so OUT remembers the file. */
static marks_sheet recall_marks(const char *path, const char *out, const run_settings *settings)
{
    if (!path_is_file(path))
        fatal("%s was graded with the marks in %s, which is gone; give --marks", out, path);
    fputs("Using the marks in ", stdout);
    text_put_line(stdout, path);
    puts(", as before.");
    return marks_load(path, settings->course, settings->checkpoint);
}

static int run(const options *given)
{
    char *download = find_download(given);
    gradebook book =
        given->gradebook ? gradebook_load(given->gradebook, given->column) : (gradebook){0};
    lab_setup *lab = setup_from(given);
    require_confinement(given); /* reading the roster unpacks archives */
    roster students = (given->platform ? roster_of_one : roster_read)(download, &lab->course);
    if (text_equal(given->platform, "gradescope"))
        students.students->arrived =
            gradescope_job_arrival(download, course_rubric(&lab->course, given->checkpoint),
                                   &students.students->marks.extension);
    marks_sheet marks =
        given->marks ? marks_load(given->marks, &lab->course, given->checkpoint) : (marks_sheet){0};
    grade_store store = store_open(given->out);
    if (given->html) {
        out_folder_require_other(given->out, given->html);
        output_claim(given->html, &PAGE_OUTPUT);
    }
    out_folder outputs =
        out_folder_open(given->out, given->gradebook ? &book : NULL, &lab->settings);
    if (given->platform) { /* a job answers for the one submission that it was given */
        out_folder_claim(&outputs, OUT_PLATFORM);
        const roster *there = &outputs.earlier.roster;
        if (there->count > 1 ||
            (there->count && !text_equal(there->students->called, "submission")))
            fatal("that would overwrite the class in %s; choose another --out", given->out);
        earlier_free(&outputs.earlier);
    }
    if (!given->marks && outputs.earlier.marks)
        marks = recall_marks(outputs.earlier.marks, given->out, &lab->settings);
    char *marks_path = marks.path ? realpath(marks.path, NULL) : NULL;
    graded_class graded = {&students, &lab->settings, false,
                           store_terms(&lab->settings, &lab->suite), marks_path};
    roster kept = merge_download(
        &(merge_plan){&outputs, &store, &graded, &lab->suite, &given->dropped}, &students);
    marks_hand_out(&marks, &students, &kept);
    require_machine(given, &lab->settings, store.folder);
    setup_count_references(lab, given);
    store_keep(&store);

    lab->readers = students_of(&lab->course);
    lab->settings.quiet = true;
    lab->settings.marks_checker |= !given->platform; /* a later rubric then has nothing to run */
    bool has_hidden = given->hidden_seed.given;
    trace_suite hidden = has_hidden
                             ? lookalike_suite(&lab->suite, &lab->course, given->hidden_seed.value)
                             : (trace_suite){0};
    stages_plan plan = {&lab->settings,
                        &lab->readers,
                        &lab->suite,
                        has_hidden ? &hidden : NULL,
                        &store,
                        given->time_limit > 0 ? given->time_limit : DEFAULT_TIME_LIMIT,
                        given->platform != NULL};
    size_t reused = stages_run(&plan, &students);
    if (reused)
        printf("Kept %zu of %zu results from an earlier run.\n", reused, students.count);
    if (kept.count)
        printf("Kept %zu row%s from earlier downloads.\n", kept.count, kept.count == 1 ? "" : "s");
    graded.has_hidden = has_hidden || (kept.count > 0 && outputs.earlier.has_hidden);
    roster_join(&students, kept);
    for (size_t i = 0; i < students.count; i++)
        student_apply_rubric(&students.students[i], &lab->course, given->checkpoint,
                             marks.path != NULL);
    for (size_t i = 0; i < students.download_count; i++)
        if (text_equal(students.downloads[i].folder, download))
            outputs_passed_over(stdout, &students.downloads[i].passed_over);
    write_results(given, &graded, &outputs);

    out_folder_close(&outputs);
    suite_free(&hidden);
    store_close(&store);
    roster_free(&students);
    setup_free(lab);
    gradebook_free(&book);
    marks_free(&marks);
    free(marks_path);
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
    "  mdriver grade submissions --out graded --course fall.course --marks marks.csv\n"
    "  mdriver grade submissions --out graded --gradebook export.csv --column 'Malloc Lab'\n"
    "  mdriver grade submissions --out graded --course cmu16 -t course-traces --hidden-seed 4711\n",
    run,
};
