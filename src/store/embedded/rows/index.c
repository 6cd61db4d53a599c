#include "store/embedded/rows/index.h"

#include "base/ordered.h"
#include "base/packed.h"
#include "model/composite.h"
#include "model/table.h"
#include "store/embedded/rows/garbage.h"
#include "store/embedded/rows/large-values.h"

enum {
    VALUE_AT = 1 + CLN_ID_SIZE,
    MAX_VERBATIM_BYTES = 64,
    SHA256_SIZE = 32,
};

/* Keys. An index of a CQL table uses the prefix-free form of a value's sort key, which is the form
 * inside a composite. So it can copy clustering values straight from a cell's path. */

static void append_value(ClnBuffer *key, const ClnFamily *family, const ClnType *type,
                         ClnBytes value)
{
    if (cln_family_is_table(family))
        cln_type_append_prefix_free(type, value, key);
    else
        cln_type_append_key(type, value, key);
}

/* Terminates the value in @key. Only equal values are looked up, so a long one can be hashed. */
static void close_value(ClnBuffer *key)
{
    if (key->len - VALUE_AT > MAX_VERBATIM_BYTES) {
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
        g_checksum_update(checksum, key->data + VALUE_AT, (gssize)(key->len - VALUE_AT));
        g_checksum_get_digest(checksum, key->data + VALUE_AT, &(gsize){SHA256_SIZE});
        key->len = VALUE_AT + SHA256_SIZE;
    }
    cln_ordered_encode(key, VALUE_AT);
}

void cln_index_key_start(ClnBuffer *key, const ClnFamily *family, const ClnFilter *filter)
{
    cln_key_start(key, CLN_CF_INDEX, filter->column->index_id);
    append_value(key, family, filter->type, filter->value);
    close_value(key);
}

/* Entries */

typedef struct {
    ClnTxn *txn;
    const ClnRow *row;
    const ClnColumnDef *column;
    ClnBuffer key, scratch;
} IndexEntry;

