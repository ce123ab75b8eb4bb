/*
 * Takes from the allocator whatever it could carry from one timed replay to the next, so that each
 * is a first replay and only the processor is any wiser. A new process for each would do the same,
 * at the price of page faults inside the clock.
 */
#include "runner/internal.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Variables and the heap's bytes are of every type. */
typedef uintptr_t __attribute__((may_alias)) word;

enum { MAX_SEGMENTS = 8, LINE_BYTES = 64, LINE_WORDS = LINE_BYTES / sizeof(word) };
enum { MAX_LINES = 1 << 16 };

typedef struct {
    word *live, *saved;
    size_t count;
} segment;

static segment segments[MAX_SEGMENTS];
static size_t segment_count;
static uint32_t *lines; /* the heap's cache lines that a replay wrote to */

static void add_segment(uintptr_t start, uintptr_t end)
{
    start -= start % sizeof(word);
    if (start && start < end && segment_count < MAX_SEGMENTS)
        segments[segment_count++] =
            (segment){(word *)start, NULL, (end - start + sizeof(word) - 1) / sizeof(word)};
}

static int add_segments(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    const ElfW(Phdr) *first = object->dlpi_phdr, *last = first + object->dlpi_phnum;
    uintptr_t sealed = 0; /* the loader makes the first part of the data read-only */
    for (const ElfW(Phdr) *part = first; part < last; part++)
        if (part->p_type == PT_GNU_RELRO)
            sealed = object->dlpi_addr + part->p_vaddr + part->p_memsz;
    for (const ElfW(Phdr) *part = first; part < last; part++) {
        uintptr_t start = object->dlpi_addr + part->p_vaddr,
                  local = (uintptr_t)object->dlpi_tls_data;
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W))
            add_segment(start > sealed ? start : sealed, start + part->p_memsz);
        if (part->p_type == PT_TLS)
            add_segment(local, local + part->p_memsz);
    }
    return 1; /* the executable comes first */
}

bool runner_forget_begin(void)
{
    dl_iterate_phdr(add_segments, NULL);
    for (segment *s = segments; s < segments + segment_count; s++)
        if (!(s->saved = calloc(s->count + 1, sizeof(word))))
            return false;
    return (lines = calloc(MAX_LINES, sizeof *lines)) != NULL;
}

void runner_forget_end(void)
{
    while (segment_count > 0)
        free(segments[--segment_count].saved);
    free(lines);
    lines = NULL;
}

/* Not memcpy, which a sanitizer would stop at the gaps between variables. */
__attribute__((no_sanitize_address)) static void copy_words(volatile word *to, const word *from,
                                                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

void runner_save_variables(void)
{
    for (const segment *s = segments; s < segments + segment_count; s++)
        copy_words(s->saved, s->live, s->count);
}

void runner_restore_variables(void)
{
    for (const segment *s = segments; s < segments + segment_count; s++)
        copy_words(s->live, s->saved, s->count);
}

void runner_forget_pages(void *start, size_t size)
{
    madvise(start, size, MADV_DONTNEED);
}

/* The lines are cleared after the search, which leaves them in the cache as the replay did. */
void runner_forget_heap(unsigned char *start, size_t size)
{
    size_t count = 0;
    for (size_t line = 0; line < size / LINE_BYTES; line++) {
        const word *words = (const word *)(start + line * LINE_BYTES);
        word any = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < LINE_WORDS; i++)
            any |= words[i];
        lines[count] = (uint32_t)line;
        count += any != 0;
        if (count == MAX_LINES) {
            memset(start, 0, size);
            return;
        }
    }
    for (size_t i = 0; i < count; i++)
        memset(start + (size_t)lines[i] * LINE_BYTES, 0, LINE_BYTES);
}

static __attribute__((noinline)) void clear_stack(size_t size)
{
    void *cleared = memset(__builtin_alloca(size), 0, size);
    __asm__ volatile("" : : "r"(cleared) : "memory"); /* or the stores would be dropped as dead */
}

/* Of a range that is only partly mapped, madvise does the part that is. */
void runner_forget_stack(void)
{
    if (!runner_set_up(SETUP_CONFINE)) /* only then has the launcher set the stack's size */
        return;
    size_t page = runner_now.page_size;
    uintptr_t far = ((uintptr_t)__builtin_frame_address(0) - page) & -page;
    clear_stack(2 * page);
    runner_forget_pages((void *)(far - RUNNER_STACK_BYTES), RUNNER_STACK_BYTES);
}
