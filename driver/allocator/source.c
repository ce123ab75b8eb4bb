#include "driver/allocator/source.h"

#include <stdlib.h>
#include <string.h>

#include "driver/allocator/token.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"

return_type source_type_named(token t)
{
    if (token_is(t, "bool") || token_is(t, "_Bool"))
        return RETURNS_BOOL;
    return token_is(t, "int") ? RETURNS_INT : token_is(t, "void") ? RETURNS_VOID : RETURNS_UNKNOWN;
}

static void note_directive(const char *text, token directive, token name, source_facts *facts)
{
    if (token_is(directive, "include") && name.start[0] == '"' && name.length > 2)
        text_list_take(&facts->includes, must_have(strndup(name.start + 1, name.length - 2)));
    if (!token_is(directive, "define"))
        return;
    facts->renames_malloc |= token_is(name, "malloc");
    const char *after = name.start + name.length;
    while (text_starts(after, "\\\n") || text_starts(after, "\\\r\n"))
        after = strchr(after, '\n') + 1;
    if (*after == '(' && !text_starts(name.start, "dbg_") && !facts->macro) {
        facts->macro = must_have(strndup(name.start, name.length));
        facts->macro_line = 1;
        for (const char *at = text; at < name.start; at++)
            facts->macro_line += *at == '\n';
    }
}

static void note_word(token before, token word, source_facts *facts)
{
    facts->uses_mm_sbrk |= token_is(word, "mm_sbrk");
    facts->has_realloc |= token_is(word, "mm_realloc");
    facts->uses_uw_macro |= token_is(word, "UNSCALED_POINTER_ADD");
    if (token_is(word, "ALIGNMENT")) {
        token after = token_after(word);
        facts->uses_alignment = true;
        facts->defines_alignment |=
            token_is(before, "define") || (token_is(after, "=") && after.start[1] != '=');
    }
}

static bool has_utf16_mark(const char *text)
{
    return text_starts(text, "\xff\xfe") || text_starts(text, "\xfe\xff");
}

bool source_scan(const char *path, source_facts *facts)
{
    *facts = (source_facts){0};
    size_t length;
    char *text = file_read(path, SOURCE_MAX_BYTES, &length);
    if (!text)
        return false;
    facts->is_utf16 = has_utf16_mark(text) || (length >= 2 && !text[0] != !text[1]);
    return_type inits[EDITION_COUNT] = {0}, checkers[EDITION_COUNT] = {0};
    token before = {text, 0}, last = before;
    for (token t; (t = token_after(last)).length > 0; before = last, last = t) {
        if (token_is(before, "#"))
            note_directive(text, last, t, facts);
        for (int i = 0; i < EDITION_COUNT && token_is(t, "(") && source_type_named(before); i++) {
            if (token_is(last, INTERFACES[i].functions[CALL_INIT]))
                inits[i] = source_type_named(before);
            if (token_is(last, INTERFACES[i].functions[CALL_CHECK]))
                checkers[i] = source_type_named(before);
        }
        note_word(last, t, facts);
    }
    /* A helper may have the name of another interface's function, so the earliest one counts. */
    int shown = 0;
    for (int i = EDITION_COUNT - 1; i >= 0; i--)
        shown = inits[i] ? i : shown;
    facts->functions = inits[shown] ? INTERFACES[shown].functions : NULL;
    facts->init = inits[shown];
    facts->checker = checkers[shown];
    free(text);
    return true;
}

char *source_text(const char *path, size_t *length)
{
    char *text = path_is_file(path) ? file_read(path, SOURCE_MAX_BYTES, length) : NULL;
    if (!text)
        return NULL;
    char *to = text;
    for (size_t i = has_utf16_mark(text) ? 2 : 0; i < *length; i++)
        if (text[i])
            *to++ = text[i];
    *to = '\0';
    return text;
}

void source_facts_free(source_facts *facts)
{
    text_list_free(&facts->includes);
    free(facts->macro);
    *facts = (source_facts){0};
}

char *source_line(const char *path, unsigned number)
{
    char *text = file_read(path, SOURCE_MAX_BYTES, NULL), *rest = text, *line = NULL;
    for (unsigned i = 0; i < number && (line = strsep(&rest, "\n")); i++)
        continue;
    char *copy = line ? must_have(strndup(text_trim(line), 160)) : NULL;
    free(text);
    return copy;
}
