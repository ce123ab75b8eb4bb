/* mdriver handout: the students' folder, in which a plain run judges as `grade` will. */
#include "driver/commands/commands.h"

#include <stdlib.h>
#include <string.h>

#include "driver/allocator/interface.h"
#include "driver/base/files.h"
#include "driver/commands/setup.h"
#include "driver/os/home.h"
#include "driver/ship/receipt.h"

/* None of it solves the lab. */
static const char STUDENT_FILES[] = SHIPPED_DRIVER
    " courses preload .devcontainer docs/student.md docs/debugging.md docs/heap.md docs/heap.png "
    "docs/command-line.md docs/trace-format.md docs/scoring.md docs/profiles.md docs/json.md "
    "docs/rubric.md";

/* The lab's own traces go only with each other, or students would take them for the course's. */
static void hand_out_traces(shipment *s, const course *c, const trace_suite *suite)
{
    char *folder = suite->folder ? realpath(suite->folder, NULL) : NULL, *own = home_path("traces");
    shipment_add_listed(
        s, c, text_equal(folder, own) ? "traces" : "traces/short1-bal.rep traces/short2-bal.rep");
    shipment_add_traces(s, suite);
    text_builder list;
    FILE *out = text_begin(&list);
    for (size_t i = 0; i < suite->count; i++)
        fprintf(out, "%s\n", path_name(suite->traces[i].path));
    shipment_take(s, "traces/" SUITE_LIST, text_finish(&list));
    free(own);
    free(folder);
}

static void hand_out_options(shipment *s, const options *given, const lab_setup *lab)
{
    text_builder text;
    FILE *out = text_begin(&text);
    fputs("# The options that your work is graded with. ./mdriver takes them from here.\n", out);
    fprintf(out, "--course %s\n", lab->course.name);
    const text_list *repeated = &lab->settings.arguments;
    for (size_t i = 0; i + 1 < repeated->count; i += 2) {
        shipment_require_line(repeated->items[i + 1]);
        if (!text_equal(repeated->items[i], "--course"))
            fprintf(out, "%s %s\n", repeated->items[i], repeated->items[i + 1]);
    }
    if (given->bits)
        fprintf(out, "--bits %s\n", given->bits);
    fputs(given->checkpoint ? "--checkpoint\n" : "", out);
    shipment_take(s, HOME_OPTIONS, text_finish(&text));
}

/* A compiler looks beside mm.c first, and there the driver's header of the same name must stay. */
static void defer_to_course_header(shipment *s, const char *name)
{
    char *theirs = path_join(SHIPPED_HEADERS, name);
    const shipped_file *ours = shipment_find(s, name);
    if (ours && shipment_find(s, theirs))
        shipment_take(s, name,
                      text_format("/* An allocator gets %s. The rest is for the driver. */\n"
                                  "#ifdef COURSE_ALIGNMENT\n#include <%s>\n#else\n%s#endif\n",
                                  theirs, name, ours->content));
    free(theirs);
}

/* One word of a command, in a variable of make's. */
static void put_make_word(FILE *out, const char *word)
{
    text_builder quoted;
    text_put_shell_word(text_begin(&quoted), word);
    char *text = text_finish(&quoted);
    fputc(' ', out);
    for (const char *at = text; *at; at++)
        fprintf(out, "%s%c", *at == '$' ? "$" : *at == '#' ? "\\" : "", *at);
    free(text);
}

