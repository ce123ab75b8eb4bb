/* Builds a source file into a runner: preprocess (for the cache's key), compile, inspect, link. */
#include "driver/allocator/build.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/allocator/hidden_work.h"
#include "driver/allocator/known_good.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/toolchain/symbolize.h"

static const char EXPOSED_SOURCE[] = "exposed.i";

/* Whether preprocessed text has lines from a file with this stem and ending. */
static bool has_lines_from(const char *text, const char *path, char ending)
{
    const char *name = path_name(path);
    char *marker = text_format("/%.*s%c\" 1", (int)strlen(name) - 1, name, ending);
    bool found = strstr(text, marker) != NULL;
    free(marker);
    return found;
}

static void expose_checkers(const build *b, char *text, own_checker checkers[OWN_CHECKER_COUNT])
{
    checkers[OWN_CHECKHEAP] = own_checker_expose(text, b->interface->functions[CALL_CHECK]);
    if (b->interface->adapter != ADAPTER_SEGMENT) /* whose functions are not named mm_ */
        checkers[OWN_MM_CHECK] = own_checker_expose(text, "mm_check");
}

/* The preprocessed source, with no checker static, is compiled in the source's place. */
static void save_exposed(const build *b, const compilation *job, char *text, size_t length)
{
    expose_checkers(b, text, (own_checker[OWN_CHECKER_COUNT]){{0}});
    char *path = path_join(job->scratch, EXPOSED_SOURCE);
    FILE *out = fopen(path, "w");
    if (!out || fwrite(text, 1, length, out) != length || fclose(out) != 0)
        fatal_errno("cannot write %s", path);
    free(path);
}

/*
 * Lists the sources: its own, and each helper whose header is included, directly or not. Their
 * preprocessed text covers every header; .incbin escapes it, but only in its own source.
 */
static bool preprocess(build *b, compilation *job, text_list *sources, uint64_t *key)
{
    *key = compilation_key(job);
    text_list_add(sources, job->source);
    for (size_t i = 0, length; i < sources->count; i++) {
        char *text = compilation_text(job, "-E -fno-working-directory", sources->items[i], &length);
        if (!text)
            return false;
        if (i == 0 && b->exposes_checkers)
            save_exposed(b, job, text, length);
        *key = text_hash(*key, text, length);
        if (b->request.mode == BUILD_COUNTED && !b->hidden_work)
            b->hidden_work = hidden_work_in_text(job, sources->items[i], text);
        for (char **helper = job->helpers.items; helper && *helper; helper++)
            if (has_lines_from(text, *helper, 'h') && !has_lines_from(text, *helper, 'c') &&
                !text_list_has(sources, *helper))
                text_list_add(sources, *helper);
        free(text);
    }
    if (b->exposes_checkers) {
        free(sources->items[0]);
        sources->items[0] = text_copy(EXPOSED_SOURCE);
    }
    return true;
}

/* `job` is NULL for the copy that is linked in. */
static void apply_rules(build *b, compilation *job, const object_facts *object)
{
    const course *c = b->request.course;
    const allocator *a = b->request.allocator;
    rule_breach lenient = rules_of_course(c, &a->facts, object, false);
    b->breaks_stock_rules = c->stock_rules && rule_breach_is_fatal(&lenient);
    free(lenient.deed);
    if (b->request.strict || c->stock_rules)
        b->breach = rules_of_course(c, &a->facts, object, b->request.strict);
    if (b->breach.site.line)
        b->breach.site.file = text_copy(path_name(a->source));
    else if (b->breach.callee && job && b->request.mode == BUILD_SCORED)
        b->breach.site = call_site_find(job, b->breach.callee);
    b->breach.callee = NULL; /* it belongs to the object */
    if (rule_breach_is_fatal(&b->breach))
        b->setup_flags |= SETUP_OTHER_MEMORY; /* so that the traces show more than this again */
}

static build_status inspect(build *b, compilation *job, const object_facts *object)
{
    for (int call = 0; call < CALL_KINDS; call++)
        b->lacks[call] = !text_list_has(&object->exports, b->interface->functions[call]);
    if (b->lacks[CALL_INIT] || b->lacks[CALL_MALLOC]) {
        b->why =
            text_format("it does not link: it does not define %s\n",
                        b->interface->functions[b->lacks[CALL_INIT] ? CALL_INIT : CALL_MALLOC]);
        return BUILD_FAILED;
    }
    b->has_calloc = b->interface->renames_malloc && text_list_has(&object->exports, "mm_calloc");
    if (b->lacks[CALL_REALLOC] && b->request.course->optional_realloc) {
        b->lacks[CALL_REALLOC] = false;
        b->setup_flags |= SETUP_SPARE_REALLOC;
    }
    b->setup_flags |= rules_holds_resources(object) ? SETUP_ONE_REPLAY : 0;
    if (b->request.mode == BUILD_COUNTED && !b->hidden_work)
        b->hidden_work = hidden_work_in_object(object, &b->tools->runner_facts);
    if (b->request.allocator->trust == TRUST_FULL || build_is_instrumented(b->request.mode))
        return BUILD_DONE;
    if (job && (b->breach.deed = rules_protect_runner(object, &b->tools->runner_facts)))
        return BUILD_UNSAFE;
    if (!b->exposes_checkers)
        apply_rules(b, job, object);
    return BUILD_DONE;
}

