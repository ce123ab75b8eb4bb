/* One student's result, as a grading platform takes it. */
#ifndef AUTOGRADER_AUTOGRADER_H
#define AUTOGRADER_AUTOGRADER_H

#include "driver/grade/outputs.h"

#define AUTOLAB_DEFAULT_PROBLEM "Autograded Score"

/* Gradescope's results.json. */
void autograder_gradescope(FILE *out, const student *s, const run_settings *settings);

/* Whether a job can give it points. Autolab's knows no time, and the platform has its own penalty.
 */
bool autograder_scores(const breakdown_item *item, bool autolab);

/* An Autolab job's output. `problem` names the whole score; if NULL, each item is a problem. */
void autograder_autolab(FILE *out, const student *s, const run_settings *settings,
                        const char *problem);

#endif
