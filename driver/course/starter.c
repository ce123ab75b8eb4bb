#include "driver/course/starter.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/os/home.h"

enum { STARTER_MAX_BYTES = 1 << 20 };

const char *starter_name(const course *c)
{
    static const char *const NAMES[EDITION_COUNT] = {[EDITION_CLASSIC] = "handout/mm.c",
                                                     [EDITION_CMU14] = "handout/cmu14.c",
                                                     [EDITION_CMU16] = "handout/cmu16.c",
                                                     [EDITION_STANFORD] = "handout/stanford.c",
                                                     [EDITION_WROCLAW] = "handout/cmu14.c"};
    return NAMES[c->interface];
}

char *starter_text(const course *c)
{
    static const char SBRK_FAILURE[] = "(void *)-1";
    if (c->starter)
        return file_read(c->starter, STARTER_MAX_BYTES, NULL);
    char *path = home_path(starter_name(c)), *text = file_read(path, STARTER_MAX_BYTES, NULL);
    free(path);
    char *test = text && c->null_sbrk ? strstr(text, SBRK_FAILURE) : NULL;
    if (!test)
        return text;
    char *suited = text_format("%.*sNULL%s", (int)(test - text), text, test + strlen(SBRK_FAILURE));
    free(text);
    return suited;
}
