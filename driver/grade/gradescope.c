#include "driver/grade/gradescope.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/json_read.h"
#include "driver/base/moment.h"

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

static arrival arrival_at(const char *text)
{
    double seconds;
    return text && moment_parse(text, &seconds) ? (arrival){TIME_GRADESCOPE, seconds}
                                                : (arrival){0};
}

/* Only the submission's own key counts: those of its history and its results lie deeper. */
arrival gradescope_arrival(const char *metadata, const char *name)
{
    char *heading = text_format("\n%s:", name), *created = NULL;
    const char *line = strstr(metadata, heading);
    while (!created && line && (line = strchr(line + 1, '\n')) && line[1] &&
           strchr(" \r\n", line[1]))
        read_field(line + 1, "  :created_at: ", &created);
    if (created && *created == '!' && line && (line = strchr(line + 1, '\n'))) {
        free(created); /* Rails can write a time as an object, whose first member is in UTC */
        created = NULL;
        read_field(line + 1, "    utc: ", &created);
    }
    /* YAML may give a value an anchor, as in "&1 2026-...". */
    const char *space = created && *created == '&' ? strchr(created, ' ') : NULL;
    arrival found = arrival_at(space ? space + 1 : created);
    free(created);
    free(heading);
    return found;
}

static double due_date_of(const json_value *owner)
{
    const json_value *assignment = json_get(owner, "assignment", JSON_OBJECT);
    return assignment ? arrival_at(json_get_string(assignment, "due_date")).seconds : 0;
}

arrival gradescope_job_arrival(const char *folder, const rubric *rules, staff_figure *extension)
{
    size_t length;
    char *path = path_join(folder, "../submission_metadata.json"), *error = NULL;
    char *text = file_read(path, (size_t)MAX_METADATA_MB << 20, &length);
    json_value root;
    arrival found = {0};
    if (text && json_parse(path, text, length, &root, &error)) {
        found = arrival_at(json_get_string(&root, "created_at"));
        const json_value *users = json_get(&root, "users", JSON_ARRAY);
        for (size_t i = 0; users && i < users->count; i++) {
            double own = due_date_of(&users->items[i]), past = own - rules->deadline_seconds;
            if (own > due_date_of(&root) && past > extension->value)
                *extension = (staff_figure){true, past};
        }
        json_free(&root);
    }
    free(error);
    free(text);
    free(path);
    return found;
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
