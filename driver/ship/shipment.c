#include "driver/ship/shipment.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/course/starter.h"
#include "driver/grade/contents.h"
#include "driver/os/home.h"

enum { MAX_FOLDER_DEPTH = 8 };

static char *must_read(const char *path, size_t *length)
{
    char *content = file_read(path, SIZE_MAX / 2, length);
    if (!content)
        fatal_errno("cannot read %s", path);
    return content;
}

static size_t place_in(const shipment *s, const char *name)
{
    size_t place = 0;
    while (place < s->count && !text_equal(s->files[place].name, name))
        place++;
    return place;
}

const shipped_file *shipment_find(const shipment *s, const char *name)
{
    size_t place = place_in(s, name);
    return place < s->count ? &s->files[place] : NULL;
}

static void ship_bytes(shipment *s, const char *name, char *content, size_t length)
{
    size_t place = place_in(s, name);
    if (place == s->count) {
        s->files = must_grow(s->files, s->count++, sizeof *s->files);
        s->files[place] = (shipped_file){.name = text_copy(name)};
    }
    shipped_file *file = &s->files[place];
    free(file->content);
    file->content = content;
    file->length = length;
}

void shipment_take(shipment *s, const char *name, char *text)
{
    ship_bytes(s, name, text, strlen(text));
}

static void ship_file(shipment *s, const char *path, const char *name)
{
    size_t length;
    char *content = must_read(path, &length);
    shipment_require_line(name);
    ship_bytes(s, name, content, length);
}

void shipment_add_own(shipment *s, const char *source, const char *name)
{
    char *path = home_path(source);
    ship_file(s, path, name);
    free(path);
}

void shipment_free(shipment *s)
{
    for (size_t i = 0; i < s->count; i++) {
        free(s->files[i].name);
        free(s->files[i].content);
    }
    free(s->files);
}

void shipment_require_line(const char *text)
{
    if (strpbrk(text, "\r\n"))
        fatal("%s: a name with a line break cannot be shipped", text);
}

static bool is_an_allocator(const char *path, const course *c)
{
    return contents_of_source(path, text_ends(path, ".h") ? "a.c" : path_name(path), c)
        .is_allocator;
}

/* Every file at or beneath `step` of the lab's folder, by its path from there. */
static void list_own_tree(text_list *found, const char *step, int depth)
{
    char *path = home_path(step);
    text_list names;
    if (!folder_list(path, &names) && path_is_file(path) && !text_ends(path, "~"))
        text_list_add(found, step);
    for (size_t i = 0; i < names.count && depth < MAX_FOLDER_DEPTH; i++) {
        char *inner = path_join(step, names.items[i]);
        list_own_tree(found, inner, depth + 1);
        free(inner);
    }
    text_list_free(&names);
    free(path);
}

void shipment_add_listed(shipment *s, const course *c, const char *paths)
{
    if (home_is_handout())
        fatal("%s is a handout; use the mdriver of a checkout or an installation", home_folder());
    char *path = home_path("MANIFEST"), *manifest = must_read(path, NULL);
    text_list listed = {0}, roots = {0}, found = {0};
    text_list_add_words(&listed, text_skip_bom(manifest));
    text_list_add_words(&roots, paths);
    for (size_t i = 0; i < roots.count; i++)
        list_own_tree(&found, roots.items[i], 0);
    for (size_t i = 0; i < found.count; i++) {
        const char *name = found.items[i];
        char *source = home_path(name);
        bool is_staffs = path_is_within(name, "courses") || path_is_within(name, "traces");
        if (!text_list_has(&listed, name))
            advise("left out, as MANIFEST does not list it: %s", name);
        else if (is_staffs && is_an_allocator(source, c))
            advise("left out, as it is an allocator: %s", name);
        else
            ship_file(s, source, name);
        free(source);
    }
    for (size_t i = 0; i < listed.count; i++)
        for (size_t r = 0; r < roots.count && !text_list_has(&found, listed.items[i]); r++)
            if (text_equal(listed.items[i], roots.items[r]) ||
                path_is_within(listed.items[i], roots.items[r]))
                advise("left out, as it is in MANIFEST but not here: %s", listed.items[i]);
    text_list_free(&found);
    text_list_free(&roots);
    text_list_free(&listed);
    free(manifest);
    free(path);
}

