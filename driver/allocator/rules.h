/* What a submission may not do. */
#ifndef ALLOCATOR_RULES_H
#define ALLOCATOR_RULES_H

#include "driver/allocator/source.h"
#include "driver/course/course.h"
#include "driver/toolchain/call_site.h"
#include "driver/toolchain/object.h"

/* How it could interfere with the runner, whose facts are `runner`; or NULL. Never waived. */
char *rules_protect_runner(const object_facts *object, const object_facts *runner);

/* The harmless functions of the C library, such as memcpy, of which it has a version of its own. */
text_list rules_own_versions(const object_facts *object);

typedef struct {
    char *deed;         /* such as "calls free; ...", allocated; NULL if there is no breach */
    const char *callee; /* the function that it must not call, if that is the breach */
    call_site site;     /* if it is on a line */
    double penalty;     /* if not 0, it only costs these points */
} rule_breach;

static inline bool rule_breach_is_fatal(const rule_breach *breach)
{
    return breach->deed && breach->penalty == 0;
}

/* None of the course's rules makes an allocator unsafe to run. Only a macro's line is filled in. */
rule_breach rules_of_course(const course *c, const source_facts *source, const object_facts *object,
                            bool strict);

/* Whether it may take memory or files from the system, which outlast its variables. */
bool rules_holds_resources(const object_facts *object);

#endif
