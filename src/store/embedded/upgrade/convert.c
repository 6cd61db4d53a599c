/* Converts the records of format 1. One that is malformed is copied as it is, for a scrub to name.
 */
#include "store/embedded/rows/garbage.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/large-values.h"
#include "store/embedded/rows/tombstones.h"
#include "store/embedded/upgrade/private.h"

void cln_converter_clear(ClnConverter *converter)
{
    cln_txn_end(&converter->txn);
    cln_cells_clear(&converter->header.cells);
    cln_buffer_clear(&converter->converted);
}

static void append_cell(ClnConverter *converter, const ClnFamily *family, ClnBytes key,
                        const ClnRawCell *raw)
{
    ClnBuffer *out = &converter->converted;
    ClnCell cell;
    cln_cell_decode(raw, &cell);
    if (cln_value_is_large(cell.value)) {
        cln_large_value_store(&converter->txn, family, &cell, converter->next_serial++);
        converter->borrows_record = TRUE;
    }
    cln_cell_encode(&cell, out);
    if (cell.ttl)
        cln_garbage_track_cell(&converter->txn, CLN_GARBAGE_EXPECT, key, family, &cell);
}

/* Returns the new value of a row header or a page. */
static ClnBytes convert_cells(ClnConverter *converter, const ClnFamily *family, ClnRecord record)
{
    ClnRowHeader *header = &converter->header;
    gboolean is_header = record.key.data[0] == CLN_CF_HEADERS;
    if (is_header ? !cln_row_header_decode(header, record.value)
                  : !cln_cells_load(&header->cells, record.value))
        return record.value;
    converter->converted.len = 0;
    if (is_header) {
        cln_row_header_encode_start(header, &converter->converted);
        cln_garbage_sample_header(&converter->txn, record.key, family, header);
    }
    for (guint i = 0; i < header->cells.count; i++)
        append_cell(converter, family, record.key, &header->cells.raw[i]);
    return cln_buffer_bytes(&converter->converted);
}

static ClnBytes convert_tombstone_key(ClnConverter *converter, const ClnFamily *family,
                                      ClnBytes key)
{
    ClnBytes rest = cln_bytes_after(key, 1 + CLN_ID_SIZE);
    gsize id_size = cln_row_id_size(converter->schema->partitioner, rest);
    cln_key_of_tombstones(&converter->converted, &(ClnRow){family, cln_bytes(rest.data, id_size)});
    cln_buffer_append(&converter->converted, cln_bytes_after(rest, id_size));
    return cln_buffer_bytes(&converter->converted);
}

/* copy.c writes the catalog and the epoch itself. */
static gboolean is_copied_metadata(ClnBytes key)
{
    static const char kinds[] = {CLN_META_TIMESTAMP_BOUND, CLN_META_INDEX_BUILD, CLN_META_PURGE,
                                 CLN_META_DEFERRED_DELETE};
    return key.len > 1 && memchr(kinds, key.data[1], sizeof kinds);
}

void cln_converter_put(ClnConverter *converter, ClnRecord record)
{
    ClnTxn *txn = &converter->txn;
    ClnCf cf = record.key.data[0];
    if (cf == CLN_CF_META) {
        if (is_copied_metadata(record.key))
            cln_txn_put(txn, record.key, record.value);
        return;
    }
    const ClnFamily *family = cln_schema_find_by_id(converter->schema, cln_key_id(record.key));
    if (!family)
        return;
    gint64 due = CLN_NEVER;
    if (cf == CLN_CF_TOMBSTONES) {
        record.key = convert_tombstone_key(converter, family, record.key);
        due = cln_tombstone_deleted_at(record.value) + family->gc_grace;
    } else if (cf == CLN_CF_INDEX) {
        due = cln_index_entry_expires(record.value);
    } else {
        record.value = convert_cells(converter, family, record);
    }
    cln_txn_put(txn, record.key, record.value);
    if (due != CLN_NEVER)
        cln_garbage_sample(txn, record.key, due, record.key.len + record.value.len);
}
