#include "driver/allocator/rules.h"

#include <math.h>
#include <string.h>

static const char OTHER_MEMORY[] =
    "malloc calloc realloc reallocarray free posix_memalign aligned_alloc memalign valloc pvalloc "
    "strdup strndup asprintf vasprintf sbrk brk mmap mmap64 mremap shmat mprotect syscall dlopen "
    "dlsym __libc_malloc __libc_calloc __libc_realloc __libc_memalign __sbrk __mmap";

static const char FILES[] = "fopen fopen64 fdopen open open64 creat tmpfile open_memstream";

static bool is_internal(const char *name)
{
    return text_starts(name, "runner_") || text_starts(name, "memlib_") ||
           text_equal(name, "mem_init_sized");
}

/* A definition of one of these would be called in place of the C library's. */
static bool stands_in_for_libc(const char *name, const object_facts *runner)
{
    if (text_starts(name, "mm_") || text_equal(name, "team"))
        return false;
    return text_starts(name, "__libc_") || text_starts(name, "__cxa_") ||
           text_starts(name, "_dl_") || text_equal(name, "__gmon_start__") ||
           text_equal(name, "malloc") || text_list_has(&runner->imports, name);
}

char *rules_protect_runner(const object_facts *object, const object_facts *runner)
{
    if (object->startup_code)
        return text_format("has code that would run before mm_init is called (%s), such as a "
                           "constructor; do that work in mm_init",
                           object->startup_code);
    for (size_t i = 0; i < object->imports.count; i++)
        if (is_internal(object->imports.items[i]))
            return text_format("uses %s, which belongs to the driver", object->imports.items[i]);
    for (size_t i = 0; i < object->exports.count; i++)
        if (stands_in_for_libc(object->exports.items[i], runner))
            return text_format("defines %s, which would replace the C library's for the driver "
                               "too; rename it or make it static",
                               object->exports.items[i]);
    return NULL;
}

static text_list names_among(const text_list *names, const char *words)
{
    text_list wanted = {0}, found = {0};
    text_list_add_words(&wanted, words);
    for (size_t i = 0; i < wanted.count; i++)
        if (text_list_has(names, wanted.items[i]))
            text_list_add(&found, wanted.items[i]);
    text_list_free(&wanted);
    return found;
}

text_list rules_own_versions(const object_facts *object)
{
    return names_among(&object->exports, "memcpy memmove memset memcmp calloc");
}

static const char *other_memory(const object_facts *object)
{
    text_list called = names_among(&object->imports, OTHER_MEMORY);
    const char *callee = NULL;
    for (size_t i = 0; i < object->imports.count && !callee; i++)
        if (called.count > 0 && text_equal(object->imports.items[i], called.items[0]))
            callee = object->imports.items[i];
    text_list_free(&called);
    return callee;
}

bool rules_holds_resources(const object_facts *object)
{
    text_list called = names_among(&object->imports, FILES);
    bool opens = called.count > 0;
    text_list_free(&called);
    return opens || other_memory(object);
}

/* A name that the compiler makes up, such as __x86.get_pc_thunk.bx, is not the student's. */
static const char *other_export(const course *c, const object_facts *object)
{
    for (char *const *name = object->exports.items; name && *name; name++) {
        bool allowed =
            text_equal(*name, "mm_calloc") || text_equal(*name, "team") || strchr(*name, '.');
        for (int call = 0; call < CALL_KINDS; call++)
            allowed |= text_equal(*name, INTERFACES[c->interface].functions[call]);
        if (!allowed)
            return *name;
    }
    return NULL;
}

rule_breach rules_of_course(const course *c, const source_facts *source, const object_facts *object,
                            bool strict)
{
    rule_breach breach = {.callee = other_memory(object)};
    if (breach.callee) {
        breach.deed = text_format("calls %s; memory must come only from %s", breach.callee,
                                  c->interface == EDITION_STANFORD ? "the segment" : "mem_sbrk");
    } else if (!c->other_exports && other_export(c, object)) {
        breach.deed =
            text_format("lets other files see %s, which this course forbids; make it static",
                        other_export(c, object));
    } else if (source->macro && !c->function_macros) {
        breach.site.line = source->macro_line;
        breach.deed = text_format("defines the function-like macro %s, which this course forbids; "
                                  "use a static inline function",
                                  source->macro);
    } else if (object->static_bytes > c->static_limit) {
        double points = c->static_penalty * (double)(object->static_bytes - c->static_limit);
        if (points <= c->static_penalty_cap || !strict)
            breach.penalty = fmin(points, c->static_penalty_cap);
        breach.deed =
            text_format("has %s bytes of static data and the limit is %s; the largest is "
                        "%s (%s bytes). Keep tables in the heap",
                        text_grouped(object->static_bytes).text, text_grouped(c->static_limit).text,
                        object->largest_static, text_grouped(object->largest_bytes).text);
    }
    return breach;
}
