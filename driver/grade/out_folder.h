/* The OUT folder: what may be replaced in it, and writing a class there. */
#ifndef GRADE_OUT_FOLDER_H
#define GRADE_OUT_FOLDER_H

#include "driver/grade/earlier.h"
#include "driver/grade/gradebook.h"
#include "driver/grade/ledger.h"

#define OUT_TABLE "grades.csv"
#define OUT_RESULTS "results.json"
#define OUT_GRADEBOOK "gradebook.csv"
#define OUT_PLATFORM "platform-result"
#define OUT_SIMILAR "similar.csv"
#define OUT_FEEDBACK "feedback"

typedef struct {
    ledger ledger;
    const gradebook *book; /* NULL for none */
    earlier_class earlier;
    bool adopted;        /* its results had no ledger */
    text_list displaced; /* the names of the earlier rows that this run replaces or drops */
    char *shelf;         /* a new folder within OUT, in which those are to be kept */
} out_folder;

/* Fatal if results written to `out` would lie among a student's files in `download`. */
void out_folder_require_apart(const char *out, const char *download);

/* Fatal if `path` is one of the tables in `out`, which exists. */
void out_folder_require_other(const char *out, const char *path);

/*
 * Call it once the inputs are read and the store is open. It is fatal if a table in `out` is an
 * input, or is not as this command left it.
 */
out_folder out_folder_open(const char *out, const gradebook *book, const run_settings *settings);
void out_folder_claim(const out_folder *outputs, const char *name); /* the same, for one more */
void out_folder_close(out_folder *outputs);

/* Writes the file `first`. If that was edited it stays, and anything new goes beside it. */
void out_folder_offer(ledger *l, const char *first, const char *what, const char *text);

/* Writes the tables and the feedback, and tells staff about them on standard output. */
void out_folder_write(out_folder *outputs, const graded_class *graded);

#endif
