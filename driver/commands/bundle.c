/*
 * mdriver bundle: an autograder to upload. It holds the platform's scripts from courses/platforms/
 * and, in lab/, the driver's sources, the traces, and the options for `mdriver grade`.
 */
#include "driver/commands/commands.h"

#include <stdlib.h>
#include <string.h>

#include "driver/commands/setup.h"
#include "driver/judge/score.h"
#include "driver/os/home.h"
#include "driver/platform/archive.h"
#include "driver/platform/platform.h"

enum { MAX_FOLDER_DEPTH = 8 };

/* What the driver is built from, and no allocator. */
static const char *const LAB_FILES[] = {"Makefile", "mdriver.c",       "memlib.c",       "memlib.h",
                                        "mm.h",     "config.h",        "driver",         "runner",
                                        "LICENSE",  "courses/include", "preload/ring.h", NULL};

static void add_file(archive *a, const char *path, const char *name, bool executable)
{
    size_t length;
    char *content = file_read(path, SIZE_MAX / 2, &length);
    if (!content)
        fatal_errno("cannot read %s", path);
    archive_add(a, name, content, length, executable);
    free(content);
}

/* With `only` set, a folder gives just its headers and the files named there. */
static void add_tree(archive *a, const char *path, const char *name, const text_list *only,
                     int depth)
{
    text_list names;
    if (!folder_list(path, &names) &&
        (!only || text_ends(path, ".h") || text_list_has(only, path_name(path))))
        add_file(a, path, name, false);
    for (size_t i = 0; i < names.count && depth < MAX_FOLDER_DEPTH; i++) {
        char *inner_path = path_join(path, names.items[i]);
        char *inner_name = path_join(name, names.items[i]);
        add_tree(a, inner_path, inner_name, only, depth + 1);
        free(inner_path);
        free(inner_name);
    }
    text_list_free(&names);
}

static void add_own(archive *a, const char *source, const char *name, bool executable)
{
    char *path = home_path(source);
    add_file(a, path, name, executable);
    free(path);
}

static void add_built(archive *a, const char *name, text_builder *builder)
{
    char *content = text_finish(builder);
    archive_add(a, name, content, builder->length, false);
    free(content);
}

static void add_sources(archive *a)
{
    for (const char *const *each = LAB_FILES; *each; each++) {
        char *path = home_path(*each), *name = path_join("lab", *each);
        if (!text_equal(*each, "LICENSE") || path_is_file(path))
            add_tree(a, path, name, NULL, 0);
        free(name);
        free(path);
    }
    add_own(a, "handout/mm.c", "lab/mm.c", false);
    add_own(a, "courses/platforms/autograde.sh", "lab/autograde.sh", true);
}

static void put_option(FILE *arguments, const char *name, const char *value)
{
    if (value && strchr(value, '\n'))
        fatal("%s: a bundle cannot hold a name with a line break", value);
    if (value)
        fprintf(arguments, "%s\n%s\n", name, value);
}

