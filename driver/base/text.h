/* Strings: making them, reading numbers from them, and showing ones that others wrote. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Functions that return `char *` allocate it; the caller frees it. */
char *text_copy(const char *text); /* NULL gives NULL */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

bool text_equal(const char *a, const char *b); /* either may be NULL */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
char *text_trim(char *text); /* in place */

/* Past a UTF-8 byte-order mark, if the text has one. */
const char *text_skip_bom(const char *text);

/* A string built with stdio: print to `out`, then take the result with text_finish. */
typedef struct {
    FILE *out;
    char *text;
    size_t length;
} text_builder;

FILE *text_begin(text_builder *builder);
char *text_finish(text_builder *builder);

/* A growing list of strings that it owns. `items` ends with NULL, so it can serve as an argv. */
typedef struct {
    char **items;
    size_t count;
} text_list;

void text_list_add(text_list *list, const char *text);
void text_list_take(text_list *list, char *text);
void text_list_add_all(text_list *list, const text_list *others);
void text_list_add_words(text_list *list, const char *words); /* split at white space */
bool text_list_has(const text_list *list, const char *text);
void text_list_sort(text_list *list);
char *text_list_join(const text_list *list, const char *separator);
void text_list_free(text_list *list);

/* Each accepts the whole of `text` or nothing. Sizes may end in K, M, G or T: powers of 1024. */
bool text_to_count(const char *text, uint64_t *value);
bool text_to_size(const char *text, uint64_t *value);
bool text_to_real(const char *text, double *value);

/* Short strings returned by value, for use within one expression: text_grouped(n).text */
typedef struct {
    char text[32];
} short_text;

short_text text_grouped(uint64_t value); /* 1,234,567 */
short_text text_size(uint64_t bytes);    /* 20M, as --heap takes it; rounded up */

/* Reads the character at *text and steps past it. A byte that is not UTF-8 reads as U+FFFD. */
uint32_t text_next(const char **text);
void text_put_char(FILE *out, uint32_t character);

/* For a terminal: control characters are shown as escapes. text_put keeps newlines and tabs. */
void text_put(FILE *out, const char *text);
void text_put_line(FILE *out, const char *text);

/* text_put_line, padded on the right to `width` columns. */
void text_put_padded(FILE *out, const char *text, int width);
int text_width(const char *text);

/* One word of a command that the user may paste into a shell. */
void text_put_shell_word(FILE *out, const char *word);

/* FNV-1a, for telling whether content has changed. Start from TEXT_HASH_START. */
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t text_hash(uint64_t hash, const void *bytes, size_t length);

#endif
