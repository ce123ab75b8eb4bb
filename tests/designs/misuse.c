/* Makes one mistake with free or realloc. Exits with 3 if the allocator aborts, and 0 if not. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define MM_EXTRAS
#include "memlib.h"
#include "mm.h"

static void on_abort(int signal_number)
{
    (void)signal_number;
    _Exit(3);
}

/* The pointer to hand back after making the mistake so named. */
static void *misused(const char *mistake)
{
    static char elsewhere[64];
    char *before = mm_malloc(64);
    char *ptr = memset(mm_malloc(64), 0, 64);
    mm_malloc(64);
    if (strcmp(mistake, "foreign") == 0)
        return elsewhere;
    if (strcmp(mistake, "misaligned") == 0)
        return ptr + 1;
    if (strcmp(mistake, "interior") == 0)
        return ptr + 32;
    if (strcmp(mistake, "copied-header") == 0)
        return (char *)memcpy(ptr + 24, ptr - 8, 8) + 8;
    if (strcmp(mistake, "overrun") == 0)
        ptr[mm_usable_size(ptr)] = 'x';
    if (strcmp(mistake, "underrun") == 0)
        ptr[-1] = 'x';
    if (strcmp(mistake, "twice-merged") == 0)
        mm_free(before);
    if (strncmp(mistake, "twice", 5) == 0)
        mm_free(ptr);
    return ptr;
}

int main(int argc, char **argv)
{
    mem_init();
    if (argc != 3 || mm_init() != 0)
        return 2;
    signal(SIGABRT, on_abort);
    void *ptr = misused(argv[2]);
    if (strcmp(argv[1], "free") == 0)
        mm_free(ptr);
    else
        mm_realloc(ptr, 32);
    return 0;
}
