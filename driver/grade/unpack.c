/*
 * The tool runs three times: to list the names, to write the contents to a pipe where they are
 * counted, and only then to make files. So no size that the archive states is believed.
 */
#include "driver/grade/unpack.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"
#include "driver/toolchain/compiler_files.h"

enum {
    MOST_ARCHIVES = 32,
    MOST_MEMBERS = 10000,
    MOST_UNPACKED_BYTES = 256 << 20,
    MOST_LISTING_BYTES = 4 << 20,
    MOST_MEMBER_DEPTH = 40,
    TAR_MAGIC_AT = 257,
};

/* Each step is the options that go before the archive's path. */
typedef struct {
    const char *program, *list, *pour, *extract;
    const char *separators; /* of the parts of a member's name */
    int warning;            /* an exit status that means success too */
} unpacker;

static const unpacker TAR_UNPACKER = {
    "tar", "-tf", "-xOf", "--no-same-owner --no-same-permissions -xf", "/", 0};

/* Without a password, unzip would ask the terminal for one. Windows may write a backslash. */
static const unpacker ZIP_UNPACKER = {"unzip", "-Z1", "-P none -p", "-P none -o", "/\\", 1};

typedef struct {
    const unpacker *tool;
    char *archive; /* a copy, which cannot change between the steps, under a name that is safe */
    char *folder;
    text_list readable;
} unpacking;

static const unpacker *unpacker_shown_by(const char *path)
{
    char head[TAR_MAGIC_AT + 8] = "";
    FILE *in = input_open(path);
    bool is_read = in && fread(head, 1, sizeof head - 1, in) > 0;
    if (in)
        fclose(in);
    if (is_read && (text_starts(head, "PK\3\4") || text_starts(head, "PK\5\6")))
        return &ZIP_UNPACKER;
    bool is_tar = strlen(head) < TAR_MAGIC_AT && text_starts(head + TAR_MAGIC_AT, "ustar");
    bool is_compressed = text_starts(head, "\x1f\x8b") || text_starts(head, "BZh") ||
                         text_starts(head, "\3757zXZ") || text_starts(head, "\x28\xb5\x2f\xfd");
    return is_tar || is_compressed ? &TAR_UNPACKER : NULL;
}

bool unpack_recognises(const char *path)
{
    return unpacker_shown_by(path) != NULL;
}

static tool_outcome run_unpacker(const unpacking *u, const char *step, size_t kept, uint64_t most)
{
    text_list line = {0};
    text_list_add(&line, u->tool->program);
    text_list_add_words(&line, step);
    text_list_add(&line, u->archive);
    tool_call call = {.argv = line.items,
                      .scratch = u->folder,
                      .readable = os_can_limit_files() ? u->readable.items : NULL};
    tool_outcome outcome = tool_run_within(&call, kept, most);
    text_list_free(&line);
    return outcome;
}

/* Among the names that tar lists, its first message. */
static const char *tar_message(char *output)
{
    for (char *line; (line = strsep(&output, "\n"));)
        if (strstr(line, ": "))
            return line;
    return "it is damaged";
}

/* NULL if the step went well. */
static char *unpacker_complaint(const unpacking *u, const tool_outcome *ran)
{
    bool is_zip = u->tool == &ZIP_UNPACKER;
    if (ran->succeeded || (ran->status == u->tool->warning && !strstr(ran->output, " skipping: ")))
        return NULL;
    if (ran->status == -SIGXFSZ)
        return text_format("it holds a file of more than %d MiB", TOOL_FILE_MB);
    if (ran->status < 0)
        return text_format("%s took too long, or was killed", u->tool->program);
    if (is_zip && strstr(ran->output, "incorrect password"))
        return text_copy("it needs a password");
    return is_zip ? text_format("unzip cannot read it, and exits with %d", ran->status)
                  : text_format("tar cannot read it (%.120s)", tar_message(ran->output));
}

/* With one slash between its parts, and one at the end of a folder's. NULL if it leads outside. */
static char *member_path(const char *name, const char *separators, size_t *depth)
{
    text_builder path;
    FILE *out = text_begin(&path);
    bool leaves = strspn(name, separators) > 0;
    *depth = 0;
    for (size_t length; *name; name += length + strspn(name + length, separators)) {
        length = strcspn(name, separators);
        leaves |= length == 2 && text_starts(name, "..");
        if (length > 1 || *name != '.') {
            fprintf(out, "%.*s%s", (int)length, name, name[length] ? "/" : "");
            ++*depth;
        }
    }
    char *text = text_finish(&path);
    if (!leaves)
        return text;
    free(text);
    return NULL;
}

static int by_member_path(const void *key, const void *item)
{
    return strcmp(key, *(char *const *)item);
}

