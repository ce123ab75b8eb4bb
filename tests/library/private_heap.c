/* A user of libmm.a, valid as C and as C++. Its own `team` and `heap` must not clash with ours. */
#include <string.h>

#include "memlib.h"
#define team library_team
#include "mm.h"
#undef team

int team, heap;

int main(void)
{
    enum { LIMIT = 64 << 20, SIZE = 30 << 20 };
    if (mem_init_sized(LIMIT, NULL) != 0 || mm_init() != 0)
        return 1;
    char *text = (char *)mm_calloc(6, 1);
    text = (char *)mm_realloc(memcpy(text, "heap", sizeof "heap"), SIZE);
    int inside = text >= (char *)mem_heap_lo() && text + SIZE - 1 <= (char *)mem_heap_hi();
    printf("%s %d %d\n", text, inside, mm_malloc(LIMIT) == NULL);
    mm_free(text);
    mem_deinit();
    return 0;
}
