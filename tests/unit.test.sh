#!/bin/sh
# The driver's pure parts, called from C.
. tests/lib.sh

compile -D_GNU_SOURCE tests/unit/*.c driver/judge/standings.c driver/judge/score.c \
    driver/judge/placement.c driver/trace/trace.c driver/base/fatal.c driver/base/text.c \
    driver/base/progress.c -lm -o "$TMP/unit"
"$TMP/unit"
