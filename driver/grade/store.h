/*
 * The state folder, which lets a run resume. It has a folder for each version of each student's
 * files, holding a copy of them and a result for each stage reached under each set of conditions.
 * Names are hashes of all that a result depends on, so nothing in it can be out of date.
 */
#ifndef GRADE_STORE_H
#define GRADE_STORE_H

#include "driver/grade/student.h"
#include "driver/judge/judge.h"

typedef struct {
    char *folder;
    int lock_fd;
    bool is_new;
} grade_store;

/* Makes `out` and its state folder. Fatal if another run is using them. */
grade_store store_open(const char *out);
void store_keep(grade_store *store); /* until then, a new state folder goes if the run is refused */
void store_close(grade_store *store);

/* A hash of what results depend on besides the student: driver, compiler, course, traces, options.
 */
uint64_t store_conditions(const run_settings *settings, const trace_suite *suite);

/* A hash of what must be the same for two grades to stand in one table: course, traces, checks. */
uint64_t store_terms(const run_settings *settings, const trace_suite *suite);

/* Copies the student's files in. Returns their folder, or NULL and the reason; both allocated. */
char *store_admit(const grade_store *store, const student *s, char **why);

/* The name that their folder has or would have; NULL if there are none to admit. */
char *store_name_of(const grade_store *store, const student *s);

/* `place` is what store_admit returned. A result that is absent or damaged does not load. */
void store_save(const char *place, const char *stage, uint64_t conditions, const result *r);
bool store_load(const char *place, const char *stage, uint64_t conditions, result *r);

#endif
