#include "driver/grade/evidence.h"

#include <string.h>

#include "driver/base/files.h"
#include "driver/grade/naming.h"

static const char OLDER[] = "old older backup backups bak orig original prev previous draft "
                            "naive textbook baseline example";
static const char NEWER[] = "final new newer newest latest last fixed updated";
static const char REVISED[] = "v copy submit submitted submission handin mine my";

bool evidence_is_mm(const handin_file *f)
{
    return strcasecmp(path_name(f->name), "mm.c") == 0;
}

bool evidence_is_archive(const handin_file *f)
{
    return naming_archive_stem(f->name) > 0;
}

/* Such as mm_final.c, mm2.c, mm.c.txt or ada_mm.c; but not mm-implicit.c. */
static bool claims_to_be_mm(const handin_file *f)
{
    const char *name = path_name(f->name);
    size_t stem = naming_source_stem(name);
    return stem && naming_count_words(name, "mm") &&
           (naming_count_words(name, NEWER) || naming_count_words(name, REVISED) ||
            strpbrk(name, "0123456789") || strncasecmp(name + stem - 2, "mm", 2) == 0);
}

bool evidence_could_be_work(const handin_file *f)
{
    return !f->ignored &&
           (evidence_is_archive(f) || f->contents.is_allocator || claims_to_be_mm(f));
}

const char *evidence_path_from(const handin_file *source, const handin_file *f)
{
    size_t length = (size_t)(path_name(source->path) - source->path);
    return strncmp(source->path, f->path, length) == 0 ? f->path + length : NULL;
}

static bool is_set_aside(const handin_file *f)
{
    return naming_count_words(f->name, OLDER) > 0;
}

/* Of identical files, the one that has its headers beside it is likely to be the topmost mm.c. */
static bool is_better_copy(const handin_file *f, const handin_file *other)
{
    if (evidence_is_mm(f) != evidence_is_mm(other))
        return evidence_is_mm(f);
    ptrdiff_t depth = (path_name(f->path) - f->path) - (path_name(other->path) - other->path);
    return depth ? depth < 0 : f < other;
}

/* A name counts only for an mm.c that has been worked on, and against a file with no like claim. */
static evidence by_name(const handin_file *f, const handin_file *other)
{
    if (!evidence_is_mm(f) || f->contents.frees_nothing || is_set_aside(f))
        return EVIDENCE_NONE;
    if (is_set_aside(other))
        return EVIDENCE_SET_ASIDE;
    if (naming_count_words(other->name, NEWER) > naming_count_words(f->name, NEWER))
        return EVIDENCE_NONE;
    return evidence_is_archive(other) || (evidence_path_from(f, other) && !claims_to_be_mm(other))
               ? EVIDENCE_NAME
               : EVIDENCE_NONE;
}

evidence evidence_for(const handin_file *f, const handin_file *other)
{
    /* Files sent together are numbered in turn too, so mm-old.c is no later version of mm.c. */
    if (f->version && other->version && f->version != other->version &&
        is_set_aside(f) == is_set_aside(other))
        return f->version > other->version ? EVIDENCE_LATER : EVIDENCE_NONE;
    if (f->version > other->version && other->version && !is_set_aside(f))
        return EVIDENCE_LATER;
    if (f->defect || evidence_is_archive(f))
        return EVIDENCE_NONE;
    if (f->contents.hash && f->contents.hash == other->contents.hash)
        return is_better_copy(f, other) ? EVIDENCE_COPY : EVIDENCE_NONE;
    if (other->contents.is_starter && !f->contents.is_starter && !is_set_aside(f))
        return EVIDENCE_STARTER;
    return by_name(f, other);
}
