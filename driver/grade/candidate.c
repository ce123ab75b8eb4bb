#include "driver/grade/candidate.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"

/* What may follow "mm" in a revision's name. A word missing here only makes a row ambiguous. */
static const char REVISION_WORDS[] = "c txt v final new latest fixed updated revised";

bool candidate_is_mm(const handin_file *f)
{
    return strcasecmp(path_name(f->name), "mm.c") == 0;
}

bool candidate_is_archive(const handin_file *f)
{
    return naming_archive_stem(f->name) > 0;
}

bool candidate_could_be_work(const handin_file *f)
{
    const char *name = path_name(f->name);
    bool unread = !f->contents.hash && naming_source_stem(name) && strcasestr(name, "mm");
    return !f->ignored &&
           (candidate_is_archive(f) || f->contents.is_allocator || candidate_is_mm(f) || unread);
}

static bool is_set_aside(const handin_file *f)
{
    char *path = text_format("/%s", f->name);
    bool aside = strcasestr(path, "/old/") || strcasestr(path, "/backup/");
    free(path);
    return aside;
}

/* Of identical files, the one that has its headers beside it is likely to be the topmost mm.c. */
static bool is_better_copy(const handin_file *f, const handin_file *other)
{
    if (candidate_is_mm(f) != candidate_is_mm(other))
        return candidate_is_mm(f);
    ptrdiff_t depth = (path_name(f->path) - f->path) - (path_name(other->path) - other->path);
    return depth ? depth < 0 : f < other;
}

/* Canvas numbers the files that are sent together in turn, so there the name must agree too. */
static bool is_later_version(const handin_file *f, const handin_file *other)
{
    if (!other->version || f->version <= other->version)
        return false;
    const char *name = path_name(f->name);
    bool revises_mm = strncasecmp(name, "mm", 2) == 0 && naming_has_only(name + 2, REVISION_WORDS);
    return f->scheme != NAMING_CANVAS ||
           (!f->contents.is_starter && (revises_mm || strcasecmp(f->name, other->name) == 0));
}

grounds candidate_grounds(const handin_file *f, const handin_file *other)
{
    if (is_later_version(other, f) || (is_set_aside(f) && !is_set_aside(other)))
        return GROUNDS_NONE;
    if (is_later_version(f, other))
        return GROUNDS_LATER;
    if (f->defect || candidate_is_archive(f))
        return GROUNDS_NONE;
    bool aside = is_set_aside(other) && !is_set_aside(f);
    if (f->contents.hash && f->contents.hash == other->contents.hash)
        return aside || is_better_copy(f, other) ? GROUNDS_COPY : GROUNDS_NONE;
    if (f->contents.is_starter)
        return GROUNDS_NONE;
    return other->contents.is_starter ? GROUNDS_STARTER : aside ? GROUNDS_SET_ASIDE : GROUNDS_NONE;
}
