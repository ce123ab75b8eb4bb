#include "driver/grade/handin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/subject/source.h"

enum { MAX_FILES = 20000, MAX_HEADERS = 200, NAMED_IN_MESSAGE = 5 };

static bool is_source(const char *name)
{
    return text_ends(name, ".c") || text_ends(name, ".C");
}

static void add_folder(handin *h, const char *folder, const download_name *called)
{
    text_list names;
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *name = names.items[i], *end;
        download_name inner = {.file = name, .version = called->version, .late = called->late};
        uint64_t version = strtoull(name, &end, 10);
        if (end > name && *end == '_' && strchr(path_name(folder), '@')) /* Autolab's own layout */
            inner = (download_name){.file = end + 1, .version = version};
        char *path = path_join(folder, name);
        if (!text_equal(name, "__MACOSX"))
            handin_add(h, path, &inner);
        free(path);
    }
    text_list_free(&names);
}

void handin_add(handin *h, const char *path, const download_name *called)
{
    struct stat status;
    if (h->count == MAX_FILES || lstat(path, &status) != 0)
        return;
    const char *name = called->file;
    const char *defect = S_ISLNK(status.st_mode)   ? "a symbolic link, and links are not followed"
                         : access(path, R_OK) != 0 ? "not readable"
                         : S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ? NULL
                                                                              : "not a plain file";
    if (!defect && S_ISDIR(status.st_mode)) {
        add_folder(h, path, called);
    } else if (defect || is_source(name) || text_ends(name, ".h") || naming_archive_stem(name)) {
        h->files = must_grow(h->files, h->count, sizeof *h->files);
        h->files[h->count++] =
            (handin_file){text_copy(path), text_copy(name), called->version, called->late, defect};
    }
}

static const char *shown(const handin *h, const handin_file *f)
{
    return f->path + strlen(h->root) + !text_ends(h->root, "/");
}

static bool is_superseded(const handin *h, const handin_file *f)
{
    for (const handin_file *other = h->files; other < h->files + h->count; other++)
        if (other->version > f->version && strcasecmp(other->name, f->name) == 0)
            return true;
    return false;
}

static bool is_mm(const handin_file *f)
{
    return strcasecmp(f->name, "mm.c") == 0;
}

static bool has_mm_init(const handin_file *f)
{
    source_facts facts = {0};
    bool has = is_source(f->name) && !f->defect && source_scan(f->path, &facts) &&
               facts.init != RETURNS_UNKNOWN;
    source_facts_free(&facts);
    return has;
}

static bool is_archive(const handin_file *f)
{
    return naming_archive_stem(f->name) > 0;
}

static bool has_defect(const handin_file *f)
{
    return f->defect != NULL;
}

/* The latest version of each file that passes the test. It shares the strings of `h`. */
static handin those(const handin *h, bool (*test)(const handin_file *))
{
    handin some = {h->root, must_calloc(h->count, sizeof *h->files), 0};
    for (size_t i = 0; i < h->count; i++)
        if (test(&h->files[i]) && !is_superseded(h, &h->files[i]))
            some.files[some.count++] = h->files[i];
    return some;
}

static bool same_content(const handin_file *a, const handin_file *b)
{
    size_t lengths[2];
    char *first = a->defect ? NULL : file_read(a->path, SOURCE_MAX_BYTES, &lengths[0]);
    char *second = b->defect ? NULL : file_read(b->path, SOURCE_MAX_BYTES, &lengths[1]);
    bool same = first && second && lengths[0] == lengths[1] && !memcmp(first, second, lengths[0]);
    free(first);
    free(second);
    return same;
}

static size_t folder_length(const handin_file *f)
{
    return (size_t)(path_name(f->path) - f->path);
}

/* The path of `f` from the folder of `source`; NULL if it lies elsewhere. */
static const char *path_from(const handin_file *source, const handin_file *f)
{
    size_t length = folder_length(source);
    return strncmp(source->path, f->path, length) == 0 ? f->path + length : NULL;
}

