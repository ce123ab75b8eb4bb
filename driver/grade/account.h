/* What became of each file of a download, so that none is passed over in silence. */
#ifndef GRADE_ACCOUNT_H
#define GRADE_ACCOUNT_H

#include "driver/base/json_read.h"
#include "driver/base/json_write.h"

typedef enum { FATE_PASSED_OVER, FATE_SUPERSEDED, FATE_GRADED } file_fate;

typedef struct {
    char *file; /* within the download */
    file_fate fate;
    char *reason; /* NULL for a file that was graded */
} account_line;

typedef struct {
    account_line *lines;
    size_t count;
} account;

void account_add(account *a, const char *file, file_fate fate, const char *reason);
void account_free(account *a);

void account_to_json(json_writer *json, const char *key, const account *a);
account account_from_json(const json_value *object, const char *key);

#endif
