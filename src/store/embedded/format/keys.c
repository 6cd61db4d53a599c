#include "store/embedded/format/keys.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/ordered.h"
#include "base/packed.h"

enum {
    PAGE_GROUP_SIZE = 8,
    /* Each of a row's tombstones repeats its id, so the rest of a longer one is hashed. */
    MAX_TOMBSTONE_ID_SIZE = 96,
};

ClnBytes cln_key_of_cf(ClnBuffer *key, ClnCf cf)
{
    key->len = 0;
    cln_buffer_append_byte(key, cf);
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_start(ClnBuffer *key, ClnCf cf, guint32 id)
{
    key->len = 0;
    cln_buffer_append_be(key, (guint64)cf << 32 | id, 1 + CLN_ID_SIZE);
    return cln_buffer_bytes(key);
}

ClnInterval cln_keys_of_id(ClnCf cf, guint32 id, ClnArena *arena)
{
    g_auto(ClnBuffer) key = {0};
    ClnBytes from = cln_arena_copy(arena, cln_key_start(&key, cf, id));
    return (ClnInterval){from, cln_arena_copy(arena, cln_key_start(&key, cf, id + 1))};
}

ClnBytes cln_key_of_row(ClnBuffer *key, ClnCf cf, const ClnRow *row)
{
    cln_key_start(key, cf, row->family->id);
    cln_buffer_append(key, row->id);
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_of_tombstones(ClnBuffer *key, const ClnRow *row)
{
    cln_key_start(key, CLN_CF_TOMBSTONES, row->family->id);
    cln_buffer_append(key, cln_bytes(row->id.data, MIN(row->id.len, MAX_TOMBSTONE_ID_SIZE)));
    if (row->id.len > MAX_TOMBSTONE_ID_SIZE) {
        XXH128_hash_t hash = XXH3_128bits(row->id.data, row->id.len);
        cln_buffer_append_be(key, hash.high64, 8);
        cln_buffer_append_be(key, hash.low64, 8);
    }
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_of_meta(ClnBuffer *key, ClnMeta kind)
{
    cln_key_of_cf(key, CLN_CF_META);
    cln_buffer_append_byte(key, kind);
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_of_task(ClnBuffer *key, ClnMeta kind, guint32 id)
{
    cln_key_of_meta(key, kind);
    cln_buffer_append_be(key, id, CLN_ID_SIZE);
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_of_deferred_delete(ClnBuffer *key, const ClnRow *row)
{
    cln_key_of_task(key, CLN_META_DEFERRED_DELETE, row->family->id);
    cln_buffer_append(key, row->id);
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_of_timestamp_bound(ClnBuffer *key, guint8 which)
{
    cln_key_of_meta(key, CLN_META_TIMESTAMP_BOUND);
    cln_buffer_append_byte(key, which);
    return cln_buffer_bytes(key);
}

ClnBytes cln_key_of_page(ClnBuffer *key, const ClnFamily *family, guint64 page_group, ClnBytes last)
{
    cln_key_start(key, CLN_CF_PAGES, family->id);
    cln_buffer_append_be(key, page_group, PAGE_GROUP_SIZE);
    cln_buffer_append(key, last);
    return cln_buffer_bytes(key);
}

guint64 cln_page_key_group(ClnBytes key)
{
    return cln_load_be(key.data + 1 + CLN_ID_SIZE, PAGE_GROUP_SIZE);
}

ClnBytes cln_page_key_path(ClnBytes key)
{
    return cln_bytes_after(key, 1 + CLN_ID_SIZE + PAGE_GROUP_SIZE);
}

ClnBytes cln_key_of_value(ClnBuffer *key, ClnValueKey value)
{
    cln_key_start(key, CLN_CF_VALUES, value.family_id);
    cln_buffer_append_be(key, (guint64)value.expires, 8);
    cln_buffer_append_be(key, value.id, 8);
    cln_buffer_append_be(key, value.chunk, 2);
    return cln_buffer_bytes(key);
}

ClnValueKey cln_value_key_decode(ClnBytes key)
{
    ClnUnpacker in = {cln_bytes_after(key, 1)};
    ClnValueKey value = {(guint32)cln_unpack_be(&in, CLN_ID_SIZE)};
    value.expires = (gint64)cln_unpack_be(&in, 8);
    value.id = cln_unpack_be(&in, 8);
    value.chunk = (guint)cln_unpack_be(&in, 2);
    return value;
}

/* Rows */

void cln_row_id_append_token(const ClnPartitioner *partitioner, ClnBytes token, ClnBuffer *out)
{
    if (partitioner->token_size)
        cln_buffer_append(out, token);
    else
        cln_ordered_append(out, token);
}

void cln_row_id_append(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out)
{
    gsize start = out->len;
    partitioner->token_of(key, out);
    if (!partitioner->token_size)
        cln_ordered_encode(out, start);
    if (!partitioner->token_is_key)
        cln_ordered_append(out, key);
}

static gsize read_row_id(const ClnPartitioner *partitioner, ClnBytes id, ClnBuffer *key)
{
    gsize token_size = partitioner->token_size;
    if (!token_size && !partitioner->token_is_key)
        token_size = cln_ordered_read(id, NULL);
    return token_size + cln_ordered_read(cln_bytes_after(id, token_size), key);
}

gsize cln_row_id_size(const ClnPartitioner *partitioner, ClnBytes bytes)
{
    return read_row_id(partitioner, bytes, NULL);
}

ClnBytes cln_row_id_of_key(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out)
{
    out->len = 0;
    cln_row_id_append(partitioner, key, out);
    return cln_buffer_bytes(out);
}

ClnBytes cln_row_id_to_key(const ClnPartitioner *partitioner, ClnBytes id, ClnBuffer *out)
{
    out->len = 0;
    read_row_id(partitioner, id, out);
    return cln_buffer_bytes(out);
}

/* Paths */

static void append_super(const ClnFamily *family, ClnBytes name, ClnBuffer *out)
{
    gsize start = out->len;
    cln_type_append_key(family->comparator, name, out);
    cln_ordered_encode(out, start);
}

void cln_path_append(const ClnParent *parent, ClnBytes name, ClnBuffer *out)
{
    if (parent->super.data)
        append_super(parent->family, parent->super, out);
    if (name.len && cln_parent_holds_supers(parent))
        append_super(parent->family, name, out);
    else if (name.len)
        cln_type_append_key(cln_parent_comparator(parent), name, out);
}

/* Sets @path to the first path that belongs to @name or, with @past, to the first after those. */
static ClnBytes path_at(const ClnParent *parent, ClnBytes name, gboolean past, ClnBuffer *path)
{
    path->len = 0;
    cln_path_append(parent, name, path);
    if (past && name.len && !cln_parent_holds_supers(parent))
        cln_buffer_append_byte(path, 0);
    else if (past)
        cln_prefix_successor(path);
    return cln_buffer_bytes(path);
}

ClnInterval cln_interval_of_names(const ClnParent *parent, ClnRange names, ClnBuffer *scratch,
                                  ClnArena *arena)
{
    ClnInterval interval = CLN_UNBOUNDED;
    gboolean past_high = !names.high.len || !names.skips_high;
    if (path_at(parent, names.low, names.low.len && names.skips_low, scratch).len)
        interval.from = cln_arena_copy(arena, cln_buffer_bytes(scratch));
    if (names.high.len || parent->super.data)
        interval.to = cln_arena_copy(arena, path_at(parent, names.high, past_high, scratch));
    return interval;
}

gboolean cln_interval_is_point(ClnInterval interval)
{
    return interval.to.len == interval.from.len + 1 && interval.to.data[interval.from.len] == 0 &&
           cln_bytes_has_prefix(interval.to, interval.from);
}
