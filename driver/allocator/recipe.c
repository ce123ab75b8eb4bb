/* How an allocator is compiled for a course: the flags, the headers, and the helper sources. */
#include "driver/allocator/build.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/files.h"
#include "driver/os/home.h"

enum { MAX_HEADERS = 1000 };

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
static void grant_headers(compilation *job, const source_facts *source, const char *folder)
{
    job->utf16 = source->is_utf16 ? text_copy(job->source) : NULL;
    text_list headers = {0}, beside;
    find_headers(&headers, folder, folder, &source->includes);
    off_t scanned = 0;
    for (size_t i = 0; i < headers.count; i++) {
        struct stat info;
        if (stat(headers.items[i], &info) != 0 || (scanned += info.st_size) > SOURCE_MAX_BYTES)
            break;
        source_facts facts;
        char *from = path_folder(headers.items[i]);
        if (source_scan(headers.items[i], &facts))
            find_headers(&headers, folder, from, &facts.includes);
        if (facts.is_utf16 && !job->utf16)
            job->utf16 = text_copy(headers.items[i]);
        source_facts_free(&facts);
        free(from);
    }
    folder_list(folder, &beside);
    find_headers(&headers, folder, folder, &beside);
    text_list_add_all(&job->readable, &headers);
    text_list_free(&beside);
    text_list_free(&headers);
}

static void find_helpers(compilation *job, const course *c, const char *folder)
{
    for (size_t i = 0; i < c->helper_sources.count; i++) {
        const char *name = c->helper_sources.items[i];
        char *path = c->include ? file_within(c->include, name) : NULL;
        path = path ? path : file_within(folder, name);
        if (path && !text_equal(path, job->source))
            text_list_add(&job->helpers, path);
        free(path);
    }
    text_list_add_all(&job->readable, &job->helpers);
}

/* One of a course's hand-ins may include another. */
static void grant_handins(compilation *job, const source_facts *source, const course *c,
                          const char *folder)
{
    for (char *const *name = c->handin.items; name && *name; name++) {
        char *path = text_list_has(&source->includes, *name) ? file_within(folder, *name) : NULL;
        if (path)
            text_list_take(&job->readable, path);
    }
}

static void add_include(compilation *job, const char *folder)
{
    text_list_take(&job->command, text_format("-I%s", folder));
    text_list_add(&job->readable, folder);
}

static void add_interface(compilation *job, const build_request *request)
{
    static const char *const CHECKER_TYPES[] = {NULL, "void", "int", "_Bool"};
    const char *prelude = allocator_interface_under(request->allocator, request->course)->prelude;
    const char *checker = CHECKER_TYPES[request->allocator->facts.checker];
    char *shared = home_path("courses/include");
    add_include(job, shared);
    text_list_take(&job->command, text_format("-I%s", home_folder()));
    text_list_take(&job->command,
                   text_format("-DCOURSE_ALIGNMENT=%" PRIu64, request->course->alignment));
    if (checker)
        text_list_take(&job->command, text_format("-DMM_CHECKHEAP_TYPE=%s", checker));
    if (prelude) {
        text_list_add(&job->command, "-include");
        text_list_take(&job->command, path_join(shared, prelude));
    }
    text_list_take(&job->readable, home_path("mm.h"));
    text_list_take(&job->readable, home_path("memlib.h"));
    text_list_take(&job->readable, home_path("config.h"));
    free(shared);
}

/* No macro may tell the source that it is watched. clang's front end would refuse 32 bits. */
static void add_instruments(compilation *job, build_mode mode)
{
    text_list_add(&job->command, "-fno-sanitize=all");
    text_list_add_words(
        &job->command,
        job->tools->is_clang
            ? "-Xclang -fsanitize=thread -D__has_feature(x)=0 -mllvm "
              "-tsan-instrument-read-before-write -mllvm -tsan-instrument-atomics=0 "
              "-fsanitize-coverage=trace-pc,bb,no-prune -fno-sanitize-link-runtime"
            : "-fsanitize=thread -U__SANITIZE_THREAD__ -fsanitize-coverage=trace-pc");
    /* Fortified functions have no stand-ins. */
    text_list_add_words(&job->command, "-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=0");
#if defined(__x86_64__) || defined(__i386__)
    if (!job->tools->is_clang) /* or a long copy of a fixed size would be one unseen instruction */
        text_list_add(&job->command, "-mstringop-strategy=libcall");
#endif
    if (mode == BUILD_TRACED)
        text_list_add_words(&job->command, job->tools->is_clang
                                               ? "-fno-builtin -fsanitize=array-bounds"
                                               : "-fno-builtin -fsanitize=bounds");
    text_list_add(&job->command, "-include");
    text_list_take(&job->command, home_path("runner/redirect.h"));
    text_list_take(&job->readable, home_path("runner/redirect.h"));
}

compilation build_recipe(const build_request *request)
{
    const allocator *a = request->allocator;
    const course *c = request->course;
    bool of_course = allocator_is_of_course(a, c);
    compilation job = compilation_begin(toolchain_get(allocator_compiler(a, c), request->bits),
                                        a->source, a->trust == TRUST_NONE);
    job.command = toolchain_allocator_command(
        job.tools, of_course ? c->cflags : NULL, a->origin == ORIGIN_LAB,
        request->mode == BUILD_DEBUG || request->mode == BUILD_TRACED);
    job.link_flags = a->origin == ORIGIN_LAB ? toolchain_linked().link_flags : "";
    char *folder = path_folder(a->source);
    for (size_t i = 0; i < a->defines.count; i++)
        text_list_take(&job.command, text_format("-D%s", a->defines.items[i]));
    for (size_t i = 0; i < a->include_folders.count; i++)
        add_include(&job, a->include_folders.items[i]);
    if (of_course && c->include)
        add_include(&job, c->include);
    if (of_course) {
        find_helpers(&job, c, folder);
        grant_handins(&job, &a->facts, c, folder);
    }
    add_interface(&job, request);
    if (build_is_instrumented(request->mode))
        add_instruments(&job, request->mode);
    grant_headers(&job, &a->facts, folder);
    free(folder);
    return job;
}

static bool may_quote(const build_request *request, const char *real_path)
{
    const allocator *a = request->allocator;
    if (!a->source || a->trust != TRUST_NONE || text_equal(real_path, a->source))
        return a->source != NULL;
    compilation job = build_recipe(request);
    char *folder = path_folder(a->source);
    bool own = path_is_within(real_path, folder) && text_list_has(&job.readable, real_path);
    free(folder);
    compilation_end(&job);
    return own;
}

char *build_quote_line(const build_request *request, const char *path, unsigned line)
{
    char *real = realpath(path, NULL);
    char *text = real && may_quote(request, real) ? source_line(real, line) : NULL;
    free(real);
    return text;
}
