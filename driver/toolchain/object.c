#include "driver/toolchain/object_formats.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/tool.h"

void object_fetch(const object_file *file, uint64_t offset, void *into, size_t size)
{
    if (offset <= file->length && size <= file->length - offset)
        memcpy(into, file->bytes + offset, size);
    else
        memset(into, 0, size);
}

void object_note_static(object_facts *facts, const char *name, uint64_t address, uint64_t bytes)
{
    if (address > 0 && bytes > 0) {
        facts->variables =
            must_grow(facts->variables, facts->variable_count, sizeof *facts->variables);
        facts->variables[facts->variable_count++] =
            (object_variable){text_copy(name), address, bytes};
    }
    if (text_equal(name, "team") && bytes <= 6 * sizeof(uint64_t)) /* five pointers, and padding */
        return;
    facts->static_bytes += bytes < UINT64_MAX >> 20 ? bytes : UINT64_MAX >> 20;
    if (bytes > facts->largest_bytes) {
        free(facts->largest_static);
        facts->largest_static = text_copy(name);
        facts->largest_bytes = bytes;
    }
}

bool object_inspect(const char *path, object_facts *facts)
{
    *facts = (object_facts){0};
    object_file file = {0};
    file.bytes = file_read(path, (size_t)TOOL_FILE_MB << 20, &file.length);
    bool known = file.bytes && (object_read_elf(&file, facts) || object_read_macho(&file, facts));
    free(file.bytes);
    return known;
}

void object_facts_free(object_facts *facts)
{
    text_list_free(&facts->imports);
    text_list_free(&facts->exports);
    for (size_t i = 0; i < facts->variable_count; i++)
        free(facts->variables[i].name);
    free(facts->variables);
    free(facts->largest_static);
    free(facts->startup_code);
    *facts = (object_facts){0};
}
