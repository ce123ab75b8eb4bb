/*
 * Payload bytes. Each 4 KiB of a block is a slice of one small random table, taken at a place
 * that depends on the block and the offset, so filling is memcpy and verifying is memcmp.
 */
#include "runner/internal.h"

#include <string.h>

enum { SLICE = 4096, SLICE_PLACES = 8192 };
enum { FIRST_BYTES = 2048, GIANT_BLOCK = 128 << 20, GIANT_SPAN = 1 << 20 };

static unsigned char table[SLICE_PLACES + SLICE];

void runner_payload_prepare(void)
{
    /*
     * Mostly from 0x20 to 0xdf, so that a stray flag or small size seldom passes for a payload byte
     * (and never in both passes); with enough zeros to stop a copy that takes them for a string.
     */
    unsigned flip = runner_checks(CHECK_INVERTED) ? 0xff : 0;
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof table; i++) {
        state = state * 1664525 + 1013904223;
        unsigned random = state >> 24;
        table[i] = (unsigned char)((random < 2     ? 0
                                    : random > 253 ? 0xff
                                                   : 0x20 + random * 3 / 4) ^
                                   flip);
    }
}

size_t runner_payload_span(uint64_t size)
{
    if (runner_checks(CHECK_NO_PAYLOADS))
        return 0;
    if (runner_checks(CHECK_FIRST_BYTES) && size > FIRST_BYTES)
        return FIRST_BYTES;
    return size > GIANT_BLOCK ? GIANT_SPAN : (size_t)size;
}

/* The right bytes for offset `from`, and in *length how many of them, up to `to`, there are. */
static const unsigned char *slice_at(uint16_t seed, size_t from, size_t to, size_t *length)
{
    static unsigned char plain[SLICE];
    size_t within = from % SLICE;
    *length = to - from < SLICE - within ? to - from : SLICE - within;
    if (!runner_checks(CHECK_POSITION))
        return memset(plain, seed & 0xff, *length);
    uint32_t mixed = (seed + (uint32_t)(from / SLICE) * 0x10001) * 0x9e3779b1;
    return table + mixed / (UINT32_MAX / SLICE_PLACES + 1) + within;
}

void runner_payload_fill(unsigned char *payload, uint16_t seed, size_t from, size_t to)
{
    for (size_t length; from < to; from += length) {
        const unsigned char *right = slice_at(seed, from, to, &length);
        memcpy(payload + from, right, length);
    }
}

void runner_payload_verify(const unsigned char *payload, uint32_t block, size_t from, size_t to,
                           runner_stop complaint)
{
    for (size_t length; from < to; from += length) {
        const unsigned char *right = slice_at(runner_now.job.ops[block].seed, from, to, &length);
        if (memcmp(payload + from, right, length) == 0)
            continue;
        while (payload[from] == *right)
            from++, right++;
        runner_now.report->block = block;
        runner_now.report->offset = (int64_t)from;
        runner_now.report->expected = *right;
        runner_now.report->found = payload[from];
        runner_stop_with(complaint);
    }
}
