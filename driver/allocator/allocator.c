/* Finds the allocator that a name stands for. */
#include "driver/allocator/allocator.h"

#include <stdlib.h>
#include <string.h>

#include "driver/allocator/revision.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"
#include "driver/toolchain/toolchain.h"

text_list allocator_variant_names(void)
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

allocator allocator_submitted(const char *path, const char *name)
{
    allocator a = {ORIGIN_FILE, TRUST_NONE, text_copy(name), text_copy(name),
                   .source = realpath(path, NULL)};
    if (a.source && path_is_file(a.source))
        source_scan(a.source, &a.facts);
    return a;
}

static _Noreturn void refuse_name(const char *choice)
{
    text_list names = allocator_variant_names();
    for (const peer *p = PEERS; p->name; p++)
        text_list_add(&names, p->name);
    fatal("unknown allocator \"%s\"; the choices are: %s, a FILE.c, REV:FILE.c or a LIBRARY.so",
          choice, text_list_join(&names, ", "));
}

/* `path` is where the source lies, or would if it were checked out. */
static allocator_origin origin_of_path(const char *path)
{
    char *own = home_path("mm.c"), *variants = home_path("variants");
    allocator_origin origin = text_equal(path, own)            ? ORIGIN_LAB
                              : path_is_within(path, variants) ? ORIGIN_VARIANT
                                                               : ORIGIN_FILE;
    free(variants);
    free(own);
    return origin;
}

static allocator find_lab_file(const char *relative, const char *name, allocator_origin origin)
{
    char *path = home_path(relative);
    allocator a = allocator_submitted(path, name);
    a.origin = origin;
    free(path);
    return a;
}

static allocator find_peer(const char *choice, peer *p)
{
    return (allocator){ORIGIN_PEER, TRUST_FULL, text_copy(choice), text_copy(choice), .peer = p};
}

static allocator find_by_name(const char *choice)
{
    char *relative = text_format("variants/%s.c", choice);
    allocator a = find_lab_file(relative, choice, ORIGIN_VARIANT);
    free(relative);
    if (a.source)
        return a;
    allocator_free(&a);
    peer *p = peer_named(choice);
    if (!p)
        refuse_name(choice);
    return find_peer(choice, p);
}

static allocator find_by_path(const char *choice)
{
    char *real = realpath(choice, NULL);
    if (!real)
        fatal_errno("cannot read %s", choice);
    if (!path_is_file(real))
        fatal("%s is not a file", choice);
    allocator a = peer_looks_like_library(choice) ? find_peer(choice, peer_in_file(real))
                                                  : allocator_submitted(real, choice);
    a.origin = a.peer ? ORIGIN_PEER : origin_of_path(real);
    free(real);
    return a;
}

static allocator find_in_git(const char *choice, const text_list *include_folders)
{
    if (peer_looks_like_library(choice))
        fatal("there is no file %s, and REV:FILE takes only a source file", choice);
    text_list searched = {0};
    text_list_add_all(&searched, include_folders);
    text_list_add(&searched, home_folder());
    revision_copy copy = revision_fetch(choice, &searched);
    allocator a = allocator_submitted(copy.source, choice);
    a.origin = origin_of_path(copy.working_path);
    a.include_folders = copy.include_folders;
    text_list_free(&searched);
    free(copy.working_path);
    free(copy.source);
    return a;
}

static allocator find_allocator(const char *choice, const text_list *include_folders)
{
    if (!choice || (text_equal(choice, "mm.c") && !path_is_file(choice))) {
        allocator a = find_lab_file("mm.c", "mm.c", ORIGIN_LAB);
        free(a.choice);
        a.choice = NULL;
        return a;
    }
    if (revision_is_meant(choice))
        return find_in_git(choice, include_folders);
    bool is_path = strchr(choice, '/') || text_ends(choice, ".c") ||
                   (strchr(choice, '.') && peer_looks_like_library(choice));
    return is_path ? find_by_path(choice) : find_by_name(choice);
}

