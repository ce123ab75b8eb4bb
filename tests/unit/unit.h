/* Tests of the driver's pure parts. Each prints the lines that tests/run.sh counts. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <stdbool.h>

void expect(const char *name, bool holds);

void test_placement(void);
void test_score(void);
void test_standings(void);

#endif
