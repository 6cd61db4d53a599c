/* keys.h: where each thing is stored. README.md has the layout.
 * A key's first byte names its space, which is one of RocksDB's column families. */
#pragma once

#include "model/names.h"
#include "model/partitioner.h"

typedef enum {
    CLN_CF_META,
    CLN_CF_HEADERS,
    CLN_CF_PAGES,
    CLN_CF_TOMBSTONES,
    CLN_CF_INDEX,
    CLN_CF_COUNT,
} ClnCf;

/* The second byte of a key in CLN_CF_META. */
typedef enum {
    CLN_META_CATALOG = 'c',
    CLN_META_EPOCH = 'e',
    CLN_META_SCRUBBED = 'v', /* the last run whose data is known to need no scrub */
    CLN_META_TIMESTAMP_BOUND =
        't',                    /* + the last byte of a family id: no timestamp there is higher */
    CLN_META_INDEX_BUILD = 'b', /* + index id: the row at which building goes on */
    CLN_META_PURGE = 'p',       /* + family id + a serial: has cells of a dropped column */
    CLN_META_RECLAIM = 'r',     /* + id + space: dropped, and not yet deleted and compacted */
    CLN_META_DEFERRED_DELETE = 's', /* + family id + row: has deletes to finish */
} ClnMeta;

enum {
    CLN_ID_SIZE = 4,
};

typedef struct {
    ClnBytes key, value;
} ClnRecord;

/* Keys or paths from @from up to, but without, @to. An absent @to is open. */
typedef struct {
    ClnBytes from, to;
} ClnInterval;

#define CLN_UNBOUNDED ((ClnInterval){CLN_EMPTY, CLN_ABSENT})

/* Whether @bytes comes before the end @to of a span. */
static inline gboolean cln_precedes(ClnBytes bytes, ClnBytes to)
{
    return !to.data || cln_bytes_compare(bytes, to) < 0;
}

/* Whether the end @a of a span comes before the end @b. */
static inline gboolean cln_ends_before(ClnBytes a, ClnBytes b)
{
    return a.data && cln_precedes(a, b);
}

static inline gboolean cln_interval_contains(ClnInterval interval, ClnBytes bytes)
{
    return cln_bytes_compare(interval.from, bytes) <= 0 && cln_precedes(bytes, interval.to);
}

/* Sets @out to the least key or path after @bytes, and returns that. */
static inline ClnBytes cln_successor(ClnBuffer *out, ClnBytes bytes)
{
    cln_buffer_set(out, bytes);
    cln_buffer_append_byte(out, 0);
    return cln_buffer_bytes(out);
}

/* A row of a family. @id is its token and its key, in a form that sorts and ends by itself. */
typedef struct {
    const ClnFamily *family;
    ClnBytes id;
} ClnRow;

/* Each empties @key, starts it and returns it as it then is. */
ClnBytes cln_key_start(ClnBuffer *key, ClnCf cf, guint32 id);
ClnBytes cln_key_of_row(ClnBuffer *key, ClnCf cf, const ClnRow *row);
ClnBytes cln_key_of_meta(ClnBuffer *key, ClnMeta kind);
ClnBytes cln_key_of_deferred_delete(ClnBuffer *key, const ClnRow *row);
ClnBytes cln_key_of_index_build(ClnBuffer *key, guint32 index_id);
ClnBytes cln_key_of_purges(ClnBuffer *key, const ClnFamily *family);
ClnBytes cln_key_of_timestamp_bound(ClnBuffer *key, guint8 which);
ClnBytes cln_key_of_page(ClnBuffer *key, const ClnFamily *family, guint64 page_group,
                         ClnBytes last);

/* The chain that a page's key holds, and the path that it ends in. */
guint64 cln_page_key_group(ClnBytes key);
ClnBytes cln_page_key_path(ClnBytes key);

/* Appends what the ids of all rows with @token begin with. */
void cln_row_id_append_token(const ClnPartitioner *partitioner, ClnBytes token, ClnBuffer *out);
void cln_row_id_append(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out);
/* The size of the row id that @bytes begins with. */
gsize cln_row_id_size(const ClnPartitioner *partitioner, ClnBytes bytes);
/* These convert between a row key and its id. Each sets @out to the result, and returns that. */
ClnBytes cln_row_id_of_key(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out);
ClnBytes cln_row_id_to_key(const ClnPartitioner *partitioner, ClnBytes id, ClnBuffer *out);

/* A path places a cell in its row: the super column's sort key, if any, then the column's. */
void cln_path_append(const ClnParent *parent, ClnBytes name, ClnBuffer *out);

/* The paths of @names in @parent. The result lives in @arena. */
ClnInterval cln_interval_of_names(const ClnParent *parent, ClnRange names, ClnBuffer *scratch,
                                  GStringChunk *arena);

static inline ClnInterval cln_interval_intersect(ClnInterval interval, ClnInterval window)
{
    return (ClnInterval){cln_bytes_compare(interval.from, window.from) < 0 ? window.from
                                                                           : interval.from,
                         cln_ends_before(window.to, interval.to) ? window.to : interval.to};
}

/* Whether @interval holds one path and no other. */
gboolean cln_interval_is_point(ClnInterval interval);
