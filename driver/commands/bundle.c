/*
 * mdriver bundle: an autograder to upload. It holds the platform's scripts from courses/platforms/
 * and, in lab/, the driver's sources, the traces, and the options for `mdriver grade`.
 */
#include "driver/commands/commands.h"

#include <stdlib.h>
#include <string.h>

#include "driver/autograder/archive.h"
#include "driver/autograder/autograder.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/commands/setup.h"
#include "driver/course/starter.h"
#include "driver/os/home.h"
#include "driver/report/rubric_text.h"
#include "driver/ship/shipment.h"

static const char AUTOLAB_MAKEFILE[] = "courses/platforms/autolab/autograde-Makefile";

static char *read_own(const char *source)
{
    char *path = home_path(source), *text = file_read(path, SIZE_MAX / 2, NULL);
    if (!text)
        fatal_errno("cannot read %s", path);
    free(path);
    return text;
}

static bool is_our_tar(const char *path)
{
    return archive_is_ours(path, ARCHIVE_TAR);
}

static bool is_our_zip(const char *path)
{
    return archive_is_ours(path, ARCHIVE_ZIP);
}

static bool is_our_makefile(const char *path)
{
    char *ours = read_own(AUTOLAB_MAKEFILE), *text = file_read(path, strlen(ours), NULL);
    bool same = text_equal(text, ours);
    free(text);
    free(ours);
    return same;
}

static const output_kind TAR_OUTPUT = {"a bundle as mdriver wrote it", is_our_tar};
static const output_kind ZIP_OUTPUT = {"a bundle as mdriver wrote it", is_our_zip};
static const output_kind MAKEFILE_OUTPUT = {"a Makefile as mdriver wrote it", is_our_makefile};

static void add_own(archive *a, const char *source, const char *name)
{
    char *text = read_own(source);
    archive_add(a, name, text, strlen(text));
    free(text);
}

static void add_built(archive *a, const char *name, text_builder *builder)
{
    char *content = text_finish(builder);
    archive_add(a, name, content, builder->length);
    free(content);
}

static void put_option(FILE *arguments, const char *name, const char *value)
{
    if (value) {
        shipment_require_line(value);
        fprintf(arguments, "%s\n%s\n", name, value);
    }
}

/* One word of the command on each line. */
static char *grading_arguments(const options *given, const lab_setup *lab)
{
    text_builder arguments;
    FILE *out = text_begin(&arguments);
    put_option(out, "--platform", given->operands.items[0]);
    put_option(out, "--problem", given->problem);
    put_option(out, "--bits", given->bits);
    fputs(given->checkpoint ? "--checkpoint\n" : "", out);
    const text_list *repeated = &lab->settings.arguments;
    for (size_t i = 0; i + 1 < repeated->count; i += 2)
        if (!text_equal(repeated->items[i], "--course"))
            put_option(out, repeated->items[i], repeated->items[i + 1]);
    put_option(out, "--course", lab->course.path ? lab->course.name : NULL);
    for (size_t i = 0; i < lab->suite.count; i++)
        fprintf(out, "-f\ntraces/%s\n", path_name(lab->suite.traces[i].path));
    return text_finish(&arguments);
}

static void add_lab(archive *a, const options *given, const lab_setup *lab)
{
    const course *c = &lab->course;
    shipment files = {0};
    shipment_add_listed(&files, c, SHIPPED_DRIVER " courses/include preload/ring.h");
    shipment_add_own(&files, "handout/mm.c", "mm.c");
    shipment_add_starter(&files, c, starter_name(c)); /* to tell it from the work beside it */
    shipment_add_own(&files, "courses/platforms/autograde.sh", "autograde.sh");
    shipment_add_own(&files, "courses/platforms/units.awk", "units.awk");
    shipment_add_course(&files, c);
    shipment_add_traces(&files, &lab->suite);
    shipment_take(&files, "arguments", grading_arguments(given, lab));
    for (const shipped_file *f = files.files; f < files.files + files.count; f++) {
        char *name = path_join("lab", f->name);
        archive_add(a, name, f->content, f->length);
        free(name);
    }
    shipment_free(&files);
}

/* The result to give when the driver gives none. */
static void add_fallback(archive *a, const options *given, const lab_setup *lab)
{
    student nobody = {0};
    student_set_aside(&nobody, STUDENT_UNGRADED, lab->course.name,
                      text_copy("the autograder itself failed, so this score says nothing about "
                                "your code; please tell the course staff"));
    student_apply_rubric(&nobody, &lab->course, given->checkpoint, false);
    text_builder fallback;
    FILE *out = text_begin(&fallback);
    if (a->format == ARCHIVE_TAR)
        autograder_autolab(out, &nobody, &lab->settings, given->problem);
    else
        autograder_gradescope(out, &nobody, &lab->settings);
    add_built(a, "lab/fallback", &fallback);
    student_free(&nobody);
}

