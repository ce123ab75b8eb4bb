#include "driver/allocator/token.h"

#include <ctype.h>
#include <string.h>

bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

bool token_is(token t, const char *text)
{
    return t.length == strlen(text) && strncmp(t.start, text, t.length) == 0;
}

bool token_is_literal(token t)
{
    return *t.start == '"' || *t.start == '\'';
}

static const char *skip_blanks_and_comments(const char *at)
{
    for (;;) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (isspace((unsigned char)*at) || *at == '\\') {
            at++;
        } else {
            return at;
        }
    }
}

token token_after(token previous)
{
    const char *start = skip_blanks_and_comments(previous.start + previous.length), *end = start;
    if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start && *end != '\n'; end++)
            end += end[0] == '\\' && end[1];
        end += *end == *start;
    } else if (is_word_char(*start)) {
        while (is_word_char(*end))
            end++;
    } else {
        end += *end != '\0';
    }
    return (token){start, (size_t)(end - start)};
}
