/* The settings under which a result would have full marks, as lines of a profile. */
#ifndef REPORT_CALIBRATION_H
#define REPORT_CALIBRATION_H

#include "driver/course/course.h"
#include "driver/result/result.h"

/* `r` is valid, and has been timed. Each ramp keeps its shape. */
void report_calibration(FILE *out, const result *r, const course *c, bool checkpoint);

#endif
