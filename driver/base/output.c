#include "driver/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/input.h"

/* False if there is no such file yet. */
static bool examine(const char *path, struct stat *status)
{
    if (stat(path, status) == 0)
        return true;
    if (errno != ENOENT || !*path)
        fatal_errno("cannot write %s", path);
    return false;
}

/* The standard stream that leads to this file, as /dev/stdout does under `>FILE`; or -1. */
static int stream_to(const struct stat *file)
{
    struct stat stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return fd;
    return -1;
}

/* A link is written through, not over, even if it leads to no file yet. */
static char *destination(const char *path)
{
    char target[PATH_MAX] = "";
    if (readlink(path, target, sizeof target - 1) < 0)
        return text_copy(path);
    char *folder = path_folder(path);
    char *next = target[0] == '/' ? text_copy(target) : path_join(folder, target);
    char *last = destination(next);
    free(next);
    free(folder);
    return last;
}

static void require_writable_folder(const char *path)
{
    char *target = destination(path), *folder = path_folder(target);
    if (access(folder, W_OK | X_OK) != 0)
        fatal_errno("cannot write %s", path);
    free(folder);
    free(target);
}

static void require_kind(const char *path, const output_kind *kind)
{
    if (access(path, R_OK) != 0)
        fatal_errno("cannot tell what %s holds, so it is not replaced", path);
    input_suspend(true);
    if (!kind->recognises(path))
        fatal("that would overwrite %s, which is not %s; move it away, or write elsewhere", path,
              kind->name);
    input_suspend(false);
}

void output_claim(const char *path, const output_kind *kind)
{
    struct stat status;
    if (!examine(path, &status)) {
        require_writable_folder(path);
        return;
    }
    const char *input = input_name_of(path);
    if (text_equal(input, path))
        fatal("that would overwrite %s, which this command reads; write elsewhere", path);
    if (input)
        fatal("that would overwrite %s, which this command reads as %s; write elsewhere", path,
              input);
    if (stream_to(&status) >= 0)
        return;
    errno = EISDIR;
    if (S_ISDIR(status.st_mode) || access(path, W_OK) != 0)
        fatal_errno("cannot write %s", path);
    if (!S_ISREG(status.st_mode))
        return;
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) /* root could, but should not */
        fatal("cannot write %s: it is read-only", path);
    if (status.st_size > 0)
        require_kind(path, kind);
    require_writable_folder(path);
}

/* Returns a descriptor, or -1. `earlier` is the file to be replaced, or NULL. */
static int open_draft(output_file *file, const struct stat *earlier, mode_t new_mode)
{
    static unsigned serial;
    char *folder = path_folder(file->path);
    file->draft = text_format("%s/.mdriver-%ld-%u.tmp", folder, (long)getpid(), serial++);
    free(folder);
    cleanup_add_path(file->draft);
    unlink(file->draft);
    int fd = open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, earlier ? 0600 : new_mode);
    if (fd < 0 || !earlier)
        return fd;
    /* Only root can keep the owner. The group's rights are not handed to another group. */
    bool same_group = fchown(fd, earlier->st_uid, earlier->st_gid) == 0 ||
                      fchown(fd, (uid_t)-1, earlier->st_gid) == 0;
    mode_t mode = earlier->st_mode & 0777;
    fchmod(fd, same_group ? mode : (mode & 0707) | (mode & 0007) << 3);
    return fd;
}

static FILE *begin(output_file *file, const char *path, mode_t new_mode)
{
    struct stat status;
    bool exists = examine(path, &status);
    int stream = exists ? stream_to(&status) : -1, fd;
    bool direct = stream >= 0 || (exists && !S_ISREG(status.st_mode));
    *file = (output_file){.path = direct ? text_copy(path) : destination(path)};
    if (stream >= 0) {
        fflush(stdout);
        fd = fcntl(stream, F_DUPFD_CLOEXEC, 0);
    } else if (direct) {
        fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        fd = open_draft(file, exists ? &status : NULL, new_mode);
    }
    if (fd < 0 || !(file->out = fdopen(fd, "w")))
        fatal_errno("cannot write %s", path);
    return file->out;
}

FILE *output_begin(output_file *file, const char *path)
{
    return begin(file, path, 0666);
}

FILE *output_replace(output_file *file, const char *path, const output_kind *kind)
{
    output_claim(path, kind);
    return output_begin(file, path);
}

void output_commit(output_file *file)
{
    bool failed = ferror(file->out);
    if (fclose(file->out) != 0 || failed || (file->draft && rename(file->draft, file->path) != 0))
        fatal_errno("cannot write %s", file->path);
    if (file->draft)
        cleanup_drop_path(file->draft);
    free(file->draft);
    free(file->path);
}

void file_copy(const char *from, const char *to)
{
    size_t length;
    struct stat status;
    char *content = file_read(from, SIZE_MAX / 2, &length);
    if (!content || stat(from, &status) != 0)
        fatal_errno("cannot read %s", from);
    output_file copy;
    fwrite(content, 1, length, begin(&copy, to, (status.st_mode & 0755) | S_IWUSR));
    output_commit(&copy);
    free(content);
}

void output_write_in(const char *folder, const char *name, const char *content, size_t length)
{
    char *path = path_join(folder, name), *parent = path_folder(path);
    if (!folder_make(parent))
        fatal_errno("cannot make %s", parent);
    output_file file;
    fwrite(content, 1, length, output_begin(&file, path));
    output_commit(&file);
    free(parent);
    free(path);
}
