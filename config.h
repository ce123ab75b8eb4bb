/* The lab's defaults. Edit one and run make; a --course profile may override any of them. */
#ifndef CONFIG_H
#define CONFIG_H

/* Where the default traces are. A relative path is tried here, then in the lab's own folder. */
#define TRACEDIR "./traces/"

/* The traces that a plain ./mdriver scores, in order. */
#define DEFAULT_TRACEFILES                                                                         \
    "coalesce.rep", "pairs.rep", "random.rep", "powerlaw.rep", "phases.rep", "realloc-grow.rep",   \
        "realloc-shrink.rep", "trees.rep", "strings.rep", "gcc.rep", "python.rep", "perl.rep",     \
        "sqlite.rep", "git.rep", "jq.rep", "clang-format.rep"

/* The speed, in operations per second, that earns all of the throughput points. */
#define AVG_LIBC_THRUPUT 600E3

/* The share of the performance index that utilization earns; throughput earns the rest. */
#define UTIL_WEIGHT .60

/* Every payload address is a multiple of this: 8 or 16. A --course can set its own. */
#if !defined ALIGNMENT && defined COURSE_ALIGNMENT
#define ALIGNMENT COURSE_ALIGNMENT
#elif !defined ALIGNMENT
#define ALIGNMENT 8
#endif

/* The size of the simulated heap in bytes, unless --heap says otherwise. */
#ifndef MAX_HEAP
#define MAX_HEAP (20 * (1 << 20))
#endif

#endif
