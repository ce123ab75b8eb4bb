#include "driver/grade/clone.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/grade/contents.h"
#include "driver/os/tool.h"

enum { MAX_HEAD_BYTES = 4096 };
static const double END_OF_YEAR_9999 = 253402300799;

static char *find_git_folder(const char *entry, const char *file)
{
    char *folder = path_folder(file), *found = NULL;
    if (text_equal(folder, entry) || path_is_within(folder, entry)) {
        found = path_join(folder, ".git");
        if (!contents_is_folder(found)) {
            free(found);
            found = find_git_folder(entry, folder);
        }
    }
    free(folder);
    return found;
}

/* A repository's config can name programs for git to run, so git sees only the commits and refs. */
static bool lay_out_without_config(const char *git_folder, const char *scratch)
{
    static const char *const PARTS[] = {"objects", "refs", "packed-refs"};
    char *from = path_join(git_folder, "HEAD"), *to = path_join(scratch, "HEAD");
    char *head = path_is_file(from) ? file_read(from, MAX_HEAD_BYTES, NULL) : NULL;
    bool fine = head != NULL;
    if (fine) {
        output_file copy;
        fputs(head, output_begin(&copy, to));
        output_commit(&copy);
    }
    for (size_t i = 0; fine && i < sizeof PARTS / sizeof *PARTS; i++) {
        free(from);
        free(to);
        from = path_join(git_folder, PARTS[i]);
        to = path_join(scratch, PARTS[i]);
        fine = symlink(from, to) == 0;
    }
    free(head);
    free(from);
    free(to);
    return fine;
}

/* From "committer NAME <ADDRESS> SECONDS ZONE". */
static arrival committer_time(const char *commit)
{
    const char *line = strstr(commit, "\ncommitter "), *time = NULL;
    for (const char *at = line ? line + 1 : ""; *at && *at != '\n'; at++)
        time = *at == '>' ? at + 1 : time;
    double seconds = time ? (double)strtoull(time, NULL, 10) : 0;
    return seconds > 0 && seconds < END_OF_YEAR_9999 ? (arrival){TIME_COMMIT, seconds}
                                                     : (arrival){0};
}

arrival clone_last_commit(const char *entry, const char *file, const char **why)
{
    char *git_folder = find_git_folder(entry, file), *git = git_folder ? tool_find("git") : NULL;
    arrival found = {0};
    if (git) {
        char *scratch = scratch_make();
        char *argv[] = {git, "--git-dir=.", "cat-file", "commit", "HEAD", NULL};
        if (lay_out_without_config(git_folder, scratch)) {
            tool_outcome ran = tool_run(&(tool_call){.argv = argv, .scratch = scratch});
            found = ran.succeeded ? committer_time(ran.output) : found;
            free(ran.output);
        }
        scratch_remove(scratch);
    }
    *why = !git_folder || found.source ? NULL : git ? "git cannot read it" : "git is not installed";
    free(git);
    free(git_folder);
    return found;
}
