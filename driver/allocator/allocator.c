/* Finds the allocator that a name stands for. */
#include "driver/allocator/allocator.h"

#include <stdlib.h>
#include <string.h>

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
    fatal("unknown allocator \"%s\"; the choices are: %s, a FILE.c or a LIBRARY.so", choice,
          text_list_join(&names, ", "));
}

allocator allocator_named(const char *choice, bool trusted)
{
    char *own = home_path("mm.c"), *variants = home_path("variants");
    bool is_default = !choice || (text_equal(choice, "mm.c") && !path_is_file(choice));
    bool is_library = !is_default && strpbrk(choice, "./") && peer_looks_like_library(choice);
    bool is_path = is_default || is_library || strchr(choice, '/') || text_ends(choice, ".c");
    char *path =
        is_path ? text_copy(is_default ? own : choice) : text_format("%s/%s.c", variants, choice);
    allocator a = allocator_submitted(path, is_default ? "mm.c" : choice);
    if (is_default) {
        free(a.choice);
        a.choice = NULL;
    } else if (!a.source && is_path) {
        fatal_errno("cannot read %s", choice);
    } else if (a.source && !path_is_file(a.source)) {
        fatal("%s is not a file", choice);
    } else if (is_library) {
        a.peer = peer_in_file(a.source);
        source_facts_free(&a.facts);
        free(a.source);
        a.source = NULL;
    } else if (!a.source && !(a.peer = peer_named(choice))) {
        refuse_name(choice);
    }
    a.origin = a.peer                                           ? ORIGIN_PEER
               : is_default || text_equal(a.source, own)        ? ORIGIN_LAB
               : !is_path || path_is_within(a.source, variants) ? ORIGIN_VARIANT
                                                                : ORIGIN_FILE;
    a.trust = trusted || a.peer || a.origin == ORIGIN_VARIANT ? TRUST_FULL
              : a.origin == ORIGIN_LAB                        ? TRUST_FILES
                                                              : TRUST_NONE;
    free(path);
    free(variants);
    free(own);
    return a;
}

void allocator_free(allocator *a)
{
    free(a->name);
    free(a->choice);
    free(a->source);
    peer_free(a->peer);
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