/* Counts the folders that are made on the way too. One that is listed as a file may be a link. */
static char *check_ways(text_list *paths, unpack_tally *tally)
{
    text_list_sort(paths);
    char *why = NULL;
    for (size_t i = 0; i < paths->count && !why; i++) {
        const char *path = paths->items[i], *previous = i ? paths->items[i - 1] : "";
        for (const char *slash = path; !why && (slash = strchr(slash, '/')); slash++) {
            char *way = must_have(strndup(path, (size_t)(slash - path)));
            tally->files += strncmp(path, previous, strlen(way) + 1) != 0;
            if (bsearch(way, paths->items, paths->count, sizeof *paths->items, by_member_path))
                why = text_format("its file %.200s lies behind a link", path);
            free(way);
        }
        tally->files += *path && !text_ends(path, "/");
    }
    return why;
}

static char *check_members(const unpacking *u, unpack_tally *tally)
{
    tool_outcome ran = run_unpacker(u, u->tool->list, MOST_LISTING_BYTES, MOST_LISTING_BYTES);
    bool overflows = ran.printed > MOST_LISTING_BYTES;
    char *why = overflows ? NULL : unpacker_complaint(u, &ran), *rest = ran.output;
    text_list paths = {0};
    for (char *name; !why && !overflows && (name = strsep(&rest, "\n"));) {
        size_t depth;
        char *path = member_path(name, u->tool->separators, &depth);
        if (!path)
            why = text_format("the path %.200s leads outside it", name);
        else if (depth > MOST_MEMBER_DEPTH)
            why = text_format("its folders are more than %d deep", MOST_MEMBER_DEPTH);
        if (path)
            text_list_take(&paths, path);
    }
    why = why ? why : check_ways(&paths, tally);
    if (!why && (overflows || tally->files > MOST_MEMBERS))
        why = text_format("one student's archives may hold at most %s files",
                          text_grouped(MOST_MEMBERS).text);
    text_list_free(&paths);
    free(ran.output);
    return why;
}

static char *refuse_bulk(void)
{
    return text_format("one student's archives may hold at most %d MiB", MOST_UNPACKED_BYTES >> 20);
}

static char *check_bulk(const unpacking *u, unpack_tally *tally)
{
    tool_outcome ran = run_unpacker(u, u->tool->pour, 0, MOST_UNPACKED_BYTES - tally->bytes);
    tally->bytes += ran.printed;
    /* Any other failure comes again when it extracts, at the same place and with its reason. */
    char *why = tally->bytes > MOST_UNPACKED_BYTES ? refuse_bulk()
                : ran.status < 0                   ? unpacker_complaint(u, &ran)
                                                   : NULL;
    free(ran.output);
    return why;
}

/* The modes in an archive could keep its files from being read, or removed. */
static void make_accessible(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return;
    chmod(path, S_ISDIR(status.st_mode) ? 0700 : 0600);
    text_list names;
    folder_list_all(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *inner = path_join(path, names.items[i]);
        make_accessible(inner);
        free(inner);
    }
    text_list_free(&names);
}

static char *extract_members(const unpacking *u)
{
    tool_outcome ran = run_unpacker(u, u->tool->extract, MOST_LISTING_BYTES, UINT64_MAX);
    char *why = unpacker_complaint(u, &ran);
    free(ran.output);
    make_accessible(u->folder);
    return why;
}

static char *check_archive(const char *path, const unpacker *tool, unpack_tally *tally)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return text_copy(strerror(errno));
    if (!tool)
        return text_copy(status.st_size ? "it is not a tar or zip file" : "it is empty");
    if (++tally->archives > MOST_ARCHIVES)
        return text_format("one student may hand in at most %d archives", MOST_ARCHIVES);
    if (status.st_size > MOST_UNPACKED_BYTES)
        return refuse_bulk();
    char *program = tool_find(tool->program);
    char *why = program ? NULL : text_format("%s is not installed", tool->program);
    free(program);
    return why;
}

char *unpack_archive(const char *path, unpack_tally *tally, char **why)
{
    unpacking u = {.tool = unpacker_shown_by(path)};
    if ((*why = check_archive(path, u.tool, tally)) || !u.tool)
        return NULL;
    char *holder = scratch_make();
    u.archive = path_join(holder, "archive");
    u.folder = scratch_make();
    u.readable = program_files(u.tool->program);
    text_list_add(&u.readable, u.archive);
    file_copy(path, u.archive);

    unpack_tally after = *tally;
    if ((*why = check_members(&u, &after)) || (*why = check_bulk(&u, &after)) ||
        (*why = extract_members(&u))) {
        scratch_remove(u.folder);
        u.folder = NULL;
    } else {
        *tally = after;
    }
    text_list_free(&u.readable);
    free(u.archive);
    scratch_remove(holder);
    return u.folder;
}
