#include "driver/allocator/known_good.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"

/* It suits every interface, and ends as soon as it is loaded. */
static const char KNOWN_GOOD[] =
    "#include <assert.h>\n"
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include <unistd.h>\n"
    "int mm_init(void) { return 0; }\n"
    "void *mm_malloc(size_t size) { return NULL; }\n"
    "__attribute__((constructor)) static void go(void) { _exit(0); }\n";

static char *refused_among(const compilation *job, const text_list *readable)
{
    const char *path =
        job->confined && os_can_limit_files() ? os_wrongly_refused(readable->items) : NULL;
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
    char *built = path_join(job->scratch, "runner");
    char *cached = toolchain_cached(compilation_key(job), ".known-good");
    toolchain_store(built, cached);
    text_list readable = {0};
    text_list_add(&readable, cached);
    text_list_add_all(&readable, &job->tools->system_paths);
    bool limited = job->confined && os_can_limit_files();
    tool_outcome outcome =
        tool_run(&(tool_call){(char *[]){cached, NULL}, NULL, limited ? readable.items : NULL});
    char *fault = outcome.succeeded ? NULL : refused_among(job, &readable);
    if (!outcome.succeeded && !fault)
        fault = text_format("%s builds %u-bit programs, but this machine does not run them from %s",
                            job->tools->name, job->tools->bits, home_cache());
    free(outcome.output);
    text_list_free(&readable);
    free(cached);
    free(built);
    return fault;
}

static char *build_and_run(const build_request *request)
{
    compilation job = build_recipe(request);
    char *fault = refused_among(&job, &job.readable);
    if (!fault &&
        compilation_run(&job, "-c -o mm.o",
                        &(text_list){(char *[]){request->allocator->source, NULL}, 1}) &&
        compilation_link(&job))
        fault = run_built(&job);
    else if (!fault)
        fault = text_format("%s fails on a known-good file at %u bits%s: %.*s", job.tools->name,
                            job.tools->bits, job.confined ? ", confined as a submission is" : "",
                            (int)strcspn(job.why, "\n"), job.why);
    compilation_end(&job);
    return fault;
}

/* Takes `folder` over, and removes it. */
static char *try_in(char *folder, build_request request, allocator_origin origin,
                    allocator_trust trust)
{
    allocator good = {origin, trust, .source = path_join(folder, "mm.c")};
    request.allocator = &good;
    output_file file;
    fputs(KNOWN_GOOD, output_begin(&file, good.source));
    output_commit(&file);
    char *fault = build_and_run(&request);
    allocator_free(&good);
    scratch_remove(folder);
    return fault;
}

char *known_good_submit(const build_request *request, const char *folder)
{
    const toolchain *tools =
        toolchain_get(allocator_compiler(NULL, request->course), request->bits);
    if (!tools->runner)
        return text_copy(tools->problem);
    char *place = path_join(folder, ".known-good-XXXXXX");
    if (!mkdtemp(place))
        fatal_errno("cannot write to %s", folder);
    cleanup_add_path(place);
    return try_in(place, *request, ORIGIN_FILE, TRUST_NONE);
}

char *known_good_in_place_of(const build_request *failed)
{
    compilation job = build_recipe(failed);
    char *fault = refused_among(&job, &job.readable);
    compilation_end(&job);
    const allocator *a = failed->allocator;
    return fault ? fault : try_in(scratch_make(), *failed, a->origin, a->trust);
}
