/* What an object file defines, imports and keeps in static data. */
#ifndef TOOLCHAIN_OBJECT_H
#define TOOLCHAIN_OBJECT_H

#include "driver/base/text.h"

typedef struct {
    char *name;
    uint64_t address, bytes; /* the address means something only in an executable */
} object_variable;

typedef struct {
    text_list imports, exports;
    object_variable *variables;
    size_t variable_count;
    uint64_t static_bytes; /* writable, and not counting `team` */
    char *largest_static;
    uint64_t largest_bytes;
    char *startup_code; /* a section or symbol that makes code run without being called; or NULL */
} object_facts;

/* False if the file cannot be read or is no object file. */
bool object_inspect(const char *path, object_facts *facts);
void object_facts_free(object_facts *facts);

#endif
