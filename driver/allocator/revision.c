#include "driver/allocator/revision.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/allocator/source.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/tool.h"

enum { MAX_COPIED_FILES = 1000, MAX_LISTING_BYTES = 64 << 20, MAX_LINKS = 8 };

/* Names are paths from the top of the repository. */
typedef struct {
    const char *choice;
    char *top, *copy;
    char *listing; /* of the revision: "MODE TYPE ID\tNAME" for each file, each ending in NUL */
    size_t listing_bytes;
    text_list searched; /* the include folders within the repository */
    text_list copied;
} checkout;

/* A revision may have a colon of its own, as in HEAD@{10:30}. */
static const char *find_colon(const char *choice)
{
    for (int depth = 0; *choice; choice++) {
        depth += (*choice == '{') - (*choice == '}');
        if (*choice == ':' && depth <= 0)
            return choice;
    }
    return NULL;
}

bool revision_is_meant(const char *choice)
{
    const char *colon = find_colon(choice);
    return colon && colon > choice && colon[1] && !strchr("./", *choice) &&
           access(choice, F_OK) != 0;
}

/* Its output, which may hold NULs; or NULL, with its complaint in *why if that is wanted. */
static char *ask_git(const char *folder, const char *words, const char *operand, size_t most,
                     size_t *length, char **why)
{
    text_list argv = {0};
    text_list_add_words(&argv, "git -C");
    text_list_add(&argv, folder);
    text_list_add_words(&argv, words);
    if (operand)
        text_list_add(&argv, operand);
    tool_outcome outcome = tool_run_within(&(tool_call){argv.items, NULL, NULL}, most, most);
    text_list_free(&argv);
    *length = (size_t)outcome.printed;
    if (outcome.succeeded && outcome.printed <= most)
        return outcome.output;
    *why = outcome.printed > most
               ? text_format("it is larger than the limit of %s", text_size(most).text)
               : text_format("git says: %.*s", (int)strcspn(outcome.output, "\n"), outcome.output);
    free(outcome.output);
    return NULL;
}

/* The last line of a short answer: warnings come before it. */
static char *ask_git_line(const char *folder, const char *words, const char *operand, char **why)
{
    size_t length;
    char *text = ask_git(folder, words, operand, 1 << 16, &length, why);
    if (!text)
        return NULL;
    text[length - (length > 0)] = '\0';
    char *line = text_copy(strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text);
    free(text);
    return line;
}

/* The name of `path` as seen from `folder`, without . and ..; NULL if it leaves the repository. */
static char *name_within(const char *folder, const char *path)
{
    char *joined = text_format("%s/%s", folder, path), *rest = joined;
    text_list parts = {0};
    bool inside = *path != '/';
    for (char *part; inside && (part = strsep(&rest, "/"));) {
        if (!text_equal(part, "..") && *part && !text_equal(part, ".")) {
            text_list_add(&parts, part);
        } else if (text_equal(part, "..") && (inside = parts.count > 0)) {
            free(parts.items[--parts.count]);
            parts.items[parts.count] = NULL;
        }
    }
    char *name = inside ? text_list_join(&parts, "/") : NULL;
    text_list_free(&parts);
    free(joined);
    return name;
}

static const char *listed_file(const checkout *c, const char *name)
{
    for (const char *at = c->listing; name && at < c->listing + c->listing_bytes;
         at += strlen(at) + 1) {
        const char *tab = strchr(at, '\t');
        if (tab && text_equal(tab + 1, name) && text_starts(at + strcspn(at, " "), " blob "))
            return at;
    }
    return NULL;
}

static char *content_of(const checkout *c, const char *name, size_t *length, unsigned links)
{
    const char *entry = listed_file(c, name);
    if (!entry || links > MAX_LINKS)
        fatal("%s: it needs a link that leads to no file of that revision", c->choice);
    const char *id = strstr(entry, " blob ") + strlen(" blob ");
    char *blob = text_format("%.*s", (int)strcspn(id, "\t"), id), *why = NULL;
    char *text = ask_git(c->top, "cat-file blob", blob, SOURCE_MAX_BYTES, length, &why);
    free(blob);
    if (!text)
        fatal("%s: cannot read %s: %s", c->choice, name, why);
    if (!text_starts(entry, "120000"))
        return text;
    char *folder = path_folder(name), *target = name_within(folder, text);
    free(text);
    text = content_of(c, target, length, links + 1);
    free(target);
    free(folder);
    return text;
}

static void want_file(checkout *c, const char *folder, const char *path)
{
    char *name = name_within(folder, path);
    if (listed_file(c, name) && !text_list_has(&c->copied, name)) {
        if (c->copied.count == MAX_COPIED_FILES)
            fatal("%s includes more than the limit of %d files", c->choice, MAX_COPIED_FILES);
        text_list_add(&c->copied, name);
    }
    free(name);
}

