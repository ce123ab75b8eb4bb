#include "driver/toolchain/toolchain.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "config.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"
#include "driver/toolchain/compiler_files.h"
#include "toolchain_defaults.h"

static const char CACHE_PREFIX[] = "built-";
enum { CACHE_DAYS = 14 };

#if defined(__x86_64__) || defined(__i386__)
static const char OTHER_SIZE_ADVICE[] = "install gcc-multilib (Fedora: glibc-devel.i686)";
#else
static const char OTHER_SIZE_ADVICE[] = "only x86 has them; docs/debugging.md shows a way around";
#endif

char *toolchain_cached(uint64_t key, const char *suffix)
{
    char *path = text_format("%s/%s%016" PRIx64 "%s", home_cache(), CACHE_PREFIX, key, suffix);
    utimensat(AT_FDCWD, path, NULL, 0);
    return path;
}

/* A compiler may be given as several words, or as one path with spaces in it. */
static text_list words_of(const char *compiler)
{
    text_list words = {0};
    (path_is_file(compiler) ? text_list_add : text_list_add_words)(&words, compiler);
    return words;
}

linked_copy toolchain_linked(void)
{
    return (linked_copy){MAKE_OBJ "/mm.o",
                         MAKE_OBJ "/linked.c",
                         MAKE_MM_INTERFACE,
                         MAKE_MM_LDFLAGS,
                         *MAKE_PROFILERS    ? LINKED_PROFILED
                         : *MAKE_SANITIZERS ? LINKED_SANITIZED
                         : *MAKE_IF_DEBUG   ? LINKED_DEBUG
                                            : LINKED_PLAIN,
                         *MAKE_COURSE_ALIGNMENT ? strtoul(MAKE_COURSE_ALIGNMENT, NULL, 10)
                                                : ALIGNMENT};
}

bool toolchain_is_installed(void)
{
    text_list words = words_of(MAKE_CC);
    char *compiler = words.count ? tool_find(words.items[0]) : NULL;
    bool installed = compiler != NULL;
    free(compiler);
    text_list_free(&words);
    return installed;
}

const char *toolchain_find(const char *name)
{
    enum { VERSION_LIMIT = 40 };
    static text_list known;
    for (int version = VERSION_LIMIT; version > 0; version--) {
        char *command = text_format(version == VERSION_LIMIT ? "%s" : "%s-%d", name, version);
        char *path = tool_find(command);
        bool installed = path != NULL;
        free(path);
        if (installed) {
            text_list_take(&known, command);
            return command;
        }
        free(command);
    }
    return NULL;
}

static void prune_cache(void)
{
    text_list names;
    folder_list(home_cache(), &names);
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_join(home_cache(), names.items[i]);
        struct stat status;
        if (text_starts(names.items[i], CACHE_PREFIX) && stat(path, &status) == 0 &&
            difftime(time(NULL), status.st_mtime) > (double)CACHE_DAYS * 86400)
            unlink(path);
        free(path);
    }
    text_list_free(&names);
}

