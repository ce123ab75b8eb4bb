/* Picks out why a run-time check ended the process, from all that was printed. */
#ifndef REPORT_ABORT_MESSAGE_H
#define REPORT_ABORT_MESSAGE_H

typedef struct {
    char *words;        /* the check's own, allocated; NULL if no check is known to have spoken */
    char *access;       /* a sanitizer's account of the address, allocated; or NULL */
    const char *advice; /* or NULL */
} abort_message;

/* `printed` may be NULL. */
abort_message abort_message_in(const char *printed);
void abort_message_free(abort_message *message);

#endif
