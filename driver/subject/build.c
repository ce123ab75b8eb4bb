/* Builds a source file into a runner: preprocess (for the cache's key), compile, inspect, link. */
#include "driver/subject/subject.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "config.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"
#include "driver/subject/rules.h"
#include "runner/protocol.h"

enum { SHOWN_LINES = 16, SHOWN_COLUMNS = 240, MAX_HEADERS = 1000 };

typedef struct {
    subject *subject;
    const build_request *request;
    char *scratch;
    text_list compile;  /* the command, up to its input and output */
    text_list readable; /* all that the compiler may read, if the subject is confined */
    char **why;
} build;

/* Only a real file within `folder`: a link could lead anywhere. */
static char *file_within(const char *folder, const char *name)
{
    char *path = path_join(folder, name), *real = realpath(path, NULL);
    free(path);
    if (real && path_is_file(real) && path_is_within(real, folder))
        return real;
    free(real);
    return NULL;
}

/* Adds the headers within `folder` that these names mean in a file that lies in `from`. */
static void find_headers(text_list *found, const char *folder, const char *from,
                         const text_list *names)
{
    for (size_t i = 0; i < names->count && found->count < MAX_HEADERS; i++) {
        char *name = path_join(from + strlen(folder), names->items[i]);
        char *header = text_ends(name, ".h") ? file_within(folder, name) : NULL;
        if (header && text_ends(header, ".h") && !text_list_has(found, header))
            text_list_add(found, header);
        free(header);
        free(name);
    }
}

/* The headers that the source includes, directly or not, and then the others beside it. */
static void grant_headers(build *b, const char *folder)
{
    text_list headers = {0}, beside;
    find_headers(&headers, folder, folder, &b->subject->facts.includes);
    off_t scanned = 0;
    for (size_t i = 0; i < headers.count; i++) {
        struct stat info;
        if (stat(headers.items[i], &info) != 0 || (scanned += info.st_size) > SOURCE_MAX_BYTES)
            break;
        source_facts facts;
        char *from = path_folder(headers.items[i]);
        if (source_scan(headers.items[i], &facts))
            find_headers(&headers, folder, from, &facts.includes);
        source_facts_free(&facts);
        free(from);
    }
    folder_list(folder, &beside);
    find_headers(&headers, folder, folder, &beside);
    text_list_add_all(&b->readable, &headers);
    text_list_free(&beside);
    text_list_free(&headers);
}

/* Compiling NAME.c into the same unit spares a second object to inspect and link. */
static void add_helper_sources(build *b, const char *folder)
{
    const course *c = b->request->course;
    for (size_t i = 0; i < c->helper_sources.count; i++) {
        const char *name = c->helper_sources.items[i];
        char *header = text_format("%.*sh", (int)strlen(name) - 1, name);
        char *path = c->include ? file_within(c->include, name) : NULL;
        path = path ? path : file_within(folder, name);
        if (path && text_list_has(&b->subject->facts.includes, header)) {
            text_list_add(&b->compile, "-include");
            text_list_add(&b->compile, path);
            text_list_add(&b->readable, path);
        }
        free(path);
        free(header);
    }
}

static void add_include(build *b, const char *folder)
{
    text_list_take(&b->compile, text_format("-I%s", folder));
    text_list_add(&b->readable, folder);
}

static void add_course_interface(build *b)
{
    static const char *const CHECKER_TYPES[] = {NULL, "void", "int", "_Bool"};
    const course *c = b->request->course;
    const char *checker = CHECKER_TYPES[b->subject->facts.checker];
    text_list_take(&b->compile, text_format("-DCOURSE_ALIGNMENT=%" PRIu64, c->alignment));
    if (c->interface != EDITION_CLASSIC)
        text_list_add(&b->compile, "-DDRIVER");
    if (c->interface == EDITION_CMU14 && checker)
        text_list_take(&b->compile, text_format("-DMM_CHECKHEAP_TYPE=%s", checker));
    if (c->interface == EDITION_CMU16)
        text_list_add(&b->compile, "-Dmem_sbrk=mem_sbrk_wide");
    if (c->include)
        add_include(b, c->include);
    char *shared = home_path("courses/include");
    char *edition_folder = path_join(shared, c->interface == EDITION_CMU14 ? "cmu14" : "cmu16");
    if (c->interface != EDITION_CLASSIC)
        add_include(b, edition_folder);
    add_include(b, shared);
    free(edition_folder);
    free(shared);
}

