/* Reads every course's trace format; docs/trace-format.md describes them. */
#include "driver/trace/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/input.h"
#include "driver/base/text.h"

enum { HEADER_MAX = 4, WORDS_MAX = 4, MAX_LINES = 4 * TRACE_MAX_OPS };

typedef struct {
    FILE *in;
    const char *path;
    uint32_t line;
    char text[TRACE_MAX_LINE + 1];
    char *words[WORDS_MAX];
    int word_count;
    char *error;

    uint64_t header[HEADER_MAX];
    int header_count;
    uint64_t declared_ops; /* UINT64_MAX without a header */
    bool weighted;         /* the first number is a weight */
    bool lenient;          /* the 2014 layout, whose reader forgives two slips */
    uint64_t last_size;    /* UINT64_MAX before the first */
    trace_builder builder;
} reader;

__attribute__((format(printf, 2, 3))) static bool refuse(reader *r, const char *format, ...)
{
    char cause[256];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    r->error = text_format("%s:%" PRIu32 ": %s", r->path, r->line ? r->line : 1, cause);
    return false;
}

/* False at the end of the file, or with an error. */
static bool read_line(reader *r)
{
    int c = getc_unlocked(r->in);
    if (c == EOF)
        return ferror(r->in) && refuse(r, "%s", strerror(errno));
    if (++r->line > MAX_LINES)
        return refuse(r, "more than the limit of %s lines", text_grouped(MAX_LINES).text);
    size_t length = 0;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(r->in)) {
        if (c == '\0')
            return refuse(r, "a NUL byte: a trace is plain text (UTF-8, not UTF-16 or binary)");
        if (length == TRACE_MAX_LINE)
            return refuse(r, "the line is longer than the limit of %d bytes", TRACE_MAX_LINE);
        r->text[length++] = (char)c;
    }
    if (c == '\r' && (c = getc_unlocked(r->in)) != '\n')
        ungetc(c, r->in);
    r->text[length] = '\0';
    return true;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Moves to the next line that holds more than a comment, and splits it into words. */
static bool read_words(reader *r)
{
    for (r->word_count = 0; r->word_count == 0 && read_line(r);) {
        char *at = r->line == 1 ? (char *)text_skip_bom(r->text) : r->text;
        while (r->word_count < WORDS_MAX) {
            while (is_blank(*at))
                *at++ = '\0';
            if (!*at || *at == '#')
                break;
            r->words[r->word_count++] = at;
            while (*at && *at != '#' && !is_blank(*at))
                at++;
        }
        *at = '\0';
    }
    return r->word_count > 0;
}

static bool read_number(reader *r, const char *word, const char *what, uint64_t most,
                        uint64_t *value)
{
    if (text_to_count(word, value) && *value <= most)
        return true;
    if (!word[strspn(word, "0123456789")])
        return refuse(r, "the %s %.40s is above the limit of %" PRIu64, what, word, most);
    return refuse(r, "bad number: the %s \"%.40s\" is not a whole decimal number from 0 up", what,
                  word);
}

static bool starts_as_number(const char *word)
{
    return strchr("0123456789+-", word[0]) != NULL;
}

/* Leaves the first operation, if there is one, in `words`. */
static bool read_header(reader *r)
{
    uint32_t lines[HEADER_MAX] = {0};
    while (read_words(r) && r->header_count < HEADER_MAX && starts_as_number(r->words[0])) {
        for (int i = 0; i < r->word_count; i++) {
            if (r->header_count == HEADER_MAX)
                return refuse(r, "the header has more than 4 numbers");
            lines[r->header_count] = r->line;
            if (!read_number(r, r->words[i], "header field", UINT64_MAX,
                             &r->header[r->header_count++]))
                return false;
        }
    }
    if (r->error || r->header_count == 0)
        return !r->error;
    if (r->header_count % 2 != 0)
        return refuse(r, "the header is cut short: it has %d of its 2 or 4 numbers",
                      r->header_count);
    int count_field = r->header_count == HEADER_MAX ? 2 : 1;
    r->declared_ops = r->header[count_field];
    r->weighted = r->header_count == HEADER_MAX && r->header[0] <= WEIGHT_SPEED;
    r->lenient = r->weighted && r->header[3] <= 1;
    if (r->declared_ops <= TRACE_MAX_OPS)
        return true;
    r->line = lines[count_field];
    return refuse(r, "the header declares %s operations; the limit is %s",
                  text_grouped(r->declared_ops).text, text_grouped(TRACE_MAX_OPS).text);
}

