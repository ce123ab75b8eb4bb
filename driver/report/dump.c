/* --dump: the layout as it was inferred, and a whole heap read by it. */
#include "driver/report/blocks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/report/quote.h"

static void put_link_code(FILE *out, const char *name, link_code code)
{
    static const char *const FORMS[] = {[LINK_POINTER] = "a pointer",
                                        [LINK_OFFSET] = "an offset into the heap",
                                        [LINK_RELATIVE] = "a distance"};
    fprintf(out,
            "\n  The %s link of a free block is %s of %" PRIu32 " bytes, at payload%+" PRId32 ".",
            name, FORMS[code.base], code.width, code.position);
}

static void put_layout(FILE *out, const heap_layout *l)
{
    if (!l->understood) {
        fputs("Layout: not understood, so only the live payloads are shown.", out);
        return;
    }
    fprintf(out,
            "Layout, as inferred:\n  A header of %" PRIu32 " bytes at payload-%" PRIu32 "; %s.",
            l->header_width, l->header,
            l->has_footer[BLOCK_USED]   ? "footers on all blocks"
            : l->has_footer[BLOCK_HOLE] ? "footers on free blocks"
                                        : "no footers");
    if (l->previous_bit)
        fprintf(out, "\n  The bit 0x%" PRIx32 " of a header tells of the block before.",
                l->previous_bit);
    fprintf(out, "\n  Free neighbours are %s.", l->merges ? "merged at once" : "not always merged");
    for (unsigned link = 0; link < l->link_count; link++)
        put_link_code(out, link == LINK_FORWARD ? "next" : "back", l->links[link]);
    if (l->link_count == 0)
        fprintf(out, "\n  %s.",
                l->has_other_links ? "The links of free blocks are not understood"
                                   : "No free list was found");
    if (l->has_classes)
        fputs("\n  Each list is for a class of sizes.", out);
}

void report_dump(FILE *out, const allocator_survey *s, const trace *t, const pictured_call *call,
                 uint32_t wanted_op)
{
    heap_log log = blocks_log_of(call);
    text_builder text;
    narrator say = {text_begin(&text), t, &log, s->program.build.interface->functions};
    put_layout(say.out, &s->known.layout);
    fputs("\n\n", say.out);
    if (call->op != wanted_op || !call->returned)
        fputs("The allocator fails before that. ", say.out);
    fprintf(say.out, "The heap has %s bytes %s ", text_grouped(call->heap_size).text,
            call->returned ? "after" : "during");
    if (call->op < t->count)
        fprintf(say.out, "line %" PRIu32 ", ", trace_line_of(t, call->op));
    describe_call(&say, call->op);
    fputs(".\nA block's address is that of its payload. [N] marks a word that source line N wrote "
          "in this call.",
          say.out);
    blocks_put(&say, &call->after, (block_focus){SIZE_MAX, &call->after, NULL}, "", 2);
    char *whole = text_finish(&text);
    quote_lines(out, "", whole);
    free(whole);
}