/* Each on a line: the items that a job scores, or else those that it leaves to staff. */
static void put_items(const breakdown *b, bool autolab, bool scored, const char *heading)
{
    for (const breakdown_item *item = b->items; item < b->items + b->count; item++) {
        if (scored ? !autograder_scores(item, autolab) : item->kind != ITEM_MANUAL)
            continue;
        char *title = report_item_title(item);
        printf("%s  \"%s\" worth %g points%s\n", heading, title, item->out_of,
               item->kind == ITEM_STRICT ? ", whose score is 0 or negative" : "");
        heading = "";
        free(title);
    }
}

static void put_instructions(const options *given, const lab_setup *lab, bool autolab)
{
    breakdown b = breakdown_of(&(result){0}, &lab->course, given->checkpoint, &(circumstances){0});
    double full = 0;
    for (size_t i = 0; i < b.count; i++)
        full += autograder_scores(&b.items[i], autolab) ? b.items[i].out_of : 0;
    printf("Wrote %s in ", autolab ? "autograde-Makefile and autograde.tar" : "autograder.zip");
    text_put_line(stdout, given->out);
    printf(", with %zu trace%s.\n", lab->suite.count, lab->suite.count == 1 ? "" : "s");
    if (autolab) {
        fputs("Upload both, set the handin file name to ", stdout);
        text_put_line(stdout, course_handin(&lab->course));
    }
    if (autolab && !given->problem && course_rubric(&lab->course, given->checkpoint)->is_set) {
        put_items(&b, autolab, true, ", and add these problems:\n");
    } else if (autolab) {
        fputs(", and add a problem called \"", stdout);
        text_put_line(stdout, given->problem ? given->problem : AUTOLAB_DEFAULT_PROBLEM);
        printf("\" worth %g points.\n", full);
    } else {
        printf("Upload it to a programming assignment with %g autograder points.\n", full);
    }
    put_items(&b, autolab, false, "Add these too, to mark by hand there:\n");
    if (autolab && breakdown_find(&b, ITEM_LATE))
        puts("A job is not told when the work came, so set the deadline and late penalty in "
             "Autolab.");
    breakdown_free(&b);
}

static int run(const options *given)
{
    if (given->operands.count != 1 || !given->out)
        fatal("name a platform and a folder: bundle gradescope|autolab --out DIR");
    bool autolab = text_equal(given->operands.items[0], "autolab");
    if (!autolab && !text_equal(given->operands.items[0], "gradescope"))
        options_refuse_choice("platform", given->operands.items[0],
                              &(text_list){(char *[]){"gradescope", "autolab", NULL}, 2});
    lab_setup *lab = setup_from(given);
    setup_count_references(lab, given);
    if (!folder_make(given->out))
        fatal_errno("cannot make %s", given->out);

    char *makefile = path_join(given->out, path_name(AUTOLAB_MAKEFILE));
    if (autolab)
        output_claim(makefile, &MAKEFILE_OUTPUT);
    archive a;
    output_file file;
    char *path = path_join(given->out, autolab ? "autograde.tar" : "autograder.zip");
    archive_begin(&a, autolab ? ARCHIVE_TAR : ARCHIVE_ZIP,
                  output_replace(&file, path, autolab ? &TAR_OUTPUT : &ZIP_OUTPUT));
    if (autolab) {
        add_own(&a, "courses/platforms/autolab/job.sh", "lab/job.sh");
    } else {
        add_own(&a, "courses/platforms/gradescope/setup.sh", "setup.sh");
        add_own(&a, "courses/platforms/gradescope/run_autograder", "run_autograder");
        add_own(&a, "courses/platforms/gradescope/as_nobody.sh", "lab/as_nobody.sh");
    }
    add_lab(&a, given, lab);
    add_fallback(&a, given, lab);
    archive_finish(&a);
    output_commit(&file);
    if (autolab) {
        char *from = home_path(AUTOLAB_MAKEFILE);
        file_copy(from, makefile);
        free(from);
    }
    put_instructions(given, lab, autolab);
    free(path);
    free(makefile);
    setup_free(lab);
    return STATUS_VALID;
}

const command BUNDLE_COMMAND = {
    "bundle",
    FOR_BUNDLE,
    "bundle gradescope|autolab [OPTIONS] --out DIR",
    "Make an autograder for Gradescope or Autolab",
    "The bundle holds the driver's sources, the course and the traces, and no solution. It grades\n"
    "with the options given here. See docs/platforms.md.\n"
    "\n"
    "Examples\n"
    "  mdriver bundle gradescope --out upload\n"
    "  mdriver bundle autolab --out upload --course fall.course -t course-traces\n",
    run,
};
