/* Builds a source file into a runner: preprocess (for the cache's key), compile, inspect, link. */
#include "driver/allocator/allocator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config.h"
#include "driver/allocator/known_good.h"
#include "driver/allocator/rules.h"
#include "driver/base/files.h"
#include "driver/os/os.h"
#include "driver/toolchain/call_site.h"
#include "runner/runner.h"

/* Whether preprocessed text has lines from a file with this stem and ending. */
static bool has_lines_from(const char *text, const char *path, char ending)
{
    const char *name = path_name(path);
    char *marker = text_format("/%.*s%c\" 1", (int)strlen(name) - 1, name, ending);
    bool found = strstr(text, marker) != NULL;
    free(marker);
    return found;
}

/*
 * Lists the sources: its own, and each helper whose header is included, directly or not. Their
 * preprocessed text covers every header; .incbin escapes it, but only in its own source.
 */
static bool preprocess(compilation *job, text_list *sources, uint64_t *key)
{
    *key = compilation_key(job);
    text_list_add(sources, job->subject->source);
    for (size_t i = 0, length; i < sources->count; i++) {
        char *text = compilation_text(job, "-E -fno-working-directory", sources->items[i], &length);
        if (!text)
            return false;
        *key = text_hash(*key, text, length);
        for (char **helper = job->helpers.items; helper && *helper; helper++)
            if (has_lines_from(text, *helper, 'h') && !has_lines_from(text, *helper, 'c') &&
                !text_list_has(sources, *helper))
                text_list_add(sources, *helper);
        free(text);
    }
    return true;
}

/* Words such as "line 9 calls free; ...". With `source`, also sets that to "mm.c:9" if it can. */
static char *describe_breach(compilation *job, const rule_breach *breach, char **source)
{
    const char *own = path_name(job->subject->source);
    call_site site = breach->callee && !job->request->unoptimized
                         ? call_site_find(job, breach->callee)
                         : (call_site){text_copy(own), breach->line};
    char *words = !site.line ? text_format("it %s", breach->deed)
                  : text_equal(site.file, own)
                      ? text_format("line %u %s", site.line, breach->deed)
                      : text_format("line %u of %s %s", site.line, site.file, breach->deed);
    if (source && site.line)
        *source = text_format("%s:%u", site.file, site.line);
    free(site.file);
    return words;
}

/* The lab's own mm.c is not held to the rules, but whoever wrote it may be about to hand it in. */
static void remind_of_rules(subject *s, const build_request *request, const object_facts *object)
{
    rule_breach breach = rules_of_course(request->course, &s->facts, object, true);
    if (!breach.deed)
        return;
    s->tools = toolchain_get(request->course->compiler, request->bits);
    char *words;
    if (s->tools->runner) {
        compilation job = compilation_begin(s, request);
        words = describe_breach(&job, &breach, NULL);
        compilation_end(&job);
    } else {
        words = text_format("it %s", breach.deed);
    }
    s->remark = text_format("as a submission, mm.c would break a rule: %s", words);
    free(words);
    free(breach.deed);
}

static void apply_rules(subject *s, compilation *job, const object_facts *object)
{
    rule_breach breach =
        rules_of_course(job->request->course, &s->facts, object, job->request->strict);
    if (breach.penalty > 0) {
        s->penalty = breach.penalty;
        s->remark = text_format("%.1f points are deducted: it %s", s->penalty, breach.deed);
    } else if (breach.deed) {
        s->breach = describe_breach(job, &breach, &s->breach_source);
        s->setup_flags |= SETUP_OTHER_MEMORY; /* so that the traces show more than this again */
    }
    free(breach.deed);
}

static build_status inspect(subject *s, compilation *job, const object_facts *object)
{
    const build_request *request = job->request;
    static const char *const NEEDED[] = {"mm_init", "mm_malloc", NULL};
    for (const char *const *name = NEEDED; *name; name++) {
        if (!text_list_has(&object->exports, *name)) {
            job->why = text_format("it does not link: it does not define %s\n", *name);
            return BUILD_FAILED;
        }
    }
    s->setup_flags |= rules_holds_resources(object) ? SETUP_ONE_REPLAY : 0;
    s->lacks_free = !text_list_has(&object->exports, "mm_free");
    s->lacks_realloc = !text_list_has(&object->exports, "mm_realloc");
    if (s->confined && (s->breach = rules_protect_runner(object, &s->tools->runner_facts)))
        return BUILD_UNSAFE;
    if (s->confined && (request->strict || request->course->stock_rules))
        apply_rules(s, job, object);
    if (!s->choice && request->strict)
        remind_of_rules(s, request, object);
    return BUILD_DONE;
}

/* Under another name, its own memcpy serves it alone. Returns whether it must be built again. */
static bool rename_own_versions(compilation *job, const object_facts *object)
{
    text_list names = rules_own_versions(object);
    size_t before = job->command.count;
    for (size_t i = 0; i < names.count && job->subject->confined; i++) {
        char *flag = text_format("-D%s=mm_own_%s", names.items[i], names.items[i]);
        if (!text_list_has(&job->command, flag))
            text_list_add(&job->command, flag);
        free(flag);
    }
    text_list_free(&names);
    return job->command.count > before;
}

static build_status link_and_store(const subject *s, compilation *job, const char *cached_object)
{
    if (!compilation_link(job))
        return BUILD_FAILED;
    char *object = path_join(job->scratch, "mm.o"), *linked = path_join(job->scratch, "runner");
    toolchain_store(object, cached_object);
    toolchain_store(linked, s->executable);
    free(linked);
    free(object);
    return BUILD_DONE;
}

