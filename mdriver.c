/* The malloc lab's driver: picks a command and runs it. docs/architecture.md maps the rest. */
#include <signal.h>
#include <stdio.h>

#include "driver/allocator/peer.h"
#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/commands/commands.h"
#include "driver/os/os.h"

static const command *const COMMANDS[] = {
    &RUN_COMMAND,
    &COMPARE_COMMAND,
    &CALIBRATE_COMMAND,
    &HANDOUT_COMMAND,
    &GRADE_COMMAND,
    &BUNDLE_COMMAND,
    &SHRINK_COMMAND,
    &STATS_COMMAND,
    &GEN_COMMAND,
    &RECORD_COMMAND,
    NULL,
};

static const command *find_command(const char *name)
{
    text_list names = {0};
    for (const command *const *each = COMMANDS + 1; *each; each++)
        if (text_equal((*each)->name, name))
            return *each;
    for (const command *const *each = COMMANDS + 1; *each; each++)
        text_list_add(&names, (*each)->name);
    options_refuse_choice("command", name, &names);
}

int main(int argc, char **argv)
{
    peer_serve_if_asked(argc, argv);
    os_begin(argv[0]);
    setvbuf(stderr, NULL, _IOLBF, 0);
    signal(SIGCHLD, SIG_DFL); /* a parent that ignores it would hide how children ended */
    cleanup_catch_signals();

    int named = argc > 1 && argv[1][0] != '-';
    const command *chosen = named ? find_command(argv[1]) : &RUN_COMMAND;
    options given = options_parse(chosen, COMMANDS, argc - named, argv + named);
    given.program = argv[0];
    int status = chosen->run(&given);
    options_free(&given);

    if (fflush(stdout) != 0 || ferror(stdout))
        fatal_errno("cannot write to standard output");
    return status;
}
