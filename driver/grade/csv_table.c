#include "driver/grade/csv_table.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

typedef struct {
    const char *text, *at;
    char separator;
    unsigned line, open_quote;
} csv_reader;

static csv_cell read_cell(csv_reader *in)
{
    const char *start = in->at, *at = start + strspn(start, " ");
    text_builder value;
    FILE *out = text_begin(&value);
    if (*at == '"') {
        unsigned first_line = in->line;
        for (at++; *at && (*at != '"' || at[1] == '"'); at++) {
            at += *at == '"';
            in->line += *at == '\n';
            fputc(*at, out);
        }
        in->open_quote = *at ? 0 : first_line;
        at += *at != '\0';
    }
    for (; *at && *at != in->separator && *at != '\r' && *at != '\n'; at++)
        fputc(*at, out);
    in->at = at;
    char *padded = text_finish(&value), *trimmed = text_copy(text_trim(padded));
    free(padded);
    return (csv_cell){trimmed, (size_t)(start - in->text), (size_t)(at - in->text)};
}

csv_table csv_table_parse(const char *text, char separator)
{
    csv_table table = {0};
    csv_reader in = {text, text_skip_bom(text), separator, 1, 0};
    for (; *in.at; in.line++) {
        csv_row row = {.line = in.line};
        do {
            in.at += row.count > 0;
            row.cells = must_grow(row.cells, row.count, sizeof *row.cells);
            row.cells[row.count++] = read_cell(&in);
        } while (*in.at == separator);
        in.at += text_starts(in.at, "\r\n") ? 2 : *in.at != '\0';
        table.rows = must_grow(table.rows, table.count, sizeof *table.rows);
        table.rows[table.count++] = row;
    }
    table.open_quote = in.open_quote;
    return table;
}

void csv_table_free(csv_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        for (size_t j = 0; j < table->rows[i].count; j++)
            free(table->rows[i].cells[j].value);
        free(table->rows[i].cells);
    }
    free(table->rows);
    *table = (csv_table){0};
}

const char *csv_row_value(const csv_row *row, size_t column)
{
    return column < row->count ? row->cells[column].value : "";
}

bool csv_row_is_blank(const csv_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (*row->cells[i].value)
            return false;
    return true;
}
