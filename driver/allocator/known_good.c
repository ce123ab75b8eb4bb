#include "driver/allocator/known_good.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"
#include "driver/toolchain/compilation.h"

/* It suits every interface, and ends as soon as it is loaded. */
static const char KNOWN_GOOD[] =
    "#include <assert.h>\n"
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include <unistd.h>\n"
    "int mm_init(void) { return 0; }\n"
    "void *mm_malloc(size_t size) { return NULL; }\n"
    "__attribute__((constructor)) static void go(void) { _exit(0); }\n";

static char *refused_among(const subject *s, const text_list *readable)
{
    const char *path =
        s->confined && os_can_limit_files() ? os_wrongly_refused(readable->items) : NULL;
    if (!path)
        return NULL;
    return text_format("Landlock does not work on the filesystem that holds %s, as happens under "
                       "/mnt/c in WSL and in Docker Desktop's shared folders. Move it to a Linux "
                       "filesystem, or add --trust (to grade, --unconfined)",
                       path);
}

/* Allocators are run from the cache, so this one is too. */
static char *run_built(const compilation *job)
{
    const subject *s = job->subject;
    char *built = path_join(job->scratch, "runner");
    char *cached = toolchain_cached(compilation_key(job), ".known-good");
    toolchain_store(built, cached);
    text_list readable = {0};
    text_list_add(&readable, cached);
    text_list_add_all(&readable, &s->tools->system_paths);
    bool limited = s->confined && os_can_limit_files();
    tool_outcome outcome =
        tool_run(&(tool_call){(char *[]){cached, NULL}, NULL, limited ? readable.items : NULL});
    char *fault = outcome.succeeded ? NULL : refused_among(s, &readable);
    if (!outcome.succeeded && !fault)
        fault = text_format("%s builds %u-bit programs, but this machine does not run them from %s",
                            s->tools->name, s->tools->bits, home_cache());
    free(outcome.output);
    text_list_free(&readable);
    free(cached);
    free(built);
    return fault;
}

static char *build_and_run(const subject *s, const build_request *request)
{
    compilation job = compilation_begin(s, request);
    char *fault = refused_among(s, &job.readable);
    if (!fault &&
        compilation_run(&job, "-c -o mm.o", &(text_list){(char *[]){s->source, NULL}, 1}) &&
        compilation_link(&job))
        fault = run_built(&job);
    else if (!fault)
        fault = text_format("%s fails on a known-good file at %u bits%s: %.*s", s->tools->name,
                            s->tools->bits, s->confined ? ", confined as a submission is" : "",
                            (int)strcspn(job.why, "\n"), job.why);
    compilation_end(&job);
    return fault;
}

/* Takes `folder` over, and removes it. */
static char *try_in(char *folder, const subject *like, const build_request *request)
{
    subject s = {.source = path_join(folder, "mm.c"),
                 .own = like->own,
                 .is_variant = like->is_variant,
                 .tools = like->tools,
                 .confined = like->confined};
    output_file file;
    fputs(KNOWN_GOOD, output_begin(&file, s.source));
    output_commit(&file);
    char *fault = build_and_run(&s, request);
    subject_free(&s);
    scratch_remove(folder);
    return fault;
}

char *known_good_submit(const build_request *request, const char *folder)
{
    subject like = {.tools = toolchain_get(request->course->compiler, request->bits),
                    .confined = true};
    if (!like.tools->runner)
        return text_copy(like.tools->problem);
    char *place = path_join(folder, ".known-good-XXXXXX");
    if (!mkdtemp(place))
        fatal_errno("cannot write to %s", folder);
    cleanup_add_path(place);
    return try_in(place, &like, request);
}

char *known_good_in_place_of(const subject *failed, const build_request *request)
{
    compilation job = compilation_begin(failed, request);
    char *fault = refused_among(failed, &job.readable);
    compilation_end(&job);
    return fault ? fault : try_in(scratch_make(), failed, request);
}
