/*
 * Runs a command on a worse machine.
 *   machine crowded COMMAND...    one core, shared with four endless loops
 *   machine flagless COMMAND...   seccomp refuses every flag, as gVisor's does
 */
#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int crowd(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    int failed = sched_setaffinity(0, sizeof one, &one);
    for (pid_t parent = getpid(), i = 0; i < 4; i++) {
        if (fork() == 0) {
            while (getppid() == parent)
                continue;
            _exit(0);
        }
    }
    return failed;
}

static int refuse_flags(void)
{
    enum { LOAD = 0x20, IF_EQUAL = 0x15, RETURN = 0x06, NUMBER = 0, FLAGS = 24, FILTER_MODE = 2 };
    struct instruction {
        uint16_t code;
        uint8_t skip_if_true, skip_if_false;
        uint32_t operand;
    } filter[] = {
        {LOAD, 0, 0, NUMBER}, {IF_EQUAL, 0, 3, SYS_seccomp},    {LOAD, 0, 0, FLAGS},
        {IF_EQUAL, 1, 0, 0},  {RETURN, 0, 0, 0x50000 | EINVAL}, {RETURN, 0, 0, 0x7fff0000},
    };
    struct {
        unsigned short length;
        struct instruction *instructions;
    } program = {sizeof filter / sizeof *filter, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, FILTER_MODE, &program);
}

int main(int argc, char **argv)
{
    if (argc > 2 && (strcmp(argv[1], "crowded") == 0 ? crowd() : refuse_flags()) == 0)
        execv(argv[2], argv + 2);
    return 125;
}
