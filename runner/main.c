/* The entry point of an allocator that is built apart from the driver. */
#include "runner/runner.h"

int main(void)
{
    runner_serve_shared(NULL);
}
