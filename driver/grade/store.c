#include "driver/grade/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/output.h"
#include "driver/grade/contents.h"
#include "driver/os/home.h"
#include "driver/os/os.h"
#include "driver/report/json.h"

enum { MAX_HEADER_DEPTH = 3, STUDENT_MAX_BYTES = 4 * SOURCE_MAX_BYTES };

grade_store store_open(const char *out)
{
    char *state = path_join(out, GRADE_STATE_FOLDER), *lock = path_join(state, "lock");
    grade_store store = {.lock_fd = -1, .is_new = !path_is_folder(state)};
    if (!folder_make(state) || !(store.folder = realpath(state, NULL)) ||
        (store.lock_fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
        fatal_errno("cannot write to %s", out);
    if (lockf(store.lock_fd, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
        fatal("another mdriver grade is writing to %s; wait for it, or choose another --out", out);
    if (store.is_new)
        cleanup_add_path(store.folder);
    free(lock);
    free(state);
    return store;
}

void store_keep(grade_store *store)
{
    if (store->is_new)
        cleanup_drop_path(store->folder);
    store->is_new = false;
}

void store_close(grade_store *store)
{
    close(store->lock_fd);
    free(store->folder);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text_hash(hash, text, strlen(text) + 1);
}

/* A file's content, or that of the C files in a folder. */
static uint64_t hash_path(uint64_t hash, const char *path, int depth)
{
    size_t length;
    char *content = path_is_file(path) ? file_read(path, SIZE_MAX / 2, &length) : NULL;
    hash = content ? text_hash(hash, content, length + 1) : hash;
    free(content);
    text_list names = {0};
    if (depth > 0)
        folder_list(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *inner = path_join(path, names.items[i]);
        if (text_ends(inner, ".h") || text_ends(inner, ".c") || path_is_folder(inner))
            hash = hash_path(hash, inner, depth - 1);
        free(inner);
    }
    text_list_free(&names);
    return hash;
}

static uint64_t hash_lab(uint64_t hash, const course *c)
{
    static const char *const HEADERS[] = {"mm.h", "courses/include", NULL};
    hash = hash_path(hash, os_executable(), 0);
    for (const char *const *name = HEADERS; *name; name++) {
        char *path = home_path(*name);
        hash = hash_path(hash, path, MAX_HEADER_DEPTH);
        free(path);
    }
    hash = text_hash(hash, &c->digest, sizeof c->digest);
    return c->include ? hash_path(hash, c->include, MAX_HEADER_DEPTH) : hash;
}

uint64_t store_conditions(const run_settings *settings, const trace_suite *suite)
{
    uint64_t hash = hash_lab(TEXT_HASH_START, settings->course);
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        if (settings->bits && settings->bits != bits)
            continue;
        const toolchain *tools = toolchain_get(allocator_compiler(NULL, settings->course), bits);
        hash = text_hash(hash + !tools->runner, &tools->identity, sizeof tools->identity);
    }
    const unsigned switches[] = {settings->bits, settings->checkpoint, settings->counting,
                                 os_missing_confinement() != NULL};
    hash = text_hash(hash, switches, sizeof switches);
    for (size_t i = 0; i < settings->arguments.count; i++)
        hash = hash_text(hash, path_name(settings->arguments.items[i]));
    for (const trace *t = suite->traces; t < suite->traces + suite->count; t++) {
        const unsigned traits[] = {t->weight, t->ignore_ranges};
        hash = text_hash(hash_text(hash, path_name(t->path)), traits, sizeof traits);
        hash = text_hash(hash, t->ops, t->count * sizeof *t->ops);
        hash = text_hash(hash, t->origins, t->count * sizeof *t->origins);
    }
    return hash;
}

uint64_t store_terms(const run_settings *settings, const trace_suite *suite)
{
    const course *c = settings->course;
    const uint64_t choices[] = {c->heap, settings->bits, settings->strict, settings->checkpoint};
    uint64_t hash = text_hash(TEXT_HASH_START, choices, sizeof choices);
    hash = text_hash(hash, &c->digest, sizeof c->digest);
    for (const trace *t = suite->traces; t < suite->traces + suite->count; t++) {
        hash = hash_text(hash + t->weight, path_name(t->path));
        hash = text_hash(hash, t->ops, t->count * sizeof *t->ops);
    }
    return hash;
}

/* Each file is read once, so what is built is what was hashed even if the download changes. */
static char *find_place(const grade_store *store, const student *s, bool fill, char **why)
{
    text_list contents = {0};
    size_t *lengths = must_calloc(s->paths.count, sizeof *lengths), total = 0;
    uint64_t hash = hash_text(TEXT_HASH_START, s->file);
    *why = NULL;
    for (size_t i = 0; i < s->paths.count && !*why; i++) {
        char *content = file_read(s->paths.items[i], SOURCE_MAX_BYTES, &lengths[i]);
        text_list_take(&contents, content);
        if (!content && errno != EFBIG)
            *why = text_format("%s cannot be read: %s", s->names.items[i], strerror(errno));
        else if (!content || (total += lengths[i]) > STUDENT_MAX_BYTES)
            *why = text_format("%s is too large: the limit is %s for a file and %s for all",
                               s->names.items[i], text_size(SOURCE_MAX_BYTES).text,
                               text_size(STUDENT_MAX_BYTES).text);
        else
            hash = text_hash(hash_text(hash, s->names.items[i]), content, lengths[i] + 1);
    }
    char *place = *why ? NULL : text_format("%s/%016" PRIx64, store->folder, hash);
    for (size_t i = 0; fill && place && i < contents.count; i++)
        output_write_in(place, s->names.items[i], contents.items[i], lengths[i]);
    text_list_free(&contents);
    free(lengths);
    return place;
}

char *store_admit(const grade_store *store, const student *s, char **why)
{
    return find_place(store, s, true, why);
}

char *store_name_of(const grade_store *store, const student *s)
{
    char *why = NULL, *place = s->file ? find_place(store, s, false, &why) : NULL;
    char *name = place ? text_copy(path_name(place)) : NULL;
    free(place);
    free(why);
    return name;
}

static char *result_path(const char *place, const char *stage, uint64_t conditions)
{
    return text_format("%s/%s-%016" PRIx64 ".json", place, stage, conditions);
}

void store_save(const char *place, const char *stage, uint64_t conditions, const result *r)
{
    char *path = result_path(place, stage, conditions);
    output_file file;
    report_json(output_begin(&file, path), r);
    output_commit(&file);
    free(path);
}

bool store_load(const char *place, const char *stage, uint64_t conditions, result *r)
{
    size_t length;
    char *path = result_path(place, stage, conditions), *error = NULL;
    char *text = file_read(path, (size_t)RESULT_FILE_MAX_MB << 20, &length);
    json_value root;
    bool parsed = text && json_parse(path, text, length, &root, &error);
    bool loaded = parsed && result_from_json(path, &root, r, &error);
    if (parsed)
        json_free(&root);
    free(error);
    free(text);
    free(path);
    return loaded;
}
