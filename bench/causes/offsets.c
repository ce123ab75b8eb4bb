/*
 * Size classes with 32-bit links, in the manner of a student who counts bytes. Tags take 8 bytes at
 * both ends of a block. A link is a payload's distance from the start of the heap, or 0 for none.
 * The heads of the lists are the heap's first words, and each list is sorted by size.
 */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"offsets", "A Student", "student", "", ""};

#define TAG 8
#define BINS 16
#define SMALLEST 24
#define IN_USE 1

#define ROUND8(n) (((n) + 7) / 8 * 8)
#define TAG_AT(p) (*(uint64_t *)(p))
#define LENGTH(tag) ((size_t)((tag) & ~(uint64_t)7))
#define TO_OFFSET(p) ((p) ? (uint32_t)((p)-base) : 0)
#define TO_POINTER(n) ((n) ? base + (n) : NULL)
#define FORWARD(p) (((uint32_t *)(p))[0])
#define BACKWARD(p) (((uint32_t *)(p))[1])

static char *base;
static uint32_t *bins;

static size_t blockLength(char *p)
{
    return LENGTH(TAG_AT(p - TAG));
}

static int isFree(char *p)
{
    return !(TAG_AT(p - TAG) & IN_USE);
}

static char *following(char *p)
{
    return p + blockLength(p);
}

static char *preceding(char *p)
{
    return p - LENGTH(TAG_AT(p - 2 * TAG));
}

static void setTags(char *p, size_t length, int state)
{
    TAG_AT(p - TAG) = length | (size_t)state;
    TAG_AT(p + length - 2 * TAG) = length | (size_t)state;
}

static int binFor(size_t length)
{
    int bin;

    for (bin = 0; bin < BINS - 1; bin++) {
        if (length <= (size_t)SMALLEST << bin)
            break;
    }
    return bin;
}

static void linkBlock(char *p)
{
    int bin = binFor(blockLength(p));
    char *before = NULL;
    char *after = TO_POINTER(bins[bin]);

    while (after != NULL && blockLength(after) < blockLength(p)) {
        before = after;
        after = TO_POINTER(FORWARD(after));
    }

    FORWARD(p) = TO_OFFSET(after);
    BACKWARD(p) = TO_OFFSET(before);
    if (after != NULL) {
        BACKWARD(after) = TO_OFFSET(p);
    }
    if (before != NULL) {
        FORWARD(before) = TO_OFFSET(p);
    } else {
        bins[bin] = TO_OFFSET(p);
    }
}

static void unlinkBlock(char *p)
{
    char *before = TO_POINTER(BACKWARD(p));
    char *after = TO_POINTER(FORWARD(p));

    if (before == NULL) {
        bins[binFor(blockLength(p))] = FORWARD(p);
    } else {
        FORWARD(before) = FORWARD(p);
    }
    if (after != NULL) {
        BACKWARD(after) = BACKWARD(p);
    }
}

/* Makes `length` bytes at p a free block, together with any free neighbour. */
static void release(char *p, size_t length)
{
    char *right = p + length;
    char *left = preceding(p);

    if (isFree(right)) {
        unlinkBlock(right);
        length += blockLength(right);
    }
    if (isFree(left)) {
        unlinkBlock(left);
        length += blockLength(left);
        p = left;
    }
    setTags(p, length, 0);
    linkBlock(p);
}

/* Of `length` unlisted bytes at p, keeps `wanted` and releases the rest. */
static char *carve(char *p, size_t length, size_t wanted)
{
    if (length - wanted < SMALLEST) {
        setTags(p, length, IN_USE);
        return p;
    }

    setTags(p, wanted, IN_USE);
    release(p + wanted, length - wanted);
    return p;
}

static char *search(size_t wanted)
{
    char *found = NULL;

    for (int bin = binFor(wanted); bin < BINS && found == NULL; bin++) {
        found = TO_POINTER(bins[bin]);
        while (found != NULL && blockLength(found) < wanted) {
            found = TO_POINTER(FORWARD(found));
        }
    }
    return found;
}

/* A used block at the end of the heap. A free block there makes up part of it. */
static char *moreHeap(size_t wanted)
{
    char *p = (char *)mem_heap_hi() + 1;
    char *last = preceding(p);
    size_t missing = wanted;

    if (isFree(last))
        missing -= blockLength(last);
    if (mem_sbrk((int)missing) == (void *)-1)
        return NULL;

    if (isFree(last)) {
        unlinkBlock(last);
        p = last;
    }
    setTags(p, wanted, IN_USE);
    TAG_AT(following(p) - TAG) = IN_USE;
    return p;
}

int mm_init(void)
{
    base = mem_sbrk(BINS * sizeof(uint32_t) + 3 * TAG);
    if (base == (void *)-1)
        return -1;

    bins = (uint32_t *)base;
    memset(bins, 0, BINS * sizeof(uint32_t));

    /* An empty used block, and then the tag that ends the heap. */
    char *fence = base + BINS * sizeof(uint32_t) + TAG;
    setTags(fence, 2 * TAG, IN_USE);
    TAG_AT(fence + TAG) = IN_USE;
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size == 0)
        return NULL;

    size_t wanted = ROUND8(size) + 2 * TAG;
    char *p = search(wanted);
    if (p == NULL)
        return moreHeap(wanted);

    unlinkBlock(p);
    return carve(p, blockLength(p), wanted);
}

void mm_free(void *ptr)
{
    if (ptr != NULL) {
        release(ptr, blockLength(ptr));
    }
}

void *mm_realloc(void *ptr, size_t size)
{
    char *p = ptr;

    if (p == NULL)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(p);
        return NULL;
    }

    size_t wanted = ROUND8(size) + 2 * TAG;
    size_t length = blockLength(p);
    size_t kept = length - 2 * TAG;
    if (wanted <= length)
        return carve(p, length, wanted);

    /* Slide down into a free block on the left. */
    char *left = preceding(p);
    if (isFree(left) && blockLength(left) + length >= wanted) {
        unlinkBlock(left);
        length += blockLength(left);
        memmove(left, p, kept);
        return carve(left, length, wanted);
    }

    char *fresh = mm_malloc(size);
    if (fresh != NULL) {
        memcpy(fresh, p, kept);
        mm_free(p);
    }
    return fresh;
}
