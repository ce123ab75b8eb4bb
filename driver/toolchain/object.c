#include "driver/toolchain/object.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/os/tool.h"

typedef struct {
    char *bytes; /* with a NUL after the last, which ends any name */
    size_t length;
    bool wide;
    uint64_t sections_at;
    unsigned section_count, names_section;
} image;

/* Whatever lies outside the file reads as zeros. */
static void fetch(const image *file, uint64_t offset, void *into, size_t size)
{
    if (offset <= file->length && size <= file->length - offset)
        memcpy(into, file->bytes + offset, size);
    else
        memset(into, 0, size);
}

static Elf64_Shdr section_at(const image *file, unsigned index)
{
    Elf64_Shdr wide = {0};
    Elf32_Shdr s;
    if (index >= file->section_count)
        return wide;
    if (file->wide) {
        fetch(file, file->sections_at + index * sizeof wide, &wide, sizeof wide);
        return wide;
    }
    fetch(file, file->sections_at + index * sizeof s, &s, sizeof s);
    return (Elf64_Shdr){s.sh_name, s.sh_type, s.sh_flags, s.sh_addr,      s.sh_offset,
                        s.sh_size, s.sh_link, s.sh_info,  s.sh_addralign, s.sh_entsize};
}

static Elf64_Sym symbol_at(const image *file, uint64_t offset)
{
    Elf64_Sym wide;
    Elf32_Sym s;
    if (file->wide) {
        fetch(file, offset, &wide, sizeof wide);
        return wide;
    }
    fetch(file, offset, &s, sizeof s);
    return (Elf64_Sym){s.st_name, s.st_info, s.st_other, s.st_shndx, s.st_value, s.st_size};
}

static const char *name_at(const image *file, unsigned table, uint32_t name)
{
    uint64_t offset = section_at(file, table).sh_offset + name;
    return offset < file->length ? file->bytes + offset : "";
}

static bool holds_variables(const image *file, Elf64_Shdr section)
{
    return (section.sh_flags & SHF_WRITE) && (section.sh_flags & SHF_ALLOC) &&
           !text_starts(name_at(file, file->names_section, section.sh_name), ".data.rel.ro");
}

static void note_static(object_facts *facts, const char *name, uint64_t bytes)
{
    facts->static_bytes += bytes < UINT64_MAX >> 20 ? bytes : UINT64_MAX >> 20;
    if (bytes > facts->largest_bytes) {
        free(facts->largest_static);
        facts->largest_static = text_copy(name);
        facts->largest_bytes = bytes;
    }
}

/* Returns how many bytes of writable sections the symbols, with their padding, can account for. */
static uint64_t read_symbols(const image *file, Elf64_Shdr table, object_facts *facts)
{
    uint64_t accounted = 0, step = file->wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    for (uint64_t at = step; at < table.sh_size && at < file->length; at += step) {
        Elf64_Sym symbol = symbol_at(file, table.sh_offset + at);
        const char *name = name_at(file, table.sh_link, symbol.st_name);
        if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
            text_list_add(symbol.st_shndx == SHN_UNDEF ? &facts->imports : &facts->exports, name);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && !facts->startup_code)
            facts->startup_code = text_copy(name);
        if (symbol.st_shndx != SHN_COMMON &&
            !holds_variables(file, section_at(file, symbol.st_shndx)))
            continue;
        accounted += symbol.st_size ? symbol.st_size + 64 : 0;
        if (!text_equal(name, "team") || symbol.st_size > 5 * sizeof(uint64_t))
            note_static(facts, name, symbol.st_size);
    }
    return accounted;
}

static bool runs_at_startup(const char *name, Elf64_Shdr section)
{
    static const char *const NAMES[] = {".init", ".preinit", ".ctors", ".interp", ".dynamic", NULL};
    for (const char *const *prefix = NAMES; *prefix; prefix++)
        if (text_starts(name, *prefix))
            return true;
    return section.sh_type == SHT_INIT_ARRAY || section.sh_type == SHT_PREINIT_ARRAY;
}

static void read_sections(const image *file, object_facts *facts)
{
    uint64_t writable = 0, accounted = 0;
    for (unsigned i = 0; i < file->section_count; i++) {
        Elf64_Shdr section = section_at(file, i);
        const char *name = name_at(file, file->names_section, section.sh_name);
        if (section.sh_type == SHT_SYMTAB)
            accounted += read_symbols(file, section, facts);
        else if (runs_at_startup(name, section) && !facts->startup_code)
            facts->startup_code = text_copy(name);
        else if (holds_variables(file, section))
            writable += section.sh_size;
    }
    if (writable > accounted)
        note_static(facts, "data without a symbol", writable - accounted);
}

bool object_inspect(const char *path, object_facts *facts)
{
    *facts = (object_facts){0};
    image file = {0};
    file.bytes = file_read(path, (size_t)TOOL_FILE_MB << 20, &file.length);
    if (!file.bytes)
        return false;
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
    fetch(&file, 0, &wide, sizeof wide);
    fetch(&file, 0, &narrow, sizeof narrow);
    file.wide = wide.e_ident[EI_CLASS] == ELFCLASS64;
    file.sections_at = file.wide ? wide.e_shoff : narrow.e_shoff;
    file.section_count = file.wide ? wide.e_shnum : narrow.e_shnum;
    file.names_section = file.wide ? wide.e_shstrndx : narrow.e_shstrndx;
    bool readable = memcmp(wide.e_ident, ELFMAG, SELFMAG) == 0 && file.section_count > 0;
    if (readable)
        read_sections(&file, facts);
    free(file.bytes);
    return readable;
}

void object_facts_free(object_facts *facts)
{
    text_list_free(&facts->imports);
    text_list_free(&facts->exports);
    free(facts->largest_static);
    free(facts->startup_code);
    *facts = (object_facts){0};
}
