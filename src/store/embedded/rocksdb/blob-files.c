/* Finds the blob files that are damaged. RocksDB notices such damage as it reads a value, but its
 * error does not name the file. So this checks the files itself, in the layout of RocksDB's
 * db/blob/blob_log_format.h: a header, records with two checksums each, and a footer with one. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

enum {
    FILE_HEADER_SIZE = 30,
    /* A record's header is the sizes of its key and its value (8 each), an expiry (8), their
     * checksum (4), and that of the key and the value (4). */
    RECORD_HEADER_SIZE = 32,
    RECORD_FIELDS_SIZE = 24,
    FOOTER_SIZE = 32, /* the last bytes are the checksum of the others */
    CHECKSUM_SIZE = 4,
};

#define FILE_START "\x37\x8f\x24\0\1\0\0\0" /* the magic number, and the version */

typedef struct {
    ClnVerifyProgressFunc progress;
    gpointer data;
    guint32 crc_table[256];
    FILE *file;
    guint64 left;    /* of the file */
    ClnBuffer bytes; /* the last that were read */
    GError *failure; /* of the system, or of @progress */
} BlobCheck;

/* The checksum is CRC-32C, which RocksDB stores rotated and offset. */

static void fill_crc_table(guint32 *table)
{
    for (guint32 byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0x82f63b78 : 0);
    }
}

static guint32 checksum_of_first(const BlobCheck *check, gsize size)
{
    guint32 crc = G_MAXUINT32;
    for (gsize i = 0; i < size; i++)
        crc = check->crc_table[(crc ^ check->bytes.data[i]) & 0xff] ^ crc >> 8;
    crc = ~crc;
    return (crc >> 15 | crc << 17) + 0xa282ead8;
}

/* Whether the first @size bytes are followed by their checksum. */
static gboolean has_checksum_after(const BlobCheck *check, gsize size)
{
    return checksum_of_first(check, size) == cln_load_le(check->bytes.data + size, CHECKSUM_SIZE);
}

/* A file */

static gboolean read_next(BlobCheck *check, guint64 size)
{
    if (size > check->left || !cln_buffer_try_reserve(&check->bytes, size))
        return FALSE;
    check->left -= size;
    return fread(check->bytes.data, 1, size, check->file) == size;
}

static gboolean is_record_sound(BlobCheck *check)
{
    if (!read_next(check, RECORD_HEADER_SIZE) || !has_checksum_after(check, RECORD_FIELDS_SIZE))
        return FALSE;
    const guint8 *header = check->bytes.data;
    guint64 size = cln_load_le(header, 8) + cln_load_le(header + 8, 8);
    guint64 checksum = cln_load_le(header + RECORD_FIELDS_SIZE + CHECKSUM_SIZE, CHECKSUM_SIZE);
    return read_next(check, size) && checksum_of_first(check, size) == checksum &&
           (!check->progress || check->progress(check->data, size, &check->failure));
}

static gboolean are_contents_sound(BlobCheck *check)
{
    gboolean is_sound = read_next(check, FILE_HEADER_SIZE) &&
                        !memcmp(check->bytes.data, FILE_START, sizeof FILE_START - 1);
    while (is_sound && check->left > FOOTER_SIZE)
        is_sound = is_record_sound(check);
    return is_sound && read_next(check, FOOTER_SIZE) &&
           has_checksum_after(check, FOOTER_SIZE - CHECKSUM_SIZE);
}

/* A missing file passes: either compaction has just deleted it, or RocksDB's error names it. */
static gboolean is_damaged(BlobCheck *check, const char *path)
{
    struct stat file;
    check->file = stat(path, &file) ? NULL : fopen(path, "re");
    if (!check->file)
        return errno != ENOENT && cln_files_fail(&check->failure, "read", path);
    check->left = (guint64)file.st_size;
    gboolean is_sound = are_contents_sound(check);
    if (ferror(check->file))
        cln_files_fail(&check->failure, "read", path);
    fclose(check->file);
    return !is_sound;
}

/* All files. The folder may also have some that are still being written, so RocksDB is asked. */

gboolean cln_db_verify_blob_files(ClnDb *db, ClnVerifyProgressFunc progress, gpointer data,
                                  GError **error)
{
    static const char label[] = "blob_file_number: ";
    BlobCheck check = {progress, data};
    fill_crc_table(check.crc_table);
    g_autoptr(GString) damaged = g_string_new(NULL);
    char *files = rocksdb_property_value_cf(db->rocks, db->cfs[CLN_CF_VALUES], "rocksdb.sstables");
    for (const char *at = files; at && !check.failure && (at = strstr(at, label));) {
        at += sizeof label - 1;
        g_autofree char *path = g_strdup_printf("%s/%06" G_GUINT64_FORMAT ".blob", db->folder->data,
                                                g_ascii_strtoull(at, NULL, 10));
        if (is_damaged(&check, path))
            g_string_append_printf(damaged, "%s%s is damaged", damaged->len ? ", " : "", path);
    }
    rocksdb_free(files);
    cln_buffer_clear(&check.bytes);
    if (!check.failure)
        return !damaged->len ||
               cln_fail(error, CLN_ERROR_DAMAGED, "could not read: %s", damaged->str);
    g_propagate_error(error, check.failure);
    return FALSE;
}
