#include "driver/grade/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/input.h"
#include "driver/base/output.h"
#include "driver/grade/contents.h"

#define LEDGER_NAME GRADE_STATE_FOLDER "/written"

enum { HASH_COLUMNS = 17 };

char *ledger_text_of(const ledger *l, const char *name, size_t *length)
{
    char *path = path_join(l->out, name);
    input_suspend(true);
    char *text = path_is_file(path) ? file_read(path, SIZE_MAX / 2, length) : NULL;
    input_suspend(false);
    free(path);
    return text;
}

ledger ledger_read(const char *out)
{
    ledger l = {.out = out};
    char *text = ledger_text_of(&l, LEDGER_NAME, NULL), *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));)
        if (strlen(line) > HASH_COLUMNS)
            text_list_add(&l.lines, line);
    free(text);
    return l;
}

void ledger_free(ledger *l)
{
    text_list_free(&l->lines);
}

static char *line_for(const char *name, const char *text, size_t length)
{
    return text_format("%016" PRIx64 " %s", text_hash(TEXT_HASH_START, text, length), name);
}

static const char *last_line_for(const ledger *l, const char *name)
{
    for (size_t i = l->lines.count; i-- > 0;)
        if (text_equal(l->lines.items[i] + HASH_COLUMNS, name))
            return l->lines.items[i];
    return NULL;
}

bool ledger_knows(const ledger *l, const char *name)
{
    return last_line_for(l, name) != NULL;
}

bool ledger_is_ours(const ledger *l, const char *name)
{
    size_t length;
    char *text = ledger_text_of(l, name, &length);
    char *line = text ? line_for(name, text, length) : NULL;
    bool ours = line && text_list_has(&l->lines, line);
    free(line);
    free(text);
    return ours;
}

bool ledger_is_theirs(const ledger *l, const char *name)
{
    char *path = path_join(l->out, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists && !ledger_is_ours(l, name);
}

bool ledger_last_wrote(const ledger *l, const char *name, const char *text)
{
    char *line = line_for(name, text, strlen(text));
    bool same = text_equal(line, last_line_for(l, name));
    free(line);
    return same;
}

void ledger_record(ledger *l, const char *name, const char *text)
{
    if (ledger_last_wrote(l, name, text))
        return;
    char *path = path_join(l->out, LEDGER_NAME), *line = line_for(name, text, strlen(text));
    FILE *out = fopen(path, "ae");
    /* The newline comes first, to end any line that a full disk cut short. */
    if (!out || fprintf(out, "\n%s", line) < 0 || fclose(out) != 0)
        fatal_errno("cannot write %s", path);
    text_list_take(&l->lines, line);
    free(path);
}

/* The record is made first. Wherever a run stops, the file is then a version that it lists. */
void ledger_write(ledger *l, const char *name, const char *text)
{
    char *path = path_join(l->out, name), *present = ledger_text_of(l, name, NULL);
    ledger_record(l, name, text);
    if (!text_equal(present, text)) {
        output_file file;
        fputs(text, output_begin(&file, path));
        output_commit(&file);
    }
    free(present);
    free(path);
}
