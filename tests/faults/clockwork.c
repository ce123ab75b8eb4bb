/*
 * The starter allocator under a clock that moves 0.1 ms at each reading, so that every sample takes
 * equally long on any machine. Each replay adds a line to the file that $REPLAY_LOG names.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define mm_init starter_init
#include "../../handout/mm.c" // NOLINT(bugprone-suspicious-include)
#undef mm_init

int clock_gettime(clockid_t clock, struct timespec *now)
{
    enum { TICKS_PER_SECOND = 10000, TICK_NS = 100000 };
    static long ticks;
    (void)clock;
    ticks++;
    *now = (struct timespec){ticks / TICKS_PER_SECOND, ticks % TICKS_PER_SECOND * TICK_NS};
    return 0;
}

int mm_init(void)
{
    const char *path = getenv("REPLAY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log || fputs("replay\n", log) == EOF || fclose(log) == EOF)
        return -1;
    return starter_init();
}