/* The driver builds mm.c by the profile. This is for the copy that make links in. */
static void hand_out_makefile(shipment *s, const course *c)
{
    text_builder text;
    FILE *out = text_begin(&text);
    fprintf(out, "# What the Makefile needs to know of the course.\nCOURSE_INTERFACE := %s\n",
            INTERFACES[c->interface].name);
    fprintf(out, "COURSE_ALIGNMENT := %u\nCOURSE_FLAGS := -I" SHIPPED_HEADERS,
            (unsigned)c->alignment);
    text_list words = {0};
    text_list_add_words(&words, c->cflags ? c->cflags : "");
    for (size_t i = 0; i < words.count; i++) /* make's own options choose these */
        if (!text_starts(words.items[i], "-O") && !text_starts(words.items[i], "-m") &&
            !text_starts(words.items[i], "-W"))
            put_make_word(out, words.items[i]);
    text_list_free(&words);
    fputs("\nCOURSE_CC :=", out);
    text_list_add_words(&words, c->compiler ? c->compiler : "");
    if (words.count == 1)
        put_make_word(out, words.items[0]);
    text_list_free(&words);
    fputs("\nCOURSE_HELPERS :=", out);
    for (size_t i = 0; i < c->helper_sources.count; i++) {
        char *given = path_join(SHIPPED_HEADERS, c->helper_sources.items[i]);
        put_make_word(out, shipment_find(s, given) ? given : c->helper_sources.items[i]);
        free(given);
    }
    fputs("\nCOURSE_HANDIN :=", out);
    for (size_t i = 0; i < c->handin.count; i++)
        put_make_word(out, c->handin.items[i]);
    fputc('\n', out);
    shipment_take(s, "course.mk", text_finish(&text));
    shipment_add_own(s, "handout/handin.mk", "handin/rules.mk");
    shipment_add_own(s, "handout/handin.sh", "handin/handin.sh");
}

static void hand_out_readme(shipment *s, const lab_setup *lab)
{
    static const char *const HEADERS[EDITION_COUNT] = {
        [EDITION_CLASSIC] = "`mm.h`, `memlib.h`",
        [EDITION_CMU14] = "`courses/include/cmu14/mm.h`, `memlib.h`",
        [EDITION_CMU16] = "`courses/include/cmu16/mm.h`, `courses/include/cmu16/memlib.h`",
        [EDITION_STANFORD] = "`courses/include/allocator.h`",
        [EDITION_WROCLAW] = "`courses/include/cmu14/mm.h`, `courses/include/wroclaw/memlib.h`"};
    const course *c = &lab->course;
    shipment_add_own(s, "handout/README.md", "README.md");
    const shipped_file *general = shipment_find(s, "README.md");
    shipment_take(
        s, "README.md",
        text_format("%s\n## Your course\n\n"
                    "Where a page differs from these files or from the starter, they are right.\n\n"
                    "| What | Where |\n|---|---|\n"
                    "| The functions that you write, and those that you may call | %s%s |\n"
                    "| The rules and the points. The alignment is %u and the heap %s | "
                    "`courses/%s.course`, `" HOME_OPTIONS "` |\n"
                    "| The %zu traces that count | `traces/" SUITE_LIST "` |\n",
                    general ? general->content : "", HEADERS[c->interface],
                    c->include ? ", `" SHIPPED_HEADERS "/`" : "", (unsigned)c->alignment,
                    text_size(c->heap).text, c->name, lab->suite.count));
}

static int run(const options *given)
{
    if (given->operands.count > 0 || !given->out)
        fatal("name a folder for the students: handout [--course C] [-t DIR] --out DIR");
    lab_setup *lab = setup_from(given);
    const course *c = &lab->course;
    setup_count_references(lab, given);

    shipment files = {0};
    shipment_add_listed(&files, c, STUDENT_FILES);
    shipment_add_starter(&files, c, "mm.c");
    shipment_add_course(&files, c);
    defer_to_course_header(&files, "mm.h");
    defer_to_course_header(&files, "memlib.h");
    defer_to_course_header(&files, "config.h");
    hand_out_traces(&files, c, &lab->suite);
    hand_out_options(&files, given, lab);
    hand_out_makefile(&files, c);
    hand_out_readme(&files, lab);
    receipt_deliver(&files, given->out);

    fputs("The handout is in ", stdout);
    text_put_line(stdout, given->out);
    fputs(", for the course ", stdout);
    text_put_line(stdout, c->name);
    printf(", with %zu trace%s.\n", lab->suite.count, lab->suite.count == 1 ? "" : "s");
    shipment_free(&files);
    setup_free(lab);
    return STATUS_VALID;
}

const command HANDOUT_COMMAND = {
    "handout",
    FOR_HANDOUT,
    "handout [OPTIONS] --out DIR",
    "Make the students' folder",
    "It holds the driver's sources, a starter, and the course's profile, headers and traces, and\n"
    "no solution. A plain ./mdriver there judges with the options given here, so give grade and\n"
    "bundle the same. See docs/handout.md.\n"
    "\n"
    "Examples\n"
    "  mdriver handout --out malloclab\n"
    "  mdriver handout --course fall.course -t course-traces --out malloclab\n",
    run,
};
