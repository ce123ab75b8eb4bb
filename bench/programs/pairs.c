/* pairs IN_THREAD COUNT: calls malloc(64) and free that often, in a second thread if asked to. */
#include <pthread.h>
#include <stdlib.h>

static void *call_pairs(void *count)
{
    for (long left = strtol(count, NULL, 10); left > 0; left--) {
        void *volatile block = malloc(64);
        free(block);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    if (argv[1][0] == '0')
        return call_pairs(argv[2]) != NULL;
    pthread_t thread;
    return pthread_create(&thread, NULL, call_pairs, argv[2]) || pthread_join(thread, NULL);
}
