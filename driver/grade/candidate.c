#include "driver/grade/candidate.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"

/* What may follow "mm" in a revision's name. A word missing here only makes a row ambiguous. */
static const char REVISION_WORDS[] = "c txt v final new latest fixed updated revised";

bool candidate_could_be_work(const handin_file *f)
{
    const char *name = path_name(f->name);
    bool unread = !f->contents.hash && naming_source_stem(name) && strcasestr(name, "mm");
    return !f->ignored && (f->is_archive || f->contents.is_allocator || f->rank || unread);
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
    if (f->rank != other->rank)
        return f->rank && (!other->rank || f->rank < other->rank);
    if (f->is_member != other->is_member)
        return other->is_member;
    ptrdiff_t depth = (path_name(f->shown) - f->shown) - (path_name(other->shown) - other->shown);
    return depth ? depth < 0 : f < other;
}

/* Whether `name` is `original`, or reads as a revision of it. */
static bool revises(const char *name, const char *original)
{
    size_t stem = naming_source_stem(original);
    return strncasecmp(name, original, stem) == 0 && naming_has_only(name + stem, REVISION_WORDS);
}

/* Canvas numbers the files that are sent together in turn, so there the name must agree too. */
static bool is_later_version(const course *c, const handin_file *f, const handin_file *other)
{
    if (!other->version || f->version <= other->version)
        return false;
    bool revision = revises(path_name(f->name), course_handin(c));
    return f->scheme != NAMING_CANVAS ||
           (!f->contents.is_starter && (revision || strcasecmp(f->name, other->name) == 0));
}

/*
 * A course's folder holds other allocators beside the work. But mm_final.c or ada_mm.c may be the
 * work itself, with the handout's mm.c left beside it.
 */
static bool is_better_named(const course *c, const handin_file *f, const handin_file *other)
{
    size_t folder = (size_t)(path_name(f->shown) - f->shown);
    if (!f->rank || f->rank > c->handin.count || other->is_archive ||
        strncmp(f->shown, other->shown, folder) != 0)
        return false;
    if (other->rank)
        return f->rank < other->rank;
    const char *name = path_name(other->name), *own = c->handin.items[f->rank - 1];
    return !revises(name, own) && !strcasestr(name, own);
}

grounds candidate_grounds(const course *c, const handin_file *f, const handin_file *other)
{
    if (is_later_version(c, other, f) || (is_set_aside(f) && !is_set_aside(other)))
        return GROUNDS_NONE;
    if (is_later_version(c, f, other))
        return GROUNDS_LATER;
    if (f->defect || f->is_archive)
        return GROUNDS_NONE;
    bool aside = is_set_aside(other) && !is_set_aside(f);
    if (f->contents.hash && f->contents.hash == other->contents.hash)
        return aside || is_better_copy(f, other) ? GROUNDS_COPY : GROUNDS_NONE;
    if (f->contents.is_starter)
        return GROUNDS_NONE;
    if (other->contents.is_starter || aside)
        return other->contents.is_starter ? GROUNDS_STARTER : GROUNDS_SET_ASIDE;
    return is_better_named(c, f, other) ? GROUNDS_NAME : GROUNDS_NONE;
}
