/*
 * The receipt has a line for each file as it was placed, as cksum prints it, so that make can read
 * it too. A file that still matches its line is ours to replace or remove.
 */
#include "driver/ship/receipt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/os/home.h"

#define RECEIPT_NAME ".receipt"

enum { MOST_SURVEYED = 5000, MOST_NAMED = 30, LARGEST_SURVEYED = 1 << 30 };

/* The files that are in the folder now, by what is known of them. */
typedef struct {
    const shipment *wanted;
    const char *folder;
    text_list receipt;
    text_list current;  /* as they are wanted */
    text_list outdated; /* ours, and no longer wanted at all */
    text_list blocking; /* someone else's, where one of ours is to go */
    text_list added;    /* someone else's, elsewhere */
    bool is_built;
} folder_state;

static uint32_t crc_with(uint32_t crc, unsigned char byte)
{
    crc ^= (uint32_t)byte << 24;
    for (int bit = 0; bit < 8; bit++)
        crc = crc << 1 ^ (crc >> 31) * UINT32_C(0x04c11db7);
    return crc;
}

static char *receipt_line(const char *name, const char *content, size_t length)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < length; i++)
        crc = crc_with(crc, (unsigned char)content[i]);
    for (size_t rest = length; rest > 0; rest >>= 8)
        crc = crc_with(crc, (unsigned char)rest);
    return text_format("%lu %zu %s", (unsigned long)(uint32_t)~crc, length, name);
}

static bool read_lines_into(text_list *lines, const char *path)
{
    char *text = file_read(path, LARGEST_SURVEYED, NULL), *rest = text;
    for (char *line; (line = strsep(&rest, "\r\n"));)
        if (*line)
            text_list_add(lines, line);
    free(text);
    return text != NULL;
}

/* Version 1.0.0 left none, so its files are on record. Its handouts had no other part of it. */
static text_list receipt_of_first_release(const shipment *wanted)
{
    text_list all = {0}, receipt = {0};
    char *path = home_path("release/1.0.0.cksum");
    read_lines_into(&all, path);
    for (size_t i = 0; i < all.count; i++) {
        const char *line = all.items[i], *name = line + strspn(line, "0123456789 ");
        bool is_own = text_equal(name, "mm.c") || text_equal(name, "README.md");
        if (text_starts(name, "handout/"))
            text_list_take(&receipt,
                           text_format("%.*s%s", (int)(name - line), line, path_name(name)));
        else if ((shipment_find(wanted, name) && !is_own) || text_starts(name, "driver/") ||
                 text_starts(name, "runner/") || text_starts(name, "preload/") ||
                 text_starts(name, "courses/") || text_starts(name, "traces/"))
            text_list_add(&receipt, line);
    }
    text_list_free(&all);
    free(path);
    return receipt;
}

static bool is_on_the_way(const shipment *wanted, const char *name)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (path_is_within(wanted->files[i].name, name))
            return true;
    return false;
}

static void sort_file(folder_state *state, const char *name, const char *path, bool is_plain)
{
    size_t length = 0;
    char *content = is_plain ? file_read(path, LARGEST_SURVEYED, &length) : NULL;
    const shipped_file *wanted = shipment_find(state->wanted, name);
    if (content && wanted && wanted->length == length &&
        !memcmp(wanted->content, content, length)) {
        text_list_add(&state->current, name);
    } else {
        char *line = content ? receipt_line(name, content, length) : NULL;
        bool is_ours = line && text_list_has(&state->receipt, line);
        if (!is_ours)
            text_list_add(wanted || is_on_the_way(state->wanted, name) ? &state->blocking
                                                                       : &state->added,
                          name);
        else if (!wanted)
            text_list_add(&state->outdated, name);
        free(line);
    }
    free(content);
}

static bool is_on_receipt(const folder_state *state, const char *name)
{
    char *ending = text_format(" %s", name);
    bool is = false;
    for (size_t i = 0; i < state->receipt.count && !is; i++)
        is = text_ends(state->receipt.items[i], ending);
    free(ending);
    return is;
}

