/* Whether two spellings are of one person's name, whatever the script. */
#ifndef GRADE_SPELLING_H
#define GRADE_SPELLING_H

#include <stdbool.h>

/* Whether `name` is whole words of `source` and no more, as doejane is of "Jane M. Doe". */
bool spelling_is_from(const char *name, const char *source);

/* Whether either is from the other. Case, accents, punctuation and order do not count. */
bool spelling_agrees(const char *listed, const char *called);

/* Whether both have the same accented or non-Latin name, though a Mac and a keyboard code it apart.
 */
bool spelling_is_recoded(const char *a, const char *b);

#endif
