#include "driver/report/breach_words.h"

#include <inttypes.h>
#include <string.h>

#include "driver/base/files.h"

/* Each mark takes a uint64_t: @ an address, # a count, $ a value in hexadecimal. */
static void say_with(const narrator *n, const char *text, const uint64_t *values)
{
    for (; *text; text++) {
        if (*text == '@')
            describe_address(n, *values++);
        else if (*text == '#')
            fputs(text_grouped(*values++).text, n->out);
        else if (*text == '$')
            fprintf(n->out, "0x%" PRIx64, *values++);
        else
            fputc(*text, n->out);
    }
}

#define SAY(n, text, ...) say_with(n, text, (const uint64_t[]){__VA_ARGS__})

static uint64_t id_of(const narrator *n, uint32_t block)
{
    return n->trace->origins[block].id;
}

static uint64_t request_of(const narrator *n, uint32_t op)
{
    return op < n->trace->count ? n->trace->ops[op].size : 0;
}

static void put_word(const narrator *n, const char *name, uint64_t address)
{
    if (name)
        fputs(name, n->out);
    else
        SAY(n, "the word at @", address);
}

static void put_writer(const narrator *n, const named_breach *b)
{
    if (b->writer.path)
        fprintf(n->out, "%s:%u", path_name(b->writer.path), b->writer.line);
    else
        fputs("the allocator", n->out);
    if (b->facts.source.op == OP_NONE)
        fputs(" in the replay before", n->out);
    else if (b->facts.source.op == OP_INIT && b->facts.op != OP_INIT)
        fprintf(n->out, " during %s", describe_function_of(n, OP_INIT));
    else if (b->facts.source.op != b->facts.op)
        fprintf(n->out, " on trace line %" PRIu32, trace_line_of(n->trace, b->facts.source.op));
}

/* Follows "which". */
static void put_history(const narrator *n, const named_breach *b)
{
    word_origin source = b->facts.source;
    if (source.content == HOLDS_NOTHING) {
        fputs("the allocator never wrote", n->out);
    } else if (source.content == HOLDS_PAYLOAD) {
        fprintf(n->out, "holds bytes of the payload of block %" PRIu64, id_of(n, source.op));
    } else {
        fputs(source.content == HOLDS_COPY && source.op != OP_NONE ? "was copied over by "
                                                                   : "was written by ",
              n->out);
        put_writer(n, b);
    }
}

static void put_tiling(const narrator *n, const named_breach *b)
{
    const breach_facts *f = &b->facts;
    bool is_end = f->rule == RULE_END_TAG;
    if (f->source.content != HOLDS_STORE || is_end) {
        if (is_end)
            SAY(n, "left the heap with no end tag: the last block ends at @, which ", f->word);
        else if (f->other)
            SAY(n,
                "left the block at @ with a size of # bytes, but there is no header where that "
                "ends, at @, which ",
                f->other, f->block - f->other, f->word);
        else
            SAY(n, "left the first block with no header at @, which ", f->word);
        put_history(n, b);
        return;
    }
    SAY(n, "left the blocks not tiling the heap: ", 0);
    if (f->other)
        SAY(n, "the # bytes of the block at @ lead to ", f->block - f->other, f->other);
    else
        fputs("it begins with ", n->out);
    SAY(n, "a header of $ at @, whose size ", f->found, f->word);
    fputs(f->expected < 8        ? "is too small for a block"
          : f->expected % 4 != 0 ? "is not aligned"
                                 : "runs past the end of the heap",
          n->out);
}

static void put_target(const narrator *n, const breach_facts *f)
{
    static const char *const WHERE[TARGET_KINDS] = {[TARGET_HOLE] = ", another free block",
                                                    [TARGET_LIVE] = ", a block in use",
                                                    [TARGET_INSIDE] =
                                                        ", which is not the start of a block",
                                                    [TARGET_WILD] = ", outside the heap"};
    SAY(n, "@", f->other);
    fputs(WHERE[f->target] ? WHERE[f->target] : "", n->out);
}

static void put_link(const narrator *n, const named_breach *b)
{
    if (b->facts.block)
        SAY(n, "the next link of the free block at @", b->facts.block);
    else
        put_word(n, b->word_name, b->facts.word);
}

