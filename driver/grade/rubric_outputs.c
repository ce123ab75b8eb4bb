#include "driver/grade/rubric_outputs.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/moment.h"
#include "driver/report/quote.h"

enum { NAMED_IN_SUMMARY = 8 };

void rubric_put_titles(csv_writer *csv, const breakdown *any)
{
    if (any->count == 0)
        return;
    for (size_t i = 0; i < any->count; i++) {
        char *title = text_format("%s_points", any->items[i].name);
        csv_put_text(csv, title);
        free(title);
    }
    fputs(",override,out_of,to_mark,handed_in,comment", csv->out);
}

void rubric_put_cells(csv_writer *csv, const student *s)
{
    const breakdown *b = &s->result.breakdown;
    if (b->count == 0)
        return;
    for (size_t i = 0; i < b->count; i++)
        csv_put_real(csv, b->items[i].points, 2);
    char *to_mark = breakdown_to_mark(b);
    char *time = s->arrived.source ? moment_text(s->arrived.seconds) : NULL;
    csv_put_real(csv, b->overridden ? b->grade : NAN, 2);
    csv_put_real(csv, b->out_of, 2);
    csv_put_text(csv, to_mark);
    csv_put_text(csv, time);
    csv_put_text(csv, b->comment);
    free(time);
    free(to_mark);
}

/* Empties the list. */
static void put_some_names(FILE *out, text_list *names)
{
    for (size_t i = 0; i < names->count && i < NAMED_IN_SUMMARY; i++) {
        fputs(i ? ", " : " ", out);
        quote_inline(out, names->items[i]);
    }
    if (names->count > NAMED_IN_SUMMARY)
        fprintf(out, " and %zu more", names->count - NAMED_IN_SUMMARY);
    fputs(".\n", out);
    text_list_free(names);
}

static bool is_undated(const student *s)
{
    return s->state == STUDENT_JUDGED && !s->arrived.source && s->scheme != NAMING_CANVAS &&
           !s->marks.late_by.given && !s->marks.override.given;
}

void rubric_put_summary(FILE *out, const roster *r)
{
    const student *end = r->students + r->count;
    const breakdown *first = r->count ? &r->students->result.breakdown : &(breakdown){0};
    text_list names = {0};
    for (size_t i = 0; i < first->count; i++) {
        const breakdown_item *item = &first->items[i];
        for (const student *s = r->students; s < end; s++)
            if (s->result.breakdown.items[i].to_mark)
                text_list_add(&names, s->name);
        if (names.count == 0)
            continue;
        if (item->kind == ITEM_LATE)
            fputs("Canvas does not say how late, so give late_by in --marks for", out);
        else
            fprintf(out, "Still to mark: give %s in --marks for", item->name);
        put_some_names(out, &names);
    }
    for (const student *s = r->students; s < end && breakdown_find(first, ITEM_LATE); s++)
        if (is_undated(s))
            text_list_add(&names, s->name);
    if (names.count > 0) {
        fputs("The download has no time, so without a late_by in --marks nothing is late for", out);
        put_some_names(out, &names);
    }
}
