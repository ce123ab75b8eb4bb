#include "driver/grade/handin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/allocator/source.h"
#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/input.h"
#include "driver/grade/download.h"
#include "driver/grade/unpack.h"

enum { MAX_FILES = 20000, MAX_HEADERS = 200, NAMED_IN_ROW = 50 };

/* ---- Finding the files ---- */

static void add_path(handin *h, const char *path, const char *name, handin_file like);

static void add_folder(handin *h, const char *folder, const char *name, handin_file like)
{
    text_list names;
    folder_list_all(folder, &names);
    bool autolab = like.is_entry && !like.version && strchr(path_name(folder), '@');
    for (size_t i = 0; i < names.count; i++) {
        char *own = names.items[i], *path = path_join(folder, own), *end;
        handin_file inner = {.scheme = like.scheme, .version = like.version, .late = like.late};
        uint64_t version = strtoull(own, &end, 10);
        if (autolab && end > own && *end == '_') {
            inner.version = version;
            own = end + 1;
        }
        char *inner_name = like.is_entry ? text_copy(own) : path_join(name, own);
        inner.ignored = contents_why_ignored(path);
        add_path(h, path, inner_name, inner);
        free(inner_name);
        free(path);
    }
    text_list_free(&names);
}

static bool is_unpacked(const char *path)
{
    char *stem = must_have(strndup(path, naming_archive_stem(path)));
    text_list names = {0};
    bool unpacked = contents_is_folder(stem) && folder_list(stem, &names) && names.count > 0;
    text_list_free(&names);
    free(stem);
    return unpacked;
}

static void add_path(handin *h, const char *path, const char *name, handin_file like)
{
    struct stat status;
    if (h->count > MAX_FILES)
        return;
    like.defect = lstat(path, &status) != 0 ? "not readable"
                  : S_ISLNK(status.st_mode) ? "a symbolic link, and links are not followed"
                  : access(path, R_OK) != 0 ? "not readable"
                  : S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ? NULL
                                                                       : "not a plain file";
    if (!like.defect && !like.ignored) {
        if (S_ISDIR(status.st_mode)) {
            add_folder(h, path, name, like);
            return;
        }
        input_note(path);
        like.contents = contents_of_source(path, path_name(name), h->course);
        like.ignored = is_unpacked(path) ? "it is unpacked beside itself" : NULL;
    }
    like.path = text_copy(path);
    like.name = text_copy(name);
    like.rank = course_handin_rank(h->course, path_name(name));
    like.is_member = h->opened != NULL;
    like.shown = h->opened ? path_join(h->opened_as, download_shown(h->opened, path))
                           : text_copy(download_shown(h->root, path));
    /* Autolab gives whatever is uploaded the name that the course chose. */
    like.is_archive = naming_archive_stem(name) > 0 ||
                      (like.rank && !like.defect && !like.ignored && unpack_recognises(path));
    like.is_candidate = candidate_could_be_work(&like);
    h->files = must_grow(h->files, h->count, sizeof *h->files);
    h->files[h->count++] = like;
}

void handin_add(handin *h, const char *path, const download_name *called)
{
    add_path(h, path, called->file,
             (handin_file){.scheme = called->scheme,
                           .version = called->version,
                           .late = called->late,
                           .is_entry = true});
}

void handin_share(handin *h, const char *path)
{
    size_t before = h->count;
    add_path(h, path, path_name(path), (handin_file){0});
    if (h->count > before)
        h->files[before].is_candidate = false;
}

/* ---- Choosing ---- */

/* The candidate for which there is evidence against every other; or NULL. */
static const handin_file *find_work(const handin *h)
{
    const handin_file *end = h->files + h->count;
    for (const handin_file *f = h->files; f < end; f++) {
        bool wins = f->is_candidate;
        for (const handin_file *other = h->files; wins && other < end; other++)
            wins = other == f || !other->is_candidate ||
                   candidate_grounds(h->course, f, other) != GROUNDS_NONE;
        if (wins)
            return f;
    }
    return NULL;
}

