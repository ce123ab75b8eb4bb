#include "driver/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/input.h"

char *path_join(const char *folder, const char *name)
{
    return text_format("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    int length = (int)(path_name(path) - path);
    return length ? text_format("%.*s", length > 1 ? length - 1 : 1, path) : text_copy(".");
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_within(const char *path, const char *folder)
{
    return text_starts(path, folder) && (path[strlen(folder)] == '/' || text_equal(folder, "/"));
}

static bool list_names(const char *folder, bool with_hidden, text_list *names)
{
    *names = (text_list){0};
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' ||
            (with_hidden && !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..")))
            text_list_add(names, entry->d_name);
    closedir(listing);
    text_list_sort(names);
    return true;
}

bool folder_list(const char *folder, text_list *names)
{
    return list_names(folder, false, names);
}

bool folder_list_all(const char *folder, text_list *names)
{
    return list_names(folder, true, names);
}

bool folder_make(const char *folder)
{
    if (path_is_folder(folder))
        return true;
    char *parent = path_folder(folder);
    bool made = (text_equal(parent, folder) || folder_make(parent)) &&
                (mkdir(folder, 0777) == 0 || (errno == EEXIST && path_is_folder(folder)));
    free(parent);
    return made;
}

char *file_read(const char *path, size_t limit, size_t *length)
{
    FILE *in = input_open(path);
    if (!in)
        return NULL;
    text_builder content;
    FILE *out = text_begin(&content);
    char chunk[16384];
    size_t total = 0;
    for (size_t got; total <= limit && (got = fread(chunk, 1, sizeof chunk, in)) > 0;)
        total += fwrite(chunk, 1, got, out);
    int error = ferror(in) ? errno : total > limit ? EFBIG : 0;
    fclose(in);
    char *text = text_finish(&content);
    if (error) {
        free(text);
        errno = error;
        return NULL;
    }
    if (length)
        *length = total;
    return text;
}

void pipe_make(int ends[2])
{
    if (pipe(ends) != 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) ||
        fcntl(ends[1], F_SETFD, FD_CLOEXEC))
        fatal_errno("cannot make a pipe");
}

char *scratch_make(void)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *pattern = path_join(parent, "mdriver-XXXXXX");
    if (!mkdtemp(pattern))
        fatal_errno("cannot make a temporary folder in %s", parent);
    char *folder = must_have(realpath(pattern, NULL));
    free(pattern);
    cleanup_add_path(folder);
    return folder;
}

void scratch_remove(char *folder)
{
    cleanup_remove(folder);
    cleanup_drop_path(folder);
    free(folder);
}
