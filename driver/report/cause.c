#include "driver/report/cause.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/report/blocks.h"
#include "driver/report/breach_words.h"

enum { BLOCK_ROWS = 4, STEP_ROWS = 40 };

void report_place(FILE *out, const build_request *built, const code_place *place)
{
    char *text = build_quote_line(built, place->path, place->line);
    fprintf(out, "%s:%u in %s%s%s", path_name(place->path), place->line, place->function,
            text ? ":  " : "", text ? text : "");
    free(text);
}

static void put_label(FILE *out, const char *label)
{
    fprintf(out, "\n%-*s", REPORT_LABEL_COLUMNS, label);
}

static void put_deeds(FILE *out, const build *b, const evidence *against)
{
    const bug_cause *cause = against->cause;
    const breach_facts *facts = &cause->main.facts;
    heap_log log = {.heap_start = cause->heap_start, .heap_size = cause->heap_size};
    narrator say = {out, against->trace, &log, b->interface->functions};
    put_label(out, "cause");
    if (facts->op != OP_INIT)
        fprintf(say.out, "line %" PRIu32 ", ", trace_line_of(against->trace, facts->op));
    describe_call_of(&say, facts->op, facts->argument);
    fputs(facts->op != OP_INIT ? ", " : " ", say.out);
    breach_put_deed(&say, &cause->main, b->request.course->heap);
    if (cause->aside.facts.rule) {
        fputs(cause->aside.facts.op == facts->op ? ". Then it " : ". The failing call ", say.out);
        named_breach aside = cause->aside;
        if (aside.facts.rule == RULE_BAD_POINTER && aside.facts.word == facts->word)
            aside.facts.word = 0; /* that has just been told */
        breach_put_deed(&say, &aside, b->request.course->heap);
    }
}

static void put_blame(FILE *out, const build *b, const blame *found)
{
    for (unsigned i = 0; i < found->count; i++) {
        put_label(out, i == 0 ? "suspect" : "  or");
        report_place(out, &b->request, &found->suspects[i]);
    }
    if (!found->branch.path)
        return;
    put_label(out, "branch");
    fprintf(out, "one branch of %s (line", found->branch.function);
    if (found->branch_end > found->branch.line)
        fprintf(out, "s %u-%u)", found->branch.line, found->branch_end);
    else
        fprintf(out, " %u)", found->branch.line);
    fprintf(out, " ran in all %u calls seen to go wrong so, and in %u of %u sound ones",
            found->wrong_calls, found->sound_calls_in_branch, found->sound_calls);
}

static void put_example(FILE *out, const build *b, const bug_cause *cause)
{
    const pictured_call *call = &cause->example;
    heap_log log = blocks_log_of(call);
    narrator say = {out, &cause->smallest, &log, b->interface->functions};
    put_label(out, "smallest");
    uint32_t count = call->op + 1;
    if (count == 0)
        fprintf(say.out, "%s alone shows it", describe_function_of(&say, OP_INIT));
    else
        fprintf(say.out, "%" PRIu32 " operation%s it: ", count, count > 1 ? "s show" : " shows");
    for (uint32_t op = 0; op < count; op++) {
        describe_call(&say, op);
        if (cause->smallest.ops[op].kind != OP_FREE && op < log.logged) {
            fputs(" = ", say.out);
            describe_address(&say, log.addresses[op]);
        }
        fputs(op + 1 < count ? "; " : "", say.out);
    }

    block_focus focus = {BLOCK_ROWS, &call->after, &cause->in_smallest};
    if (cause->knows_blocks) {
        blocks_put(&say, &call->before, focus, "before", REPORT_LABEL_COLUMNS);
        blocks_put(&say, &call->after, focus, call->returned ? "after" : "then",
                   REPORT_LABEL_COLUMNS);
    }
}

void report_cause(FILE *out, const build *b, const evidence *against)
{
    const bug_cause *cause = against->cause;
    put_deeds(out, b, against);
    put_blame(out, b, &cause->blame);
    if (cause->main.facts.rule != RULE_HEAP_TOO_SMALL &&
        !(cause->knows_blocks && cause->knows_lists))
        fprintf(out, "\n%-*s%s", REPORT_LABEL_COLUMNS, "layout",
                cause->knows_blocks
                    ? "the free blocks' links are not understood (they make no list), so they were "
                      "not checked"
                    : "not understood, so only what holds for every layout was checked");
    if (cause->example.began)
        put_example(out, b, cause);
}

text_list report_cause_steps(const build *b, const evidence *against)
{
    const bug_cause *cause = against->cause;
    const pictured_call *call = &cause->example;
    heap_log log = blocks_log_of(call);
    text_list steps = {0};
    for (size_t i = 0; call->store_count > 0 && i <= call->store_count; i++) {
        text_builder text;
        narrator say = {text_begin(&text), &cause->smallest, &log, b->interface->functions};
        const pictured_store *store = i > 0 ? &call->stores[i - 1] : NULL;
        if (!store) {
            fputs("Before ", say.out);
            describe_call(&say, call->op);
            fputs(", the last call of the smallest trace\n", say.out);
        } else {
            fprintf(say.out, "Store %zu of %zu: %" PRIu64 " bytes to ", i, call->store_count,
                    store->size);
            if (store->address - log.heap_start < b->request.course->heap)
                describe_address(&say, store->address);
            else
                fputs("a variable, or outside the heap", say.out);
            fputc('\n', say.out);
            if (store->place.path)
                report_place(say.out, &b->request, &store->place);
        }
        fputc('\n', say.out);
        blocks_put(&say, store ? &store->after : &call->before,
                   (block_focus){STEP_ROWS, &call->after, &cause->in_smallest}, "", 0);
        text_list_take(&steps, text_finish(&text));
    }
    return steps;
}