/* The latest file of the same name, if that is another; or NULL. */
static const handin_file *successor_of(const handin *h, const handin_file *f)
{
    const handin_file *latest = f;
    for (const handin_file *other = h->files; f->version && other < h->files + h->count; other++)
        if (other->version > latest->version && strcasecmp(other->name, f->name) == 0 &&
            (!f->is_candidate || candidate_grounds(h->course, other, f) == GROUNDS_LATER))
            latest = other;
    return latest == f ? NULL : latest;
}

/* Adds the files of each archive, and of those within it, unless a later one has its name. */
static void open_archives(handin *h)
{
    unpack_tally tally = {0};
    for (size_t i = 0; i < h->count && h->count <= MAX_FILES; i++) {
        handin_file *f = &h->files[i];
        if (!f->is_archive || !f->is_candidate || f->defect)
            continue;
        if (successor_of(h, f)) {
            f->is_candidate = false;
            continue;
        }
        char *folder = unpack_archive(f->path, &tally, &f->refusal);
        if (!folder)
            continue;
        f->is_opened = true;
        f->is_candidate = false;
        char *name = must_have(strndup(f->name, naming_archive_stem(f->name)));
        h->opened = folder;
        h->opened_as = f->shown;
        add_folder(h, folder, name, *f);
        h->opened = h->opened_as = NULL;
        free(name);
        free(folder);
    }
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
    bool listed = source->rank > 0 && source->rank <= c->handin.count;
    take_file(s, source->path,
              listed         ? c->handin.items[source->rank - 1]
              : source->rank ? "mm.c"
                             : course_handin(c));
    size_t folder = (size_t)(path_name(source->path) - source->path);
    for (const handin_file *f = h->files; f < h->files + h->count; f++) {
        const char *name = path_name(f->name);
        if (f->defect || f->ignored || strncmp(source->path, f->path, folder) != 0 ||
            !(text_ends(name, ".h") || text_list_has(&c->helper_sources, name) ||
              (text_list_has(&c->handin, name) && text_list_has(&facts.includes, name))))
            continue;
        const char *relative = f->path + folder;
        if (!strchr(relative, '/') && !successor_of(h, f))
            take_file(s, f->path, name);
        else if (text_list_has(&facts.includes, relative))
            take_file(s, f->path, relative);
    }
    source_facts_free(&facts);
}

static void add_named(text_list *list, char *item)
{
    if (list->count < NAMED_IN_ROW) {
        text_list_take(list, item);
        return;
    }
    if (list->count == NAMED_IN_ROW)
        text_list_add(list, "and more, which results.json lists");
    free(item);
}

/* `work` is the one candidate that counts, which cannot be built; or NULL. */
static void explain_absence(const handin *h, const handin_file *work, const course *c, student *s)
{
    text_list rivals = {0};
    const handin_file *barred = work, *shut = NULL;
    size_t shut_count = 0;
    for (const handin_file *f = h->files; f < h->files + h->count; f++) {
        barred = barred || !f->defect || f->ignored ? barred : f;
        if (f->is_candidate && (!work || f == work) && !successor_of(h, f)) {
            add_named(&rivals, text_copy(f->shown));
            shut = shut || !f->refusal ? shut : f;
            shut_count += f->refusal != NULL;
        }
    }
    char *list = text_list_join(&rivals, ", "), *why;
    student_state state = STUDENT_AMBIGUOUS;
    if (h->count > MAX_FILES) {
        why = text_format("there are more than %s files to search; keep only the lab's",
                          text_grouped(MAX_FILES).text);
    } else if (shut && shut_count >= rivals.count) {
        state = STUDENT_ARCHIVE;
        why = text_format("%s cannot be unpacked: %s", shut->shown, shut->refusal);
    } else if (!work && rivals.count > 0) {
        why = text_format("it is ambiguous which %s to grade; keep one of: %s", course_handin(c),
                          list);
    } else {
        state = STUDENT_MISSING;
        why = barred ? text_format("%s is missing: %s is %s", course_handin(c), barred->shown,
                                   barred->defect)
                     : text_format("%s is missing", course_handin(c));
    }
    student_set_aside(s, state, c->name, why);
    free(list);
    text_list_free(&rivals);
}

/* ---- Accounting for the rest ---- */

