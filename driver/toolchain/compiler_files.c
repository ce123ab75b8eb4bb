#include "driver/toolchain/compiler_files.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/os/home.h"
#include "driver/os/tool.h"

char *compiler_ask(const text_list *command, const char *words)
{
    /* A compiler repeats the folders that these name, but they are the user's and not its own. */
    text_list line = {0};
    text_list_add_words(&line, "env CPATH= C_INCLUDE_PATH= LIBRARY_PATH=");
    text_list_add_all(&line, command);
    text_list_add_words(&line, words);
    tool_outcome outcome = tool_run(&(tool_call){line.items, NULL, NULL});
    text_list_free(&line);
    if (outcome.succeeded)
        return outcome.output;
    free(outcome.output);
    return NULL;
}

static bool holds(const char *folder, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    bool held = real && (text_equal(real, folder) || path_is_within(real, folder));
    free(real);
    return held;
}

static void add_reported(text_list *paths, const char *path)
{
    char *real = path[0] == '/' ? realpath(path, NULL) : NULL;
    bool wanted = real && !holds(real, getenv("HOME")) && !holds(real, ".") &&
                  !holds(real, home_folder()) && !holds(real, home_cache());
    for (size_t i = 0; wanted && i < paths->count; i++)
        wanted = !text_equal(real, paths->items[i]) && !path_is_within(real, paths->items[i]);
    if (wanted)
        text_list_add(paths, real);
    free(real);
}

/* Programs and libraries, but not share/ or src/, where the lab's own solutions may be. */
static void add_prefix(text_list *paths, const char *prefix, void add(text_list *, const char *))
{
    static const char *const PARTS[] = {"bin", "include", "lib", "lib32", "lib64", "libexec", NULL};
    for (const char *const *part = PARTS; *part; part++) {
        char *path = path_join(prefix, *part);
        add(paths, path);
        free(path);
    }
}

/* A program in PREFIX/bin finds its own libraries in PREFIX/lib, and never says so. */
static void add_programs_in(text_list *paths, const char *bin)
{
    char *prefix = path_folder(bin);
    if (text_equal(path_name(bin), "bin") && !holds(prefix, getenv("HOME")))
        add_prefix(paths, prefix, add_reported);
    free(prefix);
}

static void add_program(text_list *paths, const char *name)
{
    char *found = tool_find(name), *real = found ? realpath(found, NULL) : NULL;
    if (real) {
        char *bin = path_folder(real);
        add_programs_in(paths, bin);
        add_reported(paths, real);
        free(bin);
    }
    free(real);
    free(found);
}

static char *after(char *line, const char *label)
{
    return text_starts(line, label) ? line + strlen(label) : NULL;
}

/* The real compiler behind any wrapper, files of settings, and the folders of headers. */
static void read_verbose(text_list *paths, char *output)
{
    bool listing = false;
    for (char *line, *path; (line = strsep(&output, "\n"));) {
        if ((path = after(line, "COLLECT_GCC=")))
            add_program(paths, path);
        else if ((path = after(line, "InstalledDir: ")))
            add_programs_in(paths, path);
        else if ((path = after(line, "Reading specs from ")) ||
                 (path = after(line, "Configuration file: ")) ||
                 (listing && (path = after(line, " "))))
            add_reported(paths, path);
        else
            listing = text_ends(line, "search starts here:");
    }
}

static void read_search_folders(text_list *paths, char *output)
{
    for (char *line; (line = strsep(&output, "\n"));) {
        char *folders = after(line, "programs: =");
        folders = folders ? folders : after(line, "libraries: =");
        for (char *folder; (folder = strsep(&folders, ":"));)
            add_reported(paths, folder);
    }
}

text_list program_files(const char *name)
{
    text_list paths = {0};
    add_prefix(&paths, "/", text_list_add);
    add_prefix(&paths, "/usr", text_list_add);
    add_prefix(&paths, "/usr/local", text_list_add);
    text_list_add_words(&paths, "/etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d");
    add_program(&paths, name);
    return paths;
}

text_list compiler_files(const text_list *command)
{
    text_list paths = program_files(command->items[0]);
    add_program(&paths, "as");
    add_program(&paths, "ld");

    char *verbose = compiler_ask(command, "-E -v -xc /dev/null");
    char *folders = compiler_ask(command, "-print-search-dirs");
    read_verbose(&paths, verbose);
    read_search_folders(&paths, folders);
    free(folders);
    free(verbose);
    return paths;
}
