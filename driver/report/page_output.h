/* Which files a new page may replace: the pages of any command, of this version or an earlier. */
#ifndef REPORT_PAGE_OUTPUT_H
#define REPORT_PAGE_OUTPUT_H

#include "driver/base/output.h"

extern const output_kind PAGE_OUTPUT;

#endif
