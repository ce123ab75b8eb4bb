/* A record of what `grade` wrote in OUT, by which it knows the files that someone else has changed.
 */
#ifndef GRADE_LEDGER_H
#define GRADE_LEDGER_H

#include "driver/base/text.h"

/* Names are paths within OUT. */
typedef struct {
    const char *out;
    text_list lines; /* "HASH NAME", oldest first */
} ledger;

ledger ledger_read(const char *out);
void ledger_free(ledger *l);

/* The file's text, allocated; NULL if it is absent, cannot be read, or is no plain file. */
char *ledger_text_of(const ledger *l, const char *name, size_t *length);

bool ledger_knows(const ledger *l, const char *name);     /* one of this name was written once */
bool ledger_is_ours(const ledger *l, const char *name);   /* it is there, as it was written */
bool ledger_is_theirs(const ledger *l, const char *name); /* it is there, and is not that */
bool ledger_last_wrote(const ledger *l, const char *name, const char *text);

/* Errors are fatal in both. Recording alone is for a file known to be ours by other means. */
void ledger_write(ledger *l, const char *name, const char *text);
void ledger_record(ledger *l, const char *name, const char *text);

#endif