static void prepare_command(build *b)
{
    const subject *s = b->subject;
    const course *c = b->request->course;
    b->compile = toolchain_allocator_command(s->tools,
                                             !s->own         ? c->cflags
                                             : s->is_variant ? NULL
                                                             : toolchain_linked_defines(),
                                             b->request->unoptimized);
    text_list_add(&b->compile, "-w"); /* only errors are shown, so let no warning bury them */
    char *folder = path_folder(s->source);
    if (s->own) {
        text_list_add(&b->compile, "-UALIGNMENT");
        text_list_take(&b->compile, text_format("-DALIGNMENT=%" PRIu64, c->alignment));
    } else {
        add_course_interface(b);
        add_helper_sources(b, folder);
    }
    text_list_take(&b->compile, text_format("-I%s", home_folder()));

    grant_headers(b, folder);
    text_list_add(&b->readable, s->source);
    text_list_add(&b->readable, s->tools->runner);
    text_list_take(&b->readable, home_path("mm.h"));
    text_list_take(&b->readable, home_path("memlib.h"));
    text_list_take(&b->readable, home_path("config.h"));
    text_list_add_all(&b->readable, &s->tools->system_paths);
    free(folder);
}

static bool reports_error(const char *line)
{
    return strstr(line, "error") || strstr(line, "Error") || strstr(line, "undefined reference") ||
           strstr(line, "multiple definition") || strstr(line, "out of memory");
}

/* Paths are cut down to names: the folder is long, and the same on every line. */
static void put_message_line(FILE *out, const char *line, const char *folder)
{
    const char *at = strstr(line, folder);
    size_t length = strlen(folder);
    if (at && at[length] == '/') {
        fprintf(out, "%.*s", (int)(at - line < SHOWN_COLUMNS ? at - line : SHOWN_COLUMNS), line);
        line = at + length + 1;
    }
    fprintf(out, "%.*s\n", SHOWN_COLUMNS, line);
}

static char *describe_failure(const build *b, tool_outcome outcome)
{
    char *folder = path_folder(b->subject->source), *rest = outcome.output;
    bool denied = b->subject->confined && strstr(outcome.output, "Permission denied");
    text_builder why;
    FILE *out = text_begin(&why);
    fputs(strstr(outcome.output, "undefined reference") ||
                  strstr(outcome.output, "multiple definition")
              ? "it does not link"
              : "it does not compile",
          out);
    int shown = 0;
    for (char *line; shown < SHOWN_LINES && (line = strsep(&rest, "\n"));) {
        if (!*line || (shown == 0 && !reports_error(line) && rest && reports_error(rest)))
            continue;
        fputs(shown++ == 0 ? ": " : "", out);
        put_message_line(out, line, folder);
    }
    fputs(shown == 0 ? "\n" : "", out);
    if (outcome.timed_out || shown == 0)
        fprintf(out, "The compiler may use %d s and %d MB.\n", TOOL_CPU_SECONDS, TOOL_MEMORY_MB);
    if (denied)
        fputs("A submission may read only the headers beside it. For your own code, add --trust.\n",
              out);
    free(folder);
    return text_finish(&why);
}

/* A source file can put any words into the compiler's mouth, so ask the disk as well. */
static bool is_full(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 &&
           (uint64_t)disk.f_bavail * disk.f_frsize < (uint64_t)TOOL_FILE_MB << 20;
}

/* Runs the compiler on `arguments`, a list that ends with NULL. */
static bool run_step(build *b, const text_list *command, const char *const *arguments)
{
    text_list words = {0};
    text_list_add_all(&words, command);
    for (; *arguments; arguments++)
        text_list_add(&words, *arguments);
    bool limited = b->subject->confined && os_can_limit_files();
    tool_outcome outcome =
        tool_run(&(tool_call){words.items, b->scratch, limited ? b->readable.items : NULL});
    if (!outcome.succeeded && strstr(outcome.output, "No space left on device") &&
        is_full(b->scratch))
        fatal("cannot build in %s: No space left on device", b->scratch);
    if (!outcome.succeeded)
        *b->why = describe_failure(b, outcome);
    free(outcome.output);
    text_list_free(&words);
    return outcome.succeeded;
}

