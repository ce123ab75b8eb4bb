/* For staff who look for copied work: the graded sources in one folder, and the pairs to read. */
#ifndef GRADE_COPIES_H
#define GRADE_COPIES_H

#include "driver/grade/out_folder.h"

/* Call it once the class is graded. It tells staff what it found on standard output. */
void copies_write(out_folder *outputs, const graded_class *graded);

#endif
