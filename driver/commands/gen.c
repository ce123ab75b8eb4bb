#include "driver/commands/commands.h"

#include "driver/gen/generator.h"
#include "driver/trace/trace.h"
#include "driver/trace/trace_output.h"

static const gen_pattern *choose_pattern(const text_list *operands)
{
    for (const gen_pattern *each = GEN_PATTERNS; operands->count == 1 && each->name; each++)
        if (text_equal(each->name, operands->items[0]))
            return each;
    text_list names = {0};
    for (const gen_pattern *each = GEN_PATTERNS; each->name; each++)
        text_list_add(&names, each->name);
    if (operands->count != 1)
        fatal("gen takes one pattern; the choices are: %s", text_list_join(&names, ", "));
    options_refuse_choice("pattern", operands->items[0], &names);
}

static int gen(const options *given)
{
    const gen_pattern *pattern = choose_pattern(&given->operands);
    uint64_t ops = given->ops.given ? given->ops.value : pattern->default_ops;
    if (ops < 1 || ops > TRACE_MAX_OPS)
        fatal("--ops takes a number from 1 to %s", text_grouped(TRACE_MAX_OPS).text);
    if (!given->out)
        fatal("gen needs -o FILE, the trace to write");

    output_file file;
    gen_write(output_replace(&file, given->out, &TRACE_OUTPUT), pattern,
              given->seed.given ? given->seed.value : GEN_DEFAULT_SEED, (uint32_t)ops);
    output_commit(&file);
    return STATUS_VALID;
}

const command GEN_COMMAND = {
    "gen",
    FOR_GEN,
    "gen PATTERN [--seed N] [--ops N] -o OUT",
    "Write a synthetic trace",
    "Patterns\n"
    "  short1-bal, short2-bal   a dozen operations to follow by hand; the second has realloc\n"
    "  coalesce                 neighbours freed, then asked for as one block\n"
    "  pairs                    two sizes in alternation, of which one is freed\n"
    "  random, powerlaw         uniform and heavy-tailed sizes and lifetimes\n"
    "  phases                   sizes that change from phase to phase, with survivors\n"
    "  realloc-grow             many buffers growing at once\n"
    "  realloc-shrink           many buffers trimmed in steps\n"
    "  trees, strings           small nodes; short strings of every length\n"
    "  many-blocks              100,000 small blocks live at once, among many tiny holes\n"
    "\n"
    "Without --seed and --ops, the result is traces/PATTERN.rep; many-blocks is not shipped.\n"
    "Any length fits a 20 MiB heap.\n"
    "\n"
    "Example\n"
    "  mdriver gen phases --seed 7 --ops 100000 -o mine.rep && mdriver -V -f mine.rep\n",
    gen,
};
