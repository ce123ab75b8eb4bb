/* Which files a new trace may replace: those that are, byte for byte, as trace_write writes. */
#ifndef TRACE_TRACE_OUTPUT_H
#define TRACE_TRACE_OUTPUT_H

#include "driver/base/output.h"

extern const output_kind TRACE_OUTPUT;

#endif
