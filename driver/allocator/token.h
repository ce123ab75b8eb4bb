/* C source as a row of tokens, without comments or layout. */
#ifndef ALLOCATOR_TOKEN_H
#define ALLOCATOR_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

/* A word or number, a literal with its quotes, or one other character. */
typedef struct {
    const char *start;
    size_t length;
} token;

/* Start from {text, 0}. At the end of the text, the length is 0. */
token token_after(token previous);

bool is_word_char(char c);
bool token_is(token t, const char *text);
bool token_is_literal(token t);

#endif
