#include "driver/allocator/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "driver/allocator/macro.h"
#include "driver/base/fatal.h"

static bool name_same_macro(const char *a, const char *b)
{
    size_t length = macro_name_length(a);
    return length == macro_name_length(b) && strncmp(a, b, length) == 0;
}

static text_list defines_of_sweep(const char *option)
{
    size_t length = macro_name_length(option);
    if (length == 0 || option[length] != '=' || strpbrk(option, "\r\n"))
        fatal("--sweep takes NAME=V1,V2,..., not \"%s\"", option);
    text_list defines = {0};
    char *values = text_copy(option + length + 1);
    for (char *rest = values, *value; (value = strsep(&rest, ","));) {
        char *define = text_format("%.*s=%s", (int)length, option, value = text_trim(value));
        if (!*value)
            fatal("--sweep %s has an empty value; put no space after a comma", option);
        if (text_list_has(&defines, define))
            fatal("--sweep %s has %s twice", option, value);
        text_list_take(&defines, define);
        if (defines.count > SWEEP_MAX_COMBINATIONS)
            break;
    }
    free(values);
    return defines;
}

sweep_plan sweep_parse(const text_list *options, const text_list *defines)
{
    sweep_plan plan = {must_calloc(options->count, sizeof *plan.axes), options->count, 1};
    for (size_t i = plan.axis_count; i-- > 0;) {
        const char *option = options->items[i];
        plan.axes[i] = (sweep_axis){defines_of_sweep(option), .stride = plan.combinations};
        if ((plan.combinations *= plan.axes[i].defines.count) > SWEEP_MAX_COMBINATIONS)
            fatal("the sweeps' values multiply to more than the limit of %d combinations",
                  SWEEP_MAX_COMBINATIONS);
        for (size_t k = 0; k < i + defines->count; k++)
            if (name_same_macro(option, k < i ? options->items[k] : defines->items[k - i]))
                fatal("%.*s is given twice; list all of its values in one --sweep",
                      (int)macro_name_length(option), option);
    }
    return plan;
}

void sweep_free(sweep_plan *plan)
{
    for (size_t i = 0; i < plan->axis_count; i++) {
        text_list_free(&plan->axes[i].defines);
        text_list_free(&plan->axes[i].excuses);
    }
    free(plan->axes);
    *plan = (sweep_plan){0};
}

/* One file under a plan. */
typedef struct {
    const sweep_plan *plan;
    const build_request *request;
    macro_effect *effects;                   /* for each axis */
    bool *idle;                              /* the same: it changes nothing, and is left out */
    uint64_t hashes[SWEEP_MAX_COMBINATIONS]; /* of the code */
} swept_file;

static size_t value_index(const sweep_axis *axis, size_t combination)
{
    return combination / axis->stride % axis->defines.count;
}

static text_list defines_at(const swept_file *file, size_t combination)
{
    text_list defines = {0};
    for (size_t i = 0; i < file->plan->axis_count; i++) {
        const sweep_axis *axis = &file->plan->axes[i];
        if (!file->idle[i])
            text_list_add(&defines, axis->defines.items[value_index(axis, combination)]);
    }
    return defines;
}

/* Of those that differ only in idle macros, the first stands for all. */
static bool is_wanted(const swept_file *file, size_t combination)
{
    for (size_t i = 0; i < file->plan->axis_count; i++)
        if (file->idle[i] && value_index(&file->plan->axes[i], combination) > 0)
            return false;
    return true;
}

/* A macro may matter only at some values of another, so every combination is looked at. */
static bool changes_code(const swept_file *file, const sweep_axis *axis)
{
    for (size_t c = 0; c < file->plan->combinations; c++)
        if (value_index(axis, c) > 0 &&
            (!file->hashes[c] || file->hashes[c] != file->hashes[c - axis->stride]))
            return true;
    return false;
}

static void find_idle_axes(swept_file *file)
{
    const sweep_plan *plan = file->plan;
    for (size_t i = 0; i < plan->axis_count; i++) {
        file->effects[i] = macro_effect_of(file->request, plan->axes[i].defines.items[0]);
        file->idle[i] = file->effects[i] == MACRO_IS_DECLARED;
    }
    for (size_t c = 0; c < plan->combinations; c++) {
        text_list defines = defines_at(file, c);
        file->hashes[c] = macro_code_hash(file->request, &defines);
        text_list_free(&defines);
    }
    for (size_t i = 0; i < plan->axis_count; i++)
        file->idle[i] |= plan->axes[i].defines.count > 1 ? !changes_code(file, &plan->axes[i])
                                                         : file->effects[i] != MACRO_MATTERS;
}

static char *name_at(const swept_file *file, size_t combination)
{
    text_list defines = defines_at(file, combination);
    char *values = text_list_join(&defines, " ");
    char *name = text_format("%s%s%s", file->request->allocator->name, *values ? " " : "", values);
    free(values);
    text_list_free(&defines);
    return name;
}

static allocator allocator_at(const swept_file *file, size_t combination)
{
    allocator a = allocator_copy(file->request->allocator);
    a.swept = defines_at(file, combination);
    a.swept_file = a.name;
    a.name = name_at(file, combination);
    text_list_add_all(&a.defines, &a.swept);
    for (size_t c = 0; c < combination && file->hashes[combination]; c++) {
        if (file->hashes[c] == file->hashes[combination] && is_wanted(file, c)) {
            char *twin = name_at(file, c);
            text_list_take(&a.remarks, text_format("it is the same code as %s", twin));
            free(twin);
            break;
        }
    }
    return a;
}

size_t sweep_expand(sweep_plan *plan, const build_request *request, allocator *list, size_t count)
{
    if (plan->axis_count == 0 || !request->allocator->source) {
        list[count] = allocator_copy(request->allocator);
        return count + 1;
    }
    swept_file file = {plan, request, must_calloc(plan->axis_count, sizeof *file.effects),
                       .idle = must_calloc(plan->axis_count, sizeof *file.idle)};
    find_idle_axes(&file);
    allocator *first = &list[count];
    for (size_t c = 0; c < plan->combinations; c++)
        if (is_wanted(&file, c))
            list[count++] = allocator_at(&file, c);
    for (size_t i = 0; i < plan->axis_count; i++) {
        sweep_axis *axis = &plan->axes[i];
        axis->has_effect |= !file.idle[i];
        if (!file.idle[i])
            continue;
        char *why = macro_excuse(file.effects[i], axis->defines.items[0]);
        text_list_take(&axis->excuses, text_format("%s: %s", request->allocator->name, why));
        text_list_take(&first->remarks, text_format("it was not swept: %s", why));
        free(why);
    }
    free(file.idle);
    free(file.effects);
    return count;
}

void sweep_insist_on_effect(const sweep_plan *plan)
{
    for (const sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        const char *define = axis->defines.items[0];
        if (!axis->has_effect)
            fatal("--sweep %.*s has no effect on %s", (int)macro_name_length(define), define,
                  axis->excuses.count ? text_list_join(&axis->excuses, ". Nor on ")
                                      : "a peer; name a source file");
    }
}