/* Under another name, its own memcpy serves it alone. Returns whether it must be built again. */
static bool rename_own_versions(compilation *job, const object_facts *object)
{
    text_list names = rules_own_versions(object);
    size_t before = job->command.count;
    for (size_t i = 0; i < names.count; i++) {
        char *flag = text_format("-D%s=mm_own_%s", names.items[i], names.items[i]);
        if (!text_list_has(&job->command, flag))
            text_list_add(&job->command, flag);
        free(flag);
    }
    text_list_free(&names);
    return job->command.count > before;
}

static build_status link_and_store(const build *b, compilation *job, const char *cached_object)
{
    if (!compilation_link(job))
        return BUILD_FAILED;
    char *object = path_join(job->scratch, "mm.o"), *linked = path_join(job->scratch, "runner");
    symbolize_keep_lines(linked, b->executable);
    toolchain_store(object, cached_object);
    toolchain_store(linked, b->executable);
    free(linked);
    free(object);
    return BUILD_DONE;
}

static build_status build_runner(build *b, compilation *job)
{
    uint64_t key;
    text_list sources = {0};
    bool preprocessed = preprocess(b, job, &sources, &key);
    char *cached_object = toolchain_cached(key, ".o"), *fresh = path_join(job->scratch, "mm.o");
    free(b->executable);
    b->executable = toolchain_cached(key, "");
    bool cached = path_is_file(cached_object) && path_is_file(b->executable);
    const char *options = sources.count > 1 ? "-r -nostdlib -o mm.o" : "-c -o mm.o";

    build_status status = BUILD_FAILED;
    object_facts object = {0};
    if (preprocessed && (cached || compilation_run(job, options, &sources))) {
        if (!object_inspect(cached ? cached_object : fresh, &object))
            job->why = text_copy("it does not compile to an object file that can be read\n");
        else if (b->request.allocator->trust != TRUST_FULL && rename_own_versions(job, &object))
            status = build_runner(b, job);
        else if ((status = inspect(b, job, &object)) == BUILD_DONE && !cached)
            status = link_and_store(b, job, cached_object);
    }
    object_facts_free(&object);
    free(fresh);
    free(cached_object);
    text_list_free(&sources);
    return status;
}

static void build_source(build *b)
{
    const allocator *a = b->request.allocator;
    const course *c = b->request.course;
    struct stat status;
    if (!a->source || stat(a->source, &status) != 0 || status.st_size > SOURCE_MAX_BYTES) {
        b->why = text_format("it cannot be read, or is larger than the limit of %s\n",
                             text_size(SOURCE_MAX_BYTES).text);
        return;
    }
    b->tools = toolchain_get(allocator_compiler(a, c), b->request.bits);
    char *fault = text_copy(b->tools->problem);

    /* A wrong guess at what mm_init returns would compile, given the right header, and mislead. */
    const char *better = allocator_better_course(a, c);
    if (!fault && better && a->facts.init != b->interface->init_returns &&
        a->facts.functions == b->interface->functions) {
        b->why = text_format("its %s returns %s\n", b->interface->functions[CALL_INIT],
                             a->facts.init == RETURNS_BOOL ? "bool" : "int");
    } else if (!fault) {
        compilation job = build_recipe(&b->request);
        b->status = build_runner(b, &job);
        if (b->status == BUILD_FAILED && !b->why) {
            b->why = text_copy(job.why);
            fault = known_good_in_place_of(&b->request);
        }
        compilation_end(&job);
    }
    char *cause = b->why;
    if (fault) {
        b->status = BUILD_IMPOSSIBLE;
        b->why = fault;
    } else if (cause && better) {
        b->why = text_format("it seems written for another course; try --course %s\nUnder %s, %s",
                             better, c->name, cause);
    }
    if (b->why != cause)
        free(cause);
}

/* What a sanitizer or a profiler adds to the object would break every rule. */
static void adopt_linked(build *b)
{
    char *path = home_path(toolchain_linked().object);
    object_facts object = {0};
    if (toolchain_linked().tool <= LINKED_DEBUG && object_inspect(path, &object))
        b->status = inspect(b, NULL, &object);
    object_facts_free(&object);
    free(path);
}

