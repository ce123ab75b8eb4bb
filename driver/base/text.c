#include "driver/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "driver/base/fatal.h"

static const char SIZE_UNITS[] = "KMGT";

char *text_copy(const char *text)
{
    return text ? must_have(strdup(text)) : NULL;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return must_have(length < 0 ? NULL : text);
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return text;
}

const char *text_skip_bom(const char *text)
{
    return text_starts(text, "\xef\xbb\xbf") ? text + 3 : text;
}

FILE *text_begin(text_builder *builder)
{
    *builder = (text_builder){0};
    builder->out = must_have(open_memstream(&builder->text, &builder->length));
    return builder->out;
}

char *text_finish(text_builder *builder)
{
    return must_have(fclose(builder->out) == 0 ? builder->text : NULL);
}

void text_list_take(text_list *list, char *text)
{
    list->items = list->items ? must_grow(list->items, list->count + 1, sizeof *list->items)
                              : must_calloc(2, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void text_list_add(text_list *list, const char *text)
{
    text_list_take(list, text_copy(text));
}

void text_list_add_all(text_list *list, const text_list *others)
{
    for (size_t i = 0; i < others->count; i++)
        text_list_add(list, others->items[i]);
}

void text_list_add_words(text_list *list, const char *words)
{
    static const char SPACE[] = " \t\r\n";
    while (*(words += strspn(words, SPACE))) {
        size_t length = strcspn(words, SPACE);
        text_list_take(list, must_have(strndup(words, length)));
        words += length;
    }
}

bool text_list_has(const text_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return true;
    return false;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void text_list_sort(text_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_bytes);
}

char *text_list_join(const text_list *list, const char *separator)
{
    text_builder joined;
    FILE *out = text_begin(&joined);
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i ? separator : "", list->items[i]);
    return text_finish(&joined);
}

void text_list_free(text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}

/* Returns what follows the leading digits, or NULL if there are none or they overflow. */
static const char *read_digits(const char *text, uint64_t *value)
{
    const char *at = text;
    for (*value = 0; *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(*value, 10U, value) ||
            __builtin_add_overflow(*value, (unsigned)(*at - '0'), value))
            return NULL;
    return at == text ? NULL : at;
}

bool text_to_count(const char *text, uint64_t *value)
{
    const char *rest = read_digits(text, value);
    return rest && !*rest;
}

bool text_to_size(const char *text, uint64_t *value)
{
    const char *rest = read_digits(text, value);
    if (!rest || !*rest)
        return rest != NULL;
    rest += *rest == ' ';
    const char *unit = *rest ? strchr(SIZE_UNITS, toupper((unsigned char)*rest)) : NULL;
    if (!unit || (rest[1] && strcasecmp(rest + 1, "B") != 0 && strcasecmp(rest + 1, "iB") != 0))
        return false;
    return !__builtin_mul_overflow(*value, UINT64_C(1024) << 10 * (unit - SIZE_UNITS), value);
}

bool text_to_real(const char *text, double *value)
{
    char *rest;
    *value = strtod(text, &rest);
    return rest != text && !*rest && isfinite(*value);
}

short_text text_grouped(uint64_t value)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, value);
    short_text grouped = {{0}};
    for (int i = 0, at = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            grouped.text[at++] = ',';
        grouped.text[at++] = digits[i];
    }
    return grouped;
}

short_text text_size(uint64_t bytes)
{
    char unit = '\0';
    for (const char *next = SIZE_UNITS; *next && bytes >= 1024; next++) {
        if (bytes % 1024 != 0 && bytes < 10 * 1024)
            break;
        bytes = bytes / 1024 + (bytes % 1024 != 0);
        unit = *next;
    }
    short_text size;
    snprintf(size.text, sizeof size.text, "%" PRIu64 "%c", bytes, unit);
    return size;
}

uint32_t text_next(const char **text)
{
    wchar_t character = 0;
    size_t used = mbrtowc(&character, *text, strnlen(*text, 4) + 1, &(mbstate_t){0});
    bool valid = used <= 4 && character <= 0x10ffff;
    *text += valid ? used : 1;
    return valid ? (uint32_t)character : 0xfffd;
}

void text_put_char(FILE *out, uint32_t character)
{
    char bytes[MB_LEN_MAX];
    size_t length = wcrtomb(bytes, (wchar_t)character, &(mbstate_t){0});
    if (length <= sizeof bytes)
        fwrite(bytes, 1, length, out);
}

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x2028 ||
           character == 0x2029;
}

static void put_escaped(FILE *out, const char *text, bool keep_layout)
{
    while (*text) {
        uint32_t character = text_next(&text);
        if (!is_control(character) || (keep_layout && (character == '\n' || character == '\t')))
            text_put_char(out, character);
        else
            fprintf(out, "\\x%02" PRIx32, character);
    }
}

void text_put(FILE *out, const char *text)
{
    put_escaped(out, text, true);
}

void text_put_line(FILE *out, const char *text)
{
    put_escaped(out, text, false);
}

int text_width(const char *text)
{
    int width = 0;
    while (*text) {
        uint32_t character = text_next(&text);
        width += is_control(character) ? 4 : abs(wcwidth((wchar_t)character));
    }
    return width;
}

void text_put_padded(FILE *out, const char *text, int width)
{
    text_put_line(out, text);
    for (int used = text_width(text); used < width; used++)
        fputc(' ', out);
}

void text_put_shell_word(FILE *out, const char *word)
{
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && !word[strspn(word, PLAIN)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

uint64_t text_hash(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}
