/* The files of a handout or a bundle, gathered in memory. Any failure here is fatal. */
#ifndef SHIP_SHIPMENT_H
#define SHIP_SHIPMENT_H

#include "driver/course/course.h"
#include "driver/trace/suite.h"

/* Where the profile's `include` folder goes. */
#define SHIPPED_HEADERS "course-headers"

/* What the driver is built from, but for courses/include and preload/ring.h. It has no allocator.
 */
#define SHIPPED_DRIVER "Makefile LICENSE mdriver.c memlib.c memlib.h mm.h config.h driver runner"

typedef struct {
    char *name, *content;
    size_t length;
} shipped_file;

/* Start from {0}. A file replaces an earlier one of its name. */
typedef struct {
    shipped_file *files;
    size_t count;
} shipment;

void shipment_take(shipment *s, const char *name, char *text);            /* takes `text` over */
void shipment_add_own(shipment *s, const char *source, const char *name); /* a file of the lab's */
const shipped_file *shipment_find(const shipment *s, const char *name);
void shipment_free(shipment *s);

/* The lab's files at or beneath these paths, which spaces divide, as far as MANIFEST lists them. */
void shipment_add_listed(shipment *s, const course *c, const char *paths);

void shipment_add_starter(shipment *s, const course *c, const char *name);

/* The profile as courses/NAME.course, with its headers. Count its references first. */
void shipment_add_course(shipment *s, const course *c);

/* Each as traces/NAME. */
void shipment_add_traces(shipment *s, const trace_suite *suite);

/* Fatal if `text` cannot be one line of a file. */
void shipment_require_line(const char *text);

#endif
