/*
 * The starter allocator under a clock that moves 0.25 ms at each reading, so that every sample
 * takes equally long on any machine. Each replay adds a byte to the file that $REPLAY_LOG names.
 */
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define mm_init starter_init
#include "../../handout/mm.c" // NOLINT(bugprone-suspicious-include)
#undef mm_init

int clock_gettime(clockid_t clock, struct timespec *now)
{
    enum { TICKS_PER_SECOND = 4000, TICK_NS = 250000 };
    static long ticks;
    (void)clock;
    ticks++;
    *now = (struct timespec){ticks / TICKS_PER_SECOND, ticks % TICKS_PER_SECOND * TICK_NS};
    return 0;
}

int mm_init(void)
{
    const char *path = getenv("REPLAY_LOG");
    struct stat log;
    if (!path || stat(path, &log) != 0 || truncate(path, log.st_size + 1) != 0)
        return -1;
    return starter_init();
}
