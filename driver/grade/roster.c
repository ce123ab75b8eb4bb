#include "driver/grade/roster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/grade/clone.h"
#include "driver/grade/download.h"
#include "driver/grade/handin.h"

enum { MAX_NAME_BYTES = 200 };

static int by_name(const void *left, const void *right)
{
    const student *a = left, *b = right;
    int order = strcasecmp(a->name ? a->name : a->called, b->name ? b->name : b->called);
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

/* Case is ignored, as some file systems do. Whoever has no name yet has a claim to `called`. */
static bool is_taken(const char *name, const student *asker, const roster *r)
{
    for (const student *s = r->students; s && s < r->students + r->count; s++)
        if (s != asker && strcasecmp(s->name ? s->name : s->called, name) == 0)
            return true;
    return false;
}

void roster_name_newcomers(roster *r, const roster *others)
{
    qsort(r->students, r->count, sizeof *r->students, by_name);
    bool *has_namesake = must_calloc(r->count, sizeof *has_namesake);
    for (size_t i = 0; i < r->count; i++)
        has_namesake[i] = is_taken(r->students[i].called, &r->students[i], r);
    for (size_t i = 0; i < r->count; i++) {
        student *s = &r->students[i];
        bool plain = !has_namesake[i] && !is_taken(s->called, s, others);
        for (size_t count = s->id ? 0 : has_namesake[i] ? 1 : 2; !s->name; count++) {
            char *name = plain   ? text_copy(s->called)
                         : count ? text_format("%s (%zu)", s->called, count)
                                 : text_format("%s (%.30s)", s->called, s->id);
            if (is_taken(name, s, r) || is_taken(name, s, others))
                free(name);
            else
                s->name = name;
        }
    }
    free(has_namesake);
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

/* A platform's word on the time outranks that of a clone which was uploaded to it. */
static void date_work(student *s, const char *folder, const download_entry *first,
                      const download_entry *last, const course *c)
{
    const char *why = NULL;
    char *file = s->file ? path_join(folder, s->file) : NULL; /* it may lead through an archive */
    s->arrived = last->arrived;
    for (const download_entry *e = first; e <= last && file && s->scheme == NAMING_PLAIN; e++)
        if (!s->arrived.source && !why)
            s->arrived = clone_last_commit(e->path, file, &why);
    free(file);
    if (why && (c->final_rubric.deadline || c->checkpoint_rubric.deadline))
        advise("%s is in a clone whose last commit has no time, because %s", s->file, why);
}

roster roster_read(const char *folder, const course *c)
{
    download d = download_read(folder, c);
    roster r = {0};
    handin h = {.root = folder, .course = c};
    bool any_loose = false;
    for (download_entry *e = d.entries, *first = e, *end = e + d.count; e < end; e++) {
        handin_add(&h, e->path, &e->called);
        if (e + 1 < end && text_equal(e->owner, e[1].owner))
            continue;
        for (size_t i = 0; e->loose && i < d.common.count; i++)
            handin_share(&h, d.common.items[i]);
        any_loose |= e->loose;
        student *s = enrol(&r, &e->called);
        s->submitters = e->submitters;
        e->submitters = (submitter_list){0};
        handin_choose(&h, s);
        date_work(s, folder, first, e, c);
        first = e + 1;
    }
    for (size_t i = 0; !any_loose && i < d.common.count; i++)
        account_add(&d.passed_over, download_shown(folder, d.common.items[i]), FATE_PASSED_OVER,
                    "there is no loose source file to build it with");
    roster_add_download(&r, (download_record){text_copy(folder), d.passed_over});
    d.passed_over = (account){0};
    download_free(&d);
    return r;
}

roster roster_of_one(const char *folder, const course *c)
{
    roster r = {0};
    handin h = {.root = folder, .course = c};
    download_name called = {.student = "submission", .file = ""};
    handin_add(&h, folder, &called);
    handin_choose(&h, enrol(&r, &called));
    roster_add_download(&r, (download_record){.folder = text_copy(folder)});
    return r;
}

void roster_join(roster *r, roster others)
{
    for (size_t i = 0; i < others.count; i++)
        roster_add(r, others.students[i]);
    free(others.students);
    qsort(r->students, r->count, sizeof *r->students, by_name);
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
