/* Splits C into words, literals and single marks, without its comments. */
#ifndef ALLOCATOR_TOKEN_H
#define ALLOCATOR_TOKEN_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length; /* 0 at the end of the text */
} token;

static inline bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static inline bool token_is(token t, const char *text)
{
    return t.length == strlen(text) && strncmp(t.start, text, t.length) == 0;
}

/* The first token of a text comes after {text, 0}. In source.c. */
token token_after(token previous);

#endif
