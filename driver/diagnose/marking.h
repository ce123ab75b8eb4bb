/* Marks an allocator's own heap checker: it must accept sound heaps, and notice damaged ones. */
#ifndef DIAGNOSE_MARKING_H
#define DIAGNOSE_MARKING_H

#include "driver/diagnose/cause.h"
#include "driver/result/checker_mark.h"

checker_mark marking_of_checker(cause_finder *finder, const trial *t);

#endif
