/*
 * A hybrid heap for each thread. malloc and free take no lock, and for a thread's own blocks they
 * use no atomic instruction either.
 *
 *   arena.h     a heap, its memory and its holder     ledger.h   giving memory back
 *   sharing.h   frees by other threads; idle arenas   tending.h  heaps whose holder sleeps
 *
 * A thread that holds no arena has a state of all zeros, which fails every fast path.
 */
#include "preload/heap.h"

#include <pthread.h>
#include <stdlib.h>

#include "preload/derived.h"
#include "preload/mapped.h"
#include "preload/threaded/tending.h"

/* A tenant holds an arena until it exits. Threads past the limit, and those that are exiting,
 * borrow an idle arena for each call. */
enum { TENANTS_MAX = ARENAS_MAX / 2, TENANT_SITE_SHARE = 4 };

STATE enum { NEWCOMER, TENANT, BORROWER } role;
static atomic_size_t tenants;
static _Atomic(arena *) last_idle;

INLINE ptrdiff_t units_of_own(const void *ptr)
{
    return units_of(arena_usable_size(held, ptr));
}

/* An ordinary block, cut from a larger one. */
OUTLINE void *malloc_aligned(size_t alignment, size_t bytes)
{
    size_t size = block_size_for(bytes);
    unsigned char *start = malloc_block(size + alignment - ALIGNMENT);
    if (!start)
        return NULL;
    offset block = offset_of(start);
    size_t lead = -(uintptr_t)start & (alignment - 1);
    if (lead) {
        block = block_split(block, lead);
        block_release(block - lead);
    }
    block_trim(block, size);
    return address_of(block);
}

/* From the held arena. */
INLINE void *allocate_here(size_t alignment, size_t size)
{
    inbox_check();
    if (unlikely(!heap.base) && !arena_open())
        return NULL;
    void *ptr = alignment == ALIGNMENT ? mm_malloc(size) : malloc_aligned(alignment, size);
    if (likely(ptr))
        ledger_add(units_of_own(ptr));
    return ptr;
}

/* Holds the claimed arena `a` in place of the present one, if it can serve the request. */
static void *allocate_by_moving_to(arena *a, size_t alignment, size_t size)
{
    arena *last = arena_switch(a);
    void *ptr = allocate_here(alignment, size);
    if (ptr && !last)
        return ptr;
    if (ptr)
        arena_switch(last);
    leave_for(ptr ? a : last);
    return ptr;
}

static void *allocate_in_idle(size_t live_max, size_t alignment, size_t size)
{
    size_t count = arena_count, first = last_idle ? (size_t)(last_idle - arenas) : 0;
    void *ptr = NULL;
    for (size_t i = 0; i < count && !ptr; i++) {
        arena *a = &arenas[(first + i) % count];
        if (a->idle && a->live <= live_max && adopt(a))
            ptr = allocate_by_moving_to(a, alignment, size);
    }
    return ptr;
}

/* For a thread whose arena is full, or that holds none. Nearly full ones would not last. */
static void *allocate_elsewhere(size_t alignment, size_t size)
{
    void *ptr = allocate_in_idle(ARENA_LIMIT / 2 / ALIGNMENT, alignment, size);
    arena *fresh = ptr ? NULL : arena_create(size + alignment);
    if (fresh) {
        take_over(fresh);
        ptr = allocate_by_moving_to(fresh, alignment, size);
    }
    return ptr ? ptr : allocate_in_idle(SIZE_MAX, alignment, size);
}

static void move_out(void *unused)
{
    (void)unused;
    arena *left = held;
    role = BORROWER;
    tenants--;
    if (left) {
        work_begin();
        leave_for(NULL);
        last_idle = left;
    }
}

static pthread_key_t exit_key;
static bool have_exit_key;

static void make_exit_key(void)
{
    have_exit_key = pthread_key_create(&exit_key, move_out) == 0;
}

/* pthread_setspecific may itself allocate, and does so as a borrower. */
static void move_in(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    role = BORROWER;
    pthread_once(&once, make_exit_key);
    if (tenants++ < smaller(TENANTS_MAX, pages_site_count() / TENANT_SITE_SHARE) && have_exit_key &&
        pthread_setspecific(exit_key, &exit_key) == 0)
        role = TENANT;
    else
        tenants--;
}

/* Borrowers take turns, or each might need an arena at the same moment. */
static void *allocate_in_borrowed(size_t alignment, size_t size)
{
    lock_acquire();
    void *ptr = allocate_elsewhere(alignment, size);
    if (held) {
        last_idle = held;
        leave_for(NULL);
    }
    lock_release();
    return ptr;
}

bool heap_has_room(size_t size)
{
    if (size >= heap.map_reach)
        return false;
    work_begin();
    inbox_check();
    merge_freed(size, RACKED_TOO);
    bool has_room = block_size_for(size) <= heap_unclaimed() || bins_search(block_size_for(size));
    work_end();
    return has_room;
}

