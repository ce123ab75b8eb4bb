#include "driver/grade/naming.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

const char *const NAMING_NAMES[NAMING_COUNT] = {"plain",   "canvas", "moodle",
                                                "autolab", "handin", "gradescope"};

static const char DIGITS[] = "0123456789";
enum { UUID_LENGTH = 36, HANDIN_VERSION_DIGITS = 2 };

static char *between(const char *start, const char *end)
{
    return must_have(strndup(start, (size_t)(end - start)));
}

static const char *last_before(const char *start, const char *end, char wanted)
{
    while (end > start)
        if (*--end == wanted)
            return end;
    return NULL;
}

/* If `at` has "_123_", the second underscore; otherwise NULL. */
static const char *number_field(const char *at)
{
    size_t digits = *at == '_' ? strspn(at + 1, DIGITS) : 0;
    return digits > 0 && at[1 + digits] == '_' ? at + 1 + digits : NULL;
}

/* Canvas tells repeated names apart as mm-2.c or mm-UUID.c, and a browser as "mm (1).c". */
static char *without_clash_suffix(const char *file)
{
    const char *dot = strrchr(file, '.'), *open = strrchr(file, '(');
    if (open && open > file + 1 && dot == open + 2 + strspn(open + 1, DIGITS) && dot[-1] == ')')
        return text_format("%.*s%s", (int)(open - file) - (open[-1] == ' '), file, dot);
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

/* Whether two numbers read as a year and a month, or as a day and a time. */
static bool is_date(const char *first, const char *second)
{
    size_t first_digits = strspn(first, DIGITS), second_digits = strspn(second, DIGITS);
    if (!text_starts(first, "20"))
        return false;
    if (first_digits == 4)
        return second_digits == 2 && strncmp(second, "12", 2) <= 0;
    return first_digits == 8 && strncmp(first + 4, "12", 2) <= 0 &&
           strncmp(first + 6, "31", 2) <= 0 && (second_digits == 4 || second_digits == 6) &&
           strncmp(second, "23", 2) <= 0;
}

static bool parse_canvas(const char *name, download_name *parsed)
{
    const size_t mark = strlen("_LATE");
    for (const char *at = name; (at = strchr(at, '_')); at++) {
        const char *end = number_field(at);
        if (!end || !parse_canvas_file(end, parsed))
            continue;
        parsed->doubtful = at[1] == '0' || end[1] == '0';
        parsed->dated = is_date(at + 1, end + 1);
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
    const char *id = mark ? last_before(name, mark, '_') : NULL;
    if (!id || id == name || number_field(id) != mark)
        return false;
    const char *file = strchr(mark + strlen(MARK), '_');
    *parsed = (download_name){NAMING_MOODLE, between(name, id), between(id + 1, mark),
                              .file = text_copy(file ? file + 1 : "")};
    return true;
}

/* A download repeats the address if the server's own name for the file had it already. */
static char *single_address(const char *start, const char *end)
{
    size_t half = (size_t)(end - start) / 2;
    bool doubled = (end - start) % 2 && start[half] == '_' && !memcmp(start, end - half, half);
    return between(start, doubled ? start + half : end);
}

static bool parse_autolab(const char *name, download_name *parsed)
{
    const char *sign = strchr(name, '@'), *address_end = sign ? strchr(sign, '_') : NULL;
    for (const char *at = address_end; at; at = strchr(at + 1, '_')) {
        const char *end = number_field(at);
        if (end) {
            *parsed =
                (download_name){NAMING_AUTOLAB, single_address(name, at),
                                .file = text_copy(end + 1), .version = strtoull(at + 1, NULL, 10)};
            return true;
        }
    }
    /* The version comes first if the file's own name has one underscore. */
    size_t digits = strspn(name, DIGITS);
    if (!address_end || !digits || name[digits] != '_' || !strchr(address_end + 1, '_'))
        return false;
    *parsed =
        (download_name){NAMING_AUTOLAB, between(name + digits + 1, address_end),
                        .file = text_copy(address_end + 1), .version = strtoull(name, NULL, 10)};
    return true;
}

static bool parse_handin(const char *name, download_name *parsed)
{
    const char *end =
        text_ends(name, "-mm.c") || text_ends(name, "-mm.tar") ? strrchr(name, '-') : name;
    const char *dash = last_before(name, end, '-');
    size_t digits = dash ? strspn(dash + 1, DIGITS) : 0;
    if (digits == 0 || dash == name || dash + 1 + digits != end)
        return false;
    /* A long or zero-padded number tells students apart, not versions. */
    *parsed = (download_name){NAMING_HANDIN, between(name, dash), .file = text_copy(end + 1),
                              .version = strtoull(dash + 1, NULL, 10),
                              .doubtful = digits > HANDIN_VERSION_DIGITS || dash[1] == '0'};
    return true;
}

static download_name plain(const char *name)
{
    return (download_name){NAMING_PLAIN, text_copy(name), .file = text_copy(name)};
}

download_name naming_parse(const char *name)
{
    download_name parsed = {0};
    if (parse_moodle(name, &parsed) || parse_autolab(name, &parsed) ||
        parse_canvas_anonymous(name, &parsed) || parse_canvas(name, &parsed) ||
        parse_handin(name, &parsed))
        return parsed;
    return plain(name);
}

/* Canvas gives each person one id, and each file a number of its own. */
static bool contradicts_canvas(const download_name *a, const download_name *b)
{
    bool same_id = a->id && text_equal(a->id, b->id);
    if (!text_equal(a->student, b->student))
        return same_id;
    bool other_source =
        text_ends(a->file, ".c") && text_ends(b->file, ".c") && !text_equal(a->file, b->file);
    return a->version > 0 && a->version == b->version && (other_source || (a->id && !same_id));
}

/* Whether most of the names in Canvas's shape are ones that Canvas could have written. */
static bool is_canvas(const download_name *all, size_t count)
{
    size_t shaped = 0, unlikely = 0, dated = 0;
    for (const download_name *a = all; a < all + count; a++) {
        if (a->scheme != NAMING_CANVAS)
            continue;
        bool odd = a->doubtful || !a->file[strspn(a->file, "0123456789_-")];
        for (const download_name *b = all; !odd && b < all + count; b++)
            odd = b != a && b->scheme == NAMING_CANVAS && contradicts_canvas(a, b);
        shaped++;
        unlikely += odd;
        dated += a->dated;
    }
    return 2 * unlikely < shaped && dated < shaped;
}

/* In s-09-mm.c and s-10-mm.c, the first shows that the second is no tenth version. */
static bool is_numbered_student(const download_name *all, size_t count, const download_name *one)
{
    for (const download_name *other = all; other < all + count; other++)
        if (other->scheme == NAMING_HANDIN && other->doubtful &&
            text_equal(other->student, one->student))
            return true;
    return false;
}

download_name *naming_read_all(const text_list *names)
{
    size_t count = names->count;
    download_name *shapes = must_calloc(count, sizeof *shapes);
    download_name *read = must_calloc(count, sizeof *read);
    for (size_t i = 0; i < count; i++)
        shapes[i] = naming_parse(names->items[i]);
    bool canvas = is_canvas(shapes, count);
    for (size_t i = 0; i < count; i++) {
        bool holds = shapes[i].scheme == NAMING_CANVAS ? canvas
                     : shapes[i].scheme == NAMING_HANDIN
                         ? !is_numbered_student(shapes, count, &shapes[i])
                         : true;
        read[i] = (holds ? naming_parse : plain)(names->items[i]);
    }
    for (size_t i = 0; i < count; i++)
        naming_free(&shapes[i]);
    free(shapes);
    return read;
}

void naming_free(download_name *parsed)
{
    free(parsed->student);
    free(parsed->id);
    free(parsed->file);
    *parsed = (download_name){0};
}

static size_t stem_before(const char *name, const char *const *endings)
{
    size_t length = strlen(name);
    for (; *endings; endings++)
        if (length > strlen(*endings) && !strcasecmp(name + length - strlen(*endings), *endings))
            return length - strlen(*endings);
    return 0;
}

size_t naming_archive_stem(const char *name)
{
    static const char *const ENDINGS[] = {".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tar",
                                          ".tgz",    ".zip",     ".gz",     ".bz2",     ".xz",
                                          ".7z",     ".rar",     NULL};
    return stem_before(name, ENDINGS);
}

size_t naming_source_stem(const char *name)
{
    static const char *const ENDINGS[] = {".c", ".c.txt", NULL};
    return stem_before(name, ENDINGS);
}

/* Whether `text` has a word that is among `words`; or, if not `listed`, one that is not. */
static bool has_word(const char *text, const char *words, bool listed)
{
    static const char DIVIDERS[] = "0123456789 !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
    char *padded = text_format(" %s ", words);
    bool found = false;
    for (size_t length; !found && *(text += strspn(text, DIVIDERS)); text += length) {
        length = strcspn(text, DIVIDERS);
        char *word = text_format(" %.*s ", (int)length, text);
        found = (strcasestr(padded, word) != NULL) == listed;
        free(word);
    }
    free(padded);
    return found;
}

bool naming_has_any(const char *text, const char *words)
{
    return has_word(text, words, true);
}

bool naming_has_only(const char *text, const char *words)
{
    return !has_word(text, words, false);
}