static build_status build_runner(subject *s, compilation *job)
{
    uint64_t key;
    text_list sources = {0};
    bool preprocessed = preprocess(job, &sources, &key);
    char *cached_object = toolchain_cached(key, ".o"), *fresh = path_join(job->scratch, "mm.o");
    free(s->executable);
    s->executable = toolchain_cached(key, "");
    bool cached = path_is_file(cached_object) && path_is_file(s->executable);
    const char *options = sources.count > 1 ? "-r -nostdlib -o mm.o" : "-c -o mm.o";

    build_status status = BUILD_FAILED;
    object_facts object = {0};
    if (preprocessed && (cached || compilation_run(job, options, &sources))) {
        if (!object_inspect(cached ? cached_object : fresh, &object))
            job->why = text_copy("it does not compile to an object file that can be read\n");
        else if (rename_own_versions(job, &object))
            status = build_runner(s, job);
        else if ((status = inspect(s, job, &object)) == BUILD_DONE && !cached)
            status = link_and_store(s, job, cached_object);
    }
    object_facts_free(&object);
    free(fresh);
    free(cached_object);
    text_list_free(&sources);
    return status;
}

static uint32_t setup_flags(const subject *s, const build_request *request)
{
    const course *c = request->course;
    uint32_t flags = s->facts.checker == RETURNS_BOOL  ? SETUP_CHECKER_BOOL
                     : s->facts.checker == RETURNS_INT ? SETUP_CHECKER_INT
                                                       : 0;
    if (!s->own && c->interface == EDITION_CMU16)
        flags |= SETUP_BOOL_INIT;
    if (!s->is_variant && c->null_sbrk)
        flags |= SETUP_NULL_SBRK;
    if (!request->strict && !c->stock_rules)
        flags |= SETUP_OTHER_MEMORY;
    return flags;
}

static build_status build_source(subject *s, const build_request *request, char **why)
{
    struct stat status;
    if (!s->source || stat(s->source, &status) != 0 || status.st_size > SOURCE_MAX_BYTES) {
        *why = text_format("it cannot be read, or is larger than the limit of %s\n",
                           text_size(SOURCE_MAX_BYTES).text);
        return BUILD_FAILED;
    }
    s->tools = toolchain_get(request->course->compiler, request->bits);
    if (!s->tools->runner) {
        *why = text_copy(s->tools->problem);
        return BUILD_NO_TOOLCHAIN;
    }

    /* A wrong guess at what mm_init returns would compile, given the right header, and mislead. */
    const char *better = s->own ? NULL : rules_better_course(request->course, &s->facts);
    bool bool_init = request->course->interface == EDITION_CMU16;
    build_status outcome = BUILD_FAILED;
    if (better && bool_init != (s->facts.init == RETURNS_BOOL)) {
        *why = text_format("its mm_init returns %s\n", bool_init ? "int" : "bool");
    } else {
        compilation job = compilation_begin(s, request);
        outcome = build_runner(s, &job);
        char *fault = outcome == BUILD_FAILED ? known_good_in_place_of(s, request) : NULL;
        *why = fault ? fault : outcome == BUILD_FAILED ? text_copy(job.why) : NULL;
        outcome = fault ? BUILD_NO_TOOLCHAIN : outcome;
        compilation_end(&job);
    }
    if (outcome == BUILD_FAILED && better) {
        char *cause = *why;
        *why = text_format("it seems written for another course; try --course %s\nUnder %s, %s",
                           better, request->course->name, cause);
        free(cause);
    }
    return outcome;
}

bool subject_runs_linked(const subject *s, const course *c, unsigned bits)
{
    return s->kind == SUBJECT_LINKED && (bits == 0 || bits == DRIVER_BITS) &&
           c->alignment == ALIGNMENT && !c->compiler;
}

build_status subject_build(subject *s, const build_request *request, char **why)
{
    *why = NULL;
    free(s->executable);
    free(s->remark);
    free(s->breach);
    free(s->breach_source);
    s->executable = s->remark = s->breach = s->breach_source = NULL;
    s->penalty = 0;
    s->bits = s->kind == SUBJECT_PEER ? DRIVER_BITS : request->bits;
    s->confined = s->kind == SUBJECT_SOURCE && !s->own && !request->trust;
    s->setup_flags = s->kind == SUBJECT_PEER ? 0 : setup_flags(s, request);

    if (s->kind == SUBJECT_LINKED && !subject_runs_linked(s, request->course, request->bits)) {
        if (!s->source) {
            *why = text_copy("these settings need mm.c to be rebuilt; run make first");
            return BUILD_NO_TOOLCHAIN;
        }
        s->kind = SUBJECT_SOURCE;
    }
    if (s->kind == SUBJECT_SOURCE)
        return build_source(s, request, why);
    s->executable = text_copy(os_executable());
    s->lacks_free = !s->peer && !runner_linked_allocator().release;
    s->lacks_realloc = !s->peer && !runner_linked_allocator().resize;
    char *object_path = toolchain_linked_object();
    object_facts object = {0};
    if (s->source && object_inspect(object_path, &object) && request->strict)
        remind_of_rules(s, request, &object);
    s->setup_flags |= rules_holds_resources(&object) ? SETUP_ONE_REPLAY : 0;
    object_facts_free(&object);
    free(object_path);
    return BUILD_DONE;
}
