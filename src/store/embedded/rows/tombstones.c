#include "store/embedded/rows/tombstones.h"

#include "base/packed.h"
#include "store/embedded/rows/garbage.h"

/* The byte after the row id in a tombstone's key. The range tombstones of a row never overlap, and
 * each is keyed by its end, so one seek finds the one that covers a path. */
enum {
    POINT = 1,      /* + the path */
    RANGE = 2,      /* + the end of the range */
    OPEN_RANGE = 3, /* has no end */
};

/* A range that replaces others has their deleted keys inside it, and RocksDB steps over each of
 * those in a seek. A row that is trimmed after every insert would get slower and slower. So such a
 * range also gets a forwarding record, just after its start, which holds the range's end. That is
 * only a hint: it counts if the range at that end still has the same start. */
enum {
    FORWARDING = 0, /* the first byte of its value */
};

typedef struct {
    gint64 deleted_at;
    gint64 timestamp;
    ClnInterval paths; /* not set in a decoded point tombstone */
    gboolean is_forwarded;
} Tombstone;

void cln_tombstones_open(ClnRowTombstones *stored, ClnTxn *txn, ClnRow row)
{
    stored->txn = txn;
    stored->row = row;
    stored->prefix_len = 0;
    stored->gap.from = CLN_ABSENT;
}

void cln_tombstones_clear(ClnRowTombstones *stored)
{
    cln_buffer_clear(&stored->key);
    cln_buffer_clear(&stored->value);
    cln_buffer_clear(&stored->found_end);
    cln_buffer_clear(&stored->found_value);
}

static ClnBytes key_of(ClnRowTombstones *stored, guint8 kind, ClnBytes path)
{
    if (!stored->prefix_len)
        stored->prefix_len = cln_key_of_tombstones(&stored->key, &stored->row).len;
    stored->key.len = stored->prefix_len;
    cln_buffer_append_byte(&stored->key, path.data ? kind : OPEN_RANGE);
    if (path.data)
        cln_buffer_append(&stored->key, path);
    return cln_buffer_bytes(&stored->key);
}

static ClnBytes key_of_forwarding(ClnRowTombstones *stored, ClnBytes start)
{
    key_of(stored, RANGE, start);
    cln_buffer_append_byte(&stored->key, 0);
    return cln_buffer_bytes(&stored->key);
}

static gboolean is_forwarding(ClnBytes value)
{
    return value.len && value.data[0] == FORWARDING;
}

/* A forwarding record has the end of its range in place of the start. */
static Tombstone decode(ClnBytes value)
{
    ClnUnpacker in = {cln_bytes_after(value, is_forwarding(value) ? 1 : 0)};
    Tombstone tombstone = {(gint64)cln_unpack_varint(&in)};
    tombstone.timestamp = (gint64)cln_unpack_be(&in, 8);
    tombstone.paths.from = in.rest;
    return tombstone;
}

gint64 cln_tombstone_deleted_at(ClnBytes value)
{
    return decode(value).deleted_at;
}

/* Appends to the value that the caller has begun. */
static void put_value(ClnRowTombstones *stored, ClnBytes key, const Tombstone *tombstone,
                      ClnBytes path)
{
    cln_pack_varint(&stored->value, (guint64)tombstone->deleted_at);
    cln_buffer_append_be(&stored->value, (guint64)tombstone->timestamp, 8);
    cln_buffer_append(&stored->value, path);
    cln_txn_put(stored->txn, key, cln_buffer_bytes(&stored->value));
    cln_garbage_sample(stored->txn, key, tombstone->deleted_at + stored->row.family->gc_grace,
                       key.len + stored->value.len);
}

static void put(ClnRowTombstones *stored, ClnBytes key, const Tombstone *tombstone, ClnBytes from)
{
    stored->value.len = 0;
    put_value(stored, key, tombstone, from);
}

/* Stores @tombstone for the paths from @from to @to, if there are any. The range of a single path
 * has the same key as its forwarding record, and overwrites that. */
static void put_range(ClnRowTombstones *stored, const Tombstone *tombstone, ClnBytes from,
                      ClnBytes to)
{
    if (!cln_ends_before(from, to))
        return;
    if (tombstone->is_forwarded) {
        cln_buffer_set(&stored->value, cln_bytes(&(guint8){FORWARDING}, 1));
        put_value(stored, key_of_forwarding(stored, from), tombstone, to);
    }
    put(stored, key_of(stored, RANGE, to), tombstone, from);
}

