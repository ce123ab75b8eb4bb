#include "driver/grade/contents.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/allocator/source.h"
#include "driver/base/files.h"
#include "driver/grade/naming.h"
#include "driver/os/home.h"

enum { RESULTS_DEPTH = 3 };

/* Past the comment or literal at `at`; `at` itself if there is none. */
static const char *past_prose(const char *at)
{
    if (text_starts(at, "//"))
        return at + strcspn(at, "\n");
    if (text_starts(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at != '"' && *at != '\'')
        return at;
    const char *end = at + 1;
    for (; *end && *end != *at && *end != '\n'; end++)
        end += end[0] == '\\' && end[1];
    return end + (*end != '\0');
}

/*
 * The file's visible ASCII, less comments and literals; NULL if it cannot be read. That is the same
 * in UTF-16, so such a file is still found, and the build says what is wrong with it.
 */
static char *bare_code(const char *path, uint64_t *hash, bool *has_nul)
{
    size_t length, kept = 0;
    char *text = path_is_file(path) ? file_read(path, SOURCE_MAX_BYTES, &length) : NULL;
    if (!text)
        return NULL;
    *hash = text_hash(TEXT_HASH_START, text, length);
    *has_nul = strlen(text) < length;
    for (size_t i = 0; i < length; i++)
        if (text[i])
            text[kept++] = text[i];
    text[kept] = '\0';
    char *to = text;
    for (const char *at = text, *next; *at; at = next > at ? next : at + 1)
        if ((next = past_prose(at)) == at && isgraph((unsigned char)*at))
            *to++ = *at;
    *to = '\0';
    return text;
}

static bool defines_init(const char *code)
{
    for (int i = 0; i < EDITION_COUNT; i++) {
        const char *name = INTERFACES[i].functions[CALL_INIT];
        for (const char *at = code; (at = strstr(at, name));) {
            at += strlen(name);
            if (*at == '(' && text_starts(at + 1 + strcspn(at + 1, "()"), "){"))
                return true;
        }
    }
    return false;
}

source_contents contents_of_source(const char *path, const char *name)
{
    source_contents found = {0};
    const char *dot = strrchr(name, '.');
    bool is_source = naming_source_stem(name) || (dot && naming_has_any(dot, "cpp cc cxx"));
    bool is_text = !dot || strcasecmp(dot, ".txt") == 0, has_nul = false;
    char *code = is_source || is_text ? bare_code(path, &found.hash, &has_nul) : NULL;
    /* Notes may quote mm_init but include no header, and a built mdriver holds C but is no text. */
    found.is_allocator =
        code && defines_init(code) && (is_source || (!has_nul && strstr(code, "#include")));
    if (found.is_allocator) {
        char *starter_path = home_path("handout/mm.c");
        char *starter = bare_code(starter_path, &(uint64_t){0}, &has_nul);
        found.is_starter = text_equal(code, starter);
        free(starter);
        free(starter_path);
    }
    free(code);
    return found;
}

bool contents_is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool contents_has_work(const char *path)
{
    const char *name = path_name(path);
    if (*name == '.' || text_equal(name, "__MACOSX"))
        return false;
    if (!contents_is_folder(path))
        return naming_source_stem(name) || naming_archive_stem(name);
    text_list names;
    folder_list(path, &names);
    bool has = false;
    for (size_t i = 0; i < names.count && !has; i++) {
        char *inner = path_join(path, names.items[i]);
        has = contents_has_work(inner);
        free(inner);
    }
    text_list_free(&names);
    return has;
}

static bool leads_to_results(const char *folder, int depth)
{
    text_list names = {0};
    if (depth > 0 && contents_is_folder(folder))
        folder_list_all(folder, &names);
    bool leads = text_list_has(&names, GRADE_STATE_FOLDER);
    for (size_t i = 0; i < names.count && !leads; i++) {
        char *inner = path_join(folder, names.items[i]);
        leads = names.items[i][0] != '.' && leads_to_results(inner, depth - 1);
        free(inner);
    }
    text_list_free(&names);
    return leads;
}

const char *contents_why_ignored(const char *path)
{
    if (*path_name(path) == '.')
        return "it is hidden";
    if (text_equal(path_name(path), "__MACOSX"))
        return "macOS adds it to archives";
    if (leads_to_results(path, RESULTS_DEPTH) && !contents_has_work(path))
        return "it holds results of grading";
    return NULL;
}
