#include "driver/toolchain/compilation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"

enum { SHOWN_LINES = 16, SHOWN_COLUMNS = 240 };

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
    char *folder = path_folder(job->source), *rest = outcome.output;
    bool denied = job->confined && strstr(outcome.output, "Permission denied");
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
    bool limited = job->confined && os_can_limit_files();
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
    free(job->messages);
    job->messages = outcome.output;
    return outcome.succeeded;
}

compilation compilation_begin(const toolchain *tools, const char *source, bool confined)
{
    compilation job = {tools, source, confined, .scratch = scratch_make()};
    text_list_add(&job.readable, source);
    text_list_add(&job.readable, tools->runner);
    text_list_add_all(&job.readable, &tools->system_paths);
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
    free(job->messages);
}

uint64_t compilation_key(const compilation *job)
{
    uint64_t key = job->tools->identity + job->confined;
    key = text_hash(key, job->link_flags, strlen(job->link_flags));
    for (size_t i = 0; i < job->command.count; i++)
        key = text_hash(key, job->command.items[i], strlen(job->command.items[i]) + 1);
    return key;
}

bool compilation_run(compilation *job, const char *options, const text_list *sources)
{
    text_list words = {0};
    text_list_add_all(&words, &job->command);
    text_list_add_words(&words, options);
    for (char *const *source = sources->items; *source; source++) {
        text_list_add(&words, **source != '/' && text_ends(*source, ".i") ? "-xcpp-output" : "-xc");
        text_list_add(&words, *source);
    }
    bool succeeded = run(job, words.items);
    text_list_free(&words);
    return succeeded;
}

bool compilation_link(compilation *job)
{
    text_list words = {0};
    text_list_add_all(&words, &job->tools->command);
    text_list_add(&words, "mm.o");
    text_list_add(&words, job->tools->runner);
    text_list_add_words(&words, job->link_flags);
    text_list_add_words(&words, job->tools->link_flags);
    text_list_add_words(&words, "-o runner");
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