/* The profile's folder of headers moves into the bundle, so the line that names it changes. */
static void add_course(archive *a, FILE *arguments, const course *c)
{
    char *text = file_read(c->path, COURSE_MAX_BYTES, NULL);
    if (!text)
        fatal_errno("cannot read %s", c->path);
    text_builder profile;
    FILE *out = text_begin(&profile);
    for (const char *line = text_skip_bom(text); *line;) {
        int length = (int)strcspn(line, "\r\n");
        if (strncasecmp(line + strspn(line, " \t"), "include", strlen("include")) != 0)
            fprintf(out, "%.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
    if (c->include) {
        fputs("include = ../course-headers\n", out);
        add_tree(a, c->include, "lab/course-headers", &c->helper_sources, 0);
    }
    char *name = text_format("lab/courses/%s.course", c->name);
    add_built(a, name, &profile);
    put_option(arguments, "--course", c->name);
    free(name);
    free(text);
}

static void add_traces(archive *a, FILE *arguments, const trace_suite *suite)
{
    text_list names = {0};
    for (const trace *t = suite->traces; t < suite->traces + suite->count; t++) {
        char *name = path_join("lab/traces", path_name(t->path));
        if (text_list_has(&names, name))
            fatal("two traces are called %s; rename one", path_name(t->path));
        add_file(a, t->path, name, false);
        put_option(arguments, "-f", name + strlen("lab/"));
        text_list_take(&names, name);
    }
    text_list_free(&names);
}

/* lab/arguments has one word of the command on each line. */
static void add_assignment(archive *a, const options *given, const lab_setup *lab)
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
    if (lab->course.path)
        add_course(a, out, &lab->course);
    add_traces(a, out, &lab->suite);
    add_built(a, "lab/arguments", &arguments);
}

/* The result to give when the driver gives none. */
static void add_fallback(archive *a, const options *given, const lab_setup *lab)
{
    student nobody = {0};
    student_set_aside(&nobody, STUDENT_UNGRADED, lab->course.name,
                      text_copy("the autograder itself failed, so this score says nothing about "
                                "your code; please tell the course staff"));
    text_builder fallback;
    FILE *out = text_begin(&fallback);
    if (a->format == ARCHIVE_TAR)
        platform_autolab(out, &nobody, &lab->settings, given->problem);
    else
        platform_gradescope(out, &nobody, &lab->settings);
    add_built(a, "lab/fallback", &fallback);
    student_free(&nobody);
}

static void put_instructions(const options *given, const lab_setup *lab, bool autolab)
{
    double full = score_full_marks(&lab->course, given->checkpoint);
    printf("Wrote %s in ", autolab ? "autograde-Makefile and autograde.tar" : "autograder.zip");
    text_put_line(stdout, given->out);
    printf(", with %zu trace%s.\n", lab->suite.count, lab->suite.count == 1 ? "" : "s");
    if (autolab) {
        fputs("Upload both, set the handin file name to mm.c, and add a problem called \"", stdout);
        text_put_line(stdout, given->problem ? given->problem : AUTOLAB_DEFAULT_PROBLEM);
        printf("\" worth %g points.\n", full);
    } else {
        printf("Upload it to a programming assignment with %g autograder points.\n", full);
    }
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
    if (!folder_make(given->out))
        fatal_errno("cannot make %s", given->out);

    archive a;
    char *path = path_join(given->out, autolab ? "autograde.tar" : "autograder.zip");
    archive_begin(&a, autolab ? ARCHIVE_TAR : ARCHIVE_ZIP, path);
    if (autolab) {
        add_own(&a, "courses/platforms/autolab/job.sh", "lab/job.sh", true);
    } else {
        add_own(&a, "courses/platforms/gradescope/setup.sh", "setup.sh", true);
        add_own(&a, "courses/platforms/gradescope/run_autograder", "run_autograder", true);
    }
    add_sources(&a);
    add_assignment(&a, given, lab);
    add_fallback(&a, given, lab);
    archive_commit(&a);
    if (autolab) {
        char *from = home_path("courses/platforms/autolab/autograde-Makefile");
        char *to = path_join(given->out, path_name(from));
        file_copy(from, to);
        free(to);
        free(from);
    }
    put_instructions(given, lab, autolab);
    free(path);
    setup_free(lab);
    return STATUS_VALID;
}

const command BUNDLE_COMMAND = {
    "bundle",
    FOR_BUNDLE,
    "bundle gradescope|autolab [OPTIONS] --out DIR",
    "Make an autograder for Gradescope or Autolab",
    "The bundle holds the driver's sources, the course and the traces, and no solution. It grades\n"
    "with the options given here. See docs/grading.md.\n"
    "\n"
    "Examples\n"
    "  mdriver bundle gradescope --out upload\n"
    "  mdriver bundle autolab --out upload --course fall.course -t course-traces\n",
    run,
};