static char *why_not_graded(const handin *h, const handin_file *f, const handin_file *work,
                            file_fate *fate)
{
    grounds against =
        work && f != work && f->is_candidate ? candidate_grounds(h->course, work, f) : GROUNDS_NONE;
    const handin_file *later = against == GROUNDS_LATER ? work : successor_of(h, f);
    *fate = later ? FATE_SUPERSEDED : FATE_PASSED_OVER;
    if (later)
        return text_format("superseded by %s", later->shown);
    if (f->ignored)
        return text_copy(f->ignored);
    if (f->defect)
        return text_format("it is %s", f->defect);
    if (against == GROUNDS_COPY)
        return text_format("it is a copy of %s", work->shown);
    if (against == GROUNDS_STARTER)
        return text_copy("it is the untouched starter");
    if (against == GROUNDS_SET_ASIDE)
        return text_copy("it is in a folder of old copies");
    if (against == GROUNDS_NAME)
        return text_format("the course grades %s", path_name(work->name));
    if (f->refusal)
        return text_format("it cannot be unpacked: %s", f->refusal);
    if (f->is_opened)
        return text_copy("it is an archive, and each of its files is listed");
    if (f->is_candidate)
        return text_copy("it is one of several that could be the work");
    if (text_ends(f->name, ".h"))
        return text_copy("it is not built with the graded file");
    if (!naming_source_stem(f->name))
        return text_copy("it is not a C file");
    return text_format("it does not define %s",
                       INTERFACES[h->course->interface].functions[CALL_INIT]);
}

/* Every file goes into the account. The remark names those that staff might expect to count. */
static void account_for_files(const handin *h, const handin_file *work, student *s)
{
    text_list remarks = {0};
    bool has_named = false, has_rival = false;
    for (const handin_file *f = h->files; f < h->files + h->count; f++) {
        has_named |= f->is_candidate && (f->rank == 1 || f->rank > h->course->handin.count);
        has_rival |= f->is_candidate && f != work;
    }
    if (work && s->file && !has_named)
        add_named(&remarks, text_format("there is no %s, so %s was graded",
                                        course_handin(h->course), path_name(work->name)));
    if (work && s->file && has_rival && work->contents.is_starter)
        add_named(&remarks, text_format("%s is the untouched starter", s->file));
    for (const handin_file *f = h->files; f < h->files + h->count; f++) {
        file_fate fate = FATE_GRADED;
        char *why = text_list_has(&s->paths, f->path) ? NULL : why_not_graded(h, f, work, &fate);
        account_add(&s->files, f->shown, fate, why);
        bool told = !s->file && fate != FATE_SUPERSEDED && (f->defect || f->is_candidate);
        if (f->refusal && told) /* an ambiguous row has the name, but not the reason */
            told = s->state == STUDENT_ARCHIVE && strstr(s->result.error.summary, f->shown);
        told |= f->is_opened;
        if (why && !told && (f->is_candidate || f->is_entry || (f->defect && !f->ignored)))
            add_named(&remarks,
                      text_format(fate == FATE_SUPERSEDED ? "%s is %s" : "passed over %s: %s",
                                  f->shown, why));
        free(why);
    }
    s->remark = remarks.count ? text_list_join(&remarks, "; ") : NULL;
    text_list_free(&remarks);
}

void handin_choose(handin *h, student *s)
{
    const course *c = h->course;
    open_archives(h);
    const handin_file *work = h->count > MAX_FILES ? NULL : find_work(h);
    if (work) {
        s->late = work->late;
        s->version = work->version;
    }
    if (work && !work->defect && !work->is_archive) {
        s->file = text_copy(work->shown);
        take_files(h, work, c, s);
    } else {
        explain_absence(h, work, c, s);
    }
    account_for_files(h, work, s);

    for (size_t i = 0; i < h->count; i++) {
        handin_file *f = &h->files[i];
        if (f->is_member && !text_list_has(&s->paths, f->path))
            cleanup_remove(f->path); /* a whole class's would fill the disk */
        free(f->path);
        free(f->shown);
        free(f->name);
        free(f->refusal);
    }
    free(h->files);
    *h = (handin){.root = h->root, .course = c};
}
