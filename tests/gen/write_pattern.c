/* Prints a pattern's default trace, so that the generator can be built alone at 32 bits. */
#include <string.h>

#include "driver/gen/generator.h"

int main(int argc, char **argv)
{
    for (const gen_pattern *each = GEN_PATTERNS; argc == 2 && each->name; each++)
        if (strcmp(each->name, argv[1]) == 0)
            gen_write(stdout, each, GEN_DEFAULT_SEED, each->default_ops);
    return 0;
}