static void put_stale_link(const narrator *n, const named_breach *b)
{
    const breach_facts *f = &b->facts;
    bool is_rover = f->rule == RULE_ROVER;
    if (f->target == TARGET_UNWRITTEN) {
        SAY(n, "left the free block at @ on the free list with no next link: that is @, which ",
            f->block, f->word);
        put_history(n, b);
        return;
    }
    if (f->was_just_written || f->target == TARGET_WILD) {
        fputs("left ", n->out);
        put_link(n, b);
        fputs(" leading to ", n->out);
        put_target(n, f);
        return;
    }
    if (f->target == TARGET_LIVE)
        SAY(n, "took the free block at @ into use, but left it on the free list: ", f->other);
    else if (is_rover)
        SAY(n, "merged the block at @ into the one at @, but ", f->other, f->expected);
    else
        SAY(n, "merged the free block at @ into its neighbour, but left it on the free list: ",
            f->other);
    put_link(n, b);
    fputs(is_rover ? " still points at it, inside that block" : " still leads to it", n->out);
}

static void put_back_link(const narrator *n, const named_breach *b)
{
    const breach_facts *f = &b->facts;
    if (f->expected)
        SAY(n, "left the free block at @ after the one at @ on its list, but its back link ",
            f->block, f->expected);
    else
        SAY(n, "left the free block at @ first on its list, but its back link ", f->block);
    if (f->target == TARGET_UNWRITTEN) {
        fputs("was never set", n->out);
    } else {
        fputs(f->source.op == f->op ? "was set to " : "is still ", n->out);
        put_target(n, f);
    }
}

static void put_footer(const narrator *n, const named_breach *b)
{
    const breach_facts *f = &b->facts;
    SAY(n, "left the block at @ with a header of $, but ", f->block, f->expected);
    if (f->source.content != HOLDS_STORE)
        SAY(n, "wrote no footer for it at @", f->word);
    else if (f->was_just_written)
        SAY(n, "a footer of $, at @", f->found, f->word);
    else
        SAY(n, "did not write its footer, at @, which still holds a stale $", f->word, f->found);
}

static void put_bad_pointer(const narrator *n, const named_breach *b)
{
    const breach_facts *f = &b->facts;
    SAY(n, f->writes ? "wrote to @" : "read from @", f->other);
    if (!f->word)
        return;
    SAY(n, ". It had just loaded $ from ", f->found);
    put_word(n, b->word_name, f->word);
    fputs(", which ", n->out);
    put_history(n, b);
}

static void put_short_copy(const narrator *n, const breach_facts *f)
{
    if (f->found == 0)
        SAY(n, "moved the block to @, but did not copy its # bytes there", f->result, f->expected);
    else
        SAY(n, "copied # bytes from @ to @, where # were to go from @ to @", f->found, f->other,
            f->block, f->expected, f->argument, f->result);
}

/* Room for all of the trace, if its blocks cost as much as those so far. */
static void put_full_heap(const narrator *n, const breach_facts *f, uint64_t heap_limit)
{
    double growth = (double)n->trace->peak_payload / (double)(f->expected ? f->expected : 1);
    double needed = (double)(f->other + f->found) * (growth > 1 ? growth : 1);
    uint64_t megabytes = (uint64_t)(needed * 1.02 / (1 << 20)) + 1;
    SAY(n, "needed a heap of # bytes for # of payload, and the limit is #", f->other + f->found,
        f->expected, heap_limit);
    fprintf(n->out, ": %s --heap %s",
            f->is_wasteful ? "much of the heap is wasted. As it is, it needs"
                           : "the heap is too small for it. Try",
            text_size(megabytes << 20).text);
}

static void put_access(const narrator *n, const named_breach *b, uint64_t heap_limit)
{
    const breach_facts *f = &b->facts;
    switch (f->rule) {
    case RULE_ARRAY_OVERRUN:
        fprintf(n->out, "%s element %" PRId64 " of the array %.*s, which has %" PRIu64,
                f->writes ? "wrote" : "read", (int64_t)f->found,
                (int)strcspn(b->word_name ? b->word_name : "", "["),
                b->word_name ? b->word_name : "", f->expected);
        break;
    case RULE_STALE_VARIABLE:
        fputs("read ", n->out);
        put_word(n, b->word_name, f->word);
        fprintf(n->out, ", which %s has not set: it ", describe_function_of(n, OP_INIT));
        put_history(n, b);
        break;
    case RULE_UNWRITTEN_READ:
        SAY(n, "read $ from @, ", f->found, f->word);
        fputs(f->source.content == HOLDS_PAYLOAD
                  ? "where the allocator has written nothing since it was a payload"
                  : "which ",
              n->out);
        if (f->source.content != HOLDS_PAYLOAD)
            put_history(n, b);
        break;
    case RULE_PAYLOAD_READ:
    case RULE_PAYLOAD_STORE:
        if (f->rule == RULE_PAYLOAD_READ)
            SAY(n, "read $ from @", f->found, f->word);
        else
            SAY(n, "wrote to @", f->word);
        SAY(n, ", byte # of the payload of live block ", f->word - f->block);
        fprintf(n->out, "%" PRIu64, id_of(n, f->owner));
        break;
    case RULE_COPY_OVERRUN:
        SAY(n, "copied # bytes from @ to @, but ", f->found, f->other, f->block);
        SAY(n,
            f->writes ? "the new block has room for only #: the copy writes past it"
                      : "the old block holds at most #: the copy reads past it",
            f->expected);
        break;
    case RULE_COPY_OVERLAP:
        SAY(n, "copied # bytes from @ to @ with memcpy, but the ranges overlap: use memmove",
            f->found, f->other, f->block);
        break;
    case RULE_STRAY_STORE:
        SAY(n, "wrote to @, outside a heap of # bytes", f->word, f->expected);
        break;
    case RULE_SHORT_COPY:
        put_short_copy(n, f);
        break;
    case RULE_BAD_POINTER:
        put_bad_pointer(n, b);
        break;
    case RULE_BAD_INCREMENT:
        if ((int64_t)f->found < 0)
            SAY(n,
                "asked mem_sbrk for -# bytes: the increment is negative, and a heap cannot shrink",
                -f->found);
        else
            SAY(n, "asked mem_sbrk for # bytes, far more than the request needs", f->found);
        break;
    case RULE_HEAP_TOO_SMALL:
        put_full_heap(n, f, heap_limit);
        break;
    default:
        fputs("is the first call in which anything was seen to go wrong", n->out);
    }
}

