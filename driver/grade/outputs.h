/* The OUT folder: what may be replaced in it, and writing a class there. */
#ifndef GRADE_OUTPUTS_H
#define GRADE_OUTPUTS_H

#include "driver/grade/earlier.h"
#include "driver/grade/gradebook.h"
#include "driver/grade/ledger.h"

#define OUTPUTS_TABLE "grades.csv"
#define OUTPUTS_RESULTS "results.json"
#define OUTPUTS_GRADEBOOK "gradebook.csv"
#define OUTPUTS_PLATFORM "platform-result"
#define OUTPUTS_FEEDBACK "feedback"

typedef struct {
    ledger ledger;
    const gradebook *book; /* NULL for none */
    earlier_class earlier;
    bool adopted; /* its results had no ledger */
} grade_outputs;

/* Fatal if results written to `out` would lie among a student's files in `download`. */
void outputs_require_apart(const char *out, const char *download);

/* Fatal if `path` is one of the tables in `out`, which exists. */
void outputs_require_other(const char *out, const char *path);

/*
 * Call it once the inputs are read and the store is open. It is fatal if a table in `out` is an
 * input, or is not as this command left it.
 */
grade_outputs outputs_open(const char *out, const gradebook *book, const judge_settings *settings);
void outputs_claim(const grade_outputs *outputs, const char *name); /* the same, for one more */
void outputs_close(grade_outputs *outputs);

/* Writes the tables and the feedback, and tells staff about them on standard output. */
void outputs_write(grade_outputs *outputs, const graded_class *graded);

/* For results that no ledger lists: vouches for the files that are still as they were written. */
void outputs_adopt(grade_outputs *outputs, const judge_settings *settings);

/* Both allocate. */
char *outputs_feedback_name(const student *s);
char *outputs_feedback_text(const student *s, const judge_settings *settings);

#endif
