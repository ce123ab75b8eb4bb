#include "driver/base/input.h"

#include <sys/stat.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

typedef struct {
    char *name;
    dev_t device;
    ino_t inode;
} input;

static input *inputs;
static size_t input_count;
static int suspensions;

static bool is_same(const input *noted, const struct stat *status)
{
    return noted->device == status->st_dev && noted->inode == status->st_ino;
}

const char *input_name_of(const char *path)
{
    struct stat wanted, now;
    if (stat(path, &wanted) != 0)
        return NULL;
    /* A deleted file's inode is given out again, so the name must still lead to it. */
    for (size_t i = 0; i < input_count; i++)
        if (is_same(&inputs[i], &wanted) && stat(inputs[i].name, &now) == 0 &&
            is_same(&inputs[i], &now))
            return inputs[i].name;
    return NULL;
}

void input_note(const char *path)
{
    struct stat status;
    if (suspensions > 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    inputs = must_grow(inputs, input_count, sizeof *inputs);
    inputs[input_count++] = (input){text_copy(path), status.st_dev, status.st_ino};
}

FILE *input_open(const char *path)
{
    input_note(path);
    return fopen(path, "rbe");
}

void input_suspend(bool suspended)
{
    suspensions += suspended ? 1 : -1;
}
