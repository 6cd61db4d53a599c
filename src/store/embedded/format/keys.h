/* keys.h: the layout of RocksDB keys, and intervals of them. ../FORMAT.md is the reference.
 *
 * "CF" always means one of RocksDB's column families, and "family" one of the user's. In memory, a
 * key starts with a byte that names its CF. That byte is not stored.
 * Ownership: results borrow the buffer or the arena that is passed in. Threads: any. */
#pragma once

#include "base/arena.h"
#include "model/names.h"
#include "model/partitioner.h"

typedef enum {
    CLN_CF_META, /* these numbers are stored, in the records of CLN_META_GARBAGE */
    CLN_CF_HEADERS,
    CLN_CF_PAGES,
    CLN_CF_TOMBSTONES,
    CLN_CF_INDEX,
    CLN_CF_VALUES,
    CLN_CF_COUNT,
} ClnCf;

/* The second byte of a key in CLN_CF_META. The last four are maintenance tasks. */
typedef enum {
    CLN_META_CATALOG = 'c',
    CLN_META_KEYSPACE = 'k', /* + its name */
    CLN_META_FAMILY = 'f',   /* + family id */
    CLN_META_DROP = 'd',     /* + the drop's number, and for each of its families that id */
    CLN_META_EPOCH = 'e',
    CLN_META_STORE_ID = 'i',
    CLN_META_LARGEST_ROWS = 'w',
    CLN_META_FLUSHED = 'l', /* the last commit that is in the data files */
    CLN_META_NEEDS_SCRUB = 'u',
    CLN_META_UPGRADE = 'm',         /* how far the upgrade to this format came */
    CLN_META_EXPIRED_RUN = 'x',     /* + page group + a path in the run */
    CLN_META_GARBAGE = 'g',         /* + when it falls due + any number */
    CLN_META_TIMESTAMP_BOUND = 't', /* + the last byte of a family id */
    CLN_META_INDEX_BUILD = 'b',     /* + index id */
    CLN_META_PURGE = 'p',           /* + family id + a serial: a dropped column */
    CLN_META_RECLAIM = 'r',         /* + id: a dropped family or index */
    CLN_META_DEFERRED_DELETE = 's', /* + family id + row id */
} ClnMeta;

enum {
    CLN_ID_SIZE = 4,
    /* Page groups and large values get serial numbers, which are never reused. A serial is the
     * epoch in which it was taken, followed by a counter of this width. */
    CLN_SERIAL_COUNTER_BITS = 40,
};

typedef struct {
    ClnBytes key, value;
} ClnRecord;

/* The half-open interval [@from, @to) of keys or paths. An absent @to means no upper bound. */
typedef struct {
    ClnBytes from, to;
} ClnInterval;

#define CLN_UNBOUNDED ((ClnInterval){CLN_EMPTY, CLN_ABSENT})

/* Whether @bytes < @to, where an absent @to is after everything. */
static inline gboolean cln_precedes(ClnBytes bytes, ClnBytes to)
{
    return !to.data || cln_bytes_compare(bytes, to) < 0;
}

/* Whether @a < @b, where both are upper bounds, and so may be absent. */
static inline gboolean cln_ends_before(ClnBytes a, ClnBytes b)
{
    return a.data && cln_precedes(a, b);
}

static inline gboolean cln_interval_contains(ClnInterval interval, ClnBytes bytes)
{
    return cln_bytes_compare(interval.from, bytes) <= 0 && cln_precedes(bytes, interval.to);
}

static inline gboolean cln_interval_includes(ClnInterval outer, ClnInterval inner)
{
    return cln_bytes_compare(outer.from, inner.from) <= 0 && !cln_ends_before(outer.to, inner.to);
}

/* Sets @out to the least key or path after @bytes, and returns that. */
static inline ClnBytes cln_successor(ClnBuffer *out, ClnBytes bytes)
{
    cln_buffer_set(out, bytes);
    cln_buffer_append_byte(out, 0);
    return cln_buffer_bytes(out);
}

