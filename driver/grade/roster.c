#include "driver/grade/roster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/grade/handin.h"

enum { MAX_NAME_BYTES = 200, MAX_METADATA_MB = 256 };

/* A file or folder of the download. Those with one owner are one student's. */
typedef struct {
    char *owner;
    char *path;
    download_name called;
    bool loose; /* a source file with no platform's name */
} download_entry;

typedef struct {
    const course *course;
    download_entry *entries;
    size_t count;
    text_list common; /* headers and helper sources that are no one's */
} download;

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Whether the folder is an output of this command, or only the way to one. */
static bool holds_results(const char *folder)
{
    char *state = path_join(folder, GRADE_STATE_FOLDER);
    bool holds = path_is_folder(state);
    free(state);
    text_list names;
    if (!holds && folder_list(folder, &names)) {
        char *only = names.count == 1 ? path_join(folder, names.items[0]) : NULL;
        holds = only && is_real_folder(only) && holds_results(only);
        free(only);
        text_list_free(&names);
    }
    return holds;
}

/* Whether it is a folder of students, such as an archive unpacks into, rather than one's own. */
static bool holds_class(const char *folder)
{
    const char *name = path_name(folder);
    bool holds = text_ends(name, "submissions") || text_ends(name, "_export");
    text_list names;
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (text_equal(names.items[i], "mm.c")) {
            holds = false;
            break;
        }
        download_name inner = naming_parse(names.items[i]);
        holds |= inner.scheme == NAMING_MOODLE ||
                 (inner.scheme == NAMING_CANVAS && text_equal(inner.file, "mm.c")) ||
                 (strchr(inner.student, '@') && text_equal(name, "handin")) ||
                 inner.scheme == NAMING_AUTOLAB;
        naming_free(&inner);
    }
    text_list_free(&names);
    return holds;
}

/* The submitters that Gradescope's metadata lists for one folder; NULL if there are none. */
static char *gradescope_submitters(const char *metadata, const char *folder)
{
    char *heading = text_format("\n%s:", folder);
    const char *line = strstr(metadata, heading);
    text_list names = {0};
    while (line && (line = strchr(line + 1, '\n')) && line[1] == ' ') {
        const char *field = line + 1 + strspn(line + 1, " -");
        if (text_starts(field, ":results:") || text_starts(field, ":history:"))
            break;
        if (text_starts(field, ":name: ")) {
            field += strlen(":name: ");
            field += *field == '"';
            text_list_take(&names, must_have(strndup(field, strcspn(field, "\"\r\n"))));
        }
    }
    char *joined = names.count ? text_list_join(&names, " + ") : NULL;
    text_list_free(&names);
    free(heading);
    return joined;
}

/* Settles whose an entry with no platform's name is. False if it is no student's. */
static bool adopt_plain(download *d, download_entry *e, const char *metadata)
{
    char *name = e->called.student;
    size_t length = strlen(name), archive_stem = naming_archive_stem(name);
    if (path_is_folder(e->path) || archive_stem) {
        if (!path_is_folder(e->path))
            name[archive_stem] = '\0';
        e->owner = text_format("folder %s", name);
        char *submitters = metadata ? gradescope_submitters(metadata, name) : NULL;
        if (submitters) {
            e->called.student = submitters;
            e->called.id = name;
        }
        return true;
    }
    bool source = text_ends(name, ".c") && !text_list_has(&d->course->helper_sources, name);
    bool suffixed = length > 5 && strchr("-_. ", name[length - 5]) &&
                    (text_ends(name, "mm.c") || text_ends(name, "mm.h"));
    if (!source && !suffixed) {
        text_list_add(&d->common, e->path);
        return false;
    }
    e->loose = true;
    e->owner = text_format("file %.*s", (int)length - 2, name);
    name[length - (suffixed ? 5 : 2)] = '\0';
    free(e->called.file);
    e->called.file = text_copy(source ? "mm.c" : "mm.h");
    return true;
}

