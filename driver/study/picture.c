#include "driver/study/picture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

char *picture_name_of(const heap_mirror *m, uint64_t address)
{
    const object_variable *v = program_variable(m->program, address - m->bias);
    if (!v)
        return NULL;
    uint64_t offset = address - m->bias - v->address, width = mirror_width_at(m, address);
    int length = (int)strcspn(v->name, "."); /* compilers number a function's static variables */
    width = width ? width : m->program->build.request.bits / 8;
    if (v->bytes <= 8 && offset == 0)
        return text_format("%.*s", length, v->name);
    return text_format("%.*s[%" PRIu64 "]", length, v->name, offset / width);
}

static picture_field picture_word(const heap_mirror *m, uint64_t address)
{
    shadow_word word = mirror_word(m, address);
    return (picture_field){address, word.origin.content, word.value, .previous_used = -1,
                           .frame = mirror_is_fresh(m, word.origin) ? word.origin.frame : 0};
}

static picture_field picture_tag(const heap_layout *l, const heap_mirror *m, uint64_t address,
                                 uint64_t flag_address)
{
    picture_field tag = picture_word(m, address);
    tag.meaning = layout_size(l, tag.raw);
    tag.used = layout_says_used(l, mirror_word(m, flag_address).value);
    tag.frame = tag.frame ? tag.frame : picture_word(m, flag_address).frame;
    return tag;
}

static picture_field picture_link(const heap_walk *w, const heap_layout *l, const heap_mirror *m,
                                  link_code code, uint64_t address)
{
    picture_field link = picture_word(m, address);
    link.meaning = walk_follow(w, l, m, code, address).at;
    return link;
}

static picture_row *picture_add(heap_picture *p, row_kind kind, uint64_t at, uint32_t owner)
{
    p->rows = must_grow(p->rows, p->count, sizeof *p->rows);
    p->rows[p->count] = (picture_row){kind, at, owner, .name = NULL};
    return &p->rows[p->count++];
}

static void picture_blocks(heap_picture *p, const heap_walk *w, const heap_layout *l,
                           heap_mirror *m)
{
    for (size_t i = 0; i < w->count + (!w->whole || l->has_end_tag); i++) {
        const heap_block *b = i < w->count ? &w->blocks[i] : NULL;
        picture_row *row = b ? picture_add(p, ROW_BLOCK, b->at, b->live)
                             : picture_add(p, w->whole ? ROW_END : ROW_BROKEN, w->stop, OP_NONE);
        picture_field *header = &row->fields[FIELD_HEADER];
        *header = picture_tag(l, m, row->at - l->header, row->at - l->flag);
        if (l->has_previous_bit[walk_kind(w, i)])
            header->previous_used =
                ((header->raw & l->previous_bit) != 0) == l->previous_means_used;
        if (!b)
            break;
        uint64_t footer = b->at + b->size - l->footer;
        if (l->has_footer[walk_kind(w, i)] && b->size >= l->least_with_footer)
            row->fields[FIELD_FOOTER] = picture_tag(l, m, footer, footer);
        for (unsigned link = 0; !b->used && link < l->link_count; link++)
            row->fields[FIELD_FORWARD + link] =
                picture_link(w, l, m, l->links[link], link_address(l, b, link));
    }
}

static int by_row_address(const void *first, const void *second)
{
    const picture_row *a = first, *b = second;
    return (a->at > b->at) - (a->at < b->at);
}

heap_picture picture_take(const heap_layout *l, heap_mirror *m)
{
    heap_picture p = {.footers_have_flag = l->footer_has_flag};
    heap_walk w = {0};
    if (l->understood) {
        walk_heap(&w, l, m);
        picture_blocks(&p, &w, l, m);
    }
    for (uint32_t op = 0; op < m->op + 1 && op < m->trace->count; op++) {
        const heap_block *holder = m->live[op] ? walk_find(&w, l, m->addresses[op]) : NULL;
        if (m->live[op] && !(holder && holder->live == op))
            picture_add(&p, ROW_PAYLOAD, m->addresses[op], op);
    }
    if (p.count > 0)
        qsort(p.rows, p.count, sizeof *p.rows, by_row_address);
    for (const heap_root *root = l->roots; root && root < l->roots + l->root_count; root++) {
        uint64_t address = root_address(root, m);
        picture_row *row = picture_add(&p, ROW_ROOT, address, OP_NONE);
        row->name = picture_name_of(m, address);
        row->fields[FIELD_FORWARD] = picture_link(&w, l, m, root->code, address);
    }
    walk_free(&w);
    return p;
}

void picture_locate(heap_picture *p, const traced_program *program)
{
    for (size_t i = 0; i < p->count; i++) {
        for (picture_field *f = p->rows[i].fields; f < p->rows[i].fields + FIELD_KINDS; f++) {
            const code_place *place = program_telling_place(program, f->frame);
            f->line = place ? place->line : 0;
        }
    }
}

void picture_free(heap_picture *p)
{
    for (size_t i = 0; i < p->count; i++)
        free(p->rows[i].name);
    free(p->rows);
    *p = (heap_picture){0};
}
