/* One student's result, as a grading platform takes it. */
#ifndef PLATFORM_PLATFORM_H
#define PLATFORM_PLATFORM_H

#include "driver/grade/sheets.h"

#define AUTOLAB_DEFAULT_PROBLEM "Autograded Score"

/* Gradescope's results.json. */
void platform_gradescope(FILE *out, const student *s, const judge_settings *settings);

/* An Autolab job's output. `problem` is the assessment's name for the score; NULL for the usual. */
void platform_autolab(FILE *out, const student *s, const judge_settings *settings,
                      const char *problem);

#endif
