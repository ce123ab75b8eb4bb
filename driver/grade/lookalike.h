/* Traces that students have not seen: the public ones, with every size changed a little. */
#ifndef GRADE_LOOKALIKE_H
#define GRADE_LOOKALIKE_H

#include "driver/grade/student.h"
#include "driver/trace/suite.h"

/* One look-alike for each trace that counts for utilization, in the same order. */
trace_suite lookalike_suite(const trace_suite *originals, const course *c, uint64_t seed);

/* Compares one allocator's results on the two suites. */
hidden_outcome lookalike_compare(const result *original, const result *hidden);

#endif
