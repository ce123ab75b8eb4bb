#include "driver/grade/contents.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/allocator/source.h"
#include "driver/allocator/token.h"
#include "driver/base/files.h"
#include "driver/course/starter.h"
#include "driver/grade/naming.h"

enum { RESULTS_DEPTH = 3 };

/* The tokens in one piece, less the literals. */
static char *bare_code(const char *text)
{
    text_builder code;
    FILE *out = text_begin(&code);
    for (token t = {text_skip_bom(text), 0}; (t = token_after(t)).length > 0;)
        if (!token_is_literal(t))
            fwrite(t.start, 1, t.length, out);
    return text_finish(&code);
}

/* The checker's stub comes last, and a starter is the same without it. */
static bool is_starter(const char *code, const course *c)
{
    char *text = starter_text(c);
    char *starter = text ? bare_code(text) : NULL;
    bool same = starter && text_starts(starter, code);
    free(starter);
    free(text);
    return same;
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

/* A file in UTF-16 is found like any other, and the build says what is wrong with it. */
source_contents contents_of_source(const char *path, const char *name, const course *c)
{
    source_contents found = {0};
    const char *dot = strrchr(name, '.');
    bool is_source = naming_source_stem(name) || (dot && naming_has_any(dot, "cpp cc cxx"));
    bool is_text = !dot || strcasecmp(dot, ".txt") == 0;
    size_t length;
    char *text = is_source || is_text ? source_text(path, &length) : NULL;
    if (!text)
        return found;
    char *code = bare_code(text);
    found.hash = text_hash(TEXT_HASH_START + length, text, strlen(text));
    /* Notes may quote mm_init but include no header, and a built mdriver holds C but is no text. */
    found.is_allocator =
        defines_init(code) && (is_source || (strlen(text) == length && strstr(code, "#include")));
    found.is_starter = found.is_allocator && is_starter(code, c);
    free(text);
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
    char *state = path_join(path, GRADE_STATE_FOLDER);
    bool has = false, has_results = contents_is_folder(state);
    for (size_t i = 0; i < names.count && !has; i++) {
        char *inner = path_join(path, names.items[i]);
        has = !(has_results && text_equal(names.items[i], GRADE_SOURCES_FOLDER)) &&
              contents_has_work(inner);
        free(inner);
    }
    free(state);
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

/* Students hand in the whole handout, whose adapters and linked copy define mm_init too. */
static bool is_part_of_driver(const char *path)
{
    const char *name = path_name(path);
    bool is_source =
        text_equal(name, "driver") || text_equal(name, "runner") || text_equal(name, "preload");
    if (!is_source && !text_equal(name, "obj32") && !text_equal(name, "obj64"))
        return false;
    char *marker = path_join(path, is_source ? "../runner/protocol.h" : "lab.flags");
    bool is = contents_is_folder(path) && path_is_file(marker);
    free(marker);
    return is;
}

const char *contents_why_ignored(const char *path)
{
    if (*path_name(path) == '.')
        return "it is hidden";
    if (text_equal(path_name(path), "__MACOSX"))
        return "macOS adds it to archives";
    if (is_part_of_driver(path))
        return "it is part of the lab's driver";
    if (leads_to_results(path, RESULTS_DEPTH) && !contents_has_work(path))
        return "it holds results of grading";
    return NULL;
}