/* A row of a family. Its id encodes its token and its key. Ids sort in token order, and none is a
 * prefix of another. */
typedef struct {
    const ClnFamily *family;
    ClnBytes id;
} ClnRow;

/* Each replaces the contents of @key, and returns them. The caller may append more. */
ClnBytes cln_key_of_cf(ClnBuffer *key, ClnCf cf);
ClnBytes cln_key_start(ClnBuffer *key, ClnCf cf, guint32 id);
ClnBytes cln_key_of_row(ClnBuffer *key, ClnCf cf, const ClnRow *row);
ClnBytes cln_key_of_tombstones(ClnBuffer *key, const ClnRow *row);
ClnBytes cln_key_of_meta(ClnBuffer *key, ClnMeta kind);
ClnBytes cln_key_of_task(ClnBuffer *key, ClnMeta kind, guint32 id);
ClnBytes cln_key_of_deferred_delete(ClnBuffer *key, const ClnRow *row);
ClnBytes cln_key_of_timestamp_bound(ClnBuffer *key, guint8 which);
ClnBytes cln_key_of_page(ClnBuffer *key, const ClnFamily *family, guint64 page_group,
                         ClnBytes last);

/* All keys in @cf of the family or index @id. The result lives in @arena. */
ClnInterval cln_keys_of_id(ClnCf cf, guint32 id, ClnArena *arena);

/* The keys of a family's large values sort by expiry, so the expired ones are one interval. */
typedef struct {
    guint32 family_id;
    gint64 expires;
    guint64 id;
    guint chunk;
} ClnValueKey;

ClnBytes cln_key_of_value(ClnBuffer *key, ClnValueKey value);
ClnValueKey cln_value_key_decode(ClnBytes key);

/* The id in a key that starts with one from cln_key_of_task. */
static inline guint32 cln_task_key_id(ClnBytes key)
{
    return (guint32)cln_load_be(key.data + 2, CLN_ID_SIZE);
}

/* The family or index id in a key of any CF but CLN_CF_META. */
static inline guint32 cln_key_id(ClnBytes key)
{
    return (guint32)cln_load_be(key.data + 1, CLN_ID_SIZE);
}

/* The two parts of a page's key after the family id: its page group, and its upper bound. */
guint64 cln_page_key_group(ClnBytes key);
ClnBytes cln_page_key_path(ClnBytes key);

/* Appends the prefix that the ids of all rows with @token share. */
void cln_row_id_append_token(const ClnPartitioner *partitioner, ClnBytes token, ClnBuffer *out);
void cln_row_id_append(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out);
/* The size of the row id that @bytes begins with. */
gsize cln_row_id_size(const ClnPartitioner *partitioner, ClnBytes bytes);
/* These convert between a row key and its id. Each sets @out to the result, and returns that. */
ClnBytes cln_row_id_of_key(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out);
ClnBytes cln_row_id_to_key(const ClnPartitioner *partitioner, ClnBytes id, ClnBuffer *out);

/* Appends the path of @name in @parent. A path places a cell in its row: it is the super column's
 * sort key, if any, then the column's. An empty @name gives the prefix of all paths in @parent. */
void cln_path_append(const ClnParent *parent, ClnBytes name, ClnBuffer *out);

/* The interval of the paths of @names in @parent. The result lives in @arena. */
ClnInterval cln_interval_of_names(const ClnParent *parent, ClnRange names, ClnBuffer *scratch,
                                  ClnArena *arena);

static inline ClnInterval cln_interval_intersect(ClnInterval interval, ClnInterval window)
{
    return (ClnInterval){cln_bytes_compare(interval.from, window.from) < 0 ? window.from
                                                                           : interval.from,
                         cln_ends_before(window.to, interval.to) ? window.to : interval.to};
}

/* Whether @interval contains exactly one path, so that @to is the successor of @from. */
gboolean cln_interval_is_point(ClnInterval interval);
