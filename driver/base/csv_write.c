#include "driver/base/csv_write.h"

#include <math.h>
#include <string.h>

#include "driver/base/text.h"

static void begin_cell(csv_writer *csv)
{
    if (csv->in_row)
        fputc(csv->separator, csv->out);
    csv->in_row = true;
}

static bool could_be_formula(const char *text)
{
    char first = text[strspn(text, " \n")];
    return first && strchr("=+-@\t\r", first);
}

void csv_put_text(csv_writer *csv, const char *text)
{
    begin_cell(csv);
    if (!text)
        return;
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    fprintf(csv->out, "%s%s", quote, could_be_formula(text) ? "'" : "");
    while (*text) {
        uint32_t character = text_next(&text);
        if (character == '"')
            fputc('"', csv->out);
        text_put_char(csv->out, character);
    }
    fputs(quote, csv->out);
}

void csv_put_real(csv_writer *csv, double value, int decimals)
{
    begin_cell(csv);
    if (isfinite(value))
        fprintf(csv->out, "%.*f", decimals, value);
}

void csv_end_row(csv_writer *csv)
{
    fputs("\r\n", csv->out);
    csv->in_row = false;
}
