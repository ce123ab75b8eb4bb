#include "driver/toolchain/call_site.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"

static bool has_operand(char *instruction, const char *name)
{
    char *rest = instruction + strcspn(instruction, " \t");
    for (char *word; (word = strsep(&rest, " \t,@*$():+"));)
        if (text_equal(word + (*word == '_' && *name != '_'), name)) /* as Mach-O spells it */
            return true;
    return false;
}

/* The directive is .file NUMBER "PATH", or .file NUMBER "FOLDER" "PATH" and a checksum. */
static char *file_numbered(const text_list *directives, unsigned long number)
{
    for (size_t i = 0; i < directives->count; i++) {
        char *rest, *end = strrchr(directives->items[i], '"');
        if (strtoul(directives->items[i], &rest, 10) != number || rest == directives->items[i] ||
            !end)
            continue;
        *end = '\0';
        const char *start = strrchr(rest, '"');
        return start ? text_copy(path_name(start + 1)) : NULL;
    }
    return NULL;
}

call_site call_site_find(compilation *job, const char *callee)
{
    char *assembly = compilation_text(job, "-S -g -fno-verbose-asm", job->source, NULL);
    text_list files = {0};
    call_site site = {0};
    unsigned long file = 0, number = 0;
    for (char *rest = assembly, *line; !site.file && (line = strsep(&rest, "\n"));) {
        line = text_trim(line);
        if (text_starts(line, ".file")) {
            text_list_add(&files, line + strlen(".file"));
        } else if (text_starts(line, ".loc")) {
            file = strtoul(line + strlen(".loc"), &line, 10);
            number = strtoul(line, NULL, 10);
        } else if (*line != '.' && *line != '#' && number > 0 && has_operand(line, callee)) {
            site.file = file_numbered(&files, file);
            site.line = site.file ? (unsigned)number : 0;
        }
    }
    if (site.file && strchr(site.file, '\\')) { /* a name that is not ASCII, in octal */
        free(site.file);
        site.file = text_copy(path_name(job->source));
    }
    text_list_free(&files);
    free(assembly);
    return site;
}