void *heap_allocate(size_t alignment, size_t size)
{
    if (unlikely(role == NEWCOMER))
        move_in();
    work_begin();
    void *ptr = held ? allocate_here(alignment, size) : NULL;
    if (unlikely(!ptr))
        ptr = (role == TENANT ? allocate_elsewhere : allocate_in_borrowed)(alignment, size);
    work_end();
    return ptr;
}

void *heap_resize(void *ptr, size_t size)
{
    if (offset_of(ptr) >= heap.map_reach) {
        size_t room = heap_usable_size(ptr);
        return size <= room && size > room / 2 ? ptr : NULL;
    }
    work_begin();
    inbox_check();
    ptrdiff_t old_units = units_of_own(ptr);
    void *resized = mm_realloc(ptr, size);
    if (resized)
        ledger_add(units_of_own(resized) - old_units);
    if (unlikely(heap.credit < 0))
        ledger_review();
    work_end();
    return resized;
}

size_t heap_usable_size(void *ptr)
{
    const arena *home = arena_of(ptr);
    return home ? arena_usable_size(home, ptr) : 0;
}

static bool trim_held(void)
{
    size_t mapped = heap.map_reach;
    inbox_check();
    return give_back() || heap.map_reach < mapped;
}

bool heap_trim(void)
{
    work_begin();
    bool trimmed = held && trim_held();
    for (arena *a = arenas, *end = arenas + arena_count; a < end; a++) {
        if (a == held || !a->mapped)
            continue;
        if (adopt(a)) {
            arena *own = arena_switch(a);
            trimmed |= trim_held();
            leave_for(own);
        } else {
            trimmed |= tend(a);
        }
    }
    work_end();
    return trimmed;
}

heap_totals heap_measure(void)
{
    heap_totals totals = {0};
    for (arena *a = arenas, *end = arenas + arena_count; a < end; a++) {
        size_t mapped = a->mapped, freed = stack_units(a->inbox);
        size_t live = a == held ? (size_t)ledger_live() : a->live_at_most;
        totals.size += mapped;
        totals.in_use += smaller((live - smaller(freed, live)) * ALIGNMENT, mapped);
    }
    return totals;
}

OUTLINE void *malloc_slowly(size_t size)
{
    if (unlikely(!held || size - 1 >= MAPPED_MIN - 1))
        return allocate_aligned(ALIGNMENT, size);
    work_begin();
    void *ptr = allocate_here(ALIGNMENT, size);
    work_end();
    return likely(ptr) ? ptr : allocate_aligned(ALIGNMENT, size);
}

/* Quick lists run downwards. The empty asm keeps the compiler to this one index for every use. */
INLINE ptrdiff_t list_index(ptrdiff_t index)
{
    __asm__("" : "+r"(index));
    return index;
}

EXPORTED ENTRY void *malloc(size_t size)
{
    if (likely(has_class(size))) {
        stack *lists = heap.origin;
        ptrdiff_t index = list_index(-(ptrdiff_t)class_for(size));
        offset slot = stack_top(lists[index]);
        if (likely(slot)) {
            heap.credit -= index;
            stack *top = stack_below(slot);
            lists[list_index(index)] = *top;
            return top;
        }
    } else if (pending_fits(size)) {
        heap.credit += (ptrdiff_t)(first_pending_tag() / ALIGNMENT);
        return pending_pop();
    }
    return malloc_slowly(size);
}

OUTLINE void relieve(arena *a)
{
    work_begin();
    if (adopt(a))
        visit(a);
    else
        tend_if_due(a);
    work_end();
}

OUTLINE void free_elsewhere(void *ptr)
{
    arena *home = arena_of(ptr);
    if (!home)
        mapped_free(ptr);
    else if (unlikely(send_home(home, ptr)))
        relieve(home);
}

OUTLINE void review(void)
{
    work_begin();
    ledger_review();
    work_end();
}

INLINE void debit(ptrdiff_t units)
{
    heap.credit -= units;
    if (unlikely(heap.credit < 0))
        review();
}

OUTLINE void free_tagged(void *ptr)
{
    free_block(ptr);
    debit(units_of(tag_usable_size(first_pending_tag())));
}

EXPORTED ENTRY void free(void *ptr)
{
    offset at = offset_of(ptr);
    if (unlikely(at >= heap.map_reach)) {
        if (ptr)
            free_elsewhere(ptr);
        return;
    }
    size_t cls = map_class(at);
    if (unlikely(!cls)) {
        free_tagged(ptr);
        return;
    }
    stack *lists = heap.origin;
    ptrdiff_t index = list_index(-(ptrdiff_t)cls);
    *(stack *)ptr = lists[index];
    index = list_index(index);
    lists[index] = stack_make(at, UNCOUNTED);
    debit(-index);
}
