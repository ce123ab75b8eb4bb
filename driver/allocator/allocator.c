/* Finds the allocator that a name stands for. */
#include "driver/allocator/allocator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "runner/seccomp.h"

text_list subject_variant_names(void)
{
    char *folder = home_path("variants");
    text_list files, names = {0};
    folder_list(folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (text_ends(files.items[i], ".c"))
            text_list_take(&names, must_have(strndup(files.items[i], strlen(files.items[i]) - 2)));
    text_list_free(&files);
    free(folder);
    return names;
}

subject subject_submitted(const char *path, const char *name)
{
    subject s = {.kind = SUBJECT_SOURCE, .name = text_copy(name), .choice = text_copy(path)};
    s.source = realpath(path, NULL);
    if (s.source && path_is_file(s.source))
        source_scan(s.source, &s.facts);
    return s;
}

static bool changed_since_build(const char *source)
{
    struct stat edited, built;
    return stat(source, &edited) != 0 || stat(os_executable(), &built) != 0 ||
           edited.st_mtime > built.st_mtime + 1;
}

static subject linked_subject(void)
{
    char *path = home_path("mm.c");
    subject s = subject_submitted(path, "mm.c");
    s.kind = SUBJECT_LINKED;
    s.own = true;
    free(s.choice);
    s.choice = NULL;
    if (s.source && changed_since_build(s.source) &&
        path_is_within(os_executable(), home_folder())) {
        advise("mm.c has changed since mdriver was built; %s",
               s.facts.init == RETURNS_BOOL ? "for its interface, add --allocator mm.c"
                                            : "run make");
        free(s.source);
        s.source = NULL;
    }
    free(path);
    return s;
}

/* mm.c is whatever the user has put there, which may have been written for a later course. */
static void decide_ownership(subject *s)
{
    char *variants = home_path("variants"), *model = home_path("mm.c");
    bool classic = s->facts.init != RETURNS_BOOL && !s->facts.renames_malloc;
    s->is_variant |= path_is_within(s->source, variants);
    s->own = s->is_variant || (text_equal(s->source, model) && classic);
    free(variants);
    free(model);
}

static _Noreturn void refuse_name(const char *choice)
{
    text_list names = subject_variant_names();
    for (const peer *p = PEERS; p->name; p++)
        text_list_add(&names, p->name);
    fatal("unknown allocator \"%s\"; the choices are: %s, or a FILE.c", choice,
          text_list_join(&names, ", "));
}

subject subject_named(const char *choice)
{
    if (!choice || (text_equal(choice, "mm.c") && !path_is_file(choice)))
        return linked_subject();
    bool is_path = strchr(choice, '/') || text_ends(choice, ".c");
    char *path =
        is_path ? text_copy(choice) : text_format("%s/variants/%s.c", home_folder(), choice);
    subject s = subject_submitted(path, choice);
    if (!s.source && is_path)
        fatal_errno("cannot read %s", choice);
    if (s.source && !path_is_file(s.source))
        fatal("%s is not a file", choice);
    free(path);
    free(s.choice);
    s.choice = text_copy(choice);
    if (s.source) {
        s.is_variant = !is_path;
        decide_ownership(&s);
        return s;
    }
    s.kind = SUBJECT_PEER;
    if (!(s.peer = peer_named(choice)))
        refuse_name(choice);
    return s;
}

subject subject_rebuildable(const subject *s)
{
    subject copy = subject_submitted(s->source ? s->source : "", s->name);
    free(copy.choice);
    copy.choice = text_copy(s->choice);
    copy.own = s->own;
    copy.is_variant = s->is_variant;
    return copy;
}

void subject_free(subject *s)
{
    free(s->name);
    free(s->choice);
    free(s->source);
    free(s->executable);
    free(s->remark);
    free(s->breach);
    free(s->breach_source);
    source_facts_free(&s->facts);
    *s = (subject){0};
}

const char *subject_missing_confinement(void)
{
    if (!os_can_limit_files())
        return runner_seccomp_available() ? "Landlock" : "Landlock and seccomp";
    return runner_seccomp_available() ? NULL : "seccomp";
}
