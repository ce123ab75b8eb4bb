/* Puts an entry's evidence into words: the message of each failure, and the notes. */
#ifndef REPORT_EXPLAIN_H
#define REPORT_EXPLAIN_H

#include "driver/judge/entry.h"

#define EXPLAIN_STOCK_PASSES "the stock driver's checks would have let this pass (--checks stock)"

/* Who will read the words, and run the commands in them. */
typedef struct {
    const char *driver;       /* how they start it */
    const char *trace_folder; /* if not NULL, they are elsewhere, with the traces here */
    text_list our_folders;    /* which then mean nothing to them */
    bool may_tinker;          /* they choose how it is built and measured, as a student does not */
} audience;

/* The last step for an entry: scores it, and explains what has no words yet. In notes.c. */
void explain_entry(judge_entry *e, const run_settings *settings, const audience *to);

/* The rest serves that. */
typedef struct {
    const judge_entry *entry;
    const run_settings *settings;
    const audience *to;
} explanation;

void explain_failure(const explanation *x, const evidence *against, failure *f);

/* The driver's name, and the options that select this allocator and these settings. */
void explain_put_command(FILE *out, const explanation *x, const char *command_name, unsigned bits);

/* Both allocate: a trace's path, and what a compiler or an allocator printed, for the audience. */
char *explain_trace_path(const audience *to, const trace *t);
char *explain_quoted(const audience *to, const char *text);

#endif
