/* 64-bit Mach-O, as macOS has it. Its records are spelled out, so that Linux can test this too. */
#include "driver/toolchain/object_formats.h"

#include <string.h>

enum { HEADER_BYTES = 32, SEGMENT_BYTES = 72, COMMAND_SYMBOLS = 0x2, COMMAND_SEGMENT = 0x19 };
enum { TYPE_EXTERNAL = 0x01, TYPE_DEFINED = 0x0e, TYPE_DEBUG = 0xe0 };
static const uint32_t MAGIC = 0xfeedfacf;
static const char STARTUP_SECTION[] = "__mod_init_func";

typedef struct {
    char name[16], segment[16];
    uint64_t address, size;
    uint32_t others[8];
} macho_section;

typedef struct {
    uint32_t name;
    uint8_t type, section; /* sections count from 1 */
    uint16_t description;
    uint64_t value;
} macho_symbol;

typedef struct {
    const object_file *file;
    uint64_t sections_at, sections_end; /* an object has one segment */
    struct {
        uint32_t command, size, at, count, names_at, names_size;
    } symbols;
} macho_object;

static macho_symbol symbol_at(const macho_object *o, uint64_t index)
{
    macho_symbol symbol;
    object_fetch(o->file, o->symbols.at + index * sizeof symbol, &symbol, sizeof symbol);
    return symbol;
}

static macho_section section_at(const macho_object *o, uint64_t index)
{
    macho_section section;
    object_fetch(o->file, o->sections_at + index * sizeof section, &section, sizeof section);
    return section;
}

/* Symbols have no sizes, so a variable reaches to the next one. 0 for what is no variable. */
static uint64_t variable_bytes(const macho_object *o, macho_symbol symbol)
{
    macho_section section = section_at(o, symbol.section - 1U);
    if (strncmp(section.segment, "__DATA", sizeof section.segment) != 0 ||
        strncmp(section.name, "__const", sizeof section.name) == 0)
        return 0;
    uint64_t end = section.address + section.size;
    for (uint32_t i = 0; i < o->symbols.count; i++) {
        macho_symbol other = symbol_at(o, i);
        if (other.section == symbol.section && other.value > symbol.value && other.value < end)
            end = other.value;
    }
    return end - symbol.value;
}

bool object_read_macho(const object_file *file, object_facts *facts)
{
    macho_object o = {.file = file};
    uint32_t header[HEADER_BYTES / 4], command[2];
    object_fetch(file, 0, header, sizeof header);
    if (header[0] != MAGIC)
        return false;
    for (uint64_t i = 0, at = HEADER_BYTES; i < header[4] && i < file->length;
         i++, at += command[1]) {
        object_fetch(file, at, command, sizeof command);
        if (command[0] == COMMAND_SEGMENT) {
            o.sections_at = at + SEGMENT_BYTES;
            o.sections_end = at + command[1];
        }
        if (command[0] == COMMAND_SYMBOLS)
            object_fetch(file, at, &o.symbols, sizeof o.symbols);
    }
    if (o.symbols.count > file->length / sizeof(macho_symbol) || o.sections_end > file->length)
        return false;
    for (uint64_t i = 0; o.sections_at + i * sizeof(macho_section) < o.sections_end; i++) {
        macho_section section = section_at(&o, i);
        if (!facts->startup_code &&
            strncmp(section.name, STARTUP_SECTION, sizeof section.name) == 0)
            facts->startup_code = text_copy(STARTUP_SECTION);
    }
    for (uint32_t i = 0; i < o.symbols.count; i++) {
        macho_symbol symbol = symbol_at(&o, i);
        const char *name = object_name(file, (uint64_t)o.symbols.names_at + symbol.name);
        bool defined = symbol.type & TYPE_DEFINED, is_label = text_starts(name, "ltmp");
        if (symbol.type & TYPE_DEBUG)
            continue;
        name += *name == '_';
        /* One that is undefined, yet has a value, is a common variable of that size. */
        uint64_t bytes = defined ? variable_bytes(&o, symbol) : symbol.value;
        if (symbol.type & TYPE_EXTERNAL)
            text_list_add(defined || bytes ? &facts->exports : &facts->imports, name);
        if (!is_label)
            object_note_static(facts, name, defined ? symbol.value : 0, bytes);
    }
    return true;
}