static void entry_clear(IndexEntry *entry)
{
    cln_buffer_clear(&entry->key);
    cln_buffer_clear(&entry->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IndexEntry, entry_clear)

static void append_key_component(IndexEntry *entry)
{
    const ClnFamily *family = entry->row->family;
    ClnBytes row_key = cln_row_id_to_key(entry->txn->partitioner, entry->row->id, &entry->scratch);
    ClnComponentReader reader = {family->key_type, row_key};
    ClnComponent component = {.value = CLN_EMPTY};
    while (reader.count <= entry->column->position) {
        if (!cln_composite_next(&reader, &component))
            return;
    }
    append_value(&entry->key, family, component.type, component.value);
}

static gboolean append_cell_value(IndexEntry *entry, const ClnType *type, ClnCell cell)
{
    const ClnFamily *family = entry->row->family;
    if (!cln_large_value_load(entry->txn, family, &cell, &entry->scratch) ||
        cln_type_check(type, cell.value))
        return FALSE;
    append_value(&entry->key, family, type, cell.value);
    return TRUE;
}

/* Builds the key of the entry for @cell. Returns FALSE if there is none, as for an expired cell,
 * whose entry has expired with it. */
static gboolean set_key(IndexEntry *entry, const ClnCell *cell)
{
    const ClnFamily *family = entry->row->family;
    const ClnColumnDef *column = entry->column;
    const ClnType *type = column->type;
    ClnBuffer *key = &entry->key;
    if (!cln_cell_is_live(cell, entry->txn->now))
        return FALSE;
    cln_key_start(key, CLN_CF_INDEX, column->index_id);
    if (column->is_multi_cell)
        type = type->parts[type->count - 1];
    if (column->kind == CLN_COLUMN_PARTITION)
        append_key_component(entry);
    else if (column->kind == CLN_COLUMN_CLUSTERING)
        cln_buffer_append(
            key, cln_table_clustering_key(family->comparator, cell->path, column->position));
    else if (column->indexes_keys || (column->is_multi_cell && column->type->kind == CLN_TYPE_SET))
        cln_buffer_append(key, cln_table_split_key(family->comparator, cell->path).element);
    else if (!append_cell_value(entry, type, *cell))
        return FALSE;
    close_value(key);
    cln_buffer_append(key, entry->row->id);
    if (cln_family_is_table(family))
        cln_buffer_append(key, cell->path);
    return TRUE;
}

/* Returns the next column whose index covers the cell at @path, or NULL. *@position starts at 0,
 * and passes the indexed columns of the primary key and then the cell's own column. */
static const ClnColumnDef *next_index(const ClnFamily *family, ClnBytes path, guint *position)
{
    if (!family->has_index)
        return NULL;
    const GPtrArray *keys = family->indexed_key_columns;
    while (*position < keys->len) {
        const ClnColumnDef *column = keys->pdata[(*position)++];
        if (column->kind == CLN_COLUMN_PARTITION || !cln_precedes(path, CLN_TABLE_ROWS_KEY))
            return column;
    }
    if ((*position)++ > keys->len)
        return NULL;
    const ClnColumnDef *column = cln_family_column_by_key(
        family,
        cln_family_is_table(family) ? cln_table_split_key(family->comparator, path).column : path);
    return column && column->index_id && !cln_column_is_key(column) ? column : NULL;
}

gboolean cln_index_covers(const ClnFamily *family, ClnBytes path)
{
    return next_index(family, path, &(guint){0}) != NULL;
}

static void update(IndexEntry *entry, const ClnCell *before, const ClnCell *after)
{
    ClnTxn *txn = entry->txn;
    if (before && set_key(entry, before)) {
        cln_txn_delete(txn, cln_buffer_bytes(&entry->key));
        cln_garbage_sample(txn, cln_buffer_bytes(&entry->key), txn->now, entry->key.len);
        if (before->ttl)
            cln_garbage_track(txn, CLN_GARBAGE_FORGET, cln_buffer_bytes(&entry->key),
                              before->expires, entry->key.len);
    }
    if (!after || !set_key(entry, after))
        return;
    entry->scratch.len = 0;
    if (after->ttl) {
        cln_pack_varint(&entry->scratch, (guint64)after->expires);
        cln_garbage_track(txn, CLN_GARBAGE_EXPECT, cln_buffer_bytes(&entry->key), after->expires,
                          entry->key.len);
    }
    cln_txn_put(txn, cln_buffer_bytes(&entry->key), cln_buffer_bytes(&entry->scratch));
}

void cln_index_update(ClnTxn *txn, const ClnRow *row, const ClnCell *before, const ClnCell *after)
{
    guint position = 0;
    for (const ClnColumnDef *column;
         (column = next_index(row->family, before ? before->path : after->path, &position));) {
        g_auto(IndexEntry) entry = {txn, row, column};
        update(&entry, before, after);
    }
}

gboolean cln_index_next_key(ClnTxn *txn, const ClnRow *row, const ClnCell *cell, guint *position,
                            ClnBuffer *key)
{
    for (const ClnColumnDef *column; (column = next_index(row->family, cell->path, position));) {
        g_auto(IndexEntry) entry = {txn, row, column};
        if (set_key(&entry, cell)) {
            cln_buffer_set(key, cln_buffer_bytes(&entry.key));
            return TRUE;
        }
    }
    return FALSE;
}

ClnBytes cln_index_entry_split(const ClnPartitioner *partitioner, ClnBytes key, ClnBytes *row_id)
{
    ClnBytes rest = cln_bytes_after(key, VALUE_AT);
    rest = cln_bytes_after(rest, cln_ordered_read(rest, NULL));
    *row_id = cln_bytes(rest.data, cln_row_id_size(partitioner, rest));
    return cln_bytes_after(rest, row_id->len);
}

const ClnColumnDef *cln_index_find(const GPtrArray *columns, guint32 id)
{
    for (guint i = 0; i < columns->len; i++) {
        const ClnColumnDef *column = columns->pdata[i];
        if (column->index_id == id)
            return column;
    }
    return NULL;
}

gboolean cln_index_has_types(const ClnFamily *family)
{
    for (guint i = 0; i < family->columns->len; i++) {
        if (((const ClnColumnDef *)family->columns->pdata[i])->type->is_missing)
            return FALSE;
    }
    return !family->comparator->is_missing && !family->key_type->is_missing;
}

gint64 cln_index_entry_expires(ClnBytes value)
{
    return value.len ? (gint64)cln_unpack_varint(&(ClnUnpacker){value}) : CLN_NEVER;
}
