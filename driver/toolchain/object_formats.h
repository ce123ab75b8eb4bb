/* What the readers of the object formats share. */
#ifndef TOOLCHAIN_OBJECT_FORMATS_H
#define TOOLCHAIN_OBJECT_FORMATS_H

#include "driver/toolchain/object.h"

typedef struct {
    char *bytes; /* with a NUL after the last, which ends any name */
    size_t length;
} object_file;

/* Whatever lies outside the file reads as zeros. */
void object_fetch(const object_file *file, uint64_t offset, void *into, size_t size);

static inline const char *object_name(const object_file *file, uint64_t offset)
{
    return offset < file->length ? file->bytes + offset : "";
}

void object_note_static(object_facts *facts, const char *name, uint64_t address, uint64_t bytes);

/* Each returns false, and notes nothing, if the file is not of its format. */
bool object_read_elf(const object_file *file, object_facts *facts);
bool object_read_macho(const object_file *file, object_facts *facts);

#endif
