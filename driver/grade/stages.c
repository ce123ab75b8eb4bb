#include "driver/grade/stages.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"
#include "driver/grade/lookalike.h"
#include "driver/grade/workers.h"
#include "driver/judge/noise.h"
#include "driver/os/os.h"
#include "driver/result/score.h"

typedef enum { STAGE_CHECKED, STAGE_FINAL, STAGE_STOCK, STAGE_HIDDEN } stage;
static const char *const STAGE_NAMES[] = {"checked", "final", "stock", "hidden"};
static const char *const STAGE_WORK[] = {"checking", "timing", "stock checks", "hidden traces"};

/* How long a noisy timing is repeated before the student is left for the next run. */
static const double SPARE_SECONDS = 20;

/* An allocator that took this share of the time by the clock is why the time ran out. */
static const double OWN_SHARE = 0.75;

typedef struct {
    student *student;
    char *place;        /* in the store; NULL if there is nothing to do for this one */
    double seconds;     /* by the clock */
    double own_seconds; /* which the worker adds to, since papers are in shared memory */
    bool settled;       /* it has its final result */
} paper;

typedef struct {
    const stages_plan *plan;
    uint64_t conditions, hidden_conditions;
    stage stage;
    paper **due;
    size_t due_count, done;
} class_work;

static uint64_t conditions_of(const class_work *m, stage which)
{
    return which == STAGE_HIDDEN ? m->hidden_conditions : m->conditions;
}

static bool load(const class_work *m, const paper *p, stage which, result *r)
{
    return store_load(p->place, STAGE_NAMES[which], conditions_of(m, which), r);
}

/* ---- In a worker ---- */

static void save(const class_work *m, const paper *p, stage which, const result *r)
{
    store_save(p->place, STAGE_NAMES[which], conditions_of(m, which), r);
}

/* Checks without diagnosing, at a word size that is already settled. */
static judge_entry check_plainly(run_settings settings, const allocator *a,
                                 const trace_suite *suite, unsigned bits)
{
    settings.bits = bits;
    settings.undiagnosed = true;
    settings.marks_checker = false;
    return judge_check(&settings, suite, a);
}

/* If it failed only for want of time, the first trace that it did so on; else the trace count. */
static size_t first_late_trace(const result *r)
{
    size_t first = r->trace_count;
    for (size_t i = r->trace_count; i-- > 0;) {
        failure_kind symptom = r->traces[i].error.symptom;
        if (symptom == FAIL_TIMEOUT || symptom == FAIL_HANG)
            first = i;
        else if (!r->traces[i].valid)
            return r->trace_count;
    }
    return first;
}

/* Sharing the machine must cost no one marks, so running out of time has to happen alone too. */
static judge_entry confirm(const run_settings *settings, const trace_suite *suite,
                           const allocator *a, result checked)
{
    size_t late = first_late_trace(&checked);
    if (late < checked.trace_count) {
        trace_suite one = {.traces = &suite->traces[late], .count = 1};
        judge_entry alone = check_plainly(*settings, a, &one, checked.bits);
        bool passed = result_passed(&alone.result);
        entry_free(&alone);
        if (passed) {
            result_free(&checked);
            return judge_check(settings, suite, a);
        }
    }
    return entry_resume(settings, suite, a, checked);
}

static judge_entry do_stage(const class_work *m, paper *p, const run_settings *settings,
                            const allocator *a)
{
    const stages_plan *plan = m->plan;
    if (m->stage == STAGE_CHECKED)
        return judge_check(settings, plan->suite, a);
    if (m->stage == STAGE_HIDDEN)
        return check_plainly(*settings, a, plan->hidden, p->student->result.bits);
    result checked;
    if (m->stage == STAGE_FINAL && !load(m, p, STAGE_CHECKED, &checked))
        fatal("the result of the checks was lost");
    judge_entry entry = m->stage == STAGE_FINAL ? confirm(settings, plan->suite, a, checked)
                                                : judge_check(settings, plan->suite, a);
    double left = plan->must_answer ? plan->time_limit - p->seconds : INFINITY;
    if (settings->course->speed == SPEED_TIMED)
        judge_time(settings, &entry, 1, TIMING_QUICK, fmin(SPARE_SECONDS, left / 4));
    return entry;
}