/* `step` is a path within the folder, or "". Links are not followed. */
static void sort_folder(folder_state *state, const char *step)
{
    char *folder = path_join(state->folder, step);
    text_list names;
    if (!folder_list_all(folder, &names) && errno != ENOENT)
        fatal_errno("cannot read %s", folder);
    for (size_t i = 0; i < names.count && (!*step || state->added.count < MOST_SURVEYED); i++) {
        char *name = *step ? path_join(step, names.items[i]) : text_copy(names.items[i]);
        char *path = path_join(state->folder, name);
        struct stat status;
        if (lstat(path, &status) != 0)
            fatal_errno("cannot read %s", path);
        bool is_wanted = shipment_find(state->wanted, name) != NULL;
        if (text_equal(name, "build") || text_equal(name, "mdriver"))
            state->is_built = true;
        else if (S_ISDIR(status.st_mode) && !is_wanted && !text_equal(name, ".git"))
            sort_folder(state, name);
        else if (!text_equal(name, RECEIPT_NAME) && !text_equal(name, ".git"))
            sort_file(state, name, path,
                      S_ISREG(status.st_mode) && (is_wanted || is_on_receipt(state, name)));
        free(path);
        free(name);
    }
    text_list_free(&names);
    free(folder);
}

static void name_files(const text_list *names)
{
    for (size_t i = 0; i < names->count && i < MOST_NAMED; i++) {
        fputs("    ", stderr);
        text_put_line(stderr, names->items[i]);
        fputc('\n', stderr);
    }
    if (names->count > MOST_NAMED)
        fputs("    and more\n", stderr);
}

static void deliver_receipt(const char *folder, const text_list *lines)
{
    char *joined = text_list_join(lines, "\n"), *text = text_format("%s\n", joined);
    output_write_in(folder, RECEIPT_NAME, text, strlen(text));
    free(text);
    free(joined);
}

/* With each folder that this empties. */
static void take_back(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    if (unlink(path) != 0)
        fatal_errno("cannot remove %s", path);
    for (char *slash; (slash = strrchr(path + strlen(folder) + 1, '/'));) {
        *slash = '\0';
        rmdir(path);
    }
    free(path);
}

void receipt_deliver(const shipment *s, const char *folder)
{
    folder_state state = {.wanted = s, .folder = folder};
    char *path = path_join(folder, RECEIPT_NAME);
    /* An installation has a receipt of another kind. */
    bool has_receipt = read_lines_into(&state.receipt, path);
    if (has_receipt && !is_on_receipt(&state, "mdriver.c"))
        fatal("%s is not a handout's; choose another --out", path);
    if (!has_receipt)
        state.receipt = receipt_of_first_release(s);
    free(path);
    sort_folder(&state, "");
    /* Without one this is some other folder, or a handout that took in unlisted files. */
    if (!has_receipt || state.added.count >= MOST_SURVEYED)
        text_list_add_all(&state.blocking, &state.added);
    if (state.blocking.count > 0) {
        advise("nothing was written: %s is not an untouched handout; move these away, or choose "
               "another folder:",
               folder);
        name_files(&state.blocking);
        exit(STATUS_FAULT);
    }

    /* Wherever a run stops, each file is then a version that the receipt lists. */
    text_list lines = {0};
    for (const shipped_file *f = s->files; f < s->files + s->count; f++)
        text_list_take(&lines, receipt_line(f->name, f->content, f->length));
    text_list_add_all(&state.receipt, &lines);
    deliver_receipt(folder, &state.receipt);
    for (size_t i = 0; i < state.outdated.count; i++)
        take_back(folder, state.outdated.items[i]);
    for (const shipped_file *f = s->files; f < s->files + s->count; f++)
        if (!text_list_has(&state.current, f->name))
            output_write_in(folder, f->name, f->content, f->length);
    deliver_receipt(folder, &lines);

    if (state.added.count > 0)
        advise("the handout also holds these, which were added or edited there:");
    name_files(&state.added);
    if (state.is_built)
        advise("what make built there may hold a solution that you tried; run make clean in it");
    text_list_free(&lines);
    text_list_free(&state.receipt);
    text_list_free(&state.current);
    text_list_free(&state.outdated);
    text_list_free(&state.added);
}