static bool read_kind(reader *r, op_kind *kind)
{
    /* The old readers look at the first letter alone, so "alloc" and "free" are in use too. */
    const char *word = r->words[0];
    static const char LETTERS[] = {[OP_ALLOC] = 'a', [OP_FREE] = 'f', [OP_REALLOC] = 'r', '\0'};
    const char *letter = strchr(LETTERS, word[0] | 0x20);
    if (!letter || (word[1] && strpbrk(word, "0123456789,;")))
        return refuse(r, "unknown operation \"%.40s\": expected a ID SIZE, r ID SIZE or f ID",
                      word);
    *kind = (op_kind)(letter - LETTERS);
    return true;
}

static bool read_op(reader *r)
{
    op_kind kind = OP_ALLOC;
    if (!read_kind(r, &kind))
        return false;
    int wanted = kind == OP_FREE ? 2 : 3;
    if (r->word_count > wanted)
        return refuse(r, "unexpected \"%.40s\" after the operation", r->words[wanted]);
    if (r->word_count < 2)
        return refuse(r, "the id is missing");

    uint64_t id = TRACE_NULL_ID;
    bool frees_null = kind == OP_FREE && r->words[1][0] == '-' && text_equal(r->words[1], "-1");
    if (!frees_null && !read_number(r, r->words[1], "id", TRACE_NULL_ID - 1, &id))
        return false;
    if (r->word_count == 3 && !read_number(r, r->words[2], "size", INT64_MAX, &r->last_size))
        return false;
    if (r->word_count < wanted && (!r->lenient || r->last_size == UINT64_MAX))
        return refuse(r, "the size is missing");

    char *problem = trace_add(&r->builder, kind, (uint32_t)id, r->last_size, r->line);
    if (problem)
        refuse(r, "%s", problem);
    free(problem);
    return !r->error;
}

static bool read_ops(reader *r, char **warning)
{
    const trace *t = &r->builder.built;
    for (bool more = r->word_count > 0; more; more = read_words(r)) {
        if (t->count == r->declared_ops) {
            /* Some 2014 traces have one line too many; further lines are worth a word. */
            uint32_t line = r->line;
            if (!r->lenient || read_words(r))
                *warning = text_format("%s:%" PRIu32 ": warning: the header declares %" PRIu32
                                       " operations; the surplus from here on is %s",
                                       r->path, line, t->count, r->lenient ? "ignored" : "run too");
            if (r->lenient)
                break;
        }
        if (!read_op(r))
            return false;
    }
    if (r->error)
        return false;
    if (r->header_count > 0 && t->count < r->declared_ops)
        return refuse(r,
                      "the file is truncated: it ends after %" PRIu32 " of %" PRIu64 " operations",
                      t->count, r->declared_ops);
    return t->count > 0 || refuse(r, "the trace has no operations");
}

bool trace_read(FILE *in, const char *path, trace *t, char **error, char **warning)
{
    reader r = {.in = in, .path = path, .declared_ops = UINT64_MAX, .last_size = UINT64_MAX};
    *warning = NULL;
    bool fine = read_header(&r) && read_ops(&r, warning);
    *t = trace_finish(&r.builder, path);
    *error = r.error;
    if (r.weighted)
        t->weight = (trace_weight)r.header[0];
    t->ignore_ranges = r.lenient && r.header[3] == 1;
    if (!fine)
        trace_free(t);
    return fine;
}

trace trace_load(const char *path)
{
    FILE *in = input_open(path);
    if (!in)
        fatal_errno("cannot open the trace %s", path);
    trace t;
    char *error, *warning;
    if (!trace_read(in, path, &t, &error, &warning))
        fatal("%s", error);
    if (warning)
        advise("%s", warning);
    free(warning);
    fclose(in);
    return t;
}