void shipment_add_starter(shipment *s, const course *c, const char *name)
{
    char *text = starter_text(c);
    if (!text)
        fatal_errno("cannot read the starter %s", c->starter ? c->starter : starter_name(c));
    shipment_take(s, name, text);
}

static bool holds_an_allocator(const char *folder, const text_list *names, const course *c)
{
    bool holds = false;
    for (size_t i = 0; i < names->count && !holds; i++) {
        char *path = path_join(folder, names->items[i]);
        holds = is_an_allocator(path, c);
        free(path);
    }
    return holds;
}

/*
 * Staff may keep solutions and students' work among the headers. So a C file goes only if the
 * profile names it, and nothing goes that is an allocator, or shares a subfolder with one.
 */
static void ship_headers(shipment *s, const course *c, const char *folder, const char *to,
                         int depth)
{
    text_list names;
    folder_list(folder, &names);
    bool is_withheld = depth > 0 && holds_an_allocator(folder, &names, c);
    if (is_withheld)
        advise("left out, as it holds an allocator: %s", folder);
    for (size_t i = 0; i < names.count && !is_withheld; i++) {
        char *path = path_join(folder, names.items[i]), *name = path_join(to, names.items[i]);
        bool is_wanted = text_ends(name, ".h") || text_list_has(&c->helper_sources, names.items[i]);
        if (path_is_folder(path) && depth < MAX_FOLDER_DEPTH)
            ship_headers(s, c, path, name, depth + 1);
        else if (is_wanted && is_an_allocator(path, c))
            advise("left out, as it is an allocator: %s", path);
        else if (is_wanted)
            ship_file(s, path, name);
        free(name);
        free(path);
    }
    text_list_free(&names);
}

static bool line_sets(const char *line, const char *name)
{
    line += strspn(line, " \t");
    return strncasecmp(line, name, strlen(name)) == 0 &&
           line[strlen(name) + strspn(line + strlen(name), " \t")] == '=';
}

/* An allocator that sets the pace is a solution, so its count goes in its place. */
static bool restate_reference(FILE *out, const char *line, const char *name, const formula *f)
{
    bool restated =
        line_sets(line, name) && f->steps_reference.allocator && f->steps_reference.amount > 0;
    if (restated)
        fprintf(out, "%s = %.17g\n", name, f->steps_reference.amount);
    return restated;
}

/* The lines that name files of the staff's change. */
void shipment_add_course(shipment *s, const course *c)
{
    if (!c->path)
        return;
    char *text = must_read(c->path, NULL);
    text_builder profile;
    FILE *out = text_begin(&profile);
    for (const char *line = text_skip_bom(text); *line;) {
        int length = (int)strcspn(line, "\r\n");
        if (!line_sets(line, "include") && !line_sets(line, "starter") &&
            !restate_reference(out, line, "steps_reference", &c->final) &&
            !restate_reference(out, line, "checkpoint_steps_reference", &c->checkpoint))
            fprintf(out, "%.*s\n", length, line);
        line += length;
        line += text_starts(line, "\r\n") ? 2 : *line != '\0';
    }
    if (c->include)
        ship_headers(s, c, c->include, SHIPPED_HEADERS, 0);
    bool has_headers = s->count > 0 && path_is_within(s->files[s->count - 1].name, SHIPPED_HEADERS);
    if (has_headers)
        fputs("include = ../" SHIPPED_HEADERS "\n", out);
    else if (ftell(out) == 0 || c->include || c->starter)
        fputs("include =\n", out); /* a profile must have a setting */
    char *name = text_format("courses/%s.course", c->name);
    shipment_require_line(name);
    shipment_take(s, name, text_finish(&profile));
    free(name);
    free(text);
}

void shipment_add_traces(shipment *s, const trace_suite *suite)
{
    text_list names = {0};
    for (const trace *t = suite->traces; t < suite->traces + suite->count; t++) {
        char *name = path_join("traces", path_name(t->path));
        if (text_list_has(&names, name))
            fatal("two traces are called %s; rename one", path_name(t->path));
        ship_file(s, t->path, name);
        text_list_take(&names, name);
    }
    text_list_free(&names);
}
