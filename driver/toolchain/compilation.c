#include "driver/toolchain/compilation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"

enum { SHOWN_LINES = 16, SHOWN_COLUMNS = 240, MAX_HEADERS = 1000 };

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
static void grant_headers(compilation *job, const char *folder)
{
    text_list headers = {0}, beside;
    find_headers(&headers, folder, folder, &job->subject->facts.includes);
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

static void find_helpers(compilation *job, const char *folder)
{
    const course *c = job->request->course;
    for (size_t i = 0; i < c->helper_sources.count; i++) {
        const char *name = c->helper_sources.items[i];
        char *path = c->include ? file_within(c->include, name) : NULL;
        path = path ? path : file_within(folder, name);
        if (path && !text_equal(path, job->subject->source))
            text_list_add(&job->helpers, path);
        free(path);
    }
    text_list_add_all(&job->readable, &job->helpers);
}

static void add_include(compilation *job, const char *folder)
{
    text_list_take(&job->command, text_format("-I%s", folder));
    text_list_add(&job->readable, folder);
}

static void add_course_interface(compilation *job)
{
    static const char *const CHECKER_TYPES[] = {NULL, "void", "int", "_Bool"};
    const course *c = job->request->course;
    const char *checker = CHECKER_TYPES[job->subject->facts.checker];
    text_list_take(&job->command, text_format("-DCOURSE_ALIGNMENT=%" PRIu64, c->alignment));
    if (c->interface != EDITION_CLASSIC)
        text_list_add(&job->command, "-DDRIVER");
    if (c->interface == EDITION_CMU14 && checker)
        text_list_take(&job->command, text_format("-DMM_CHECKHEAP_TYPE=%s", checker));
    if (c->interface == EDITION_CMU16)
        text_list_add(&job->command, "-Dmem_sbrk=mem_sbrk_wide");
    if (c->include)
        add_include(job, c->include);
    char *shared = home_path("courses/include");
    char *edition_folder = path_join(shared, c->interface == EDITION_CMU14 ? "cmu14" : "cmu16");
    if (c->interface != EDITION_CLASSIC)
        add_include(job, edition_folder);
    add_include(job, shared);
    free(edition_folder);
    free(shared);
}

static void prepare_command(compilation *job)
{
    const subject *s = job->subject;
    const course *c = job->request->course;
    job->command = toolchain_allocator_command(s->tools,
                                               !s->own         ? c->cflags
                                               : s->is_variant ? NULL
                                                               : toolchain_linked_defines(),
                                               job->request->unoptimized);
    text_list_add(&job->command, "-w"); /* only errors are shown, so let no warning bury them */
    char *folder = path_folder(s->source);
    if (s->own) {
        text_list_add(&job->command, "-UALIGNMENT");
        text_list_take(&job->command, text_format("-DALIGNMENT=%" PRIu64, c->alignment));
    } else {
        add_course_interface(job);
        find_helpers(job, folder);
    }
    text_list_take(&job->command, text_format("-I%s", home_folder()));

    grant_headers(job, folder);
    text_list_add(&job->readable, s->source);
    text_list_add(&job->readable, s->tools->runner);
    text_list_take(&job->readable, home_path("mm.h"));
    text_list_take(&job->readable, home_path("memlib.h"));
    text_list_take(&job->readable, home_path("config.h"));
    text_list_add_all(&job->readable, &s->tools->system_paths);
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

static char *describe_failure(const compilation *job, tool_outcome outcome)
{
    if (job->utf16)
        return text_format(
            "it does not compile: %s is saved as UTF-16, which compilers cannot read; "
            "save it as UTF-8\n",
            path_name(job->utf16));
    char *folder = path_folder(job->subject->source), *rest = outcome.output;
    bool denied = job->subject->confined && strstr(outcome.output, "Permission denied");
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
    if (outcome.timed_out)
        fprintf(out, "The compiler was blocked for %d s.\n", TOOL_BLOCKED_SECONDS);
    else if (shown == 0)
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

static bool run(compilation *job, char *const *words)
{
    bool limited = job->subject->confined && os_can_limit_files();
    tool_outcome outcome =
        tool_run(&(tool_call){words, job->scratch, limited ? job->readable.items : NULL});
    if (!outcome.succeeded && strstr(outcome.output, "No space left on device") &&
        is_full(job->scratch))
        fatal("cannot build in %s: No space left on device", job->scratch);
    if (outcome.timed_out && limited) /* a source can reach nothing that would block it */
        fatal("the compiler was blocked for %d s, so this machine is not working as it should",
              TOOL_BLOCKED_SECONDS);
    free(job->why);
    job->why = outcome.succeeded ? NULL : describe_failure(job, outcome);
    free(outcome.output);
    return outcome.succeeded;
}

compilation compilation_begin(const subject *s, const build_request *request)
{
    compilation job = {.subject = s, .request = request, .scratch = scratch_make()};
    job.utf16 = s->facts.is_utf16 ? text_copy(s->source) : NULL;
    prepare_command(&job);
    return job;
}

void compilation_end(compilation *job)
{
    scratch_remove(job->scratch);
    text_list_free(&job->command);
    text_list_free(&job->readable);
    text_list_free(&job->helpers);
    free(job->utf16);
    free(job->why);
}

uint64_t compilation_key(const compilation *job)
{
    uint64_t key = job->subject->tools->identity + job->subject->confined;
    for (size_t i = 0; i < job->command.count; i++)
        key = text_hash(key, job->command.items[i], strlen(job->command.items[i]) + 1);
    return key;
}

bool compilation_run(compilation *job, const char *options, const text_list *sources)
{
    text_list words = {0};
    text_list_add_all(&words, &job->command);
    text_list_add_words(&words, options);
    text_list_add(&words, "-xc");
    text_list_add_all(&words, sources);
    bool succeeded = run(job, words.items);
    text_list_free(&words);
    return succeeded;
}

bool compilation_link(compilation *job)
{
    text_list words = {0};
    text_list_add_all(&words, &job->subject->tools->command);
    text_list_add(&words, "mm.o");
    text_list_add(&words, job->subject->tools->runner);
    text_list_add_words(&words, "-lm -Wl,-z,now -o runner");
    bool succeeded = run(job, words.items);
    text_list_free(&words);
    return succeeded;
}

char *compilation_text(compilation *job, const char *options, const char *source, size_t *length)
{
    char *all = text_format("%s -o mm.txt", options), *path = path_join(job->scratch, "mm.txt");
    char *text = NULL;
    if (compilation_run(job, all, &(text_list){(char *[]){(char *)source, NULL}, 1}) &&
        !(text = file_read(path, (size_t)TOOL_FILE_MB << 20, length)))
        fatal_errno("cannot read %s", path);
    free(path);
    free(all);
    return text;
}
