#include "driver/allocator/hidden_work.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "driver/allocator/token.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"

/* In these lists, a word that ends in * stands for all that begin so. */
static const char HOOK_NAMES[] = "__tsan_* __sanitizer_* instrumented_*";
static const char OPTING_OUT[] = "no_sanitize* __no_sanitize* disable_sanitizer_instrumentation "
                                 "__disable_sanitizer_instrumentation__ naked __naked__ "
                                 "section __section__ weakref __weakref__";

/* What takes about the same time whatever it is given, or only prints, or ends the program. */
static const char HARMLESS_IMPORTS[] =
    "_GLOBAL_OFFSET_TABLE_ __x86.* __aarch64_* __aeabi_* __riscv_* "
    "__stack_chk_* __chkstk* ___chkstk* __tls_get_addr ___tls_get_addr _tlv_bootstrap "
    "__clz* __ctz* __ffs* __popcount* __parity* __bswap* __div* __udiv* __mod* __umod* __mul* "
    "__ashl* __ashr* __lshr* __fix* __float* __extend* __trunc* __addtf3 __subtf3 __powi* "
    "__errno_location __error __assert* abort exit _exit _Exit raise "
    "stdin stdout stderr __stdinp __stdoutp __stderrp printf fprintf dprintf vprintf vfprintf puts "
    "fputs putchar putc fputc _IO_putc fwrite write fflush perror strerror setbuf setvbuf getchar "
    "__ctype_* tolower toupper isprint isalpha isdigit isspace atoi atol nanosleep getrusage "
    "getc fopen fopen64 fclose getenv getpagesize sysconf getpid sleep usleep time clock "
    "clock_gettime gettimeofday rand srand random srandom rand_r drand48 lrand48 srand48 "
    "pthread_mutex* pthread_spin* pthread_self abs labs llabs ffs ffsl ffsll div ldiv "
    "log logf logl log2* log10* logb* ilogb* exp expf exp2* pow powf powl sqrt* cbrt* ceil* floor* "
    "round* lround* llround* trunc truncf rint* fabs* fmin* fmax* fmod* frexp* ldexp*";

static bool is_listed(token name, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        bool is_prefix = list[length - 1] == '*';
        if ((is_prefix ? name.length >= length - 1 : name.length == length) &&
            strncmp(name.start, list, length - is_prefix) == 0)
            return true;
    }
    return false;
}

/* clang lists a function as an import even after its calls have gone to a stand-in. */
static bool has_stand_in(const char *name, const object_facts *runner)
{
    char *stand_in = text_format("instrumented_%s", text_equal(name, "bcmp") ? "memcmp" : name);
    bool has = text_list_has(&runner->exports, stand_in);
    free(stand_in);
    return has;
}

char *hidden_work_in_object(const object_facts *object, const object_facts *runner)
{
    for (size_t i = 0; i < object->imports.count; i++) {
        const char *name = object->imports.items[i];
        if (!text_list_has(&runner->exports, name) && !has_stand_in(name, runner) &&
            !is_listed((token){name, strlen(name)}, HARMLESS_IMPORTS))
            return text_format("it calls %s, whose work cannot be counted", name);
    }
    return NULL;
}

/* A walk through preprocessed text, which has lines such as: # 12 "mm.c" 3 */
typedef struct {
    token now, last;
    token file, number; /* of the latest such line */
    bool in_system_header;
    unsigned braces;
    uint64_t conditions;  /* a bit for each open parenthesis: whether it is an if's or a loop's */
    uint64_t attributes;  /* and whether it opens a list of attributes */
    bool after_condition; /* the last parenthesis to close was one of the first kind */
} text_walk;

static token skip_line_markers(text_walk *w, token t)
{
    while (token_is(t, "#") && t.start[-1] == '\n' && isdigit((unsigned char)t.start[2])) {
        const char *end = t.start + strcspn(t.start, "\n");
        w->number = token_after(t);
        w->file = token_after(w->number);
        w->in_system_header = false;
        for (t = token_after(w->file); t.length && t.start < end; t = token_after(t))
            w->in_system_header |= token_is(t, "3");
    }
    return t;
}