/* The one of which every other is a copy, or, as in old/mm.c, lies in a subfolder. Or NULL. */
static const handin_file *plain_choice(const handin *candidates, student *s)
{
    const handin_file *top = candidates->files, *end = top + candidates->count, *ignored = NULL;
    for (const handin_file *f = top; f < end; f++)
        top = folder_length(f) < folder_length(top) ? f : top;
    for (const handin_file *f = candidates->files; f < end; f++) {
        if (f == top || same_content(top, f))
            continue;
        const char *below = path_from(top, f);
        if (!is_mm(top) || !below || !strchr(below, '/'))
            return NULL;
        ignored = f;
    }
    if (ignored)
        s->remark = text_format("graded the topmost mm.c, not %s", shown(candidates, ignored));
    else if (!is_mm(top))
        s->remark = text_format("there is no mm.c, so %s was graded", top->name);
    return top;
}

static void take_file(student *s, const char *path, const char *name)
{
    if (s->names.count <= MAX_HEADERS && !text_list_has(&s->names, name)) {
        text_list_add(&s->paths, path);
        text_list_add(&s->names, name);
    }
}

/* The headers beside the source, those that it names in subfolders, and the course's helpers. */
static void take_files(const handin *h, const handin_file *source, const course *c, student *s)
{
    source_facts facts;
    source_scan(source->path, &facts);
    take_file(s, source->path, "mm.c");
    for (const handin_file *f = h->files; f < h->files + h->count; f++) {
        const char *relative = f->defect ? NULL : path_from(source, f);
        if (!relative || !(text_ends(f->name, ".h") || text_list_has(&c->helper_sources, f->name)))
            continue;
        if (!strchr(relative, '/') && !is_superseded(h, f))
            take_file(s, f->path, f->name);
        else if (text_list_has(&facts.includes, relative))
            take_file(s, f->path, relative);
    }
    source_facts_free(&facts);
}

static char *list_of(const handin *some)
{
    text_list names = {0};
    for (size_t i = 0; i < some->count && i <= NAMED_IN_MESSAGE; i++)
        text_list_add(&names, i < NAMED_IN_MESSAGE ? shown(some, &some->files[i]) : "...");
    char *list = text_list_join(&names, ", ");
    text_list_free(&names);
    return list;
}

static void explain_absence(const handin *h, const handin *candidates, const course *c, student *s)
{
    handin archives = those(h, is_archive), defects = those(h, has_defect);
    char *list = list_of(candidates->count ? candidates : &archives), *why;
    const handin_file *barred = candidates->count == 1 ? candidates->files : defects.files;
    student_state state = STUDENT_MISSING;
    if (candidates->count > 1) {
        state = STUDENT_AMBIGUOUS;
        why = text_format("it is ambiguous which mm.c to grade; keep one of: %s", list);
    } else if (candidates->count == 0 && archives.count > 0) {
        state = STUDENT_ARCHIVE;
        why = text_format("%s is an archive; unpack it into a folder of the same name", list);
    } else if (defects.count > 0) {
        why = text_format("mm.c is missing: %s is %s", shown(h, barred), barred->defect);
    } else {
        why = text_copy("mm.c is missing");
    }
    student_set_aside(s, state, c->name, why);
    free(list);
    free(archives.files);
    free(defects.files);
}

void handin_choose(handin *h, const course *c, student *s)
{
    handin candidates = those(h, is_mm);
    if (candidates.count == 0) {
        free(candidates.files);
        candidates = those(h, has_mm_init);
    }
    const handin_file *source = candidates.count ? plain_choice(&candidates, s) : NULL;
    if (source && source->defect) {
        candidates.files[0] = *source;
        candidates.count = 1;
        source = NULL;
    }
    if (source) {
        s->file = text_copy(shown(h, source));
        s->late = source->late;
        take_files(h, source, c, s);
    } else {
        explain_absence(h, &candidates, c, s);
    }
    for (handin_file *f = h->files; f < h->files + h->count; f++)
        if (source && !s->remark && is_archive(f) && f->version > source->version)
            s->remark = text_format("%s is later; unpack it to have it graded", shown(h, f));

    for (size_t i = 0; i < h->count; i++) {
        free(h->files[i].path);
        free(h->files[i].name);
    }
    free(candidates.files);
    free(h->files);
    *h = (handin){.root = h->root};
}
