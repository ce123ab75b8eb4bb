/* One student's result, as a grading platform takes it. */
#ifndef AUTOGRADER_AUTOGRADER_H
#define AUTOGRADER_AUTOGRADER_H

#include "driver/grade/outputs.h"

#define AUTOLAB_DEFAULT_PROBLEM "Autograded Score"

/* Gradescope's results.json. */
void autograder_gradescope(FILE *out, const student *s, const run_settings *settings);

/* An Autolab job's output. `problem` is the assessment's name for the score; NULL for the usual. */
void autograder_autolab(FILE *out, const student *s, const run_settings *settings,
                        const char *problem);

#endif
