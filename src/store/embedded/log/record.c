#include "store/embedded/log/record.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/packed.h"

enum {
    CHECKSUM_SIZE = 8,
    LENGTH_SIZE = 4,
    CHANGE_OVERHEAD = 2 * LENGTH_SIZE + 1,
};

static guint64 checksum_of(ClnBytes record)
{
    return XXH3_64bits(record.data + CHECKSUM_SIZE, record.len - CHECKSUM_SIZE);
}

/* Encoding */

gsize cln_log_record_size(ClnChanges changes)
{
    gsize size = CLN_LOG_HEADER_SIZE;
    for (gsize i = 0; i < changes.count; i++)
        size += CHANGE_OVERHEAD + changes.all[i].key.len + changes.all[i].value.len;
    return size;
}

static guint8 *put_bytes(guint8 *at, ClnBytes bytes)
{
    cln_put_be(at, bytes.len, LENGTH_SIZE);
    if (bytes.len)
        memcpy(at + LENGTH_SIZE, bytes.data, bytes.len);
    return at + LENGTH_SIZE + bytes.len;
}

void cln_log_record_encode(ClnLogHeader header, ClnChanges changes, guint8 *out)
{
    cln_put_be(out + 8, header.size, 8);
    cln_put_be(out + 16, header.sequence, 8);
    cln_put_be(out + 24, (guint64)header.time, 8);
    guint8 *at = out + CLN_LOG_HEADER_SIZE;
    for (gsize i = 0; i < changes.count; i++) {
        at = put_bytes(at, changes.all[i].key);
        *at = (guint8)changes.all[i].kind;
        at = put_bytes(at + 1, changes.all[i].value);
    }
    cln_put_be(out, checksum_of(cln_bytes(out, header.size)), CHECKSUM_SIZE);
}

/* Decoding */

ClnLogHeader cln_log_record_header(const guint8 *record)
{
    return (ClnLogHeader){cln_load_be(record + 8, 8), cln_load_be(record + 16, 8),
                          (gint64)cln_load_be(record + 24, 8)};
}

ClnCommitMark cln_log_record_mark(const guint8 *record)
{
    ClnLogHeader header = cln_log_record_header(record);
    return (ClnCommitMark){header.sequence, cln_load_be(record, CHECKSUM_SIZE), header.time};
}

gboolean cln_log_record_check_parts(guint64 checksum, guint64 size,
                                    ClnBytes (*read)(gpointer data, guint64 offset), gpointer data)
{
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_64bits_reset(&hash);
    for (guint64 offset = CHECKSUM_SIZE; offset < size;) {
        ClnBytes part = read(data, offset);
        if (!part.len)
            return FALSE;
        XXH3_64bits_update(&hash, part.data, MIN(part.len, size - offset));
        offset += part.len;
    }
    return XXH3_64bits_digest(&hash) == checksum;
}

static gboolean skip_valid_change(ClnUnpacker *in)
{
    ClnBytes key = cln_unpack_bytes(in, cln_unpack_be(in, LENGTH_SIZE));
    guint64 kind = cln_unpack_be(in, 1);
    ClnBytes value = cln_unpack_bytes(in, cln_unpack_be(in, LENGTH_SIZE));
    if (in->overrun || !key.len || key.data[0] >= CLN_CF_COUNT)
        return FALSE;
    return kind == CLN_CHANGE_PUT || kind == CLN_CHANGE_DELETE ||
           (kind == CLN_CHANGE_MERGE && key.data[0] == CLN_CF_HEADERS) ||
           (kind == CLN_CHANGE_DELETE_RANGE && value.len && value.data[0] == key.data[0]);
}

gboolean cln_log_record_is_valid(ClnBytes record)
{
    if (record.len < CLN_LOG_HEADER_SIZE || cln_log_record_header(record.data).size != record.len ||
        cln_load_be(record.data, CHECKSUM_SIZE) != checksum_of(record))
        return FALSE;
    for (ClnUnpacker in = {cln_bytes_after(record, CLN_LOG_HEADER_SIZE)}; in.rest.len;) {
        if (!skip_valid_change(&in))
            return FALSE;
    }
    return TRUE;
}

static ClnBytes bytes_at(const guint8 *at)
{
    return cln_bytes(at + LENGTH_SIZE, cln_load_be(at, LENGTH_SIZE));
}

ClnChange cln_log_change_of(ClnBytes key)
{
    return (ClnChange){key, key.data[key.len], bytes_at(key.data + key.len + 1)};
}

gboolean cln_log_record_next(ClnBytes record, gsize *offset, ClnChange *change)
{
    if (CLN_LOG_HEADER_SIZE + *offset == record.len)
        return FALSE;
    *change = cln_log_change_of(bytes_at(record.data + CLN_LOG_HEADER_SIZE + *offset));
    *offset += CHANGE_OVERHEAD + change->key.len + change->value.len;
    return TRUE;
}
