#include "driver/grade/download.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/grade/contents.h"

/* One folder's visible entries, and what their names mean when read together. */
typedef struct {
    text_list names, paths;
    download_name *called;
    size_t named;         /* entries with a platform's name */
    size_t unnamed;       /* entries with work in them but no such name */
    bool several_named;   /* those names are of more than one student */
    naming_scheme scheme; /* of one of them */
} listing;

typedef enum { FOLDER_STUDENT, FOLDER_EITHER, FOLDER_CLASS } folder_role;

const char *download_shown(const char *root, const char *path)
{
    return path + strlen(root) + !text_ends(root, "/");
}

/* Autolab's server keeps EMAIL/VERSION_FILE. */
static bool is_autolab_folder(const char *path)
{
    text_list names = {0};
    if (strchr(path_name(path), '@') && contents_is_folder(path))
        folder_list(path, &names);
    bool numbered = false;
    for (size_t i = 0; i < names.count; i++) {
        size_t digits = strspn(names.items[i], "0123456789");
        numbered |= digits > 0 && names.items[i][digits] == '_';
    }
    text_list_free(&names);
    return numbered;
}

static listing list_folder(const char *folder)
{
    listing l = {0};
    folder_list(folder, &l.names);
    l.called = naming_read_all(&l.names);
    const char *student = NULL;
    for (size_t i = 0; i < l.names.count; i++) {
        download_name *called = &l.called[i];
        text_list_take(&l.paths, path_join(folder, l.names.items[i]));
        if (called->scheme == NAMING_PLAIN && is_autolab_folder(l.paths.items[i]))
            called->scheme = NAMING_AUTOLAB;
        if (called->scheme == NAMING_PLAIN) {
            l.unnamed += contents_has_work(l.paths.items[i]);
            continue;
        }
        l.named++;
        l.several_named |= student && !text_equal(student, called->student);
        l.scheme = called->scheme;
        student = called->student;
    }
    return l;
}

static void listing_free(listing *l)
{
    for (size_t i = 0; i < l->names.count; i++)
        naming_free(&l->called[i]);
    free(l->called);
    text_list_free(&l->names);
    text_list_free(&l->paths);
}

/* GitHub Classroom clones into SLUG-submissions/SLUG-LOGIN. */
static bool holds_clones(const char *name, const listing *inside)
{
    bool holds = text_ends(name, "-submissions") && inside->names.count > 0;
    for (size_t i = 0; holds && i < inside->names.count; i++)
        holds = !strncmp(inside->names.items[i], name, strlen(name) - strlen("submissions"));
    return holds;
}

static bool holds_handin(const listing *inside, const course *c)
{
    bool holds = text_list_has(&inside->names, "mm.c");
    for (size_t i = 0; i < c->handin.count; i++)
        holds |= text_list_has(&inside->names, c->handin.items[i]);
    return holds;
}

/* Whether a folder with no platform's name is one student's, or holds more of the class. */
static folder_role role_of(const char *folder, const course *c)
{
    if (!contents_is_folder(folder))
        return FOLDER_STUDENT;
    const char *name = path_name(folder);
    listing inside = list_folder(folder);
    bool unmistakable = inside.scheme == NAMING_MOODLE || inside.scheme == NAMING_AUTOLAB;
    bool suggestive = text_ends(name, "submissions") || text_ends(name, "_export");
    bool nameless = suggestive && naming_has_only(name, "submissions late assignment export");
    folder_role role = FOLDER_STUDENT;
    if (text_list_has(&inside.names, GRADESCOPE_METADATA) ||
        (inside.several_named && inside.named > inside.unnamed))
        role = FOLDER_CLASS;
    else if (!holds_handin(&inside, c))
        role = unmistakable || nameless || holds_clones(name, &inside) ? FOLDER_CLASS
               : (inside.scheme == NAMING_CANVAS && inside.unnamed == 0) ||
                       (suggestive && inside.named + inside.unnamed > 1)
                   ? FOLDER_EITHER
                   : FOLDER_STUDENT;
    listing_free(&inside);
    return role;
}

/* A folder that could be either is a student's if most of its neighbours are too. */
static bool *find_classes(const listing *l, const course *c)
{
    folder_role *roles = must_calloc(l->names.count, sizeof *roles);
    size_t students = 0;
    for (size_t i = 0; i < l->names.count; i++) {
        if (l->called[i].scheme != NAMING_PLAIN)
            continue;
        roles[i] = role_of(l->paths.items[i], c);
        students += roles[i] == FOLDER_STUDENT && !naming_archive_stem(l->names.items[i]) &&
                    contents_has_work(l->paths.items[i]);
    }
    bool *is_class = must_calloc(l->names.count, sizeof *is_class);
    for (size_t i = 0; i < l->names.count; i++)
        is_class[i] =
            roles[i] == FOLDER_CLASS || (roles[i] == FOLDER_EITHER && students <= l->named);
    free(roles);
    return is_class;
}

static void pass_over(download *d, const char *path, const char *why)
{
    account_add(&d->passed_over, download_shown(d->root, path), FATE_PASSED_OVER, why);
}

/* Why an entry with no platform's name is no student's; or NULL. */
static const char *why_no_student(const listing *l, const bool *is_class, size_t index)
{
    const char *name = l->names.items[index];
    size_t stem = naming_archive_stem(name);
    for (size_t i = 0; (stem || text_equal(name, "archive")) && i < l->names.count; i++) {
        if (!stem && l->called[i].scheme == NAMING_AUTOLAB)
            return "Autolab keeps deleted submissions there";
        if (is_class[i] && strlen(l->names.items[i]) == stem &&
            text_starts(name, l->names.items[i]))
            return "it is unpacked beside itself";
    }
    return text_equal(name, GRADESCOPE_METADATA) ? "it is Gradescope's list of submitters"
                                                 : contents_why_ignored(l->paths.items[index]);
}