allocator allocator_with_headers(const char *choice, bool trusted, const text_list *include_folders)
{
    allocator a = find_allocator(choice, include_folders);
    bool is_ours = !(choice && revision_is_meant(choice)); /* a revision may be anyone's */
    a.trust = trusted || a.peer || (is_ours && a.origin == ORIGIN_VARIANT) ? TRUST_FULL
              : is_ours && a.origin == ORIGIN_LAB                          ? TRUST_FILES
                                                                           : TRUST_NONE;
    text_list_add_all(&a.include_folders, include_folders);
    return a;
}

allocator allocator_named(const char *choice, bool trusted)
{
    return allocator_with_headers(choice, trusted, &(text_list){0});
}

allocator allocator_copy(const allocator *a)
{
    allocator copy = {a->origin,
                      a->trust,
                      text_copy(a->name),
                      text_copy(a->choice),
                      text_copy(a->source),
                      .peer = a->peer ? peer_copy(a->peer) : NULL};
    if (copy.source)
        source_scan(copy.source, &copy.facts);
    text_list_add_all(&copy.defines, &a->defines);
    text_list_add_all(&copy.include_folders, &a->include_folders);
    return copy;
}

void allocator_free(allocator *a)
{
    free(a->name);
    free(a->choice);
    free(a->source);
    free(a->swept_file);
    peer_free(a->peer);
    text_list_free(&a->defines);
    text_list_free(&a->include_folders);
    text_list_free(&a->swept);
    text_list_free(&a->remarks);
    source_facts_free(&a->facts);
    *a = (allocator){0};
}

/* The interface that the source was written for; NULL if it does not show. */
static const allocator_interface *interface_shown(const source_facts *facts)
{
    if (facts->functions == INTERFACES[EDITION_STANFORD].functions)
        return &INTERFACES[EDITION_STANFORD];
    if (facts->init != RETURNS_INT)
        return facts->init == RETURNS_BOOL ? &INTERFACES[EDITION_CMU16] : NULL;
    if (!facts->renames_malloc)
        return &INTERFACES[EDITION_CLASSIC];
    bool memlib_aligns = facts->uses_alignment && !facts->defines_alignment &&
                         !text_list_has(&facts->includes, "config.h");
    return &INTERFACES[memlib_aligns ? EDITION_WROCLAW : EDITION_CMU14];
}

const allocator_interface *allocator_interface_under(const allocator *a, const course *c)
{
    const allocator_interface *shown = interface_shown(&a->facts);
    bool is_coursework = a->origin == ORIGIN_FILE || (a->origin == ORIGIN_LAB && home_is_handout());
    bool stays_classic = !is_coursework && (!shown || shown == INTERFACES);
    return &INTERFACES[stays_classic ? EDITION_CLASSIC : c->interface];
}

bool allocator_is_of_course(const allocator *a, const course *c)
{
    return a->origin != ORIGIN_VARIANT &&
           allocator_interface_under(a, c) == &INTERFACES[c->interface];
}

const char *allocator_better_course(const allocator *a, const course *c)
{
    const allocator_interface *shown = interface_shown(&a->facts);
    const allocator_interface *under = allocator_interface_under(a, c);
    if (shown == INTERFACES && text_list_has(&a->facts.includes, "list.h"))
        return c->helper_sources.count > 0 || a->origin == ORIGIN_VARIANT ? NULL : "vt";
    if (shown == INTERFACES && a->facts.uses_uw_macro && !a->facts.has_realloc)
        return c->optional_realloc ? NULL : "uw";
    if (!shown || shown == under ||
        (shown == &INTERFACES[EDITION_CMU14] && under == &INTERFACES[EDITION_WROCLAW]))
        return NULL;
    return a->facts.uses_mm_sbrk && shown->init_returns == RETURNS_BOOL ? "psu" : shown->name;
}

const char *allocator_compiler(const allocator *a, const course *c)
{
    if (c->compiler || !c->preferred_compiler || (a && !allocator_is_of_course(a, c)))
        return c->compiler;
    return toolchain_find(c->preferred_compiler);
}
