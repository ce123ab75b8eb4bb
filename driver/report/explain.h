/* Puts a failure into words. */
#ifndef REPORT_EXPLAIN_H
#define REPORT_EXPLAIN_H

#include "driver/diagnose/diagnose.h"

#define EXPLAIN_STOCK_PASSES "the stock driver's checks would have let this pass (--checks stock)"

/* The finding's session must still be open. */
failure explain_failure(const trial *t, const finding *found, const diagnosis *why);

/* Prints the driver's name and the options that select this subject and these settings. */
void explain_put_command(FILE *out, const judge_settings *settings, const subject *s,
                         const char *command_name, unsigned bits);

#endif
