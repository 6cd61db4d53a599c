#include "store/embedded/rows/tombstones.h"

#include "base/packed.h"

/* The byte after the row id in a tombstone's key. The range tombstones of a row never overlap, and
 * each is keyed by its end, so one seek finds the one that covers a path. */
enum {
    POINT = 1,      /* + the path */
    RANGE = 2,      /* + the end of the range */
    OPEN_RANGE = 3, /* has no end */
};

typedef struct {
    gint64 deleted_at;
    gint64 timestamp;
    ClnInterval paths; /* not set in a decoded point tombstone */
} Tombstone;

typedef struct {
    ClnTxn *txn;
    const ClnFamily *family;
    ClnBuffer key, value;
    gsize prefix_len; /* the length of the prefix that all their keys share */
} RowTombstones;

static RowTombstones tombstones_of(ClnTxn *txn, const ClnRow *row)
{
    RowTombstones stored = {txn, row->family};
    stored.prefix_len = cln_key_of_row(&stored.key, CLN_CF_TOMBSTONES, row).len;
    return stored;
}

static void tombstones_clear(RowTombstones *stored)
{
    cln_buffer_clear(&stored->key);
    cln_buffer_clear(&stored->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowTombstones, tombstones_clear)

static ClnBytes key_of(RowTombstones *stored, guint8 kind, ClnBytes path)
{
    stored->key.len = stored->prefix_len;
    cln_buffer_append_byte(&stored->key, path.data ? kind : OPEN_RANGE);
    if (path.data)
        cln_buffer_append(&stored->key, path);
    return cln_buffer_bytes(&stored->key);
}

static Tombstone decode(ClnBytes value)
{
    ClnUnpacker in = {value};
    Tombstone tombstone = {(gint64)cln_unpack_varint(&in)};
    tombstone.timestamp = (gint64)cln_unpack_be(&in, 8);
    tombstone.paths.from = in.rest;
    return tombstone;
}

gint64 cln_tombstone_deleted_at(ClnBytes value)
{
    return decode(value).deleted_at;
}

static void put(RowTombstones *stored, ClnBytes key, const Tombstone *tombstone, ClnBytes from)
{
    stored->value.len = 0;
    cln_pack_varint(&stored->value, (guint64)tombstone->deleted_at);
    cln_buffer_append_be(&stored->value, (guint64)tombstone->timestamp, 8);
    cln_buffer_append(&stored->value, from);
    cln_txn_put(stored->txn, key, cln_buffer_bytes(&stored->value));
}

/* Stores @tombstone for the paths from @from to @to, if there are any. */
static void put_range(RowTombstones *stored, const Tombstone *tombstone, ClnBytes from, ClnBytes to)
{
    if (cln_ends_before(from, to))
        put(stored, key_of(stored, RANGE, to), tombstone, from);
}

static gboolean find_point(RowTombstones *stored, ClnBytes path, Tombstone *tombstone)
{
    if (!cln_txn_get(stored->txn, key_of(stored, POINT, path), &stored->value))
        return FALSE;
    *tombstone = decode(cln_buffer_bytes(&stored->value));
    return TRUE;
}

/* Finds the first range tombstone that ends after @path. It lasts until the next seek. */
static gboolean find_range(RowTombstones *stored, ClnBytes path, Tombstone *tombstone)
{
    ClnRecord found;
    if (!cln_txn_seek(stored->txn, CLN_AFTER, key_of(stored, RANGE, path), stored->prefix_len,
                      &found))
        return FALSE;
    *tombstone = decode(found.value);
    if (found.key.data[stored->prefix_len] == RANGE)
        tombstone->paths.to = cln_bytes_after(found.key, stored->prefix_len + 1);
    return TRUE;
}

static gboolean covers(const RowTombstones *stored, const Tombstone *tombstone, gint64 timestamp)
{
    return timestamp <= tombstone->timestamp &&
           !cln_is_past_grace(tombstone->deleted_at, stored->family, stored->txn->now);
}

static void add_point(RowTombstones *stored, const ClnRowHeader *header, Tombstone tombstone)
{
    Tombstone old;
    if (header->has_deletes && tombstone.timestamp < header->newest_delete &&
        find_point(stored, tombstone.paths.from, &old) && covers(stored, &old, tombstone.timestamp))
        tombstone.timestamp = old.timestamp;
    put(stored, key_of(stored, POINT, tombstone.paths.from), &tombstone, CLN_EMPTY);
}

/* Splits the existing ranges around the new one. Where they overlap, the higher timestamp stays,
 * with the grace period of the later delete. Range tombstones can outlast their row header, so this
 * looks for them even if the header says that there are none. */
static void add_range(RowTombstones *stored, Tombstone tombstone)
{
    ClnBytes remaining = tombstone.paths.from, to = tombstone.paths.to;
    Tombstone old;
    for (ClnBytes at = remaining; cln_ends_before(at, to) && find_range(stored, at, &old) &&
                                  cln_precedes(old.paths.from, to);) {
        at = cln_bytes_copy(stored->txn->arena, old.paths.to);
        if (old.timestamp > tombstone.timestamp && covers(stored, &old, tombstone.timestamp)) {
            old.deleted_at = tombstone.deleted_at;
            put_range(stored, &tombstone, remaining, old.paths.from);
            put_range(stored, &old, old.paths.from, old.paths.to);
            remaining = at;
        } else {
            cln_txn_delete(stored->txn, key_of(stored, RANGE, old.paths.to));
            put_range(stored, &old, old.paths.from, tombstone.paths.from);
            put_range(stored, &old, to, old.paths.to);
        }
    }
    put_range(stored, &tombstone, remaining, to);
}

void cln_tombstones_add(ClnTxn *txn, const ClnRow *row, ClnRowHeader *header, ClnInterval paths,
                        gint64 timestamp)
{
    /* Counters need no tombstones: an add is always newer than the deletes before it. */
    if (!cln_family_is_counter(row->family) && row->family->gc_grace) {
        g_auto(RowTombstones) stored = tombstones_of(txn, row);
        gboolean is_point = cln_interval_is_point(paths);
        Tombstone tombstone = {txn->now, timestamp, paths};
        if (is_point)
            add_point(&stored, header, tombstone);
        else
            add_range(&stored, tombstone);
        header->has_range_tombstones |= !is_point;
    }
    header->newest_delete = header->has_deletes ? MAX(header->newest_delete, timestamp) : timestamp;
    header->deleted_at = MAX(header->deleted_at, txn->now);
    header->has_deletes = TRUE;
}

static gboolean has_tombstones(const ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header)
{
    return header->has_deletes && !cln_is_past_grace(header->deleted_at, row->family, txn->now);
}

gboolean cln_tombstones_suppress(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                 ClnBytes path, gint64 timestamp)
{
    if (!has_tombstones(txn, row, header) || timestamp > header->newest_delete)
        return FALSE;
    g_auto(RowTombstones) stored = tombstones_of(txn, row);
    Tombstone tombstone;
    return (find_point(&stored, path, &tombstone) && covers(&stored, &tombstone, timestamp)) ||
           (header->has_range_tombstones && find_range(&stored, path, &tombstone) &&
            cln_interval_contains(tombstone.paths, path) && covers(&stored, &tombstone, timestamp));
}

gint64 cln_tombstones_highest(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                              ClnBytes path)
{
    gint64 highest = G_MININT64;
    if (!has_tombstones(txn, row, header))
        return highest;
    g_auto(RowTombstones) stored = tombstones_of(txn, row);
    Tombstone tombstone;
    if (find_point(&stored, path, &tombstone) && covers(&stored, &tombstone, highest))
        highest = tombstone.timestamp;
    if (header->has_range_tombstones && find_range(&stored, path, &tombstone) &&
        cln_interval_contains(tombstone.paths, path) && covers(&stored, &tombstone, highest))
        highest = tombstone.timestamp;
    return highest;
}

gboolean cln_tombstones_exist_between(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                      ClnBytes low, ClnBytes high)
{
    if (!has_tombstones(txn, row, header))
        return FALSE;
    g_auto(RowTombstones) stored = tombstones_of(txn, row);
    ClnRecord found;
    Tombstone tombstone;
    return (cln_txn_seek(txn, CLN_AT_OR_AFTER, key_of(&stored, POINT, low), stored.prefix_len,
                         &found) &&
            !cln_precedes(key_of(&stored, POINT, high), found.key)) ||
           (header->has_range_tombstones && find_range(&stored, low, &tombstone) &&
            !cln_precedes(high, tombstone.paths.from));
}

/* Overlaps */

guint cln_tombstones_count_overlaps(ClnTxn *txn, const ClnRow *row)
{
    g_auto(RowTombstones) stored = tombstones_of(txn, row);
    g_auto(ClnBuffer) end = {0}; /* of the previous range */
    guint overlaps = 0;
    for (Tombstone tombstone; find_range(&stored, cln_buffer_bytes(&end), &tombstone);) {
        overlaps += cln_precedes(tombstone.paths.from, cln_buffer_bytes(&end));
        if (!tombstone.paths.to.data)
            break;
        cln_buffer_set(&end, tombstone.paths.to);
    }
    return overlaps;
}

static int compare_ages(const void *left, const void *right)
{
    const Tombstone *a = left, *b = right;
    return (a->deleted_at > b->deleted_at) - (a->deleted_at < b->deleted_at);
}

/* Deletes all range tombstones, and adds them again in the order in which they arrived. */
void cln_tombstones_rewrite_ranges(ClnTxn *txn, const ClnRow *row)
{
    g_auto(RowTombstones) stored = tombstones_of(txn, row);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(Tombstone));
    Tombstone tombstone = {.paths.to = CLN_EMPTY};
    while (tombstone.paths.to.data && find_range(&stored, tombstone.paths.to, &tombstone)) {
        tombstone.paths = (ClnInterval){cln_bytes_copy(txn->arena, tombstone.paths.from),
                                        cln_bytes_copy(txn->arena, tombstone.paths.to)};
        g_array_append_val(ranges, tombstone);
        cln_txn_delete(txn, key_of(&stored, RANGE, tombstone.paths.to));
    }
    g_array_sort(ranges, compare_ages);
    for (guint i = 0; i < ranges->len; i++)
        add_range(&stored, g_array_index(ranges, Tombstone, i));
}