static void own_folder(download_entry *e, const char *metadata)
{
    char *name = e->called.student;
    if (!path_is_folder(e->path))
        name[naming_archive_stem(name)] = '\0';
    e->owner = text_format("folder/%s", name);
    if (metadata)
        e->submitters = gradescope_submitters(metadata, name);
    if (e->submitters.count > 0) {
        e->arrived = gradescope_arrival(metadata, name);
        e->called.scheme = NAMING_GRADESCOPE;
        e->called.student = submitter_list_names(&e->submitters);
        e->called.id = name;
        e->called.version = strtoull(name + strcspn(name, "0123456789"), NULL, 10);
    }
}

/* How much of the name's first `stem` bytes is the student's, if they end as ada_mm does for mm.c.
 */
static size_t before_suffix(const char *name, size_t stem, const char *handin)
{
    size_t length = naming_source_stem(handin);
    bool suffixed = stem > length + 1 && strchr("-_. ", name[stem - length - 1]) &&
                    strncasecmp(name + stem - length, handin, length) == 0;
    return suffixed ? stem - length - 1 : 0;
}

/* ada_mm.c is ada's mm.c, and ada_mm.h is its header. False for a file that is no one's. */
static bool own_file(const download *d, download_entry *e)
{
    char *name = e->called.student;
    bool header = text_ends(name, ".h");
    size_t stem = header ? strlen(name) - 2 : naming_source_stem(name);
    if (!stem && contents_of_source(e->path, name, d->course).is_allocator)
        stem = strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name);
    const char *file = "mm.c";
    size_t own = before_suffix(name, stem, file);
    for (size_t i = 0; !own && !header && i < d->course->handin.count; i++)
        own = before_suffix(name, stem, file = d->course->handin.items[i]);
    if (!stem || (header && !own) || text_list_has(&d->course->helper_sources, name))
        return false;
    e->loose = true;
    e->owner = header ? text_format("file/%.*s.c", (int)stem, name) : text_format("file/%s", name);
    name[own ? own : stem] = '\0';
    if (own &&
        d->course->handin.count > 1) { /* each of a student's hand-ins is a file of its own */
        free(e->owner);
        e->owner = text_format("file/%s/", name);
    }
    free(e->called.file);
    e->called.file = text_copy(header ? "mm.h" : own ? file : course_handin(d->course));
    return true;
}

/* Takes `called` over, unless the entry is no one's. */
static void add_entry(download *d, const char *path, download_name *called, const char *metadata)
{
    download_entry e = {.path = text_copy(path), .called = *called};
    if (called->scheme != NAMING_PLAIN) {
        e.owner = text_format("%d/%s/%s", (int)called->scheme, called->id ? called->id : "",
                              called->student);
    } else if (path_is_folder(path) || naming_archive_stem(called->file)) {
        own_folder(&e, metadata);
    } else if (!own_file(d, &e)) {
        if (text_ends(path, ".h") || naming_source_stem(path))
            text_list_add(&d->common, path);
        else
            pass_over(d, path, "it is not a C file, a folder or an archive");
        free(e.path);
        return;
    }
    *called = (download_name){0};
    d->entries = must_grow(d->entries, d->count, sizeof *d->entries);
    d->entries[d->count++] = e;
}

static void read_class(download *d, const char *folder)
{
    text_list all;
    if (!folder_list_all(folder, &all))
        fatal_errno("cannot read %s", folder);
    for (size_t i = 0; i < all.count; i++) {
        char *path = path_join(folder, all.items[i]);
        if (all.items[i][0] == '.')
            pass_over(d, path, contents_why_ignored(path));
        free(path);
    }
    text_list_free(&all);

    listing l = list_folder(folder);
    bool *is_class = find_classes(&l, d->course);
    const char **reasons = must_calloc(l.names.count, sizeof *reasons);
    for (size_t i = 0; i < l.names.count; i++)
        if (l.called[i].scheme == NAMING_PLAIN)
            reasons[i] = why_no_student(&l, is_class, i);
    char *metadata = gradescope_metadata(folder);
    for (size_t i = 0; i < l.names.count; i++) {
        if (reasons[i])
            pass_over(d, l.paths.items[i], reasons[i]);
        else if (is_class[i])
            read_class(d, l.paths.items[i]);
        else
            add_entry(d, l.paths.items[i], &l.called[i], metadata);
    }
    free(metadata);
    free(reasons);
    free(is_class);
    listing_free(&l);
}

static int by_owner(const void *left, const void *right)
{
    const download_entry *a = left, *b = right;
    int order = strcmp(a->owner, b->owner);
    return order ? order : strcmp(a->path, b->path);
}

download download_read(const char *folder, const course *c)
{
    download d = {.root = folder, .course = c};
    read_class(&d, folder);
    if (d.count == 0)
        fatal("%s holds no submissions: no folders, and no files that end in .c", folder);
    qsort(d.entries, d.count, sizeof *d.entries, by_owner);
    return d;
}

void download_free(download *d)
{
    for (download_entry *e = d->entries; e < d->entries + d->count; e++) {
        free(e->owner);
        free(e->path);
        naming_free(&e->called);
        submitter_list_free(&e->submitters);
    }
    free(d->entries);
    text_list_free(&d->common);
    account_free(&d->passed_over);
}
