#include "driver/grade/roster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/grade/download.h"
#include "driver/grade/handin.h"

enum { MAX_NAME_BYTES = 200 };

static int by_name(const void *left, const void *right)
{
    const student *a = left, *b = right;
    int order = strcasecmp(a->name, b->name);
    order = order ? order : strcmp(a->id ? a->id : "", b->id ? b->id : "");
    return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

/* Valid UTF-8 that can name a file. */
static char *usable_name(const char *name)
{
    text_builder usable;
    FILE *out = text_begin(&usable);
    while (*name && ftell(out) < MAX_NAME_BYTES) {
        uint32_t character = text_next(&name);
        text_put_char(out, character == '/' || character < ' ' ? '_' : character);
    }
    return text_finish(&usable);
}

/* Namesakes get their ids, or failing that a count. Case is ignored, as some file systems do. */
static void name_all(roster *r)
{
    for (student *s = r->students; s < r->students + r->count; s++) {
        free(s->name);
        s->name = usable_name(s->called);
    }
    for (bool use_ids = true, renamed = r->count > 1; renamed; use_ids = false) {
        renamed = false;
        qsort(r->students, r->count, sizeof *r->students, by_name);
        for (student *first = r->students, *end; first < r->students + r->count; first = end) {
            end = first + 1;
            while (end < r->students + r->count && strcasecmp(first->name, end->name) == 0)
                end++;
            for (student *s = first; end - first > 1 && s < end; s++) {
                char *name = use_ids && s->id ? text_format("%s (%.30s)", s->name, s->id)
                                              : text_format("%s (%td)", s->name, s - first + 1);
                free(s->name);
                s->name = name;
                renamed = true;
            }
        }
    }
}

student *roster_add(roster *r, student s)
{
    r->students = must_grow(r->students, r->count, sizeof *r->students);
    r->students[r->count] = s;
    return &r->students[r->count++];
}

void roster_add_download(roster *r, download_record record)
{
    r->downloads = must_grow(r->downloads, r->download_count, sizeof *r->downloads);
    r->downloads[r->download_count++] = record;
}

static student *enrol(roster *r, const download_name *called)
{
    return roster_add(r, (student){.called = usable_name(called->student),
                                   .id = text_copy(called->id),
                                   .scheme = called->scheme,
                                   .version = called->version,
                                   .late = called->late,
                                   .hidden = {NAN, NAN, 0}});
}

roster roster_read(const char *folder, const course *c)
{
    download d = download_read(folder, c);
    roster r = {0};
    handin h = {.root = folder};
    bool any_loose = false;
    for (download_entry *e = d.entries, *end = e + d.count; e < end; e++) {
        handin_add(&h, e->path, &e->called);
        if (e + 1 < end && text_equal(e->owner, e[1].owner))
            continue;
        for (size_t i = 0; e->loose && i < d.common.count; i++)
            handin_share(&h, d.common.items[i]);
        any_loose |= e->loose;
        student *s = enrol(&r, &e->called);
        s->submitters = e->submitters;
        e->submitters = (submitter_list){0};
        handin_choose(&h, c, s);
    }
    for (size_t i = 0; !any_loose && i < d.common.count; i++)
        account_add(&d.passed_over, download_shown(folder, d.common.items[i]), FATE_PASSED_OVER,
                    "there is no loose source file to build it with");
    roster_add_download(&r, (download_record){text_copy(folder), d.passed_over});
    d.passed_over = (account){0};
    download_free(&d);
    name_all(&r);
    return r;
}

roster roster_of_one(const char *folder, const course *c)
{
    roster r = {0};
    handin h = {.root = folder};
    download_name called = {.student = "submission", .file = ""};
    handin_add(&h, folder, &called);
    handin_choose(&h, c, enrol(&r, &called));
    roster_add_download(&r, (download_record){.folder = text_copy(folder)});
    name_all(&r);
    return r;
}

void roster_join(roster *r, roster others)
{
    for (size_t i = 0; i < others.count; i++)
        roster_add(r, others.students[i]);
    free(others.students);
    name_all(r);
}

void roster_free(roster *r)
{
    for (size_t i = 0; i < r->count; i++)
        student_free(&r->students[i]);
    for (size_t i = 0; i < r->download_count; i++) {
        free(r->downloads[i].folder);
        account_free(&r->downloads[i].passed_over);
    }
    free(r->students);
    free(r->downloads);
    *r = (roster){0};
}
