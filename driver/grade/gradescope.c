#include "driver/grade/gradescope.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

enum { MAX_METADATA_MB = 256 };

char *gradescope_metadata(const char *folder)
{
    char *path = path_join(folder, GRADESCOPE_METADATA), *metadata = NULL;
    if (path_is_file(path)) {
        char *yaml = file_read(path, (size_t)MAX_METADATA_MB << 20, NULL);
        if (!yaml)
            fatal_errno("cannot read %s", path);
        metadata = text_format("\n%s", text_skip_bom(yaml));
        free(yaml);
    }
    free(path);
    return metadata;
}

static void read_field(const char *line, const char *key, char **value)
{
    if (!text_starts(line, key) || *value)
        return;
    line += strlen(key);
    size_t length = strcspn(line, "\r\n");
    size_t quotes = length >= 2 && strchr("'\"", *line) && line[length - 1] == *line;
    if (length > 2 * quotes)
        *value = must_have(strndup(line + quotes, length - 2 * quotes));
}

submitter_list gradescope_submitters(const char *metadata, const char *name)
{
    char *heading = text_format("\n%s:", name);
    const char *line = strstr(metadata, heading);
    submitter_list list = {0};
    submitter *person = NULL;
    while (line && (line = strchr(line + 1, '\n')) && line[1] == ' ') {
        const char *field = line + 1 + strspn(line + 1, " -");
        if (text_starts(field, ":results:") || text_starts(field, ":history:"))
            break;
        if (memchr(line, '-', (size_t)(field - line)))
            person = submitter_list_add(&list);
        if (person) {
            read_field(field, ":name: ", &person->name);
            read_field(field, ":sid: ", &person->sid);
            read_field(field, ":email: ", &person->email);
        }
    }
    free(heading);
    return list;
}

submitter *submitter_list_add(submitter_list *list)
{
    list->people = must_grow(list->people, list->count, sizeof *list->people);
    list->people[list->count] = (submitter){0};
    return &list->people[list->count++];
}

char *submitter_list_names(const submitter_list *list)
{
    text_list names = {0};
    for (const submitter *p = list->people; p < list->people + list->count; p++)
        text_list_add(&names, p->name ? p->name : p->email ? p->email : "unnamed");
    char *joined = text_list_join(&names, " + ");
    text_list_free(&names);
    return joined;
}

void submitter_list_free(submitter_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->people[i].name);
        free(list->people[i].sid);
        free(list->people[i].email);
    }
    free(list->people);
    *list = (submitter_list){0};
}