void breach_put_deed(const narrator *n, const named_breach *b, uint64_t heap_limit)
{
    const breach_facts *f = &b->facts;
    switch (f->rule) {
    case RULE_BAD_FIT:
        SAY(n,
            f->target == TARGET_LIVE ? "chose the block at @, of # bytes, which was in use"
                                     : "chose the free block at @, whose # bytes are too few for "
                                       "the request and its tags",
            f->block, f->found);
        break;
    case RULE_TILING:
    case RULE_END_TAG:
        put_tiling(n, b);
        break;
    case RULE_LIVE_LOST:
        SAY(n, "left the live payload at @ inside another block: that at @, of # bytes", f->block,
            f->other, f->found);
        break;
    case RULE_LIVE_FREE:
        SAY(n, "left the block at @ marked free, although it is live", f->block);
        break;
    case RULE_LIVE_SMALL:
        if (f->owner == OP_NONE)
            SAY(n, "made a free block of # bytes, at @, but its tags and links take #", f->found,
                f->block, f->expected);
        else
            SAY(n,
                "left the block at @ with a size of # bytes, too few for its payload of # and # of "
                "tags",
                f->block, f->found, request_of(n, f->owner), f->expected);
        break;
    case RULE_FOOTER:
        put_footer(n, b);
        break;
    case RULE_PREVIOUS_BIT:
        SAY(n,
            f->target == TARGET_LIVE ? "left the block at @ in use, but the previous-used bit in "
                                       "the next header, at @, says that it is free"
                                     : "left the block at @ free, but the previous-used bit in the "
                                       "next header, at @, says that it is in use",
            f->other, f->word);
        break;
    case RULE_STALE_LINK:
    case RULE_ROVER:
        put_stale_link(n, b);
        break;
    case RULE_BACK_LINK:
        put_back_link(n, b);
        break;
    case RULE_CYCLE:
        SAY(n, "left a cycle in the free list: the block at @ leads back to that at @", f->block,
            f->other);
        break;
    case RULE_SIZE_CLASS:
        SAY(n, "left the free block at @, of # bytes, on the list of ", f->block, f->found);
        put_word(n, b->other_name, f->other);
        fputs("; blocks of that size go on the list of ", n->out);
        put_word(n, b->expected_name, f->expected);
        break;
    case RULE_UNLISTED:
        SAY(n,
            f->was_just_written ? "left the free block at @, of # bytes, on no free list"
                                : "cut the free block at @, of # bytes, off from the free list",
            f->block, f->found);
        break;
    case RULE_UNMERGED:
        SAY(n, "left the free blocks at @ and @ side by side, not merged", f->block, f->other);
        break;
    case RULE_LEAK:
        SAY(n, "left the block at @, of # bytes, marked used although it is not live: a leak",
            f->block, f->found);
        break;
    case RULE_OVERSIZED:
        SAY(n, "made an oversized block: # bytes, at @, ", f->found, f->block);
        fprintf(n->out, "which is %.1f times the request",
                (double)f->found / (double)request_of(n, f->op));
        break;
    case RULE_MISSED_HOLE:
        SAY(n,
            "grew the heap by # bytes, although the free block at @ has #: the search missed that "
            "hole",
            f->found, f->block, f->expected);
        break;
    default:
        put_access(n, b, heap_limit);
    }
}
