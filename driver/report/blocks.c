#include "driver/report/blocks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/fatal.h"

enum { ADDRESS_COLUMNS = 12 };

static bool holds_address(const picture_row *row, uint64_t address)
{
    const picture_field *header = &row->fields[FIELD_HEADER];
    return address != 0 &&
           (address == row->at || address == header->address ||
            (row->kind == ROW_BLOCK && address - header->address < header->meaning));
}

/* 2 for a row at fault, 1 for one that changes. */
static int interest_of(const picture_row *row, block_focus focus)
{
    const breach_facts *f = focus.fault;
    if (f && (holds_address(row, f->word) || holds_address(row, f->block) ||
              holds_address(row, f->other) || holds_address(row, f->argument)))
        return 2;
    for (size_t i = 0; i < focus.changed->count; i++) {
        const picture_field *fields = focus.changed->rows[i].fields;
        for (int k = 0; k < FIELD_KINDS; k++)
            if (fields[k].frame && holds_address(row, fields[k].address))
                return 1;
    }
    return row->kind == ROW_BROKEN ? 2 : 0;
}

static void put_mark(const narrator *n, const picture_field *field)
{
    if (field->frame && field->line)
        fprintf(n->out, " [%u]", field->line);
    else if (field->frame)
        fputs(" [changed]", n->out);
}

static bool put_if_unwritten(const narrator *n, const picture_field *field)
{
    if (field->content != HOLDS_STORE)
        fputs(field->content == HOLDS_NOTHING ? "(never written)" : "(payload bytes)", n->out);
    return field->content != HOLDS_STORE;
}

static void put_tag(const narrator *n, const char *name, const picture_field *tag, bool has_flag)
{
    if (!tag->address)
        return;
    fprintf(n->out, "  %s ", name);
    if (!put_if_unwritten(n, tag)) {
        fprintf(n->out, "%" PRIu64 "%s", tag->meaning,
                !has_flag   ? ""
                : tag->used ? " used"
                            : " free");
        if (tag->previous_used >= 0)
            fputs(tag->previous_used ? ", after used" : ", after free", n->out);
    }
    put_mark(n, tag);
}

static void put_link_field(const narrator *n, const char *name, const picture_field *link)
{
    if (!link->address)
        return;
    fprintf(n->out, "  %s ", name);
    if (!put_if_unwritten(n, link))
        describe_address(n, link->meaning);
    put_mark(n, link);
}

static void put_block_row(const narrator *n, const heap_picture *p, const picture_row *row)
{
    text_builder name;
    narrator aside = *n;
    aside.out = text_begin(&name);
    if (row->name)
        fputs(row->name, aside.out);
    else
        describe_address(&aside, row->at);
    char *text = text_finish(&name);
    fprintf(n->out, "%-*s", ADDRESS_COLUMNS, text);
    free(text);

    put_tag(n, row->kind == ROW_END ? "end tag" : "header", &row->fields[FIELD_HEADER], true);
    put_tag(n, "footer", &row->fields[FIELD_FOOTER], p->footers_have_flag);
    put_link_field(n, row->kind == ROW_ROOT ? "->" : "next", &row->fields[FIELD_FORWARD]);
    put_link_field(n, "back", &row->fields[FIELD_BACK]);
    if (row->owner != OP_NONE)
        fprintf(n->out, "  live: id %" PRIu32 ", %" PRIu64 " bytes",
                n->trace->origins[row->owner].id, n->trace->ops[row->owner].size);
    if (row->kind == ROW_BROKEN)
        fputs("  <- no block can start here", n->out);
}

static bool is_empty_root(const picture_row *row)
{
    const picture_field *link = &row->fields[FIELD_FORWARD];
    return row->kind == ROW_ROOT && !link->frame &&
           (link->meaning == 0 || link->content != HOLDS_STORE);
}

void blocks_put(const narrator *n, const heap_picture *p, block_focus focus, const char *label,
                int width)
{
    bool *shown = must_calloc(p->count, sizeof *shown);
    size_t count = 0;
    for (int interest = 2; interest >= 0; interest--) {
        for (size_t i = 0; i < p->count && count < focus.most; i++) {
            const picture_row *row = &p->rows[i];
            int own = p->count <= focus.most ? 0 : interest_of(row, focus);
            if (own == interest && (own > 0 || !is_empty_root(row))) {
                shown[i] = true;
                count++;
            }
        }
    }
    for (size_t i = 0; i < p->count; i++) {
        if (!shown[i])
            continue;
        fprintf(n->out, "\n%-*s", width, label);
        label = "";
        put_block_row(n, p, &p->rows[i]);
    }
    free(shown);
}
