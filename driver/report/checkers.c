#include "driver/report/checkers.h"

static text_list checks_made(const judge_entry *e)
{
    text_list made = {0};
    text_list_add(&made, "the check of every payload");
    for (int kind = 0; kind < OWN_CHECKER_COUNT; kind++)
        if (e->build.checkers[kind].state == OWN_CALLED)
            text_list_add(&made, e->build.checkers[kind].name);
    if (e->inspected.ran)
        text_list_add(&made, "the inferred checker");
    return made;
}

static void put_caveat(FILE *out, const build *b, const own_checker *checker)
{
    if (checker->state == OWN_HIDDEN)
        fprintf(out, "; %s was not called, because it is static%s", checker->name,
                b->request.mode == BUILD_LINKED ? "" : " and does not build otherwise");
    else if (checker->state == OWN_TAKES_ARGUMENTS)
        fprintf(out, "; %s was not called, because of its arguments", checker->name);
    else if (checker->state == OWN_FLOODS)
        fprintf(out, "; %s was left out once it had printed %d MB", checker->name,
                REPLAY_OUTPUT_MB);
    else if (checker->state == OWN_CRASHES)
        fprintf(out, "; %s was left out, because it crashes just after mm_init", checker->name);
    else if (checker->says_zero)
        fprintf(out,
                "; %s returned 0 every time, which was taken for a sound heap, though the handout "
                "has it for a broken one",
                checker->name);
}

static void put_reach(FILE *out, inspection_reach reach)
{
    if (reach.ran && !reach.knows_blocks)
        fputs("; the heap's layout is not understood, so only copies and arrays were checked", out);
    else if (reach.ran && !reach.knows_lists)
        fputs("; the links of free blocks are not understood, and were not checked", out);
    if (reach.unfinished > 0)
        fprintf(out, "; the inferred checker could follow only the start of %u trace%s",
                (unsigned)reach.unfinished, reach.unfinished > 1 ? "s" : "");
}

char *checkers_note(const judge_entry *e)
{
    const build *b = &e->build;
    const own_checker *own = b->checkers;
    if (!b->request.with_checkers || e->result.is_peer || e->result.trace_count == 0)
        return NULL;
    text_list made = checks_made(e);
    text_builder note;
    FILE *out = text_begin(&note);
    fputs("after each operation, -D ran ", out);
    for (size_t i = 0; i < made.count; i++)
        fprintf(out, "%s%s", i == 0 ? "" : i + 1 < made.count ? ", " : " and ", made.items[i]);
    if (own[OWN_CHECKHEAP].state == OWN_ABSENT && own[OWN_MM_CHECK].state == OWN_ABSENT)
        fprintf(out, "; there is no %s%s to call", own[OWN_CHECKHEAP].name,
                b->interface->adapter == ADAPTER_SEGMENT ? "" : " or mm_check");
    for (int kind = 0; kind < OWN_CHECKER_COUNT; kind++)
        put_caveat(out, b, &own[kind]);
    put_reach(out, e->inspected);
    text_list_free(&made);
    return text_finish(&note);
}