/* The worker ends after this, and so frees nothing. */
static void work(void *context, size_t task)
{
    const class_work *m = context;
    paper *p = m->due[task];
    run_settings settings = *m->plan->settings;
    if (m->stage == STAGE_STOCK)
        settings = run_settings_under_stock(settings, p->student->result.bits);
    settings.meter = &p->own_seconds;
    audience reader = {m->plan->students->driver, .trace_folder = m->plan->students->trace_folder};
    text_list_add(&reader.our_folders, p->place);
    text_list_add_all(&reader.our_folders, &m->plan->students->our_folders);
    const char *name = p->student->names.items[0];
    char *path = path_join(p->place, name);
    allocator a = allocator_submitted(path, name);
    free(path);

    judge_entry entry = do_stage(m, p, &settings, &a);
    const result *r = &entry.result;
    if (m->stage != STAGE_HIDDEN && result_passed(r) && !r->compiler)
        judge_count(&settings, &entry);
    explain_entry(&entry, &settings, &reader);
    if (r->doubt > NOISE_TOLERANCE && !m->plan->must_answer)
        fatal("%s; grade again on an idle machine", r->notes.items[r->notes.count - 1]);
    bool settled = m->stage == STAGE_CHECKED && first_late_trace(r) == r->trace_count &&
                   (!r->valid || r->scored_by_steps);
    save(m, p, settled ? STAGE_FINAL : m->stage, r);
}

/* ---- In the driver ---- */

static bool overdue(void *context, size_t task, double seconds)
{
    const class_work *m = context;
    const paper *p = m->due[task];
    return p->own_seconds > m->plan->time_limit ||
           (m->plan->must_answer && p->seconds + seconds > m->plan->time_limit);
}

static result failed_outright(const class_work *m, failure_kind kind, const char *why)
{
    const run_settings *settings = m->plan->settings;
    result r = result_begin(course_handin(settings->course), settings->course->name, 0);
    r.strict = settings->strict;
    r.error = (failure){.kind = kind, .symptom = kind};
    failure_set_message(&r.error, why);
    return r;
}

static void settle(const class_work *m, paper *p, result final)
{
    student *s = p->student;
    s->result = final;
    free(s->result.allocator);
    s->result.allocator = text_copy(s->file);
    score_result(&s->result, m->plan->settings->course, m->plan->settings->checkpoint);
    p->settled = true;
}

/* Takes what the store has for this stage. Returns whether the stage's work is still to do. */
static bool is_due(const class_work *m, paper *p)
{
    result r;
    student *s = p->student;
    if (!p->place || s->state != STUDENT_JUDGED)
        return false;
    if (!p->settled && load(m, p, STAGE_FINAL, &r))
        settle(m, p, r);
    if (m->stage == STAGE_HIDDEN  ? !s->result.valid
        : m->stage == STAGE_STOCK ? !result_fails_only_strict(&s->result)
                                  : p->settled)
        return false;
    if (!load(m, p, m->stage, &r))
        return true;
    if (m->stage == STAGE_STOCK) {
        result_set_under_stock(&s->result, r);
        score_result(&s->result, m->plan->settings->course, m->plan->settings->checkpoint);
        return false;
    }
    if (m->stage == STAGE_HIDDEN)
        s->hidden = lookalike_compare(&s->result, &r);
    result_free(&r);
    return false;
}

/* A terminal gets one line that changes, and a log gets them all. */
static void show_progress(const class_work *m, const char *name)
{
    progress_show(STAGE_WORK[m->stage], m->done, m->due_count, name);
    if (m->done > 0 && !isatty(STDERR_FILENO)) {
        fprintf(stderr, "%s: %zu/%zu ", STAGE_WORK[m->stage], m->done, m->due_count);
        text_put_line(stderr, name);
        fputc('\n', stderr);
    }
}