static void delete_range(ClnRowTombstones *stored, const Tombstone *tombstone)
{
    if (tombstone->is_forwarded)
        cln_txn_delete(stored->txn, key_of_forwarding(stored, tombstone->paths.from));
    ClnBytes key = key_of(stored, RANGE, tombstone->paths.to);
    cln_txn_delete(stored->txn, key);
    cln_garbage_sample(stored->txn, key, stored->txn->now, key.len + tombstone->paths.from.len);
}

static gboolean find_point(ClnRowTombstones *stored, ClnBytes path, Tombstone *tombstone)
{
    if (!cln_txn_get(stored->txn, key_of(stored, POINT, path), &stored->value))
        return FALSE;
    *tombstone = decode(cln_buffer_bytes(&stored->value));
    return TRUE;
}

/* Loads the range that the forwarding record @found points to, unless that has changed since. */
static gboolean follow(ClnRowTombstones *stored, ClnRecord found, Tombstone *tombstone)
{
    /* No range ends at the empty path, so that stands for "no end". */
    cln_buffer_set(&stored->found_end, decode(found.value).paths.from);
    ClnBytes end = stored->found_end.len ? cln_buffer_bytes(&stored->found_end) : CLN_ABSENT;
    if (!cln_txn_get(stored->txn, key_of(stored, RANGE, end), &stored->found_value) ||
        is_forwarding(cln_buffer_bytes(&stored->found_value)))
        return FALSE;
    *tombstone = decode(cln_buffer_bytes(&stored->found_value));
    tombstone->paths.to = end;
    tombstone->is_forwarded = TRUE;
    return cln_bytes_equal(found.key, key_of_forwarding(stored, tombstone->paths.from));
}

/* Finds the first range tombstone that ends after @path. It lasts until the next such call. */
static gboolean find_range(ClnRowTombstones *stored, ClnBytes path, Tombstone *tombstone)
{
    key_of(stored, RANGE, path);
    for (ClnRecord found; cln_txn_next(stored->txn, &stored->key, stored->prefix_len, &found);) {
        if (!is_forwarding(found.value)) {
            *tombstone = decode(found.value);
            if (found.key.data[stored->prefix_len] == RANGE)
                tombstone->paths.to = cln_bytes_after(found.key, stored->prefix_len + 1);
            return TRUE;
        }
        if (follow(stored, found, tombstone))
            return TRUE;
        cln_buffer_set(&stored->key, found.key);
    }
    return FALSE;
}

static gboolean covers(const ClnRowTombstones *stored, const Tombstone *tombstone, gint64 timestamp)
{
    return timestamp <= tombstone->timestamp &&
           !cln_is_past_grace(tombstone->deleted_at, stored->row.family, stored->txn->now);
}

static void add_point(ClnRowTombstones *stored, const ClnRowHeader *header, Tombstone tombstone)
{
    Tombstone old;
    if (tombstone.timestamp < header->newest_delete &&
        find_point(stored, tombstone.paths.from, &old) && covers(stored, &old, tombstone.timestamp))
        tombstone.timestamp = old.timestamp;
    put(stored, key_of(stored, POINT, tombstone.paths.from), &tombstone, CLN_EMPTY);
}

/* Whether @old does all that @tombstone would. */
static gboolean includes(const Tombstone *old, const Tombstone *tombstone)
{
    return old->timestamp >= tombstone->timestamp && old->deleted_at >= tombstone->deleted_at &&
           cln_interval_includes(old->paths, tombstone->paths);
}

/* Finds the first range tombstone that overlaps @paths, which the caller is about to cover. If
 * there is none, it notes the gap that is left after them. The deletes of a batch come in path
 * order and mostly fall in one gap, so they share a seek. */
static gboolean find_overlap(ClnRowTombstones *stored, ClnInterval paths, Tombstone *tombstone)
{
    ClnInterval *gap = &stored->gap;
    if (!gap->from.data || !cln_interval_includes(*gap, paths)) {
        gboolean is_found = find_range(stored, paths.from, tombstone);
        *gap = (ClnInterval){CLN_ABSENT, CLN_ABSENT};
        if (is_found && cln_precedes(tombstone->paths.from, paths.to))
            return TRUE;
        if (is_found)
            gap->to = cln_txn_copy(stored->txn, tombstone->paths.from);
    }
    gap->from = paths.to;
    return FALSE;
}

