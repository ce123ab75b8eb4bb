#include "driver/allocator/macro.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A value that no source has for any other reason. */
#define TELLTALE "1357913579"

size_t macro_name_length(const char *define)
{
    size_t length = 0;
    while (!isdigit((unsigned char)*define) && is_word_char(define[length]))
        length++;
    return length;
}

static char *preprocess_with(const build_request *request, const text_list *defines,
                             const char *options)
{
    if (toolchain_get(allocator_compiler(request->allocator, request->course), request->bits)
            ->problem)
        return NULL;
    compilation job = build_recipe(request);
    for (size_t i = 0; i < defines->count; i++)
        text_list_take(&job.command, text_format("-D%s", defines->items[i]));
    char *text = compilation_text(&job, options, job.source, NULL);
    compilation_end(&job);
    return text;
}

uint64_t macro_code_hash(const build_request *request, const text_list *defines)
{
    char *text = preprocess_with(request, defines, "-E -P -w");
    uint64_t hash = text ? text_hash(TEXT_HASH_START, text, strlen(text)) : 0;
    free(text);
    return hash;
}

/* `text` has its directives, and the macro's value is the telltale. */
static macro_effect effect_shown(const char *text, const char *name)
{
    macro_effect effect = MACRO_UNUSED;
    for (token t = {text, 0}, next; (next = token_after(t)).length > 0; t = next) {
        if (token_is(t, TELLTALE) && token_is(next, "=") && next.start[1] != '=')
            return MACRO_IS_DECLARED;
        if (token_is(t, "define") && token_is(next, name) && !token_is(token_after(next), TELLTALE))
            effect = MACRO_REDEFINED;
    }
    return effect;
}

macro_effect macro_effect_of(const build_request *request, const char *define)
{
    char *name = text_format("%.*s", (int)macro_name_length(define), define);
    text_list marked = {0}, given = {0};
    text_list_take(&marked, text_format("%s=" TELLTALE, name));
    text_list_add(&given, define);
    char *text = preprocess_with(request, &marked, "-E -P -dD -w");
    macro_effect effect = text ? effect_shown(text, name) : MACRO_MATTERS;
    if (effect == MACRO_UNUSED || effect == MACRO_REDEFINED) {
        uint64_t without = macro_code_hash(request, &(text_list){0});
        if (macro_code_hash(request, &marked) != without ||
            macro_code_hash(request, &given) != without)
            effect = MACRO_MATTERS;
    }
    free(text);
    free(name);
    text_list_free(&given);
    text_list_free(&marked);
    return effect;
}

char *macro_excuse(macro_effect effect, const char *define)
{
    int length = (int)macro_name_length(define);
    if (effect == MACRO_REDEFINED)
        return text_format("it redefines %.*s; put #ifndef %.*s and #endif around its #define",
                           length, define, length, define);
    if (effect == MACRO_IS_DECLARED)
        return text_format("its %.*s is an enum constant or a variable; make that a #define, with "
                           "#ifndef %.*s and #endif around it",
                           length, define, length, define);
    if (effect == MACRO_UNUSED)
        return text_format("it never uses %.*s, or not in a way that changes its code", length,
                           define);
    return text_format("these values of %.*s all give the same code", length, define);
}
