#include <stdio.h>

#include "tests/unit/unit.h"

void expect(const char *name, bool holds)
{
    printf("%s %s\n", holds ? "ok" : "FAIL", name);
}

int main(void)
{
    test_placement();
    test_score();
    test_standings();
    return 0;
}