/* Splits the existing ranges around the new one. Where they overlap, the higher timestamp stays,
 * with the grace period of the later delete. Range tombstones can outlast their row header, so this
 * looks for them even if the header says that there are none. */
static ClnBytes add_range(ClnRowTombstones *stored, Tombstone tombstone, guint max_ranges)
{
    ClnBytes remaining = tombstone.paths.from, to = tombstone.paths.to;
    Tombstone old;
    for (ClnBytes at = remaining;
         cln_ends_before(at, to) && find_overlap(stored, (ClnInterval){at, to}, &old);) {
        if (includes(&old, &tombstone))
            return to;
        if (!max_ranges--) {
            to = at;
            break;
        }
        /* A seek from inside a range does not see its forwarding record. */
        old.is_forwarded |= cln_precedes(old.paths.from, at);
        at = cln_txn_copy(stored->txn, old.paths.to);
        if (old.timestamp > tombstone.timestamp && covers(stored, &old, tombstone.timestamp)) {
            old.deleted_at = MAX(old.deleted_at, tombstone.deleted_at);
            put_range(stored, &tombstone, remaining, old.paths.from);
            put_range(stored, &old, old.paths.from, old.paths.to);
            remaining = at;
        } else {
            delete_range(stored, &old);
            put_range(stored, &old, old.paths.from, tombstone.paths.from);
            put_range(stored, &old, to, old.paths.to);
            tombstone.is_forwarded |= old.is_forwarded || cln_ends_before(old.paths.to, to);
        }
    }
    put_range(stored, &tombstone, remaining, to);
    return to;
}

void cln_tombstones_summarize(ClnRowHeader *header, gint64 timestamp, gint64 now)
{
    header->newest_delete = header->has_deletes ? MAX(header->newest_delete, timestamp) : timestamp;
    header->deleted_at = MAX(header->deleted_at, now);
    header->has_deletes = TRUE;
}

static gboolean has_tombstones(const ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header)
{
    return header->has_deletes && !cln_is_past_grace(header->deleted_at, row->family, txn->now);
}

ClnBytes cln_tombstones_add(ClnRowTombstones *stored, ClnRowHeader *header, ClnInterval paths,
                            gint64 timestamp, guint max_ranges)
{
    /* Counters need no tombstones: an add is always newer than the deletes before it. */
    if (cln_family_is_counter(stored->row.family) ||
        !has_tombstones(stored->txn, &stored->row, header))
        return paths.to;
    Tombstone tombstone = {header->deleted_at, timestamp, paths};
    if (cln_interval_is_point(paths)) {
        add_point(stored, header, tombstone);
        return paths.to;
    }
    header->has_range_tombstones = TRUE;
    return add_range(stored, tombstone, max_ranges);
}

gboolean cln_tombstones_suppress(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                 ClnBytes path, gint64 timestamp)
{
    if (!has_tombstones(txn, row, header) || timestamp > header->newest_delete)
        return FALSE;
    g_auto(ClnRowTombstones) stored = {txn, *row};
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
    g_auto(ClnRowTombstones) stored = {txn, *row};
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
    g_auto(ClnRowTombstones) stored = {txn, *row};
    ClnRecord found;
    Tombstone tombstone;
    ClnBytes start = key_of(&stored, POINT, low);
    return (cln_txn_seek(txn, CLN_AT_OR_AFTER, start, stored.prefix_len, &found) &&
            !cln_precedes(key_of(&stored, POINT, high), found.key)) ||
           (header->has_range_tombstones && find_range(&stored, low, &tombstone) &&
            !cln_precedes(high, tombstone.paths.from));
}

/* Overlaps */

guint cln_tombstones_count_overlaps(ClnTxn *txn, const ClnRow *row)
{
    g_auto(ClnRowTombstones) stored = {txn, *row};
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
    g_auto(ClnRowTombstones) stored = {txn, *row};
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(Tombstone));
    Tombstone tombstone = {.paths.to = CLN_EMPTY};
    while (tombstone.paths.to.data && find_range(&stored, tombstone.paths.to, &tombstone)) {
        tombstone.paths = (ClnInterval){cln_arena_copy(&txn->arena, tombstone.paths.from),
                                        cln_arena_copy(&txn->arena, tombstone.paths.to)};
        g_array_append_val(ranges, tombstone);
        delete_range(&stored, &tombstone);
    }
    g_array_sort(ranges, compare_ages);
    for (guint i = 0; i < ranges->len; i++)
        add_range(&stored, g_array_index(ranges, Tombstone, i), G_MAXUINT);
}
