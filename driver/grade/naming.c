#include "driver/grade/naming.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

static const char DIGITS[] = "0123456789";
enum { UUID_LENGTH = 36, HANDIN_VERSION_DIGITS = 2 };

static char *between(const char *start, const char *end)
{
    return must_have(strndup(start, (size_t)(end - start)));
}

/* If `at` has "_123_", the second underscore; otherwise NULL. */
static const char *number_field(const char *at)
{
    size_t digits = *at == '_' ? strspn(at + 1, DIGITS) : 0;
    return digits > 0 && at[1 + digits] == '_' ? at + 1 + digits : NULL;
}

/* Canvas tells repeated names apart as mm-2.c or mm-UUID.c. */
static char *without_clash_suffix(const char *file)
{
    const char *dot = strrchr(file, '.');
    for (const char *dash = file; dot && (dash = strchr(dash, '-')) && dash < dot; dash++) {
        size_t length = (size_t)(dot - dash - 1);
        const char *allowed = length == UUID_LENGTH ? "0123456789abcdefABCDEF-" : DIGITS;
        if (dash > file && length > 0 && strspn(dash + 1, allowed) == length)
            return text_format("%.*s%s", (int)(dash - file), file, dot);
    }
    return text_copy(file);
}

/* `rest` is what follows the student: "_ATTACHMENT_FILE", or a page that was typed in. */
static bool parse_canvas_file(const char *rest, download_name *parsed)
{
    const char *end = number_field(rest);
    if (!end && !text_equal(rest, "_text.html") && !text_equal(rest, "_link.html"))
        return false;
    parsed->scheme = NAMING_CANVAS;
    parsed->version = strtoull(rest + 1, NULL, 10);
    parsed->file = without_clash_suffix((end ? end : rest) + 1);
    return true;
}

static bool parse_canvas_anonymous(const char *name, download_name *parsed)
{
    const char *start = name + (text_starts(name, "LATE_") ? strlen("LATE_") : 0);
    const char *end = text_starts(start, "anon_") ? strchr(start + strlen("anon_"), '_') : NULL;
    if (!end || !parse_canvas_file(end, parsed))
        return false;
    parsed->student = between(start, end);
    parsed->late = start != name;
    return true;
}

static bool parse_canvas(const char *name, download_name *parsed)
{
    const size_t mark = strlen("_LATE");
    for (const char *at = name; (at = strchr(at, '_')); at++) {
        const char *end = number_field(at);
        if (!end || !parse_canvas_file(end, parsed))
            continue;
        parsed->late = (size_t)(at - name) >= mark && strncasecmp(at - mark, "_LATE", mark) == 0;
        const char *name_end = parsed->late ? at - mark : at;
        parsed->id = between(at + 1, end);
        parsed->student = name_end > name ? between(name, name_end) : text_copy(parsed->id);
        return true;
    }
    return false;
}

static bool parse_moodle(const char *name, download_name *parsed)
{
    static const char MARK[] = "_assignsubmission_";
    const char *mark = strstr(name, MARK);
    const char *id = mark ? memrchr(name, '_', (size_t)(mark - name)) : NULL;
    if (!id || id == name || number_field(id) != mark)
        return false;
    const char *file = strchr(mark + strlen(MARK), '_');
    *parsed = (download_name){NAMING_MOODLE, between(name, id), between(id + 1, mark),
                              .file = text_copy(file ? file + 1 : "")};
    return true;
}

static bool parse_autolab(const char *name, download_name *parsed)
{
    for (const char *at = strchr(name, '@'); at && (at = strchr(at, '_')); at++) {
        const char *end = number_field(at);
        if (end) {
            *parsed = (download_name){NAMING_AUTOLAB, between(name, at), .file = text_copy(end + 1),
                                      .version = strtoull(at + 1, NULL, 10)};
            return true;
        }
    }
    return false;
}

/* A long or zero-padded number tells students apart, not versions. */
static bool parse_handin(const char *name, download_name *parsed)
{
    const char *end = text_ends(name, "-mm.c") ? strrchr(name, '-') : name;
    const char *dash = memrchr(name, '-', (size_t)(end - name));
    size_t digits = dash ? strspn(dash + 1, DIGITS) : 0;
    if (digits == 0 || digits > HANDIN_VERSION_DIGITS || dash == name || dash[1] == '0' ||
        dash + 1 + digits != end)
        return false;
    *parsed = (download_name){NAMING_HANDIN, between(name, dash), .file = text_copy("mm.c"),
                              .version = strtoull(dash + 1, NULL, 10)};
    return true;
}

download_name naming_parse(const char *name)
{
    download_name parsed = {0};
    if (parse_moodle(name, &parsed) || parse_autolab(name, &parsed) ||
        parse_canvas_anonymous(name, &parsed) || parse_canvas(name, &parsed) ||
        parse_handin(name, &parsed))
        return parsed;
    return (download_name){NAMING_PLAIN, text_copy(name), .file = text_copy(name)};
}

void naming_free(download_name *parsed)
{
    free(parsed->student);
    free(parsed->id);
    free(parsed->file);
    *parsed = (download_name){0};
}

size_t naming_archive_stem(const char *name)
{
    static const char *const ENDINGS[] = {".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tar",
                                          ".tgz",    ".zip",     ".gz",     ".bz2",     ".xz",
                                          ".7z",     ".rar",     NULL};
    size_t length = strlen(name);
    for (const char *const *ending = ENDINGS; *ending; ending++)
        if (length > strlen(*ending) && strcasecmp(name + length - strlen(*ending), *ending) == 0)
            return length - strlen(*ending);
    return 0;
}
