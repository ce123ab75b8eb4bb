/* ELF, of either word size. */
#include "driver/toolchain/object_formats.h"

#ifdef __APPLE__

bool object_read_elf(const object_file *file, object_facts *facts)
{
    (void)file, (void)facts;
    return false;
}

#else
#include <elf.h>
#include <string.h>

typedef struct {
    const object_file *whole;
    bool wide;
    uint64_t sections_at;
    unsigned section_count, names_section;
} image;

static Elf64_Shdr section_at(const image *file, unsigned index)
{
    Elf64_Shdr wide = {0};
    Elf32_Shdr s;
    if (index >= file->section_count)
        return wide;
    if (file->wide) {
        object_fetch(file->whole, file->sections_at + index * sizeof wide, &wide, sizeof wide);
        return wide;
    }
    object_fetch(file->whole, file->sections_at + index * sizeof s, &s, sizeof s);
    return (Elf64_Shdr){s.sh_name, s.sh_type, s.sh_flags, s.sh_addr,      s.sh_offset,
                        s.sh_size, s.sh_link, s.sh_info,  s.sh_addralign, s.sh_entsize};
}

static Elf64_Sym symbol_at(const image *file, uint64_t offset)
{
    Elf64_Sym wide;
    Elf32_Sym s;
    if (file->wide) {
        object_fetch(file->whole, offset, &wide, sizeof wide);
        return wide;
    }
    object_fetch(file->whole, offset, &s, sizeof s);
    return (Elf64_Sym){s.st_name, s.st_info, s.st_other, s.st_shndx, s.st_value, s.st_size};
}

static const char *name_at(const image *file, unsigned table, uint32_t name)
{
    return object_name(file->whole, section_at(file, table).sh_offset + name);
}

static bool holds_variables(const image *file, Elf64_Shdr section)
{
    return (section.sh_flags & SHF_WRITE) && (section.sh_flags & SHF_ALLOC) &&
           !text_starts(name_at(file, file->names_section, section.sh_name), ".data.rel.ro");
}

/* Returns how many bytes of writable sections the symbols, with their padding, can account for. */
static uint64_t read_symbols(const image *file, Elf64_Shdr table, object_facts *facts)
{
    uint64_t accounted = 0, step = file->wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    for (uint64_t at = step; at < table.sh_size && at < file->whole->length; at += step) {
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
        object_note_static(facts, name, symbol.st_value, symbol.st_size);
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
        object_note_static(facts, "data without a symbol", 0, writable - accounted);
}

bool object_read_elf(const object_file *file, object_facts *facts)
{
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
    object_fetch(file, 0, &wide, sizeof wide);
    object_fetch(file, 0, &narrow, sizeof narrow);
    image elf = wide.e_ident[EI_CLASS] == ELFCLASS64
                    ? (image){file, true, wide.e_shoff, wide.e_shnum, wide.e_shstrndx}
                    : (image){file, false, narrow.e_shoff, narrow.e_shnum, narrow.e_shstrndx};
    bool readable = memcmp(wide.e_ident, ELFMAG, SELFMAG) == 0 && elf.section_count > 0;
    if (readable)
        read_sections(&elf, facts);
    return readable;
}

#endif
