#include "driver/allocator/own_checker.h"

#include <string.h>

#include "driver/allocator/source.h"

/* The next token that is no part of a directive or a line marker. */
static token code_after(token t)
{
    for (t = token_after(t); token_is(t, "#"); t = token_after(t))
        while (t.start[t.length] && (t.start[t.length] != '\n' || t.start[t.length - 1] == '\\'))
            t.length++;
    return t;
}

static bool is_one_of(token t, const char *const *words)
{
    while (*words && !token_is(t, *words))
        words++;
    return *words != NULL;
}

static int nesting_of(token t)
{
    return token_is(t, "(") || token_is(t, "{") ? 1 : -(token_is(t, ")") || token_is(t, "}"));
}

/* From an opening bracket, to the one that closes it or the end of the text. */
static token closing_of(token t)
{
    for (int depth = 1; depth > 0 && t.length > 0; depth += nesting_of(t))
        t = code_after(t);
    return t;
}

/* Whether 0 will do for its arguments: it has none, or one integer. */
static bool takes_zero(token opening)
{
    static const char *const INTEGERS[] = {"void", "int",      "bool",   "_Bool", "char", "short",
                                           "long", "unsigned", "size_t", "const", NULL};
    unsigned others = 0;
    for (token t = code_after(opening); t.length > 0 && !token_is(t, ")"); t = code_after(t))
        others += is_one_of(t, INTEGERS) ? 0 : is_word_char(*t.start) ? 1 : 2;
    return others <= 1; /* the argument's name */
}

/* Many a checker returns a value only when it finds a fault, and garbage otherwise. */
static bool always_returns(token opening)
{
    token before = opening, last = opening;
    int depth = 1;
    for (token t = code_after(last); depth > 0 && t.length > 0; t = code_after(t)) {
        bool in_else = depth == 2 && token_is(last, "{") && token_is(before, "else");
        if (token_is(t, "return") && (in_else || (depth == 1 && !token_is(last, ")"))))
            return !token_is(code_after(t), ";");
        depth += nesting_of(t);
        before = last;
        last = t;
    }
    return false;
}

/* Returns whether the words from `first` up to `name` hid the function. */
static bool blank_hiding_words(char *text, token first, token name)
{
    static const char *const HIDING[] = {"static", "inline", "__inline", "__inline__", NULL};
    bool hidden = false;
    for (token t = first; t.start < name.start; t = code_after(t)) {
        if (is_one_of(t, HIDING)) {
            memset(text + (t.start - text), ' ', t.length);
            hidden = true;
        }
    }
    return hidden;
}

own_checker own_checker_expose(char *text, const char *name)
{
    own_checker found = {.name = name};
    bool hidden = false;
    token last = {text, 0}, first = code_after(last);
    for (token t = first; t.length > 0; last = t, t = code_after(t)) {
        if (token_is(t, name) && token_is(code_after(t), "(")) {
            token opening = code_after(t), body = code_after(closing_of(opening));
            if (token_is(body, "{")) {
                found.state = takes_zero(opening) ? OWN_CALLED : OWN_TAKES_ARGUMENTS;
                found.returns = source_type_named(last);
                if (found.returns == RETURNS_INT && !always_returns(body))
                    found.returns = RETURNS_VOID;
            }
            hidden |= blank_hiding_words(text, first, t);
        }
        if (token_is(t, "{"))
            t = closing_of(t);
        if (token_is(t, ";") || token_is(t, "}"))
            first = code_after(t);
    }
    found.state = hidden && found.state == OWN_CALLED ? OWN_HIDDEN : found.state;
    return found;
}

uint32_t own_checker_flags(uint32_t flags, const own_checker checkers[OWN_CHECKER_COUNT])
{
    const own_checker *first = &checkers[OWN_CHECKHEAP], *second = &checkers[OWN_MM_CHECK];
    flags &= ~(uint32_t)(SETUP_NO_CHECKER | SETUP_CHECKER_BOOL | SETUP_CHECKER_INT |
                         SETUP_MM_CHECK | SETUP_MM_CHECK_BOOL | SETUP_MM_CHECK_INT);
    return flags | (first->state == OWN_CALLED ? 0 : SETUP_NO_CHECKER) |
           (first->returns == RETURNS_BOOL ? SETUP_CHECKER_BOOL : 0) |
           (first->returns == RETURNS_INT ? SETUP_CHECKER_INT : 0) |
           (second->state == OWN_CALLED ? SETUP_MM_CHECK : 0) |
           (second->returns == RETURNS_BOOL ? SETUP_MM_CHECK_BOOL : 0) |
           (second->returns == RETURNS_INT ? SETUP_MM_CHECK_INT : 0);
}
