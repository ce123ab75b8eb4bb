/* A process's resident memory, from its page tables: the kernel's counters lag by many pages. */
#include "driver/os/os.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

void os_forgo_huge_pages(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

static int open_process_file(pid_t process, const char *name)
{
    char *path = text_format("/proc/%ld/%s", (long)process, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return fd;
}

static void list_present_pages(pid_t process, uint64_t start, uint64_t end, page_list *pages)
{
    enum { BATCH = 512, PRESENT_BIT = 63 };
    uint64_t size = (uint64_t)sysconf(_SC_PAGESIZE), entries[BATCH];
    int fd = open_process_file(process, "pagemap");
    for (uint64_t page = start / size; fd >= 0 && page < end / size; page += BATCH) {
        ssize_t got = pread(fd, entries, sizeof entries, (off_t)(page * sizeof *entries));
        for (uint64_t i = 0; got > 0 && i < (size_t)got / sizeof *entries; i++) {
            if (page + i >= end / size || !(entries[i] >> PRESENT_BIT))
                continue;
            pages->starts = must_grow(pages->starts, pages->count, sizeof *pages->starts);
            pages->starts[pages->count++] = (page + i) * size;
        }
    }
    if (fd >= 0)
        close(fd);
}

/* Of a private mapping, the pages that it has written; code and other clean pages are a file's. */
static bool is_own_memory(const char *field, bool shared)
{
    return text_starts(field, shared ? "Rss:" : "Anonymous:") || text_starts(field, "Swap:") ||
           text_starts(field, "Private_Hugetlb:");
}

bool os_weigh(pid_t process, uint64_t *bytes, page_list *pages)
{
    int fd = open_process_file(process, "smaps");
    FILE *mappings = fd < 0 ? NULL : fdopen(fd, "r");
    if (!mappings)
        return false;
    char *line = NULL, *rest;
    size_t room = 0;
    uint64_t start = 0, end = 0;
    bool shared = false, is_runners = false;
    for (*bytes = 0; getline(&line, &room, mappings) > 0;) {
        if (*line < 'A' || *line > 'Z') { /* "START-END rw-p ...", and then its fields */
            start = strtoumax(line, &rest, 16);
            end = strtoumax(rest + 1, &rest, 16);
            shared = strlen(rest) > 4 && rest[4] == 's';
            is_runners = strstr(rest, "/memfd:mdriver ") != NULL;
        } else if (!is_runners && is_own_memory(line, shared)) {
            uint64_t more = 1024 * strtoumax(strchr(line, ':') + 1, NULL, 10);
            *bytes += more;
            if (pages && more > 0 && !text_starts(line, "Swap:"))
                list_present_pages(process, start, end, pages);
        }
    }
    free(line);
    fclose(mappings);
    return *bytes > 0;
}