static void list_entries(download *d, const char *folder)
{
    text_list names;
    if (!folder_list(folder, &names))
        fatal_errno("cannot read %s", folder);
    char *metadata_path = path_join(folder, "submission_metadata.yml");
    char *yaml = path_is_file(metadata_path)
                     ? file_read(metadata_path, (size_t)MAX_METADATA_MB << 20, NULL)
                     : NULL;
    char *metadata = yaml ? text_format("\n%s", yaml) : NULL;
    for (size_t i = 0; i < names.count; i++) {
        download_entry e = {.path = path_join(folder, names.items[i]),
                            .called = naming_parse(names.items[i])};
        bool is_folder = is_real_folder(e.path), kept = false;
        if (e.called.scheme != NAMING_PLAIN) {
            e.owner = text_format("%d %s", (int)e.called.scheme,
                                  e.called.id ? e.called.id : e.called.student);
            kept = true;
        } else if (is_folder && holds_class(e.path)) {
            list_entries(d, e.path);
        } else if (!text_equal(names.items[i], "__MACOSX")) {
            kept = adopt_plain(d, &e, metadata);
        }
        if (kept && !(is_folder && holds_results(e.path))) {
            d->entries = must_grow(d->entries, d->count, sizeof *d->entries);
            d->entries[d->count++] = e;
        } else {
            free(e.owner);
            free(e.path);
            naming_free(&e.called);
        }
    }
    free(metadata);
    free(yaml);
    free(metadata_path);
    text_list_free(&names);
}

static int by_owner(const void *left, const void *right)
{
    const download_entry *a = left, *b = right;
    int order = strcmp(a->owner, b->owner);
    return order ? order : strcmp(a->path, b->path);
}

static int by_name(const void *left, const void *right)
{
    const student *a = left, *b = right;
    int order = strcasecmp(a->name, b->name);
    order = order ? order : strcmp(a->id ? a->id : "", b->id ? b->id : "");
    return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

/* Valid UTF-8 that can name a file. */
static char *usable_name(const char *name)
{
    text_builder usable;
    FILE *out = text_begin(&usable);
    while (*name && ftell(out) < MAX_NAME_BYTES) {
        uint32_t character = text_next(&name);
        text_put_char(out, character == '/' || character < ' ' ? '_' : character);
    }
    return text_finish(&usable);
}

static student *enrol(roster *r, const download_name *called)
{
    r->students = must_grow(r->students, r->count, sizeof *r->students);
    r->students[r->count] = (student){.name = usable_name(called->student),
                                      .id = text_copy(called->id),
                                      .scheme = called->scheme,
                                      .late = called->late,
                                      .hidden = {NAN, NAN, 0}};
    return &r->students[r->count++];
}

/* Namesakes get their ids, or failing that a count. Case is ignored, as some file systems do. */
static void separate_namesakes(roster *r)
{
    for (bool use_ids = true, renamed = r->count > 1; renamed; use_ids = false) {
        renamed = false;
        qsort(r->students, r->count, sizeof *r->students, by_name);
        for (student *first = r->students, *end; first < r->students + r->count; first = end) {
            end = first + 1;
            while (end < r->students + r->count && strcasecmp(first->name, end->name) == 0)
                end++;
            for (student *s = first; end - first > 1 && s < end; s++) {
                char *name = use_ids && s->id ? text_format("%s (%.30s)", s->name, s->id)
                                              : text_format("%s (%td)", s->name, s - first + 1);
                free(s->name);
                s->name = name;
                renamed = true;
            }
        }
    }
}

roster roster_read(const char *folder, const course *c)
{
    download d = {.course = c};
    list_entries(&d, folder);
    if (d.count == 0)
        fatal("%s holds no submissions: no folders, and no files that end in .c", folder);
    qsort(d.entries, d.count, sizeof *d.entries, by_owner);

    roster r = {0};
    handin h = {.root = folder};
    for (download_entry *e = d.entries, *end = e + d.count; e < end; e++) {
        handin_add(&h, e->path, &e->called);
        if (e + 1 == end || !text_equal(e->owner, e[1].owner)) {
            for (size_t i = 0; e->loose && i < d.common.count; i++) {
                char *path = d.common.items[i];
                handin_add(&h, path, &(download_name){.file = strrchr(path, '/') + 1});
            }
            handin_choose(&h, c, enrol(&r, &e->called));
        }
        free(e->owner);
        free(e->path);
        naming_free(&e->called);
    }
    free(d.entries);
    text_list_free(&d.common);
    separate_namesakes(&r);
    return r;
}

roster roster_of_one(const char *folder, const course *c)
{
    roster r = {0};
    handin h = {.root = folder};
    download_name called = {.student = "submission", .file = ""};
    handin_add(&h, folder, &called);
    handin_choose(&h, c, enrol(&r, &called));
    return r;
}

void roster_free(roster *r)
{
    for (size_t i = 0; i < r->count; i++)
        student_free(&r->students[i]);
    free(r->students);
    *r = (roster){0};
}
