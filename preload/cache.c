#include "preload/cache.h"

#include <pthread.h>

#include "preload/derived.h"
#include "preload/heap.h"
#include "preload/lock.h"

/* A shelf holds blocks with room for its index times HEAP_ALIGNMENT bytes. */
enum { SHELVES = CACHE_MAX_SIZE / HEAP_ALIGNMENT + 1, SHELF_MAX = 64, REFILL_MAX = 16 };
enum { BATCH = 64, CALLS_TO_EARN = 64 };

typedef struct spare {
    struct spare *next;
} spare;

typedef struct {
    spare *first;
    uint16_t count;
    uint16_t refill; /* how many to fetch ahead; it grows with each miss */
} shelf;

static PER_THREAD struct {
    bool active;
    unsigned calls;
    unsigned freed_count;
    void *freed[BATCH]; /* unsorted, as asking a block's size takes the lock */
    shelf shelves[SHELVES];
} cache;

static pthread_key_t exit_key;
static bool have_exit_key;

static void shelf_push(shelf *s, spare *block)
{
    block->next = s->first;
    s->first = block;
    s->count++;
}

static void *shelf_pop(shelf *s)
{
    spare *block = s->first;
    s->first = block->next;
    s->count--;
    return block;
}

void cache_lock_heap(void)
{
    lock_acquire();
    while (cache.freed_count > 0) {
        void *ptr = cache.freed[--cache.freed_count];
        size_t index = heap_usable_size(ptr) / HEAP_ALIGNMENT;
        if (index > 0 && index < SHELVES && cache.shelves[index].count < SHELF_MAX)
            shelf_push(&cache.shelves[index], ptr);
        else
            heap_free(ptr);
    }
}

static void retire(void *unused)
{
    (void)unused;
    cache.active = false;
    cache_lock_heap();
    for (shelf *s = cache.shelves; s < cache.shelves + SHELVES; s++)
        while (s->first)
            heap_free(shelf_pop(s));
    lock_release();
}

__attribute__((constructor)) static void watch_exits(void)
{
    have_exit_key = pthread_key_create(&exit_key, retire) == 0;
}

/* Only a busy thread gets a cache, and only once: libc frees a little after `retire` has run. */
static bool is_active(void)
{
    if (!cache.active && have_exit_key && cache.calls < CALLS_TO_EARN &&
        ++cache.calls == CALLS_TO_EARN)
        cache.active = pthread_setspecific(exit_key, &cache) == 0;
    return cache.active;
}

static __attribute__((noinline)) void *restock(shelf *s, size_t size)
{
    bool active = is_active();
    cache_lock_heap();
    void *ptr = s->first ? shelf_pop(s) : heap_allocate(HEAP_ALIGNMENT, size);
    for (void *more;
         s->count < s->refill && active && (more = heap_allocate(HEAP_ALIGNMENT, size));)
        shelf_push(s, more);
    lock_release();
    if (active && s->refill < REFILL_MAX)
        s->refill++;
    return ptr;
}

void *cache_allocate(size_t size)
{
    size_t index = (size + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT;
    shelf *s = &cache.shelves[index];
    return s->first ? shelf_pop(s) : restock(s, index * HEAP_ALIGNMENT);
}

void cache_free(void *ptr)
{
    if (is_active() && cache.freed_count < BATCH) {
        cache.freed[cache.freed_count++] = ptr;
        return;
    }
    cache_lock_heap();
    heap_free(ptr);
    lock_release();
}