void toolchain_store(const char *built, const char *cached)
{
    static bool pruned;
    if (!pruned)
        prune_cache();
    pruned = true;

    /* Landlock lets a child execute one inode, so a runner replaced under it would not start. */
    int lock = open(home_cache(), O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    if (!path_is_file(cached))
        file_copy(built, cached);
    close(lock);
}

static bool is_native(const toolchain *tools)
{
    return tools->bits == strtoul(MAKE_NATIVE_BITS, NULL, 10);
}

static text_list begin_command(const toolchain *tools)
{
    text_list words = {0};
    text_list_add_all(&words, &tools->command);
    text_list_add_words(&words, MAKE_OPTIMIZE_FLAGS);
    return words;
}

text_list toolchain_allocator_command(const toolchain *tools, const char *course_flags,
                                      bool as_made, bool unoptimized)
{
    text_list words = begin_command(tools);
    text_list_add_words(&words, MAKE_ALLOCATOR_FLAGS);
    text_list_add_words(&words, tools->permissive ? MAKE_PERMISSIVE_FLAG : "");
    text_list_add_words(&words, course_flags ? course_flags : "");
    size_t first = words.count;
    if (as_made)
        text_list_add_words(&words, MAKE_MM_CFLAGS);
    for (char **word = words.items + first; *word; word++) { /* make ran in the lab's folder */
        if (text_starts(*word, "-I") && (*word)[2] && (*word)[2] != '/') {
            char *relative = *word;
            *word = text_format("-I%s/%s", home_folder(), relative + 2);
            free(relative);
        }
    }
    text_list_add(&words, "-w"); /* only errors are shown, so let no warning bury them */
    text_list_add_words(&words, unoptimized ? MAKE_DEBUG_FLAGS : "");
    if (unoptimized && text_equal(tools->name, MAKE_CC))
        text_list_add_words(&words, MAKE_MACRO_FLAG);
    return words;
}

static time_t time_of_change(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtime : 0;
}

/*
 * Adds the runner's C files to `words`, and all that it is built from to the identity. Returns
 * when the latest of those was changed.
 */
static time_t gather_runner(toolchain *tools, text_list *words)
{
    time_t latest = 0;
    char *folder = home_path("runner");
    text_list names;
    if (!folder_list(folder, &names))
        fatal_errno("cannot build an allocator without the lab's files: %s", folder);
    text_list_add_words(&names,
                        "../memlib.c ../memlib.h ../config.h os/os.h os/" MAKE_BACK_END ".c");
    for (size_t i = 0; i < names.count; i++) {
        size_t length;
        char *path = path_join(folder, names.items[i]);
        char *text = file_read(path, SIZE_MAX / 2, &length);
        if (text)
            tools->identity = text_hash(tools->identity, text, length);
        if (text_ends(path, ".c"))
            text_list_add(words, path);
        if (time_of_change(path) > latest)
            latest = time_of_change(path);
        free(text);
        free(path);
    }
    text_list_free(&names);
    free(folder);
    return latest;
}

/* make builds the runner for each word size, or leaves an empty file if it cannot. */
static void adopt_prepared_runner(const toolchain *tools, time_t changed, const char *cached)
{
    char *prepared = home_path(tools->bits == 32 ? MAKE_OBJ "/runner32.o" : MAKE_OBJ "/runner64.o");
    char *flags = home_path(MAKE_OBJ "/lab.flags");
    object_facts facts = {0};
    if (text_equal(tools->name, MAKE_CC) && time_of_change(prepared) > changed &&
        time_of_change(prepared) >= time_of_change(flags) && object_inspect(prepared, &facts))
        toolchain_store(prepared, cached);
    object_facts_free(&facts);
    free(flags);
    free(prepared);
}

static void build_runner(toolchain *tools)
{
    text_list words = begin_command(tools);
    text_list_add_words(&words, MAKE_LAB_FLAGS " -r -nostdlib -o runner.o -I");
    text_list_add(&words, home_folder());
    if (tools->is_clang) /* it would put a sanitizer's library into the object, and again later */
        text_list_add(&words, "-fno-sanitize-link-runtime");
    time_t changed = gather_runner(tools, &words);
    for (size_t i = 0; i < words.count; i++)
        tools->identity = text_hash(tools->identity, words.items[i], strlen(words.items[i]) + 1);

    char *cached = toolchain_cached(tools->identity, ".runner.o");
    if (!path_is_file(cached))
        adopt_prepared_runner(tools, changed, cached);
    if (!path_is_file(cached)) {
        char *scratch = scratch_make(), *built = path_join(scratch, "runner.o");
        tool_outcome outcome = tool_run(&(tool_call){words.items, scratch, NULL});
        if (outcome.succeeded)
            toolchain_store(built, cached);
        else if (strstr(outcome.output, "No space left on device"))
            fatal("cannot build in %s: No space left on device", scratch);
        else if (!is_native(tools))
            tools->problem = text_format("%s cannot build %u-bit programs: %s", tools->name,
                                         tools->bits, OTHER_SIZE_ADVICE);
        else
            tools->problem = text_format("%s cannot build the runner: %.300s", tools->name,
                                         text_trim(outcome.output));
        free(outcome.output);
        free(built);
        scratch_remove(scratch);
    }
    if (!tools->problem && !object_inspect(cached, &tools->runner_facts))
        fatal("%s is damaged; delete it", cached);
    tools->runner = tools->problem ? NULL : text_copy(cached);
    free(cached);
    text_list_free(&words);
}

/* A wrapper such as ccache stays the same file when the compiler behind it changes. */
static void get_acquainted(toolchain *tools)
{
    time_t installed = time_of_change(tools->command.items[0]);
    char *version = compiler_ask(&tools->command, "--version");
    char *accepted =
        compiler_ask(&tools->command, "-Werror " MAKE_PERMISSIVE_FLAG " -E -xc /dev/null");
    tools->identity = text_hash(TEXT_HASH_START, &installed, sizeof installed);
    tools->identity = text_hash(tools->identity, version, version ? strlen(version) : 0);
    tools->is_clang = version && strstr(version, "clang");
    tools->version = version ? must_have(strndup(version, strcspn(version, "\n"))) : tools->name;
    tools->permissive = accepted != NULL;
    tools->link_flags = MAKE_LINK_FLAGS;
    if (os_can_limit_files())
        tools->system_paths = compiler_files(&tools->command);
    free(accepted);
    free(version);
}

static void set_up(toolchain *tools)
{
    text_list words = words_of(tools->name);
    char *compiler = words.count ? tool_find(words.items[0]) : NULL;
    if (compiler) {
        text_list_add(&tools->command, compiler);
        for (size_t i = 1; i < words.count; i++)
            text_list_add(&tools->command, words.items[i]);
        if (!is_native(tools))
            text_list_take(&tools->command, text_format("-m%u", tools->bits));
        get_acquainted(tools);
        build_runner(tools);
    } else {
        tools->problem =
            text_format("the compiler \"%s\" is not installed; name one with --cc", tools->name);
    }
    free(compiler);
    text_list_free(&words);
}

static toolchain *find_or_set_up(const char *compiler, unsigned bits)
{
    static toolchain **known;
    static size_t count;
    const char *name = compiler ? compiler : MAKE_CC;
    for (size_t i = 0; i < count; i++)
        if (known[i]->bits == bits && text_equal(known[i]->name, name))
            return known[i];
    toolchain *tools = must_calloc(1, sizeof *tools);
    *tools = (toolchain){.name = text_copy(name), .bits = bits};
    set_up(tools);
    known = must_grow(known, count, sizeof(toolchain *));
    return known[count++] = tools;
}

const toolchain *toolchain_get(const char *compiler, unsigned bits)
{
    return find_or_set_up(compiler, bits);
}

void toolchain_rule_out(const char *compiler, unsigned bits, const char *problem)
{
    toolchain *tools = find_or_set_up(compiler, bits);
    free(tools->runner);
    free(tools->problem);
    tools->runner = NULL;
    tools->problem = text_copy(problem);
}