/* Wherever the compiler may find them. A string such as "x.h" may reach #include by a macro. */
static void want_includes(checkout *c, const char *folder, const char *text)
{
    for (token t = {text, 0}, next; (next = token_after(t)).length > 0; t = next) {
        bool included = token_is(t, "include");
        if (*next.start != '"' && !(included && *next.start == '<'))
            continue;
        char *path = text_format("%.*s", (int)strcspn(next.start + 1, "\">\n"), next.start + 1);
        for (size_t i = 0; (included || text_ends(path, ".h")) && i <= c->searched.count; i++)
            want_file(c, i == 0 ? folder : c->searched.items[i - 1], path);
        if (text_ends(path, ".h")) { /* a course's helper source is linked if its header is used */
            path[strlen(path) - 1] = 'c';
            want_file(c, folder, path);
        }
        free(path);
    }
}

static void copy_from_revision(checkout *c, const char *name)
{
    size_t length;
    char *text = content_of(c, name, &length, 0), *path = path_join(c->copy, name);
    char *place = path_folder(path), *folder = path_folder(name);
    FILE *out = folder_make(place) ? fopen(path, "w") : NULL;
    if (!out || fwrite(text, 1, length, out) != length || fclose(out) != 0)
        fatal_errno("cannot write %s", path);
    want_includes(c, folder, text);
    free(folder);
    free(place);
    free(path);
    free(text);
}

/* The real path of a file that may be gone, and its folder too. `folder` gets what is left. */
static char *locate_file(const char *file, char **folder)
{
    char *nearest = path_folder(file), *rest = text_copy(path_name(file));
    while (!(*folder = realpath(nearest, NULL))) {
        char *above = path_folder(nearest), *longer = path_join(path_name(nearest), rest);
        if (text_equal(above, nearest))
            fatal_errno("cannot find %s", file);
        free(nearest);
        free(rest);
        nearest = above;
        rest = longer;
    }
    char *path = path_join(*folder, rest);
    free(nearest);
    free(rest);
    return path;
}

/* Returns the file's name. It is taken from the working folder, or else as git does, from the top.
 */
static char *open_revision(checkout *c)
{
    const char *colon = find_colon(c->choice), *file = colon + 1;
    int length = (int)(colon - c->choice);
    char *git = tool_find("git"), *why = NULL, *folder, *path = locate_file(file, &folder);
    if (!git)
        fatal("there is no file %s, and REV:FILE needs git, which is not installed", c->choice);
    if (!(c->top = ask_git_line(folder, "rev-parse --show-toplevel", NULL, &why)))
        fatal("there is no file %s, and no repository to take it from; %s", c->choice, why);
    char *revision = text_format("%.*s^{tree}", length, c->choice);
    char *tree =
        *revision == '-' ? NULL : ask_git_line(c->top, "rev-parse -q --verify", revision, &why);
    if (!tree)
        fatal("there is no file %s, and no revision %.*s in %s", c->choice, length, c->choice,
              c->top);
    if (!(c->listing =
              ask_git(c->top, "ls-tree -r -z", tree, MAX_LISTING_BYTES, &c->listing_bytes, &why)))
        fatal("%s: cannot list that revision: %s", c->choice, why);

    char *name = path_is_within(path, c->top) ? name_within("", path + strlen(c->top) + 1) : NULL;
    if (!listed_file(c, name)) {
        free(name);
        name = *file == '.' ? NULL : name_within("", file);
    }
    if (!listed_file(c, name))
        fatal("%s: revision %.*s has no file %s", c->choice, length, c->choice, file);
    free(tree);
    free(revision);
    free(path);
    free(folder);
    free(git);
    return name;
}

revision_copy revision_fetch(const char *choice, const text_list *include_folders)
{
    checkout c = {.choice = choice};
    text_list_take(&c.copied, open_revision(&c));
    char *scratch = scratch_make();
    c.copy = must_have(realpath(scratch, NULL));
    revision_copy found = {path_join(c.copy, c.copied.items[0]),
                           .working_path = path_join(c.top, c.copied.items[0])};
    for (char *const *folder = include_folders->items; folder && *folder; folder++) {
        if (!text_equal(*folder, c.top) && !path_is_within(*folder, c.top))
            continue;
        char *copy = text_format("%s%s", c.copy, *folder + strlen(c.top));
        folder_make(copy);
        text_list_add(&c.searched, *folder + strlen(c.top));
        text_list_take(&found.include_folders, copy);
    }
    for (size_t i = 0; i < c.copied.count; i++)
        copy_from_revision(&c, c.copied.items[i]);
    text_list_free(&c.copied);
    text_list_free(&c.searched);
    free(c.listing);
    free(c.copy);
    free(c.top);
    free(scratch);
    return found;
}
