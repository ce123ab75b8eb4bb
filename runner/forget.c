/*
 * Takes from the allocator whatever it could carry from one timed replay to the next, so that each
 * is a first replay and only the processor is any wiser. A new process for each would do the same,
 * at the price of page faults inside the clock.
 */
#include "runner/internal.h"

#include <stdlib.h>
#include <string.h>

/* Variables and the heap's bytes are of every type. */
typedef uintptr_t __attribute__((may_alias)) word;

enum { LINE_BYTES = 64, LINE_WORDS = LINE_BYTES / sizeof(word) };
enum { MAX_LINES = 1 << 16 };

typedef struct {
    word *live, *saved;
    size_t count;
} segment;

static segment segments[IMAGE_MAX_RANGES];
static size_t segment_count;
static uint32_t *lines; /* the heap's cache lines that a replay wrote to */

bool runner_forget_begin(void)
{
    for (; segment_count < runner_now.image.variable_count; segment_count++) {
        address_range range = runner_now.image.variables[segment_count];
        range.start -= range.start % sizeof(word);
        size_t count = (range.end - range.start + sizeof(word) - 1) / sizeof(word);
        segments[segment_count] =
            (segment){(word *)range.start, calloc(count, sizeof(word)), count};
        if (!segments[segment_count].saved)
            return false;
    }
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

void runner_forget_stack(void)
{
    if (!runner_set_up(SETUP_CONFINE)) /* only then has the launcher set the stack's size */
        return;
    size_t page = runner_now.page_size;
    uintptr_t far = ((uintptr_t)__builtin_frame_address(0) - page) & -page;
    clear_stack(2 * page);
    runner_forget_pages((void *)(far - RUNNER_STACK_BYTES), RUNNER_STACK_BYTES);
}