static bool has_strict_penalty(const stages_plan *plan)
{
    return course_rubric(plan->settings->course, plan->settings->checkpoint)->has_strict_penalty;
}

static void ended(void *context, size_t task, const worker_end *how)
{
    class_work *m = context;
    paper *p = m->due[task];
    p->seconds += how->seconds;
    /* A job that must answer can also run out of time by waiting, which is not the student's doing.
     */
    bool too_slow = p->own_seconds > fmin(m->plan->time_limit, OWN_SHARE * p->seconds);
    if (how->timed_out && too_slow) {
        char *why = text_format("%s: grading it took longer than the limit of %.0f s for one "
                                "submission; it is very slow, or hangs again and again",
                                p->student->names.items[0], m->plan->time_limit);
        result late = failed_outright(m, FAIL_TIMEOUT, why);
        save(m, p, m->stage == STAGE_CHECKED ? STAGE_FINAL : m->stage, &late);
        result_free(&late);
        free(why);
    }
    const char *fault = how->timed_out ? "the machine was too busy to finish in time"
                        : how->fault   ? how->fault
                                       : "its result was lost";
    if (is_due(m, p)) {
        if (m->stage == STAGE_HIDDEN)
            advise("%s: the hidden traces were not run: %s", p->student->name, fault);
        else if (m->stage != STAGE_STOCK || has_strict_penalty(m->plan))
            student_set_aside(p->student, STUDENT_UNGRADED, m->plan->settings->course->name,
                              text_format("it was not graded: %s", fault));
    }
    m->done++;
    show_progress(m, p->student->name);
}

static void run_stage(class_work *m, stage which, paper *papers, size_t count)
{
    m->stage = which;
    m->done = m->due_count = 0;
    for (paper *p = papers; p < papers + count; p++) {
        if (which == STAGE_HIDDEN || (which == STAGE_STOCK && !m->plan->must_answer))
            p->seconds = p->own_seconds = 0;
        if (is_due(m, p))
            m->due[m->due_count++] = p;
    }
    show_progress(m, "");
    bool is_timed = which == STAGE_FINAL ||
                    (which == STAGE_STOCK && m->plan->settings->course->speed == SPEED_TIMED);
    workers_run(
        &(worker_plan){m, m->due_count, is_timed ? 1 : os_core_count(), overdue, work, ended});
    progress_clear();
}

size_t stages_run(const stages_plan *plan, roster *students)
{
    class_work m = {.plan = plan, .due = must_calloc(students->count, sizeof(paper *))};
    m.conditions = text_hash(store_conditions(plan->settings, plan->suite), &plan->time_limit,
                             sizeof plan->time_limit) +
                   plan->must_answer;
    m.hidden_conditions =
        plan->hidden ? m.conditions ^ store_conditions(plan->settings, plan->hidden) : 0;

    size_t reused = 0;
    size_t size = (students->count + 1) * sizeof(paper);
    paper *papers = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (papers == MAP_FAILED)
        fatal_errno("cannot make shared memory");
    for (size_t i = 0; i < students->count; i++) {
        paper *p = &papers[i];
        char *why = NULL;
        p->student = &students->students[i];
        p->place = p->student->file ? store_admit(plan->store, p->student, &why) : NULL;
        if (why)
            settle(&m, p, failed_outright(&m, FAIL_BUILD, why));
        reused += p->place && !is_due(&m, p) && p->settled;
        free(why);
    }
    run_stage(&m, STAGE_CHECKED, papers, students->count);
    run_stage(&m, STAGE_FINAL, papers, students->count);
    /* A class gets it whatever the rubric is, so that a change of rubric has nothing to run. */
    if (has_strict_penalty(plan) || !plan->must_answer)
        run_stage(&m, STAGE_STOCK, papers, students->count);
    if (plan->hidden)
        run_stage(&m, STAGE_HIDDEN, papers, students->count);

    for (size_t i = 0; i < students->count; i++)
        free(papers[i].place);
    munmap(papers, size);
    free(m.due);
    return reused;
}
