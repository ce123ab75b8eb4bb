/*
 * TLSF's index. Each power of two, or octave, is cut into STEPS classes, each with a list.
 *
 *   roots   | a list for each class | a step map for each octave | the octave map |
 *
 * A bit of a step map is set if its list has a hole, and a bit of the octave map if its step map
 * is not 0. So two bit scans find the first class that has a hole, from any class upwards.
 */
#ifndef PARTS_INDEX_BITMAPS_H
#define PARTS_INDEX_BITMAPS_H

#include "list.h"
#include "tagged.h"

enum { STEP_BITS = 4, STEPS = 1 << STEP_BITS, CLASSES = OCTAVES * STEPS };
enum { OCTAVE_MAP = (CLASSES + OCTAVES) * WORD };

_Static_assert(MIN_BLOCK >> STEP_BITS > 0, "the narrowest class must span a byte");

static inline place step_map(word octave)
{
    return root(CLASSES + octave);
}

static inline word class_of(word size)
{
    word step = (size >> (floor_log2(size) - STEP_BITS)) - STEPS;
    return floor_log2(size / MIN_BLOCK) * STEPS + step;
}

static inline place class_list(word size)
{
    return root(class_of(size));
}

static inline void set_bit(place map, word bit)
{
    set_word(map, word_at(map) | (word)1 << bit);
}

/* Returns the bits that are left. */
static inline word clear_bit(place map, word bit)
{
    word bits = word_at(map) & ~((word)1 << bit);
    set_word(map, bits);
    return bits;
}

static inline word bits_from(place map, word bit)
{
    return word_at(map) & UINT32_MAX << bit;
}

/* `bits` is not 0. */
static inline word lowest_bit(word bits)
{
    return (word)__builtin_ctz(bits);
}

static inline word index_roots(void)
{
    return CLASSES + OCTAVES + 1;
}

static inline void index_insert(block hole)
{
    word class = class_of(size_of(hole));
    list_push(root(class), hole);
    set_bit(step_map(class / STEPS), class % STEPS);
    set_bit(OCTAVE_MAP, class / STEPS);
}

static inline void index_remove(block hole)
{
    word class = class_of(size_of(hole));
    list_remove(hole);
    if (list_first(root(class)) == NONE && clear_bit(step_map(class / STEPS), class % STEPS) == 0)
        clear_bit(OCTAVE_MAP, class / STEPS);
}

/* The newest hole of the first class above `class` that has one. */
static inline block hole_above(word class)
{
    word octave = class / STEPS;
    word steps = bits_from(step_map(octave), class % STEPS + 1);
    if (steps == 0) {
        word octaves = bits_from(OCTAVE_MAP, octave + 1);
        if (octaves == 0)
            return NONE;
        octave = lowest_bit(octaves);
        steps = word_at(step_map(octave));
    }
    return list_first(root(octave * STEPS + lowest_bit(steps)));
}

/* Holes of the request's own class may be too small, so only the newest of them is tried. */
static inline block index_find(word size)
{
    word class = class_of(size);
    block newest = list_first(root(class));
    return newest != NONE && size_of(newest) >= size ? newest : hole_above(class);
}

static inline bool check_maps(const audit *a)
{
    word octaves = 0;
    for (word octave = 0; octave < OCTAVES; octave++) {
        word steps = 0;
        for (word step = 0; step < STEPS; step++)
            steps |= (word)(list_first(root(octave * STEPS + step)) != NONE) << step;
        if (!expect(a, word_at(step_map(octave)) == steps, step_map(octave),
                    "a step map disagrees with its lists"))
            return false;
        octaves |= (word)(steps != 0) << octave;
    }
    return expect(a, word_at(OCTAVE_MAP) == octaves, OCTAVE_MAP,
                  "the octave map disagrees with the step maps");
}

static inline bool index_check(audit *a)
{
    return check_lists(a, CLASSES, class_list) && check_maps(a);
}

#endif
