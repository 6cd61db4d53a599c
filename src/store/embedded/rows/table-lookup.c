/* Each index alone names every row that matches, and the caller of the scan tests each row. So the
 * indexes can take turns, each going on from where the last one stopped, and the one with the
 * fewest entries bounds the number of turns. A join that changed indexes at every row would be
 * slower for two common values, because each change costs a new RocksDB iterator. */
#include "store/embedded/rows/table-lookup.h"

#include "base/ordered.h"
#include "model/table.h"
#include "store/embedded/rows/index.h"

enum {
    STEPS_PER_TURN = 16,
};

typedef struct {
    const ClnPartitioner *partitioner;
    ClnSlicer *slicer;
    ClnBytes end;         /* of the row ids */
    ClnBuffer resumed_id; /* the id of the partition in which the slice resumes */

    /* Where the next seek starts: a row id and a path. Between steps it is never inside a CQL row,
     * since the entries of two indexes for one row have different paths. */
    ClnBuffer position;
    ClnBuffer id;       /* of the partition of the last entry */
    gboolean is_open;   /* the slicer has begun that partition */
    gboolean is_wanted; /* the sink wants more */
    ClnBuffer key, scratch;
} TableLookup;

static void lookup_clear(TableLookup *lookup)
{
    cln_buffer_clear(&lookup->resumed_id);
    cln_buffer_clear(&lookup->position);
    cln_buffer_clear(&lookup->id);
    cln_buffer_clear(&lookup->key);
    cln_buffer_clear(&lookup->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableLookup, lookup_clear)

/* Whether the source's value belongs to a whole partition, and not to one CQL row. */
static gboolean names_partitions(const ClnScanSource *source)
{
    return source->column->kind == CLN_COLUMN_PARTITION ||
           source->column->kind == CLN_COLUMN_STATIC;
}

/* Positions */

static void move_to(TableLookup *lookup, ClnBytes path)
{
    cln_buffer_set(&lookup->position, cln_buffer_bytes(&lookup->id));
    cln_buffer_append(&lookup->position, path);
}

static void leave_partition(TableLookup *lookup)
{
    move_to(lookup, CLN_EMPTY);
    cln_prefix_successor(&lookup->position);
}

/* The paths of the current partition that an earlier page has not returned. */
static ClnInterval unread_paths(const TableLookup *lookup)
{
    return cln_bytes_equal(cln_buffer_bytes(&lookup->id), cln_buffer_bytes(&lookup->resumed_id))
               ? lookup->slicer->resumed
               : CLN_UNBOUNDED;
}

typedef struct {
    ClnBytes path;
    gboolean is_expired;
} FoundEntry;

/* Finds the entry of @source that is nearest to @from, and makes its partition the current one. */
static gboolean seek_entry(TableLookup *lookup, const ClnScanSource *source, ClnSeek how,
                           const ClnBuffer *from, FoundEntry *entry)
{
    ClnTxn *txn = lookup->slicer->cursor.txn;
    ClnRecord found;
    cln_buffer_set(&lookup->key, source->prefix);
    cln_buffer_append(&lookup->key, cln_buffer_bytes(from));
    if (!cln_txn_seek(txn, how, cln_buffer_bytes(&lookup->key), source->prefix.len, &found))
        return FALSE;
    ClnBytes rest = cln_bytes_after(found.key, source->prefix.len);
    ClnBytes id = cln_bytes(rest.data, cln_row_id_size(lookup->partitioner, rest));
    *entry = (FoundEntry){cln_bytes_after(rest, id.len),
                          cln_index_entry_expires(found.value) <= txn->now};
    if (cln_bytes_equal(id, cln_buffer_bytes(&lookup->id)))
        return TRUE;
    cln_buffer_set(&lookup->id, id);
    lookup->is_open = FALSE;
    move_to(lookup, CLN_EMPTY);
    return cln_precedes(id, lookup->end);
}

/* Steps. Each returns FALSE at the end of the lookup. */

/* Slices the @paths of the current partition, and moves past them. */
static gboolean take(TableLookup *lookup, ClnInterval paths)
{
    ClnSlicer *slicer = lookup->slicer;
    if (!lookup->is_open) {
        ClnBytes id = cln_buffer_bytes(&lookup->id);
        cln_cursor_open(&slicer->cursor, id);
        lookup->is_open = TRUE;
        lookup->is_wanted =
            cln_slicer_begin(slicer, cln_row_id_to_key(lookup->partitioner, id, &lookup->key));
    }
    lookup->is_wanted = lookup->is_wanted && cln_slicer_take(slicer, paths);
    if (paths.to.data && !cln_slicer_is_row_done(slicer))
        move_to(lookup, paths.to);
    else
        leave_partition(lookup);
    return lookup->is_wanted;
}

/* The paths that the entry with @path names. The result lasts until the next seek. */
static ClnInterval paths_named(TableLookup *lookup, const ClnScanSource *source, ClnBytes path)
{
    if (names_partitions(source))
        return CLN_UNBOUNDED;
    ClnBytes row = cln_table_split_key(lookup->slicer->cursor.family->comparator, path).row;
    cln_buffer_set(&lookup->scratch, row);
    cln_prefix_successor(&lookup->scratch);
    return (ClnInterval){row, cln_buffer_bytes(&lookup->scratch)};
}

/* Moves to the next path that the slice selects, if it selects none of the CQL @row. */
static gboolean skip_unselected(TableLookup *lookup, ClnInterval row)
{
    ClnInterval rest = cln_interval_intersect((ClnInterval){row.from}, unread_paths(lookup));
    ClnBytes next = cln_slicer_first_path(lookup->slicer, rest);
    if (!next.data)
        leave_partition(lookup);
    else if (cln_precedes(next, row.to))
        return FALSE;
    else
        move_to(lookup, next);
    return TRUE;
}

/* Takes or skips what the next live entry of @source names. */
static gboolean step(TableLookup *lookup, ClnScanSource *source)
{
    FoundEntry entry;
    for (ClnSeek how = CLN_AT_OR_AFTER; seek_entry(lookup, source, how, &lookup->position, &entry);
         how = CLN_AFTER) {
        ClnInterval paths = paths_named(lookup, source, entry.path);
        if (!names_partitions(source) && skip_unselected(lookup, paths))
            return TRUE;
        if (!entry.is_expired)
            return take(lookup, cln_interval_intersect(paths, unread_paths(lookup)));
        source->expired++;
        move_to(lookup, entry.path);
    }
    return FALSE;
}

/* Moves on to the next partition that @source names, unless it names the current one. */
static gboolean skip_partitions(TableLookup *lookup, const ClnScanSource *source)
{
    return seek_entry(lookup, source, CLN_AT_OR_AFTER, &lookup->id, &(FoundEntry){0});
}

gboolean cln_table_lookup(const ClnScan *scan, GArray *sources, ClnInterval ids, ClnSlicer *slicer)
{
    g_auto(TableLookup) lookup = {scan->schema->partitioner, slicer, ids.to, .is_wanted = TRUE};
    if (scan->start.key.len)
        cln_row_id_of_key(lookup.partitioner, scan->start.key, &lookup.resumed_id);
    cln_buffer_set(&lookup.position, ids.from);

    /* If any index names CQL rows, the others only skip partitions: one partition may be huge. */
    ClnScanSource *all = (ClnScanSource *)sources->data;
    guint turn = 0;
    while (turn + 1 < sources->len && names_partitions(&all[turn]))
        turn++;
    ClnScanSource *source = &all[turn];
    for (guint steps = 1; step(&lookup, source); steps++) {
        if (steps % STEPS_PER_TURN)
            continue;
        turn = (turn + 1) % sources->len;
        if (names_partitions(source) || !names_partitions(&all[turn]))
            source = &all[turn];
        else if (!skip_partitions(&lookup, &all[turn]))
            break;
    }
    return lookup.is_wanted;
}