/* The preprocessed text covers every header; .incbin escapes it, but only in its own source. */
static bool compute_key(build *b, uint64_t *key)
{
    if (!run_step(b, &b->compile,
                  (const char *[]){"-E", "-fno-working-directory", "-xc", b->subject->source, "-o",
                                   "mm.i", NULL}))
        return false;
    size_t length;
    char *path = path_join(b->scratch, "mm.i");
    char *text = file_read(path, (size_t)TOOL_FILE_MB << 20, &length);
    if (!text)
        fatal_errno("cannot read %s", path);
    *key = text_hash(b->subject->tools->identity + b->subject->confined, text, length);
    for (size_t i = 0; i < b->compile.count; i++)
        *key = text_hash(*key, b->compile.items[i], strlen(b->compile.items[i]) + 1);
    free(text);
    free(path);
    return true;
}

static char *missing_function(const object_facts *object)
{
    static const char *const NEEDED[] = {"mm_init", "mm_malloc", "mm_free", "mm_realloc", NULL};
    for (const char *const *name = NEEDED; *name; name++)
        if (!text_list_has(&object->exports, *name))
            return text_format("it does not link: it does not define %s\n", *name);
    return NULL;
}

/* The lab's own mm.c is not held to the rules, but whoever wrote it may be about to hand it in. */
static char *rule_reminder(const subject *s, const course *c, const object_facts *object)
{
    double penalty;
    char *breach = rules_of_course(c, &s->facts, object, true, &penalty);
    char *reminder =
        breach ? text_format("as a submission, mm.c would break a rule: %s", breach) : NULL;
    free(breach);
    return reminder;
}

static build_status inspect(build *b, const char *object_path)
{
    subject *s = b->subject;
    const course *c = b->request->course;
    object_facts object;
    *b->why = object_inspect(object_path, &object)
                  ? missing_function(&object)
                  : text_copy("it does not compile to an object file that can be read\n");
    build_status status = *b->why ? BUILD_FAILED : BUILD_DONE;
    if (status == BUILD_DONE && s->confined) {
        char *breach = rules_protect_runner(&object, &s->tools->runner_facts);
        if (!breach && (b->request->strict || c->stock_rules))
            breach = rules_of_course(c, &s->facts, &object, b->request->strict, &s->penalty);
        if (breach && s->penalty > 0) {
            s->remark = text_format("%.1f points are deducted: %s", s->penalty, breach);
        } else if (breach) {
            *b->why = text_format("it breaks a rule: %s\n", breach);
            status = BUILD_BROKE_RULE;
        }
        free(breach);
    }
    if (status == BUILD_DONE && !s->choice && b->request->strict)
        s->remark = rule_reminder(s, c, &object);
    object_facts_free(&object);
    return status;
}

static build_status build_runner(build *b)
{
    subject *s = b->subject;
    uint64_t key;
    if (!compute_key(b, &key))
        return BUILD_FAILED;
    char *cached_object = toolchain_cached(key, ".o"), *object = path_join(b->scratch, "mm.o");
    char *linked = path_join(b->scratch, "runner");
    s->executable = toolchain_cached(key, "");

    build_status status = BUILD_FAILED;
    if (path_is_file(cached_object) && path_is_file(s->executable)) {
        status = inspect(b, cached_object);
    } else if (run_step(b, &b->compile,
                        (const char *[]){"-c", "-xc", s->source, "-o", "mm.o", NULL}) &&
               (status = inspect(b, object)) == BUILD_DONE) {
        if (run_step(b, &s->tools->command,
                     (const char *[]){"mm.o", s->tools->runner, "-lm", "-o", "runner", NULL})) {
            toolchain_store(object, cached_object);
            toolchain_store(linked, s->executable);
        } else {
            status = BUILD_FAILED;
        }
    }
    free(linked);
    free(object);
    free(cached_object);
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
        build b = {.subject = s, .request = request, .scratch = scratch_make(), .why = why};
        prepare_command(&b);
        outcome = build_runner(&b);
        text_list_free(&b.compile);
        text_list_free(&b.readable);
        scratch_remove(b.scratch);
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
    s->executable = s->remark = NULL;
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
    char *object_path = toolchain_linked_object();
    object_facts object = {0};
    if (s->source && request->strict && object_inspect(object_path, &object))
        s->remark = rule_reminder(s, request->course, &object);
    object_facts_free(&object);
    free(object_path);
    return BUILD_DONE;
}
