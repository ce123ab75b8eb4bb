/* What is said of an entry as a whole: why it could not be run, and the notes. */
#include "driver/report/explain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/allocator/warnings.h"
#include "driver/base/files.h"
#include "driver/judge/noise.h"
#include "driver/os/os.h"
#include "driver/report/checkers.h"
#include "driver/result/score.h"

char *explain_trace_path(const audience *to, const trace *t)
{
    return to->trace_folder && !t->tests_calloc ? path_join(to->trace_folder, path_name(t->path))
                                                : text_copy(t->path);
}

char *explain_quoted(const audience *to, const char *text)
{
    text_builder quoted;
    FILE *out = text_begin(&quoted);
    while (*text) {
        char *const *folder = to->our_folders.items;
        while (folder && *folder && !(path_is_within(text, *folder) && strlen(*folder) > 1))
            folder++;
        if (folder && *folder)
            text += strlen(*folder) + 1;
        else
            fputc(*text++, out);
    }
    return text_finish(&quoted);
}

void explain_put_command(FILE *out, const explanation *x, const char *command_name, unsigned bits)
{
    const char *choice = x->entry->build.request.allocator->choice;
    text_put_shell_word(out, x->to->driver);
    fprintf(out, "%s%s", *command_name ? " " : "", command_name);
    if (choice) {
        fputs(" --allocator ", out);
        text_put_shell_word(out, choice);
    }
    fprintf(out, " --bits %u", bits);
    const text_list *defines = &x->entry->build.request.allocator->defines;
    for (size_t i = 0; i < defines->count; i++) {
        fputs(" --define ", out);
        text_put_shell_word(out, defines->items[i]);
    }
    for (char *const *word = x->settings->arguments.items; word && *word; word++) {
        fputc(' ', out);
        text_put_shell_word(out, x->to->trace_folder ? path_name(*word) : *word);
    }
}

static const char *name_of(const judge_entry *e)
{
    const allocator *a = e->build.request.allocator;
    return path_name(a->swept_file ? a->swept_file : a->name);
}

static void explain_whole(const explanation *x, failure *f)
{
    const build *b = &x->entry->build;
    const call_site *site = &b->breach.site;
    text_builder text;
    FILE *out = text_begin(&text);
    fprintf(out, "%s: %s", name_of(x->entry), f->kind == FAIL_RULE ? "it breaks a rule: " : b->why);
    if (f->kind == FAIL_RULE) {
        fprintf(out, site->line ? "line %u" : "it", site->line);
        if (site->line && !text_equal(site->file, path_name(b->request.allocator->source)))
            fprintf(out, " of %s", site->file);
        fprintf(out, " %s", b->breach.deed);
    }
    char *whole = text_finish(&text), *quoted = explain_quoted(x->to, whole);
    failure_set_message(f, quoted);
    free(quoted);
    free(whole);
}

static void explain_failures(judge_entry *e, const run_settings *settings, const audience *to)
{
    explanation x = {e, settings, to};
    if (e->against_calloc && !e->result.error.summary)
        explain_failure(&x, e->against_calloc, &e->result.error);
    if (e->result.error.kind != FAIL_NONE && !e->result.error.summary)
        explain_whole(&x, &e->result.error);
    for (size_t i = 0; i < e->result.trace_count; i++)
        if (e->evidence[i] && !e->result.traces[i].error.summary)
            explain_failure(&x, e->evidence[i], &e->result.traces[i].error);
}

/* Takes `note` over. A result that was resumed has some of its notes already. */
static void add_note(result *r, char *note)
{
    if (note && !text_list_has(&r->notes, note))
        text_list_add(&r->notes, note);
    free(note);
}

/* Where and how the other word size fails, unless the report will say as much. Or NULL. */
static char *other_failure(const judge_entry *e)
{
    const result *r = &e->other->result;
    if (r->error.kind != FAIL_NONE && r->error.kind != e->result.error.kind)
        return text_copy(r->error.summary);
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        const char *source = t->error.source;
        if (t->error.kind != FAIL_NONE)
            return text_format("%s line %u%s%s: %s", t->name, (unsigned)t->error.line,
                               source ? ", at " : "", source ? source : "", t->error.summary);
    }
    return NULL;
}

