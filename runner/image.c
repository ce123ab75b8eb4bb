/* Where this executable's code and variables lie in memory, under ELF and under Mach-O. */
#include "runner/internal.h"

static void add_variables(runner_image *image, uintptr_t start, uintptr_t end)
{
    if (start && start < end && image->variable_count < IMAGE_MAX_RANGES)
        image->variables[image->variable_count++] = (address_range){start, end};
}

#ifdef __APPLE__
#include <mach-o/dyld.h>

/* From <mach-o/getsect.h>, which cross compilers do not ship. */
uint8_t *getsectiondata(const struct mach_header_64 *header, const char *segment,
                        const char *section, unsigned long *size);

runner_image runner_find_image(void)
{
    static const char *const SECTIONS[] = {"__data", "__bss", "__common", NULL};
    const struct mach_header_64 *header = (const struct mach_header_64 *)_dyld_get_image_header(0);
    unsigned long size = 0;
    uintptr_t start = (uintptr_t)getsectiondata(header, "__TEXT", "__text", &size);
    runner_image image = {(uintptr_t)_dyld_get_image_vmaddr_slide(0),
                          .code = {start, start + size}};
    for (const char *const *name = SECTIONS; *name; name++) {
        start = (uintptr_t)getsectiondata(header, "__DATA", *name, &size);
        add_variables(&image, start, start + size);
    }
    return image;
}

#else
#include <link.h>

static int read_headers(struct dl_phdr_info *object, size_t size, void *found)
{
    (void)size;
    runner_image *image = found;
    image->bias = object->dlpi_addr;
    uintptr_t sealed = 0; /* the loader makes the first part of the data read-only */
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_GNU_RELRO)
            sealed = image->bias + object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        uint32_t type = object->dlpi_phdr[i].p_type, flags = object->dlpi_phdr[i].p_flags;
        uintptr_t start = type == PT_TLS ? (uintptr_t)object->dlpi_tls_data
                                         : image->bias + object->dlpi_phdr[i].p_vaddr;
        uintptr_t end = start + object->dlpi_phdr[i].p_memsz;
        if (type == PT_LOAD && (flags & PF_X))
            image->code = (address_range){start, end};
        else if (type == PT_TLS || (type == PT_LOAD && (flags & PF_W)))
            add_variables(image, type == PT_LOAD && start < sealed ? sealed : start, end);
    }
    return 1; /* the executable comes first */
}

runner_image runner_find_image(void)
{
    runner_image image = {0};
    dl_iterate_phdr(read_headers, &image);
    return image;
}

#endif
