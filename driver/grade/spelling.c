#include "driver/grade/spelling.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "driver/base/text.h"

/* The plain letter under each accented one, from `first` on. A dot is a letter with none. */
static const struct {
    uint32_t first;
    const char *letters;
} ACCENTED[] = {
    {0xc0, "aaaaaa.ceeeeiiiidnooooo.ouuuuy..aaaaaa.ceeeeiiiidnooooo.ouuuuy.y"
           "aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiii..jjkk.llllll."
           ".llnnnnnn...oooooo..rrrrrrsssssssstttt..uuuuuuuuuuuuwwyyyzzzzzz."},
    {0x1a0, "oo.............uu"},
    {0x218, "sstt"},
    {0x1ea0, "aaaaaaaaaaaaaaaaaaaaaaaaeeeeeeeeeeeeeeeeiiiioooooooooooooooooooo"
             "oooouuuuuuuuuuuuuuyyyyyyyy"},
};

static uint32_t without_accent(uint32_t c)
{
    for (size_t i = 0; i < sizeof ACCENTED / sizeof *ACCENTED; i++) {
        size_t place = c - ACCENTED[i].first;
        if (place < strlen(ACCENTED[i].letters) && ACCENTED[i].letters[place] != '.')
            return (uint32_t)ACCENTED[i].letters[place];
    }
    return c == 0x439 ? 0x438 : c == 0x451 ? 0x435 : c; /* Cyrillic short i, and io */
}

/* macOS takes an accent off its letter in a file's name, and a Korean syllable apart. */
static void put_decomposed(FILE *out, uint32_t c)
{
    enum { SYLLABLES = 0xac00, LEADS = 19, VOWELS = 21, TAILS = 28 };
    uint32_t syllable = c - SYLLABLES;
    if (syllable < LEADS * VOWELS * TAILS) {
        text_put_char(out, 0x1100 + syllable / TAILS / VOWELS);
        text_put_char(out, 0x1161 + syllable / TAILS % VOWELS);
        if (syllable % TAILS)
            text_put_char(out, 0x11a7 + syllable % TAILS);
    } else {
        text_put_char(out, without_accent(c));
    }
}

/* In lower case. With `ascii_only` the other letters are left out, as Canvas may leave them. */
static text_list words_of(const char *name, bool ascii_only)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), usual = uselocale(utf8);
    text_builder spaced;
    FILE *out = text_begin(&spaced);
    while (*name) {
        uint32_t c = text_next(&name);
        bool is_accent = c >= 0x300 && c < 0x370;
        if (is_accent || (ascii_only && c >= 0x80))
            continue;
        put_decomposed(out, iswpunct(c) || iswspace(c) ? ' ' : towlower(c));
    }
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    char *text = text_finish(&spaced);
    text_list words = {0};
    text_list_add_words(&words, text);
    free(text);
    return words;
}

/* The longest of the words that `letters` starts with; or NULL. */
static char *next_word(const char *letters, const text_list *words)
{
    char *best = NULL;
    for (size_t i = 0; i < words->count; i++)
        if (text_starts(letters, words->items[i]) &&
            strlen(words->items[i]) > (best ? strlen(best) : 0))
            best = words->items[i];
    return best;
}

static bool is_from(const char *name, const char *source, bool ascii_only)
{
    text_list parts = words_of(name, false), words = words_of(source, ascii_only);
    char *letters = text_list_join(&parts, ""), *whole = text_list_join(&words, "");
    const char *rest = letters;
    for (char *word; (word = next_word(rest, &words)); *word = '\0') /* each serves once */
        rest += strlen(word);
    bool from = *letters && (!*rest || text_equal(letters, whole));
    free(whole);
    free(letters);
    text_list_free(&words);
    text_list_free(&parts);
    return from;
}

bool spelling_is_from(const char *name, const char *source)
{
    return is_from(name, source, false) || is_from(name, source, true);
}

bool spelling_agrees(const char *listed, const char *called)
{
    return spelling_is_from(called, listed) || is_from(listed, called, false);
}

static char *plain_form(const char *name)
{
    const char *at = name;
    while (*at && (unsigned char)*at < 0x80)
        at++;
    text_list words = *at ? words_of(name, false) : (text_list){0};
    char *joined = text_list_join(&words, " ");
    text_list_free(&words);
    return joined;
}

bool spelling_is_recoded(const char *a, const char *b)
{
    char *first = plain_form(a), *second = plain_form(b);
    bool same = *first && text_equal(first, second);
    free(second);
    free(first);
    return same;
}
