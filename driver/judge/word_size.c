#include "driver/judge/word_size.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/report/explain.h"

/* How well an attempt that failed has done. Each member outweighs those after it. */
typedef struct {
    bool ran;
    bool passes_stock; /* first, so that the stock verdict reported is that of --checks stock */
    size_t traces_passed;
    uint64_t calls;
} merit;

static merit merit_of(suite_check *a)
{
    const result *r = &a->entry.result;
    merit m = {.ran = r->trace_count > 0, .calls = suite_check_count_calls(a)};
    m.passes_stock = m.ran && a->settings->strict && a->failed.found.kind != FAIL_TIMEOUT &&
                     suite_check_passes_stock(a);
    for (size_t i = 0; i < r->trace_count; i++)
        m.traces_passed += r->traces[i].valid;
    return m;
}

static bool does_better(suite_check *challenger, suite_check *holder)
{
    bool passes = suite_check_passes(challenger);
    if (passes || suite_check_passes(holder))
        return !suite_check_passes(holder);
    if (challenger->entry.result.trace_count == 0)
        return false;
    merit a = merit_of(challenger), b = merit_of(holder);
    if (a.ran != b.ran)
        return a.ran;
    if (a.passes_stock != b.passes_stock)
        return a.passes_stock;
    return a.traces_passed != b.traces_passed ? a.traces_passed > b.traces_passed
                                              : a.calls > b.calls;
}

static bool fail_alike(const suite_check *a, const suite_check *b)
{
    return a->checked == b->checked && a->failed.found.kind == b->failed.found.kind &&
           a->failed.found.op == b->failed.found.op;
}

/* Where and how `loser` fails, unless the report of `winner` will say as much. Or NULL. */
static char *account_of(suite_check *loser, const suite_check *winner)
{
    const failure *whole = &loser->entry.result.error;
    if (whole->kind != FAIL_NONE && whole->kind != winner->entry.result.error.kind)
        return text_copy(whole->summary);
    if (!loser->failed.process ||
        (winner->entry.subject.bits == DRIVER_BITS && fail_alike(loser, winner)))
        return NULL;
    failure f = suite_check_explain(loser);
    char *account =
        text_format("%s line %u%s%s: %s", loser->entry.result.traces[loser->checked].name,
                    (unsigned)f.line, f.source ? ", at " : "", f.source ? f.source : "", f.summary);
    failure_free(&f);
    return account;
}

static void note_other_failure(suite_check *winner, suite_check *loser)
{
    char *account = account_of(loser, winner);
    const subject *s = &winner->entry.subject;
    unsigned bits = loser->entry.subject.bits;
    bool passes = suite_check_passes(winner);
    if (!account && s->bits == DRIVER_BITS)
        return;
    text_builder note;
    FILE *out = text_begin(&note);
    fputs(path_name(s->name), out);
    if (s->bits != DRIVER_BITS)
        fprintf(out, " was run at %u bits, because it %s at %u bits", s->bits,
                passes ? "fails" : "does worse", bits);
    else if (passes)
        fprintf(out, " passes at %u bits, but fails at %u bits", s->bits, bits);
    else
        fprintf(out, " also fails at %u bits", bits);
    fprintf(out, " (--bits %u shows how)%s%s", bits, account ? ": " : "", account ? account : "");
    text_list_take(&winner->entry.result.notes, text_finish(&note));
    free(account);
}

static char *suggest_32_bits(const suite_check *wide)
{
    const subject *s = &wide->entry.subject;
    const trace_suite *suite = wide->suite;
    text_builder note;
    FILE *out = text_begin(&note);
    fprintf(
        out,
        "%s fails at 64 bits but passes at 32, %s. Run it at 32 bits with: ", path_name(s->name),
        wide->failed.found.kind == FAIL_OUT_OF_MEMORY ? "where it needs less memory"
                                                      : "so it probably assumes 4-byte pointers");
    explain_put_command(out, wide->settings, s, "", 32);
    for (size_t i = 0; i < (suite->folder ? 1 : suite->count); i++) {
        fputs(suite->folder ? " -t " : " -f ", out);
        text_put_shell_word(out, suite->folder ? suite->folder : suite->traces[i].path);
    }
    if (s->kind == SUBJECT_LINKED)
        fputs(" (or build the driver so: make BITS=32)", out);
    return text_finish(&note);
}

/* A run that was too slow, or asleep, would only be waited for again. */
static bool has_other_size(const suite_check *a)
{
    const subject *s = &a->entry.subject;
    return s->source && !s->is_variant && !a->settings->undiagnosed &&
           a->failed.found.kind != FAIL_TIMEOUT && !a->failed.found.reply.asleep;
}

/* Returns NULL if the machine cannot, and says so where that may have cost the allocator a pass. */
static suite_check *begin_other(suite_check *first)
{
    unsigned bits = first->entry.subject.bits == 64 ? 32 : 64;
    if (bits == 32 && first->settings->course->heap > UINT32_MAX)
        return NULL;
    subject s = subject_rebuildable(&first->entry.subject);
    s.optional = true;
    suite_check *other = suite_check_begin(first->settings, first->suite, s, bits);
    if (!other->no_toolchain)
        return other;
    if (first->failed.process)
        text_list_take(&first->entry.result.notes,
                       text_format("it was not tried at %u bits: %s", bits, other->no_toolchain));
    suite_check_discard(other);
    return NULL;
}

suite_check *word_size_settle(suite_check *first)
{
    const judge_settings *settings = first->settings;
    bool passes = suite_check_passes(first);
    bool may_suggest = !passes && settings->bits == 64 && settings->course->bits != 64;
    suite_check *other =
        (settings->bits == 0 || may_suggest) && has_other_size(first) ? begin_other(first) : NULL;
    if (!other)
        return first;
    if (may_suggest && suite_check_passes(other))
        text_list_take(&first->entry.result.notes, suggest_32_bits(first));
    bool switches = !may_suggest && does_better(other, first);
    suite_check *winner = switches ? other : first, *loser = switches ? first : other;
    if (!may_suggest)
        note_other_failure(winner, loser);
    suite_check_discard(loser);
    return winner;
}
