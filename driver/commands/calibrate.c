/* mdriver calibrate: the lines of a profile that give the staff's solution full marks. */
#include "driver/commands/commands.h"

#include "driver/commands/setup.h"
#include "driver/report/calibration.h"
#include "driver/report/terminal.h"

static int run(const options *given)
{
    setup_refuse_operands(given);
    lab_setup *lab = setup_from(given);
    allocator solution = setup_allocator(lab, given, given->allocator);
    if (solution.peer)
        fatal("%s has no simulated heap, and so no score to calibrate", solution.name);
    lab->course.speed = SPEED_TIMED; /* the profile's reference may not exist yet */
    lab->settings.counting = true;
    judge_entry entry = judge_check(&lab->settings, &lab->suite, &solution);
    if (result_passed(&entry.result)) {
        judge_time(&lab->settings, &entry, 1, TIMING_THOROUGH, 0);
        judge_count(&lab->settings, &entry);
    }
    explain_entry(&entry, &lab->settings, &lab->readers);

    bool valid = entry.result.valid;
    report_failures(stderr, &entry.result);
    if (valid)
        report_calibration(stdout, &entry.result, &lab->course, given->checkpoint);
    else
        advise("only an allocator that passes can be given full marks");
    entry_free(&entry);
    allocator_free(&solution);
    setup_free(lab);
    return valid ? STATUS_VALID : STATUS_WRONG;
}

const command CALIBRATE_COMMAND = {
    "calibrate",
    FOR_CALIBRATE,
    "calibrate [OPTIONS] --allocator SOLUTION.c",
    "Print the profile lines that give a solution full marks",
    "The lines are for a timed score and for a counted one. Put them in a copy of the course's\n"
    "profile, in place of any lines of the same names. See docs/profiles.md.\n"
    "\n"
    "Examples\n"
    "  mdriver calibrate --course cmu16 -t course-traces --allocator solution.c\n"
    "  mdriver calibrate --course cmu16 -t course-traces --allocator simple.c --checkpoint\n",
    run,
};
