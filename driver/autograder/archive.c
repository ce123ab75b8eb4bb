#include "driver/autograder/archive.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

enum { TAR_BLOCK = 512, ZIP_LOCAL_HEADER = 30, ZIP_MAX_MEMBERS = 65535, MAX_GB = 1 };
enum { ZIP_LENGTH_AT = 22, ZIP_NAME_LENGTH_AT = 26 }; /* in the local header */

/* Every member is dated 1 January 2000, so that make never meets a file from the future. */
enum { UNIX_DATE = 946684800, DOS_DATE = 20 << 9 | 1 << 5 | 1 };

typedef struct {
    char name[100], mode[8], user[8], group[8], size[12], time[12], checksum[8], type, link[100];
    char magic[6], version[2], owner_names[64], device[16], folder[155], padding[12];
} tar_header;
_Static_assert(sizeof(tar_header) == TAR_BLOCK, "a ustar header is one block");

static void put_zeros(FILE *out, size_t count)
{
    while (count-- > 0)
        fputc(0, out);
}

static bool fits_tar(const char *name)
{
    const tar_header *header = NULL;
    const char *base = path_name(name);
    return strlen(base) <= sizeof header->name &&
           (size_t)(base - name) <= sizeof header->folder + 1;
}

static void add_to_tar(archive *a, const char *name, const char *content, size_t length,
                       unsigned mode)
{
    tar_header header = {.user = "0000000",
                         .group = "0000000",
                         .type = '0',
                         .magic = "ustar",
                         .version = {'0', '0'}};
    const char *base = path_name(name);
    size_t folder_length = base > name ? (size_t)(base - name - 1) : 0;
    if (!fits_tar(name))
        fatal("%s: the name is too long for a tar file", name);
    memcpy(header.name, base, strlen(base));
    memcpy(header.folder, name, folder_length);
    snprintf(header.mode, sizeof header.mode, "%07o", mode & 0777);
    snprintf(header.size, sizeof header.size, "%011o", (unsigned)length);
    snprintf(header.time, sizeof header.time, "%011o", (unsigned)UNIX_DATE);
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += ((const unsigned char *)&header)[i];
    snprintf(header.checksum, sizeof header.checksum, "%06o", sum & 0777777);
    fwrite(&header, 1, sizeof header, a->out);
    fwrite(content, 1, length, a->out);
    put_zeros(a->out, (TAR_BLOCK - length % TAR_BLOCK) % TAR_BLOCK);
}

