#include "preload/cache.h"

#include <pthread.h>

#include "preload/derived.h"
#include "preload/heap.h"
#include "preload/lock.h"

/* A shelf holds blocks with room for its index times HEAP_ALIGNMENT bytes. */
enum { SHELVES = CACHE_MAX_SIZE / HEAP_ALIGNMENT + 1, SHELF_BYTES = 16 << 10 };
enum { BATCH = 64, CALLS_TO_EARN = 64 };

typedef struct spare {
    struct spare *next;
} spare;

typedef struct {
    spare *first;
    uint16_t count;
    uint16_t ahead; /* how many extra to fetch; it grows with each miss */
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

static size_t shelf_limit(size_t index)
{
    size_t fitting = SHELF_BYTES / (index * HEAP_ALIGNMENT);
    return fitting < BATCH ? fitting : BATCH;
}

void cache_lock_heap(void)
{
    lock_acquire();
    for (unsigned i = 0; i < cache.freed_count; i++) {
        void *ptr = cache.freed[i];
        size_t index = heap_usable_size(ptr) / HEAP_ALIGNMENT;
        if (index > 0 && index < SHELVES && cache.shelves[index].count < shelf_limit(index))
            shelf_push(&cache.shelves[index], ptr);
        else
            heap_free(ptr);
    }
    cache.freed_count = 0;
}

static void retire(void *unused)
{
    (void)unused;
    cache.active = false;
    cache_lock_heap();
    for (shelf *s = cache.shelves; s < cache.shelves + SHELVES; s++) {
        while (s->first)
            heap_free(shelf_pop(s));
        s->ahead = 0;
    }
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

/* Keeps the allocator's order, which tends to be that of the addresses. */
static __attribute__((noinline)) void restock(shelf *s, size_t index)
{
    if (is_active() && s->ahead < shelf_limit(index) / 2)
        s->ahead++;
    cache_lock_heap();
    if (!s->first) {
        spare **end = &s->first;
        for (; s->count <= s->ahead; s->count++, end = &(*end)->next)
            if (!(*end = heap_allocate(HEAP_ALIGNMENT, index * HEAP_ALIGNMENT)))
                break;
        *end = NULL;
    }
    lock_release();
}

void *cache_allocate(size_t size)
{
    size_t index = (size + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT;
    shelf *s = &cache.shelves[index];
    if (!s->first)
        restock(s, index);
    return s->first ? shelf_pop(s) : NULL;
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
