#include "driver/allocator/warnings.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"

enum { MOST_WARNINGS = 100 };

/* Code that is never used is common in an allocator, and breaks nothing. */
static const char WARNING_OPTIONS[] =
    "-Wall -Wno-error -Wno-unused-function -Wno-unused-variable -Wno-unused-label -Wno-comment "
    "-Wno-unknown-pragmas -fdiagnostics-color=never -fmessage-length=0 -c -o mm.o";

/* The mild ones come in dozens and seldom matter, so only the first is kept. */
typedef enum { WARNING_GRAVE, WARNING_PLAIN, WARNING_MILD, WARNING_RANKS } warning_rank;

static warning_rank rank_of_warning(const char *text)
{
    if (strstr(text, "uninitialized]") || strstr(text, "return-type]") ||
        strstr(text, "array-bounds") || strstr(text, "to-pointer-cast]") ||
        strstr(text, "to-int-cast]"))
        return WARNING_GRAVE;
    return strstr(text, "[-Wformat") || strstr(text, "[-Wunused-but") ? WARNING_MILD
                                                                      : WARNING_PLAIN;
}

/* Cuts "PATH:LINE:COLUMN: warning: TEXT" after its LINE, and returns its TEXT. Or NULL. */
static char *split_warning(char *line)
{
    static const char MARK[] = ": warning: ";
    char *mark = strstr(line, MARK);
    if (!mark || *line == ' ') /* the compiler indents the source that it quotes */
        return NULL;
    *mark = '\0';
    char *column = strrchr(line, ':');
    if (!column)
        return NULL;
    if (strchr(path_name(line), ':') < column)
        *column = '\0';
    return mark + strlen(MARK);
}

static text_list read_warnings(char *messages)
{
    text_list ranked[WARNING_RANKS] = {{0}}, said = {0}, all = {0};
    for (char *line; said.count < MOST_WARNINGS && (line = strsep(&messages, "\n"));) {
        const char *text = split_warning(line);
        if (!text || text_list_has(&said, text) ||
            (rank_of_warning(text) == WARNING_MILD && ranked[WARNING_MILD].count > 0))
            continue;
        text_list_add(&said, text);
        text_list_take(&ranked[rank_of_warning(text)],
                       text_format("%.100s: %.200s", path_name(line), text));
    }
    for (int rank = 0; rank < WARNING_RANKS; rank++) {
        text_list_add_all(&all, &ranked[rank]);
        text_list_free(&ranked[rank]);
    }
    text_list_free(&said);
    return all;
}

text_list warnings_of(const build *b)
{
    build_request request = b->request;
    text_list warnings = {0}, command = {0};
    if (!request.allocator->source || (!b->tools && !toolchain_is_installed()))
        return warnings;
    request.mode = BUILD_SCORED; /* only the optimizer sees a variable that is never set */
    compilation job = build_recipe(&request);
    for (size_t i = 0; i < job.command.count; i++)
        if (!text_equal(job.command.items[i], "-w"))
            text_list_add(&command, job.command.items[i]);
    text_list_free(&job.command);
    job.command = command;
    text_list source = {(char *[]){request.allocator->source, NULL}, 1};
    if (!job.tools->problem && compilation_run(&job, WARNING_OPTIONS, &source))
        warnings = read_warnings(job.messages);
    compilation_end(&job);
    return warnings;
}
