#include "driver/commands/setup.h"

#include <stdlib.h>

static void repeat_option(run_settings *settings, const char *name, const char *value)
{
    if (value) {
        text_list_add(&settings->arguments, name);
        text_list_add(&settings->arguments, value);
    }
}

static void repeat_options(run_settings *settings, const options *given)
{
    char *heap = text_format("%ju", (uintmax_t)given->heap.value);
    char *timeout = text_format("%g", given->timeout);
    uint64_t rounded = 0; /* text_size rounds up, which would make it another heap */
    bool round =
        text_to_size(text_size(given->heap.value).text, &rounded) && rounded == given->heap.value;
    repeat_option(settings, "--course", given->course);
    repeat_option(settings, "--cc", given->compiler);
    repeat_option(settings, "--checks", given->checks);
    if (given->heap.given)
        repeat_option(settings, "--heap", round ? text_size(given->heap.value).text : heap);
    repeat_option(settings, "--timeout", given->timeout > 0 ? timeout : NULL);
    text_list_add_words(&settings->arguments, given->trust ? "--trust" : "");
    text_list_add_words(&settings->arguments, settings->check_always ? "-D" : "");
    free(timeout);
    free(heap);
}

static course course_from(const options *given)
{
    course c = course_load(given->course);
    if (given->heap.given)
        c.heap = given->heap.value;
    if (given->compiler) {
        free(c.compiler);
        c.compiler = text_copy(given->compiler);
    }
    if (given->checkpoint && formula_points(&c.checkpoint) == 0 && c.checkpoint.pass_mark == 0 &&
        !c.checkpoint_rubric.is_set)
        fatal("the course %s has no checkpoint", c.name);
    return c;
}

lab_setup *setup_from(const options *given)
{
    if (given->json && given->csv)
        fatal("--json and --csv both print to standard output; choose one");
    lab_setup *lab = must_calloc(1, sizeof *lab);
    lab->course = course_from(given);

    text_list files = {0};
    text_list_add_all(&files, &given->trace_files);
    text_list_add_all(&files, &given->checked_files);
    lab->suite = suite_load(&files, given->trace_folder, &lab->course);
    text_list_free(&files);

    lab->settings = (run_settings){
        .course = &lab->course,
        .bits = given->bits ? (unsigned)strtoul(given->bits, NULL, 10) : lab->course.bits,
        .timeout = given->timeout,
        .strict = !text_equal(given->checks, "stock"),
        .check_always = given->check_always || given->debug_level.value >= 2,
        .as_program = given->as_program,
        .counting = given->count || lab->course.speed == SPEED_COUNTED,
        .marks_checker = course_rubric(&lab->course, given->checkpoint)->checker_points > 0,
        .checkpoint = given->checkpoint};
    repeat_options(&lab->settings, given);
    lab->readers.driver = given->program;
    return lab;
}

static void count_reference(lab_setup *lab, const options *given, reference_steps *reference)
{
    if (!reference->allocator)
        return;
    allocator a = allocator_named(reference->allocator, given->trust);
    run_settings settings = lab->settings;
    settings.undiagnosed = settings.bits != 0;
    settings.check_always = false;
    judge_entry e = judge_check(&settings, &lab->suite, &a);
    if (result_passed(&e.result))
        judge_count(&settings, &e);
    explain_entry(&e, &settings, &lab->readers);
    const failure *f = result_failure(&e.result);
    if (!e.result.steps)
        fatal("%s: steps_reference = %s cannot be counted: %s", lab->course.path, a.name,
              f                    ? f->summary
              : e.result.uncounted ? e.result.uncounted
                                   : "it is a peer");
    reference->amount = e.result.mean_steps;
    entry_free(&e);
    allocator_free(&a);
}

void setup_count_references(lab_setup *lab, const options *given)
{
    course *c = &lab->course;
    if (c->speed != SPEED_COUNTED)
        return;
    count_reference(lab, given, &c->final.steps_reference);
    if (text_equal(c->checkpoint.steps_reference.allocator, c->final.steps_reference.allocator) &&
        c->final.steps_reference.allocator)
        c->checkpoint.steps_reference.amount = c->final.steps_reference.amount;
    else
        count_reference(lab, given, &c->checkpoint.steps_reference);
}

allocator setup_allocator(lab_setup *lab, const options *given, const char *choice)
{
    allocator a = allocator_named(choice, given->trust);
    const char *better = allocator_better_course(&a, &lab->course);
    if (better && !given->course && a.origin == ORIGIN_LAB) {
        course_build_as(&lab->course, better);
        lab->course.heap = given->heap.given ? given->heap.value : lab->course.heap;
        lab->settings.bits = given->bits ? lab->settings.bits : lab->course.bits;
    }
    return a;
}

void setup_free(lab_setup *lab)
{
    text_list_free(&lab->readers.our_folders);
    text_list_free(&lab->settings.arguments);
    suite_free(&lab->suite);
    course_free(&lab->course);
    free(lab);
}

void setup_refuse_operands(const options *given)
{
    if (given->operands.count > 0)
        fatal("unexpected \"%s\"; a trace goes after -f, and a source file after --allocator",
              given->operands.items[0]);
}
