#include "driver/commands/setup.h"

#include <stdlib.h>
#include <string.h>

#include "driver/allocator/macro.h"
#include "driver/base/files.h"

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
    repeat_option(settings, "--heap-measure", given->heap_measure);
    for (size_t i = 0; i < given->include_folders.count; i++)
        repeat_option(settings, "--include-dir", given->include_folders.items[i]);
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
    if (given->heap_measure)
        c.heap_measure =
            text_equal(given->heap_measure, "break") ? MEASURE_BREAK : MEASURE_HIGHEST_ADDRESS;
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

static text_list real_folders(const text_list *folders)
{
    text_list real = {0};
    for (size_t i = 0; i < folders->count; i++) {
        if (!path_is_folder(folders->items[i]))
            fatal("--include-dir %s: there is no such folder", folders->items[i]);
        text_list_take(&real, must_have(realpath(folders->items[i], NULL)));
    }
    return real;
}

allocator setup_allocator(lab_setup *lab, const options *given, const char *choice)
{
    text_list folders = real_folders(&given->include_folders);
    allocator a = allocator_with_headers(choice, given->trust, &folders);
    text_list_free(&folders);
    for (char *const *define = given->defines.items; define && *define; define++) {
        size_t length = macro_name_length(*define);
        if (length == 0 || ((*define)[length] && !strchr("=(", (*define)[length])) ||
            strpbrk(*define, "\r\n"))
            fatal("--define takes NAME or NAME=VALUE, not \"%s\"", *define);
        text_list_add(&a.defines, *define);
    }
    const char *better = allocator_better_course(&a, &lab->course);
    if (better && !given->course && a.origin == ORIGIN_LAB) {
        course_build_as(&lab->course, better);
        lab->course.heap = given->heap.given ? given->heap.value : lab->course.heap;
        lab->settings.bits = given->bits ? lab->settings.bits : lab->course.bits;
    }
    return a;
}

build_request setup_request(const lab_setup *lab, const allocator *a)
{
    return (build_request){a, &lab->course, .mode = BUILD_SCORED,
                           .bits = lab->settings.bits ? lab->settings.bits : DRIVER_BITS};
}

static macro_effect effect_of_define(const lab_setup *lab, const allocator *a, size_t index)
{
    allocator without = *a;
    without.defines = (text_list){0};
    for (size_t i = 0; i < a->defines.count; i++)
        if (i != index)
            text_list_add(&without.defines, a->defines.items[i]);
    build_request request = setup_request(lab, &without);
    macro_effect effect = macro_effect_of(&request, a->defines.items[index]);
    text_list_free(&without.defines);
    return effect;
}

void setup_report_idle_defines(const lab_setup *lab, const options *given, const allocator *chosen,
                               size_t count)
{
    for (size_t index = 0; index < given->defines.count; index++) {
        const char *define = given->defines.items[index];
        bool matters = false, told = false;
        for (const allocator *a = chosen; a < chosen + count; a++) {
            macro_effect effect = a->source ? effect_of_define(lab, a, index) : MACRO_UNUSED;
            matters |= effect == MACRO_MATTERS;
            if (effect == MACRO_MATTERS || (effect == MACRO_UNUSED && (count > 1 || !a->source)))
                continue;
            char *why = macro_excuse(effect, define);
            advise("--define %s has no effect on %s: %s", define, a->name, why);
            told = true;
            free(why);
        }
        if (!matters && !told)
            advise("--define %s has no effect: no source file uses it", define);
    }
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
    if (given->operands.count > 0 && given->check_always && strchr(given->operands.items[0], '='))
        fatal("-D checks the heap; for a macro, use --define %s", given->operands.items[0]);
    if (given->operands.count > 0)
        fatal("unexpected \"%s\"; a trace goes after -f, and a source file after --allocator",
              given->operands.items[0]);
}
