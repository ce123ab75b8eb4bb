#include "driver/replay/printed.h"

#include <string.h>

#include "driver/base/text.h"

static size_t at_most(uint64_t value, size_t limit)
{
    return value < limit ? (size_t)value : limit;
}

void printed_add(printed_text *kept, const char *bytes, size_t length)
{
    size_t used = at_most(kept->total, PRINTED_HEAD), fresh = at_most(length, PRINTED_TAIL);
    memcpy(kept->head + used, bytes, at_most(length, PRINTED_HEAD - used));
    memmove(kept->tail, kept->tail + fresh, PRINTED_TAIL - fresh);
    memcpy(kept->tail + PRINTED_TAIL - fresh, bytes + length - fresh, fresh);
    kept->total += length;
}

static void put_bytes(FILE *out, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        fputc(bytes[i] ? bytes[i] : ' ', out);
}

char *printed_abridged(const printed_text *kept)
{
    if (kept->total == 0)
        return NULL;
    size_t head = at_most(kept->total, PRINTED_HEAD);
    size_t tail = at_most(kept->total - head, PRINTED_TAIL);
    text_builder text;
    FILE *out = text_begin(&text);
    put_bytes(out, kept->head, head);
    if (kept->total > head + tail)
        fprintf(out, "\n[%s bytes are left out]\n", text_grouped(kept->total - head - tail).text);
    put_bytes(out, kept->tail + PRINTED_TAIL - tail, tail);
    return text_finish(&text);
}