/* The compiler adds a constructor and data of its own, so the rules judge the plain build. */
static build build_instrumented(const build_request *request)
{
    build_request plain = *request;
    plain.mode = request->mode == BUILD_TRACED ? BUILD_DEBUG : BUILD_SCORED;
    build b = build_make(&plain);
    b.request = *request;
    if (b.status == BUILD_DONE) {
        compilation job = build_recipe(request);
        b.status = build_runner(&b, &job);
        b.why = b.status == BUILD_FAILED && !b.why ? text_copy(job.why) : b.why;
        compilation_end(&job);
    }
    return b;
}

/* A second build, because a checker that nothing calls is no part of what the rules judge. */
static void build_exposed(build *b, compilation *job)
{
    build exposed = *b;
    exposed.exposes_checkers = true;
    exposed.executable = exposed.why = exposed.breach.deed = NULL;
    if (build_runner(&exposed, job) == BUILD_DONE) {
        free(b->executable);
        b->executable = text_copy(exposed.executable);
        b->exposes_checkers = true;
        for (own_checker *c = b->checkers; c < b->checkers + OWN_CHECKER_COUNT; c++)
            c->state = c->state == OWN_HIDDEN ? OWN_CALLED : c->state;
    }
    free(exposed.executable);
    free(exposed.why);
    free(exposed.breach.deed);
}

/* `job` is NULL for the copy that is linked in. */
static void find_checkers(build *b, compilation *job)
{
    const allocator *a = b->request.allocator;
    char *text = job         ? compilation_text(job, "-E", a->source, NULL)
                 : a->source ? file_read(a->source, SOURCE_MAX_BYTES, NULL)
                             : NULL;
    expose_checkers(b, text ? text : (char[]){""}, b->checkers);
    free(text);

    /* The interface's checker is called if it is exported, however it is defined. */
    own_checker *first = &b->checkers[OWN_CHECKHEAP];
    if (first->state == OWN_ABSENT)
        first->returns = a->facts.checker;
    if (!b->lacks[CALL_CHECK] && (job || first->state != OWN_HIDDEN))
        first->state = OWN_CALLED;
    if (job && (first->state == OWN_HIDDEN || b->checkers[OWN_MM_CHECK].state == OWN_HIDDEN))
        build_exposed(b, job);
    b->setup_flags = own_checker_flags(b->setup_flags, b->checkers);
}

static build build_plain(const build_request *request)
{
    const allocator *a = request->allocator;
    const course *c = request->course;
    build b = {*request, BUILD_FAILED, .interface = allocator_interface_under(a, c)};
    b.setup_flags = (a->facts.checker == RETURNS_BOOL ? SETUP_CHECKER_BOOL : 0) |
                    (a->facts.checker == RETURNS_INT ? SETUP_CHECKER_INT : 0) |
                    (a->origin != ORIGIN_VARIANT && c->null_sbrk ? SETUP_NULL_SBRK : 0);
    if (!a->peer && request->mode != BUILD_LINKED) {
        build_source(&b);
        return b;
    }
    b.status = BUILD_DONE;
    b.request.bits = DRIVER_BITS;
    b.executable = text_copy(os_executable());
    if (!a->peer)
        adopt_linked(&b);
    return b;
}

build build_make(const build_request *request)
{
    if (build_is_instrumented(request->mode))
        return build_instrumented(request);
    build b = build_plain(request);
    if (!request->with_checkers || b.status != BUILD_DONE || request->allocator->peer)
        return b;
    if (request->mode == BUILD_LINKED) {
        find_checkers(&b, NULL);
    } else {
        compilation job = build_recipe(request);
        find_checkers(&b, &job);
        compilation_end(&job);
    }
    return b;
}

void build_free(build *b)
{
    free(b->why);
    free(b->hidden_work);
    free(b->executable);
    free(b->breach.deed);
    free(b->breach.site.file);
    *b = (build){0};
}

bool build_can_link(const build_request *request)
{
    const allocator *a = request->allocator;
    const course *c = request->course;
    if (a->origin != ORIGIN_LAB || request->bits != DRIVER_BITS || c->compiler ||
        a->defines.count > 0 || a->include_folders.count > 0 ||
        (c->alignment != toolchain_linked().alignment &&
         text_list_has(&a->facts.includes, "config.h")) ||
        !text_equal(allocator_interface_under(a, c)->name, toolchain_linked().interface))
        return false;
    char *path = home_path(toolchain_linked().source);
    char *then = file_read(path, SOURCE_MAX_BYTES, NULL);
    char *now = a->source ? file_read(a->source, SOURCE_MAX_BYTES, NULL) : NULL;
    bool current = !then || text_equal(then, now); /* an installation has no copy */
    free(now);
    free(then);
    free(path);
    return current;
}

text_list build_readable(const build *b)
{
    text_list paths = {0};
    if (b->request.allocator->trust == TRUST_NONE && os_can_limit_files()) {
        text_list_add(&paths, b->executable);
        text_list_add_all(&paths, &b->tools->system_paths);
    }
    return paths;
}
