/* All that is known of one failure, kept as data until a report puts it into words. */
#ifndef DIAGNOSE_EVIDENCE_H
#define DIAGNOSE_EVIDENCE_H

#include "driver/diagnose/diagnose.h"

typedef struct evidence {
    const trace *trace;
    finding found; /* with a log of its own. FAIL_BUILD is a call to a function that is missing */
    diagnosis why;
    bug_cause *cause;        /* or NULL */
    bool is_inferred;        /* the cause is all there is: the replay passed, and left no log */
    uint64_t checked_heap;   /* if the finding is FAIL_TIMED, a heap that outgrew this one */
    struct evidence *behind; /* another failure, that shows once new memory is zeroed; or NULL */
} evidence;

/* Both allocate. The first takes `why` over; the second diagnoses what replay_run gave. */
evidence *evidence_keep(const trial *t, const finding *found, diagnosis why);
evidence *evidence_of_replay(diagnoser *d, const trial *t, const replay *failed);

/* For a trace that has passed: what the inferred checker has against it, or NULL. */
evidence *evidence_of_inspection(diagnoser *d, const trial *t);
void evidence_free(evidence *e);

/* The failure that it shows, without the words. */
failure evidence_failure(const evidence *e);

#endif
