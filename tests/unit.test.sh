#!/bin/sh
# The driver's pure parts, called from C.
. tests/lib.sh

compile -D_GNU_SOURCE tests/unit/*.c driver/result/standings.c driver/result/score.c driver/result/breakdown.c \
    driver/replay/placement.c driver/result/result.c driver/result/cause.c driver/heap/*.c driver/trace/trace.c driver/base/fatal.c driver/base/text.c \
    driver/base/progress.c -lm -o "$TMP/unit"
"$TMP/unit"