static uint32_t zip_checksum(const char *content, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= (unsigned char)content[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static void put_little_endian(FILE *out, uint64_t value, int bytes)
{
    for (; bytes > 0; bytes--, value >>= 8)
        fputc((int)(value & 0xff), out);
}

/* The fields that a member's own header and its entry in the directory share. */
static void put_zip_fields(FILE *out, const char *name, uint32_t checksum, size_t length)
{
    put_little_endian(out, 10, 2);      /* needs version 1.0 */
    put_little_endian(out, 1 << 11, 2); /* names are UTF-8 */
    put_zeros(out, 4);                  /* stored; at midnight */
    put_little_endian(out, DOS_DATE, 2);
    put_little_endian(out, checksum, 4);
    put_little_endian(out, length, 4);
    put_little_endian(out, length, 4);
    put_little_endian(out, strlen(name), 2);
    put_zeros(out, 2); /* no extra field */
}

static void add_to_zip(archive *a, const char *name, const char *content, size_t length,
                       unsigned mode)
{
    uint32_t checksum = zip_checksum(content, length);
    FILE *out = a->out, *directory = a->directory.out;
    fputs("PK\3\4", out);
    put_zip_fields(out, name, checksum, length);
    fputs(name, out);
    fwrite(content, 1, length, out);

    fputs("PK\1\2\x14\3", directory); /* made on Unix, so the mode counts */
    put_zip_fields(directory, name, checksum, length);
    put_zeros(directory, 8); /* no comment; first disk; no DOS attributes */
    put_little_endian(directory, 0100000 | mode, 2);
    put_little_endian(directory, a->offset, 4);
    fputs(name, directory);
}

void archive_begin(archive *a, archive_format format, FILE *out)
{
    *a = (archive){.format = format, .out = out};
    text_begin(&a->directory);
}

void archive_add(archive *a, const char *name, const char *content, size_t length)
{
    bool executable = text_ends(name, ".sh") || text_equal(name, "run_autograder");
    if (++a->count > ZIP_MAX_MEMBERS || a->offset + length > (uint64_t)MAX_GB << 30)
        fatal("a bundle may hold at most %d files and %d GB", ZIP_MAX_MEMBERS, MAX_GB);
    (a->format == ARCHIVE_TAR ? add_to_tar : add_to_zip)(a, name, content, length,
                                                         executable ? 0755 : 0644);
    a->offset += ZIP_LOCAL_HEADER + strlen(name) + length;
}

void archive_finish(archive *a)
{
    FILE *out = a->out;
    char *directory = text_finish(&a->directory);
    if (a->format == ARCHIVE_TAR) {
        put_zeros(out, 2 * TAR_BLOCK);
    } else {
        fwrite(directory, 1, a->directory.length, out);
        fputs("PK\5\6", out);
        put_zeros(out, 4); /* one disk */
        put_little_endian(out, a->count, 2);
        put_little_endian(out, a->count, 2);
        put_little_endian(out, a->directory.length, 4);
        put_little_endian(out, a->offset, 4);
        put_zeros(out, 2); /* no comment */
    }
    free(directory);
}

typedef struct {
    char *name;
    size_t header_length, length, padding;
} member;

/* These two read just enough to find a member's content, and give no name if there is none. */
static member tar_member(const char *at, size_t left)
{
    tar_header header;
    if (left < sizeof header || !*at)
        return (member){0};
    memcpy(&header, at, sizeof header);
    header.size[sizeof header.size - 1] = '\0';
    size_t length = strtoul(header.size, NULL, 8);
    return (member){
        text_format("%.155s%s%.100s", header.folder, *header.folder ? "/" : "", header.name),
        sizeof header, length, (TAR_BLOCK - length % TAR_BLOCK) % TAR_BLOCK};
}

static size_t little_endian(const char *at, int bytes)
{
    size_t value = 0;
    while (bytes-- > 0)
        value = value << 8 | (unsigned char)at[bytes];
    return value;
}

static member zip_member(const char *at, size_t left)
{
    if (left < ZIP_LOCAL_HEADER || !text_starts(at, "PK\3\4"))
        return (member){0};
    size_t name_length = little_endian(at + ZIP_NAME_LENGTH_AT, 2);
    return (member){must_have(strndup(at + ZIP_LOCAL_HEADER, name_length)),
                    ZIP_LOCAL_HEADER + name_length, little_endian(at + ZIP_LENGTH_AT, 4), 0};
}

/* Any other tool leaves its own dates and fields, so ours is one that repacks to the same bytes. */
bool archive_is_ours(const char *path, archive_format format)
{
    size_t size;
    char *bytes = file_read(path, (size_t)MAX_GB << 30, &size);
    if (!bytes)
        return false;
    archive a;
    text_builder repacked;
    archive_begin(&a, format, text_begin(&repacked));
    for (size_t at = 0; at < size && a.count < ZIP_MAX_MEMBERS;) {
        member m = (format == ARCHIVE_TAR ? tar_member : zip_member)(bytes + at, size - at);
        bool whole = m.name && m.header_length <= size - at &&
                     m.length <= size - at - m.header_length &&
                     (format == ARCHIVE_ZIP || fits_tar(m.name));
        if (whole)
            archive_add(&a, m.name, bytes + at + m.header_length, m.length);
        free(m.name);
        at = whole ? at + m.header_length + m.length + m.padding : size;
    }
    archive_finish(&a);
    char *ours = text_finish(&repacked);
    bool same = a.count > 0 && repacked.length == size && memcmp(ours, bytes, size) == 0;
    free(ours);
    free(bytes);
    return same;
}