static char *suggest_32_bits(const explanation *x)
{
    const judge_entry *e = x->entry;
    const trace_suite *suite = e->suite;
    text_builder note;
    FILE *out = text_begin(&note);
    fprintf(out, "%s fails at 64 bits but passes at 32, %s. Run it at 32 bits with: ", name_of(e),
            result_failure(&e->result)->symptom == FAIL_OUT_OF_MEMORY
                ? "where it needs less memory"
                : "so it probably assumes 4-byte pointers");
    explain_put_command(out, x, "", 32);
    if (suite->folder) {
        fputs(" -t ", out);
        text_put_shell_word(out, x->to->trace_folder ? x->to->trace_folder : suite->folder);
    }
    for (size_t i = 0; !suite->folder && i < suite->count; i++) {
        char *path = explain_trace_path(x->to, &suite->traces[i]);
        fputs(" -f ", out);
        text_put_shell_word(out, path);
        free(path);
    }
    if (!e->build.request.allocator->choice)
        fputs(" (or build the driver so: make BITS=32)", out);
    return text_finish(&note);
}

static char *word_size_note(const explanation *x)
{
    const judge_entry *e = x->entry;
    unsigned own = e->result.bits, bits = e->other->result.bits;
    bool passes = result_passed(&e->result);
    if (e->other->build.status == BUILD_IMPOSSIBLE)
        return result_traces_passed(&e->result) == e->result.trace_count
                   ? NULL
                   : text_format("it was not tried at %u bits: %s", bits, e->other->build.why);
    if (x->settings->bits)
        return result_passed(&e->other->result) ? suggest_32_bits(x) : NULL;
    char *account = other_failure(e);
    if (!account && own == DRIVER_BITS)
        return NULL;
    text_builder note;
    FILE *out = text_begin(&note);
    fputs(name_of(e), out);
    if (own != DRIVER_BITS)
        fprintf(out, " was run at %u bits, because it %s", own, passes ? "fails" : "does worse");
    else
        fprintf(out, passes ? " passes at %u bits, but fails" : " also fails", own);
    fprintf(out, " at %u bits (--bits %u shows how)%s%s", bits, bits, account ? ": " : "",
            account ? account : "");
    free(account);
    return text_finish(&note);
}

static char *repetition_note(const judge_entry *e)
{
    const result *r = &e->result;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++)
        if (t->valid && !t->repeatable && !r->is_peer)
            return text_format("two replays of %s gave different addresses, so some state survives "
                               "%s%s",
                               t->name, e->build.interface->functions[CALL_INIT],
                               r->strict ? "; the largest heap counts" : "");
    return NULL;
}

static char *slow_checker_note(const judge_entry *e)
{
    const result *r = &e->result;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++)
        if (t->checker_spared)
            return text_format("%s was called only for the first %d s of a long replay, as on %s; "
                               "-D calls it to the end",
                               e->build.interface->functions[CALL_CHECK], CHECKER_SECONDS, t->name);
    return NULL;
}

static char *compiler_note(const judge_entry *e)
{
    const allocator *a = e->build.request.allocator;
    const course *c = e->build.request.course;
    if (e->build.status != BUILD_FAILED || !c->preferred_compiler || !a->source ||
        allocator_better_course(a, c) || !allocator_is_of_course(a, c) || allocator_compiler(a, c))
        return NULL;
    return text_format("the course compiles with %s, which takes some code that other compilers "
                       "refuse; it is not installed here, and is used as soon as it is",
                       c->preferred_compiler);
}

static char *realloc_note(const judge_entry *e)
{
    const trace_suite *suite = e->suite;
    bool spared = e->build.setup_flags & SETUP_SPARE_REALLOC;
    for (const trace *t = suite->traces; spared && t < suite->traces + suite->count; t++)
        for (uint32_t i = 0; i < t->count; i++)
            if (t->ops[i].kind == OP_REALLOC)
                return text_format("%s has no mm_realloc, so each realloc was run as mm_malloc, "
                                   "a copy and mm_free",
                                   name_of(e));
    return NULL;
}

static char *speed_note(const judge_entry *e)
{
    const result *r = &e->result;
    if (!r->valid || r->is_peer || !(r->kops > 0))
        return NULL;
    if (e->build.request.mode == BUILD_LINKED && toolchain_linked().tool != LINKED_PLAIN)
        return text_copy("this is the speed of a build for debugging or profiling, not your score");
    if (r->doubt > NOISE_TOLERANCE)
        return text_format(
            "the speed is uncertain, because %s; the score could be off by %.1f points",
            r->machine_busy ? "the machine was busy" : "the timings disagree", r->doubt);
    return NULL;
}

static char *resident_note(const judge_entry *e)
{
    enum { NOTABLE_BYTES = 1 << 20 };
    const result *r = &e->result;
    for (const trace_result *t = r->traces; r->valid && t < r->traces + r->trace_count; t++)
        if (e->resident_at_start && isnan(t->resident_util))
            return text_format("on %s it held less memory than the payload, so its blocks overlap, "
                               "and it has no resident figure",
                               t->name);
    if (!r->valid || e->resident_at_start < NOTABLE_BYTES)
        return NULL;
    return text_format("its process holds %s before the first call; of that, only the pages that "
                       "payloads use are charged",
                       text_size(e->resident_at_start).text);
}

