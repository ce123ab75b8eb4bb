#include "driver/grade/copies.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/allocator/source.h"
#include "driver/base/csv_write.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/course/starter.h"
#include "driver/grade/contents.h"
#include "driver/grade/similarity.h"

enum { MAX_INCLUDED = 200, NAMED_IN_SUMMARY = 10 };

/* Students hand these in too, but did not write them. */
static bool is_course_header(const char *name, const course *c)
{
    char *given = c->include ? path_join(c->include, name) : NULL;
    char *helper = text_format("%.*sc", (int)strlen(name) - 1, name);
    bool is = text_equal(name, "mm.h") || text_equal(name, "memlib.h") ||
              text_equal(name, "config.h") || text_equal(name, "contracts.h") ||
              text_list_has(&c->helper_sources, helper) || (given && path_is_file(given));
    free(helper);
    free(given);
    return is;
}

/* Adds the student's own headers that the file at `paths[index]` includes. */
static void add_included(text_list *paths, size_t index, const char *place, const course *c)
{
    source_facts facts;
    char *folder = path_folder(paths->items[index]);
    source_scan(paths->items[index], &facts);
    for (size_t i = 0; i < facts.includes.count && i < MAX_INCLUDED; i++) {
        const char *name = facts.includes.items[i];
        char *path = path_join(folder, name), *real = realpath(path, NULL);
        if (real && path_is_within(real, place) && text_ends(real, ".h") &&
            !is_course_header(path_name(real), c) && !text_list_has(paths, real))
            text_list_add(paths, real);
        free(real);
        free(path);
    }
    free(folder);
    source_facts_free(&facts);
}

/* A row of an earlier download does not say what its file was built as. */
static char *graded_file(const char *place, const student *s, const course *c)
{
    if (s->names.count > 0)
        return path_join(place, s->names.items[0]);
    for (size_t i = 0; i < c->handin.count; i++) {
        char *path = path_join(place, c->handin.items[i]);
        if (path_is_file(path))
            return path;
        free(path);
    }
    return path_join(place, "mm.c");
}

/* The store's copy of the source, and then the student's own headers; NULL if it has none. */
static char *stored_source(const char *out, const student *s, const course *c)
{
    char *folder = s->work ? text_format("%s/" GRADE_STATE_FOLDER "/%s", out, s->work) : NULL;
    char *place = folder ? realpath(folder, NULL) : NULL;
    free(folder);
    if (!place)
        return NULL;
    text_list paths = {0};
    text_list_take(&paths, graded_file(place, s, c));
    text_builder whole;
    FILE *all = text_begin(&whole);
    for (size_t i = 0; i < paths.count; i++) {
        char *text = source_text(paths.items[i], &(size_t){0});
        if (i > 0) {
            fputs("\n/* ---- ", all);
            text_put_line(all, path_name(paths.items[i]));
            fputs(" ---- */\n", all);
        }
        fputs(text ? text : "", all);
        free(text);
        add_included(&paths, i, place, c);
    }
    text_list_free(&paths);
    free(place);
    return text_finish(&whole);
}

/* Without a ledger, a file is known to be ours by having the same text again. */
static void offer(out_folder *outputs, const char *name, const char *what, const char *text)
{
    char *present = outputs->adopted ? ledger_text_of(&outputs->ledger, name, NULL) : NULL;
    if (text_equal(present, text))
        ledger_record(&outputs->ledger, name, text);
    free(present);
    out_folder_offer(&outputs->ledger, name, what, text);
}

/* Of students who have left the table. The store still has what they handed in. */
static void remove_others(const ledger *l, const char *folder, const text_list *wanted)
{
    text_list names;
    folder_list_all(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *name = path_join(GRADE_SOURCES_FOLDER, names.items[i]);
        char *path = path_join(l->out, name);
        if (text_ends(name, ".c") && !text_list_has(wanted, name) && ledger_is_ours(l, name) &&
            unlink(path) != 0)
            fatal_errno("cannot remove %s", path);
        free(path);
        free(name);
    }
    text_list_free(&names);
}

/* Empties `names`. */
static void tell_of(const char *heading, text_list *names)
{
    for (size_t i = 0; i < names->count && i < NAMED_IN_SUMMARY; i++) {
        fputs(i ? ", " : heading, stdout);
        text_put_line(stdout, names->items[i]);
    }
    if (names->count > NAMED_IN_SUMMARY)
        printf(" and %zu more", names->count - NAMED_IN_SUMMARY);
    fputs(names->count ? ".\n" : "", stdout);
    text_list_free(names);
}

static void tell_of_extent(const char *heading, compared_extent extent,
                           const similarity_report *report, const text_list *students)
{
    text_list names = {0};
    for (size_t i = 0; i < students->count; i++)
        if (report->extents[i] == extent)
            text_list_add(&names, students->items[i]);
    tell_of(heading, &names);
}

static void write_pairs(out_folder *outputs, const text_list *students, const text_list *sources,
                        const course *c)
{
    char *starter = starter_text(c);
    similarity_report report = similarity_find(sources, starter ? starter : "");
    text_builder table;
    csv_writer csv = {.out = text_begin(&table), .separator = ','};
    fputs("student_a,student_b,similarity", csv.out);
    csv_end_row(&csv);
    for (size_t i = 0; i < report.count && students->items; i++) {
        const similar_pair *p = &report.pairs[i];
        csv_put_text(&csv, students->items[p->a]);
        csv_put_text(&csv, students->items[p->b]);
        csv_put_real(&csv, p->similarity, 3);
        csv_end_row(&csv);
    }
    char *text = text_finish(&table);
    offer(outputs, OUT_SIMILAR, "list", text);
    printf("The graded files are in " GRADE_SOURCES_FOLDER "/. " OUT_SIMILAR
           " lists %zu pair%s nearly the same.\n",
           report.count, report.count == 1 ? " that is" : "s that are");
    tell_of_extent("Too little code of their own to compare: ", COMPARED_NOTHING, &report,
                   students);
    tell_of_extent("Too long to compare to the end: ", COMPARED_IN_PART, &report, students);
    free(text);
    free(report.pairs);
    free(report.extents);
    free(starter);
}

void copies_write(out_folder *outputs, const graded_class *graded)
{
    const ledger *l = &outputs->ledger;
    char *folder = path_join(l->out, GRADE_SOURCES_FOLDER);
    if (!folder_make(folder))
        fatal_errno("cannot make %s", folder);
    text_list students = {0}, sources = {0}, files = {0}, lacking = {0};
    for (size_t i = 0; i < graded->roster->count; i++) {
        const student *s = &graded->roster->students[i];
        if (!s->file)
            continue;
        char *name = text_format(GRADE_SOURCES_FOLDER "/%s.c", s->name);
        char *text = stored_source(l->out, s, graded->settings->course);
        if (text)
            offer(outputs, name, "source", text);
        else if (s->work) /* an earlier download's, and the state folder was deleted since */
            text = ledger_text_of(l, name, NULL);
        text_list_add(text ? &students : &lacking, s->name);
        if (text) {
            text_list_take(&sources, text);
            text_list_add(&files, name);
        }
        free(name);
    }
    remove_others(l, folder, &files);
    write_pairs(outputs, &students, &sources, graded->settings->course);
    tell_of("Not compared, as these results hold no copy of their source: ", &lacking);
    text_list_free(&students);
    text_list_free(&sources);
    text_list_free(&files);
    free(folder);
}