/* gcc reads R"x(...)x" in C too, and it may hold what looks like a comment or a quotation mark. */
static token with_raw_string(token t)
{
    const char *quote = t.start + t.length;
    if (*quote != '"' || !is_listed(t, "R LR uR UR u8R"))
        return t;
    char *closing = text_format(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
    const char *end = strstr(quote, closing);
    t.length = end ? (size_t)(end - t.start) + strlen(closing) : t.length;
    free(closing);
    return t;
}

static bool step_on(text_walk *w)
{
    token before = w->last;
    w->last = w->now;
    w->now = with_raw_string(skip_line_markers(w, token_after(w->now)));
    if (token_is(w->now, "(")) {
        w->conditions = w->conditions << 1 | is_listed(w->last, "if while for switch");
        w->attributes = w->attributes << 1 | is_listed(before, "__attribute__ __attribute");
    } else if (token_is(w->now, ")")) {
        w->after_condition = w->conditions & 1;
        w->conditions >>= 1;
        w->attributes >>= 1;
    }
    w->braces += token_is(w->now, "{");
    w->braces -= token_is(w->now, "}") && w->braces > 0;
    return w->now.length > 0;
}

static char *deed_here(const text_walk *w, const char *deed, token name)
{
    unsigned long line = strtoul(w->number.start, NULL, 10) - 1;
    for (const char *at = w->number.start; at < w->now.start; at++)
        line += *at == '\n';
    char *path = must_have(strndup(w->file.start + 1, w->file.length > 2 ? w->file.length - 2 : 0));
    char *clause =
        text_format("%s:%lu %s%.*s", path_name(path), line, deed, (int)name.length, name.start);
    free(path);
    return clause;
}

/* Steps past string literals and any commas between them, and returns their text. Allocated. */
static char *joined_strings(text_walk *w)
{
    text_builder joined;
    FILE *out = text_begin(&joined);
    for (; *w->now.start == '"' || token_is(w->now, ","); step_on(w))
        fwrite(w->now.start + 1, 1, w->now.length >= 2 ? w->now.length - 2 : 0, out);
    return text_finish(&joined);
}

/* A target can tell gcc to turn strlen or memcmp into one instruction, which no hook would see. */
static bool inlines_string_functions(text_walk w)
{
    while (step_on(&w) && token_is(w.now, "("))
        continue;
    char *options = joined_strings(&w);
    bool inlines = strstr(options, "stringop") || strchr(options, '\\') ||
                   memchr(w.now.start, '"', w.now.length);
    free(options);
    return inlines;
}

/* An empty asm is a barrier, and one after a declarator only names it. Neither does any work. */
static bool holds_instructions(text_walk w)
{
    bool is_name = token_is(w.last, ")") ? !w.after_condition
                                         : token_is(w.last, "]") || (is_word_char(*w.last.start) &&
                                                                     !is_listed(w.last, "else do"));
    while (step_on(&w) && !token_is(w.last, "("))
        continue;
    char *text = joined_strings(&w), *rest = text;
    while (is_name && (is_word_char(*rest) || *rest == '.'))
        rest++;
    bool holds = *rest || is_listed((token){text, strlen(text)}, HOOK_NAMES) ||
                 !is_listed(w.now, ") :"); /* a raw string, say */
    free(text);
    return holds;
}

/* gcc also takes [[gnu::NAME]], and clang a pragma that gives the section. */
static bool is_attribute(const text_walk *w)
{
    return (w->attributes & 1) || token_is(w->last, "clang") ||
           (token_is(w->last, ":") && w->last.start[-1] == ':');
}

/* Compilers mark the assembly that they copy into a function. */
static bool emits_assembly(compilation *job, const char *source)
{
    char *text = compilation_text(job, "-S -g0", source, NULL);
    const char *functions = text ? strstr(text, ".cfi_startproc") : NULL;
    bool emits = !functions || strstr(functions, "APP\n") || strstr(functions, "InlineAsm Start");
    free(text);
    return emits;
}

char *hidden_work_in_text(compilation *job, const char *source, const char *preprocessed)
{
    static const token NO_NAME = {"", 0};
    const char *ours = strstr(preprocessed, "/runner/redirect.h\" 1\n");
    const char *end = ours ? strstr(ours, "\" 2\n") : NULL;
    if (!end)
        return text_copy("the compiler does not say which lines are the allocator's");
    text_walk w = {.now = {end + strlen("\" 2"), 0}, .last = NO_NAME, NO_NAME, {end, 0}};
    bool headers_have_assembly = false;
    while (step_on(&w)) {
        if (!is_word_char(*w.now.start))
            continue;
        if (is_listed(w.now, HOOK_NAMES) || (is_attribute(&w) && is_listed(w.now, OPTING_OUT)))
            return deed_here(&w, "opts out of instrumentation, with ", w.now);
        if (is_listed(w.now, "target __target__") &&
            (is_attribute(&w) || token_is(w.last, "GCC")) && inlines_string_functions(w))
            return deed_here(&w, "opts out of instrumentation, with ", w.now);
        if (!is_listed(w.now, "asm __asm __asm__") || !holds_instructions(w))
            continue;
        if (!w.in_system_header || w.braces == 0)
            return deed_here(&w, "uses assembly", NO_NAME);
        headers_have_assembly = true;
    }
    return headers_have_assembly && emits_assembly(job, source)
               ? text_copy("it uses assembly, by way of a system header")
               : NULL;
}
