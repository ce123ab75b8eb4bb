/* One member of a class: what was handed in, and what became of it. */
#ifndef GRADE_STUDENT_H
#define GRADE_STUDENT_H

#include "driver/grade/account.h"
#include "driver/grade/gradescope.h"
#include "driver/grade/naming.h"
#include "driver/result/rubric_score.h"

typedef enum {
    STUDENT_JUDGED, /* or still to be: the result tells the rest */
    STUDENT_MISSING,
    STUDENT_AMBIGUOUS,
    STUDENT_ARCHIVE,
    STUDENT_UNGRADED, /* the machine or the driver failed, so there is no score */
} student_state;

/* Utilization on the look-alike traces that passed, and its distance from that on the originals. */
typedef struct {
    double util, change; /* NaN if not measured */
    size_t failed;
} hidden_outcome;

typedef struct {
    char *name;   /* unique in the class, fit to be a file's name, and kept from run to run */
    char *called; /* by the download, which may call another the same */
    char *id;     /* the platform's, or NULL */
    naming_scheme scheme;
    submitter_list submitters;
    size_t download;  /* which of the roster's it came in */
    uint64_t version; /* the platform's number for what was handed in, or 0 */
    bool late;        /* the download says so */
    arrival arrived;
    char *file;      /* within the download; NULL if none was chosen */
    text_list paths; /* of the allocator and then its headers */
    text_list names; /* what each is called when it is built */
    char *remark;    /* on how the file was chosen, or NULL */
    char *work;      /* a hash of those files, or NULL */
    char *replaces;  /* the work and grade that this displaced, and where they are kept; or NULL */
    account files;   /* all that was handed in */

    staff_marks marks;
    unsigned marks_line; /* of the staff's file, or 0 */

    student_state state;
    result result;
    hidden_outcome hidden;
} student;

typedef struct {
    char *folder;        /* NULL if the results do not say */
    account passed_over; /* the entries that belong to no row */
} download_record;

typedef struct {
    student *students;
    size_t count;
    download_record *downloads; /* in the order that they were first graded */
    size_t download_count;
} roster;

/* Gives the student a result that says only why there is nothing to score. Takes `why` over. */
void student_set_aside(student *s, student_state state, const char *course_name, char *why);

/* Gives the result its breakdown, if there is a rubric or `has_marks`; otherwise takes it away. */
void student_apply_rubric(student *s, const course *c, bool checkpoint, bool has_marks);

/* By the rubric's deadline, or if there is none, by the download's word. */
bool student_is_late(const student *s);

/* One word for grades.csv: ok, failed, missing, and so on. */
const char *student_status(const student *s);

/* The inverse: STUDENT_JUDGED for any status that a result gives. */
student_state student_state_named(const char *status);

/* The first failure, and that with the remarks. Each is one line, allocated, and may be empty. */
char *student_failure(const student *s);
char *student_reason(const student *s);

void student_free(student *s);

#endif