/* The heap's size owes nothing to the trace, and much of it lies above every block. */
static char *arena_note(const judge_entry *e)
{
    enum { LEAST_ARENA = 256 << 10 };
    const result *r = &e->result;
    if (r->is_peer || r->by_highest_address)
        return NULL;
    uint64_t heap = 0, largest_tail = 0;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (!t->valid)
            continue;
        if (t->grew_late || (heap && t->heap != heap))
            return NULL;
        heap = t->heap;
        largest_tail = trace_result_tail(t) > largest_tail ? trace_result_tail(t) : largest_tail;
    }
    if (heap < LEAST_ARENA || largest_tail < heap / 4)
        return NULL;
    return text_format("it takes one arena of %s, and is charged for all of it; to charge only up "
                       "to its highest block, add --heap-measure highest_address",
                       text_size(heap).text);
}

/* What most often stands between someone else's allocator and its first run here. */
static char *import_note(const judge_entry *e)
{
    static const char *const ADVICE[][2] = {
        {"Permission denied", "it may read only the headers beside it; add --trust, or name the "
                              "folder with --include-dir"},
        {"No such file", "name the folder of the missing file with --include-dir"},
        {"file not found", "name the folder of the missing file with --include-dir"},
        {"does not define mm_init", "a malloc that finds its own memory is compared as a library: "
                                    "build it with cc -O2 -shared -fPIC, and name the .so"},
        {"undefined reference", "only one source file is built; have it #include the others"},
    };
    for (size_t i = 0; e->build.why && !e->result.is_peer && i < sizeof ADVICE / sizeof *ADVICE;
         i++)
        if (strstr(e->build.why, ADVICE[i][0]))
            return text_copy(ADVICE[i][1]);
    return NULL;
}

static bool failed_here(const judge_entry *e)
{
    bool failed = e->against_calloc != NULL;
    for (size_t i = 0; i < e->result.trace_count; i++)
        failed |= e->evidence[i] != NULL;
    return failed;
}

static void add_warnings(judge_entry *e, const audience *to)
{
    enum { SHOWN = 3 };
    text_list warnings = warnings_of(&e->build);
    for (size_t i = 0; i < warnings.count && i < SHOWN; i++) {
        char *warning = explain_quoted(to, warnings.items[i]);
        add_note(&e->result, text_format("compiler warning at %s", warning));
        free(warning);
    }
    if (warnings.count > SHOWN)
        add_note(&e->result, text_copy("there are more warnings; compile with -Wall to see them"));
    text_list_free(&warnings);
}

void explain_entry(judge_entry *e, const run_settings *settings, const audience *to)
{
    result *r = &e->result;
    const allocator *a = e->build.request.allocator;
    score_result(r, settings->course, settings->checkpoint);
    explain_failures(e, settings, to);
    if (settings->course->built_as && a->origin == ORIGIN_LAB)
        add_note(r, text_format("mm.c is written for another course, and was built that way; for "
                                "its score there, add --course %s",
                                settings->course->built_as));
    for (size_t i = 0; i < a->remarks.count; i++)
        add_note(r, text_copy(a->remarks.items[i]));
    if (to->may_tinker) {
        add_note(r, import_note(e));
        add_note(r, arena_note(e));
    }
    add_note(r, slow_checker_note(e));
    add_note(r, compiler_note(e));
    add_note(r, realloc_note(e));
    if (r->penalty > 0)
        add_note(r,
                 text_format("%.1f points are deducted: it %s", r->penalty, e->build.breach.deed));
    if (failed_here(e) && !settings->undiagnosed && !a->peer)
        add_warnings(e, to);
    if (e->other) {
        explain_failures(e->other, settings, to);
        add_note(r, word_size_note(&(explanation){e, settings, to}));
    }
    if (r->error.stock_passes == ANSWER_YES)
        add_note(r, text_copy(EXPLAIN_STOCK_PASSES));
    if (a->trust == TRUST_NONE && os_missing_confinement())
        add_note(r, text_format("it was not fully confined: %s", os_missing_confinement()));
    if (e->calloc_is_stub)
        add_note(r, text_copy("mm_calloc returns NULL, as in the starter; no trace calls it, but a "
                              "real program would"));
    add_note(r, checkers_note(e));
    add_note(r, repetition_note(e));
    add_note(r, speed_note(e));
    add_note(r, resident_note(e));
    if (r->uncounted)
        add_note(r,
                 text_format("%s: %s",
                             r->scored_by_steps
                                 ? "it has no points for speed, because its steps cannot be counted"
                                 : "its steps cannot be counted",
                             r->uncounted));
}
