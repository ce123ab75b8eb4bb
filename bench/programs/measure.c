/* measure LOG LIBRARY COMMAND...: runs it with LIBRARY preloaded, and adds "SECONDS KIB" to LOG. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    pid_t child = fork();
    if (child == 0) {
        setenv("LD_PRELOAD", argv[2], 1);
        execvp(argv[3], argv + 3);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        return 1;
    clock_gettime(CLOCK_MONOTONIC, &end);

    FILE *log = fopen(argv[1], "a");
    if (!log)
        return 1;
    double seconds =
        (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    fprintf(log, "%.4f %ld\n", seconds, usage.ru_maxrss);
    return fclose(log) != 0;
}
