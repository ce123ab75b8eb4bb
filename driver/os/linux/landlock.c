/* Landlock's interface is spelled out here, so that no kernel headers are needed. */
#include "driver/os/os.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/files.h"
#include "runner/os/os.h"

enum { CALL_CREATE_RULESET = 444, CALL_ADD_RULE = 445, CALL_RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };

enum {
    ACCESS_EXECUTE = 1 << 0,
    ACCESS_WRITE_FILE = 1 << 1,
    ACCESS_READ_FILE = 1 << 2,
    ACCESS_READ_FOLDER = 1 << 3,
    ACCESS_VERSION_1 = (1 << 13) - 1, /* those, and making and removing each kind of file */
    ACCESS_TRUNCATE = 1 << 14,        /* from version 3 */
    ACCESS_TO_READ = ACCESS_EXECUTE | ACCESS_READ_FILE | ACCESS_READ_FOLDER,
    ACCESS_FOR_FILES = ACCESS_EXECUTE | ACCESS_WRITE_FILE | ACCESS_READ_FILE | ACCESS_TRUNCATE,
};

typedef struct __attribute__((packed)) {
    uint64_t allowed;
    int32_t fd;
} path_rule;

static long landlock_version(void)
{
    return syscall(CALL_CREATE_RULESET, NULL, 0, ASK_VERSION);
}

static bool forgone;

bool os_can_limit_files(void)
{
    return !forgone && landlock_version() >= 1;
}

const char *os_missing_confinement(void)
{
    if (os_can_limit_files())
        return runner_can_confine() ? NULL : "this kernel lacks seccomp";
    return runner_can_confine() ? "this kernel lacks Landlock"
                                : "this kernel lacks Landlock and seccomp";
}

void os_forgo_file_limits(void)
{
    forgone = true;
}

static bool allow(int ruleset, char *const *paths, uint64_t access)
{
    for (; paths && *paths; paths++) {
        path_rule rule = {.allowed = path_is_folder(*paths) ? access : access & ACCESS_FOR_FILES,
                          .fd = open(*paths, O_PATH | O_CLOEXEC)};
        if (rule.fd < 0)
            continue;
        long failed = syscall(CALL_ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0);
        close(rule.fd);
        if (failed)
            return false;
    }
    return true;
}

bool os_limit_files(char *const *readable, char *const *writable)
{
    uint64_t handled = ACCESS_VERSION_1 | (landlock_version() >= 3 ? ACCESS_TRUNCATE : 0);
    int ruleset = (int)syscall(CALL_CREATE_RULESET, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return false;
    bool limited = allow(ruleset, readable, ACCESS_TO_READ) && allow(ruleset, writable, handled) &&
                   prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                   syscall(CALL_RESTRICT_SELF, ruleset, 0) == 0;
    close(ruleset);
    return limited;
}

/* Landlock does not apply to access(), which so tells what could be read without it. */
static bool is_refused(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    if (fd >= 0)
        close(fd);
    return fd < 0 && access(path, R_OK) == 0;
}

const char *os_wrongly_refused(char *const *readable)
{
    int ends[2];
    pipe_make(ends);
    size_t index = 0;
    pid_t child = os_fork();
    if (child == 0) {
        os_limit_files(readable, NULL);
        while (readable[index] && !is_refused(readable[index]))
            index++;
        _exit(write(ends[1], &index, sizeof index) < 0);
    }
    close(ends[1]);
    bool answered = read(ends[0], &index, sizeof index) == sizeof index;
    close(ends[0]);
    waitpid(child, NULL, 0);
    return answered ? readable[index] : NULL;
}
