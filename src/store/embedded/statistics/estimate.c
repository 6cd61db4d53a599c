#include "store/embedded/statistics/estimate.h"

#include "store/embedded/format/row-header.h"
#include "store/embedded/rocksdb/compaction.h"

enum {
    /* How much of the data files is read at each end. RocksDB tells sizes only to the block. */
    FAMILY_SAMPLE_BYTES = 256 * 1024,
    ROW_SAMPLE_BYTES = 64 * 1024,
    /* Records that compress very well end the sample earlier, at this many times its size. */
    MAX_EXPANSION = 16,
};

typedef enum {
    ROWS,
    BYTES,
    LARGE_BYTES,
    FIGURES
} Figure;

typedef struct {
    double of[FIGURES];
} Figures;

typedef struct {
    ClnTxn *txn;
    gsize sample_bytes;
    ClnSampledRowFunc on_row;
    gpointer data;
    ClnRowHeader header; /* of the last record; for a page, only its cells */
} Sampler;

static void sampler_clear(Sampler *sampler)
{
    cln_cells_clear(&sampler->header.cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampler, sampler_clear)

static void add_record(Sampler *sampler, ClnRecord record, Figures *figures)
{
    ClnRowHeader *header = &sampler->header;
    gboolean is_header = record.key.data[0] == CLN_CF_HEADERS;
    if (is_header)
        cln_row_header_decode(header, record.value);
    else
        cln_cells_load(&header->cells, record.value);
    guint64 bytes = 0;
    for (guint i = 0; i < header->cells.count; i++) {
        ClnCell cell;
        cln_cell_decode(&header->cells.raw[i], &cell);
        if (!cln_cell_is_live(&cell, sampler->txn->now))
            continue;
        bytes += MAX(cell.path.len, 1) + (cell.large.id ? cell.large.size : cell.value.len);
        figures->of[LARGE_BYTES] += (double)cell.large.size;
    }
    figures->of[BYTES] += (double)bytes;
    gboolean has_pages =
        is_header && header->page_group && header->pages_expire > sampler->txn->now;
    if (!is_header || !(bytes || has_pages))
        return;
    figures->of[ROWS]++;
    if (sampler->on_row)
        sampler->on_row(sampler->data, record.key, bytes, has_pages);
}

/* What was read at one end of a range. */
typedef struct {
    Figures figures;
    ClnBuffer last_key;
    guint64 disk_bytes; /* 0 if it has reached the other end */
} End;

static void end_clear(End *end)
{
    cln_buffer_clear(&end->last_key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(End, end_clear)

/* Reads the records that lie strictly inside @keys, from the start or for CLN_BEFORE from the end.
 * In the first case, @keys.from is a prefix of them all. */
static void read_end(Sampler *sampler, ClnInterval keys, ClnSeek how, End *end)
{
    gsize prefix_len = how == CLN_AFTER ? keys.from.len : 1;
    gsize read = 0, next_check = sampler->sample_bytes;
    cln_buffer_set(&end->last_key, how == CLN_AFTER ? keys.from : keys.to);
    for (ClnRecord found;
         cln_txn_seek(sampler->txn, how, cln_buffer_bytes(&end->last_key), prefix_len, &found) &&
         cln_precedes(keys.from, found.key) && cln_precedes(found.key, keys.to);) {
        cln_buffer_set(&end->last_key, found.key);
        add_record(sampler, found, &end->figures);
        read += found.key.len + found.value.len;
        if (read < next_check)
            continue;
        next_check = read + sampler->sample_bytes / 2;
        ClnBytes last = cln_buffer_bytes(&end->last_key);
        guint64 covered = cln_db_size_of(sampler->txn->reader.db,
                                         how == CLN_AFTER ? (ClnInterval){keys.from, last}
                                                          : (ClnInterval){last, keys.to});
        if (covered >=
            sampler->sample_bytes / (read < MAX_EXPANSION * sampler->sample_bytes ? 1 : 4)) {
            end->disk_bytes = covered;
            return;
        }
    }
}

/* Keys that are written in order are in the memtable at one end, which then seems denser than the
 * middle is. So the middle gets the lower of the two densities. */
static Figures estimate(Sampler *sampler, ClnInterval keys)
{
    g_auto(End) head = {0};
    g_auto(End) tail = {0};
    read_end(sampler, keys, CLN_AFTER, &head);
    keys.from = cln_buffer_bytes(&head.last_key);
    if (head.disk_bytes)
        read_end(sampler, keys, CLN_BEFORE, &tail);
    keys.to = cln_buffer_bytes(&tail.last_key);
    double middle = tail.disk_bytes ? (double)cln_db_size_of(sampler->txn->reader.db, keys) : 0;
    Figures sum;
    for (Figure i = 0; i < FIGURES; i++) {
        sum.of[i] = head.figures.of[i] + tail.figures.of[i];
        if (middle > 0)
            sum.of[i] += middle * MIN(head.figures.of[i] / (double)head.disk_bytes,
                                      tail.figures.of[i] / (double)tail.disk_bytes);
    }
    return sum;
}

static guint64 disk_bytes_of(ClnTxn *txn, const ClnFamily *family)
{
    guint64 bytes = 0;
    for (ClnCf cf = CLN_CF_HEADERS; cf < CLN_CF_COUNT; cf++)
        bytes += cln_db_size_of(txn->reader.db, cln_keys_of_id(cf, family->id, &txn->arena));
    for (guint i = 0; i < family->columns->len; i++) {
        guint32 id = ((const ClnColumnDef *)family->columns->pdata[i])->index_id;
        if (id)
            bytes += cln_db_size_of(txn->reader.db, cln_keys_of_id(CLN_CF_INDEX, id, &txn->arena));
    }
    return bytes;
}

ClnFamilyEstimate cln_estimate_family(ClnTxn *txn, const ClnFamily *family,
                                      ClnSampledRowFunc on_row, gpointer data)
{
    g_auto(Sampler) sampler = {txn, FAMILY_SAMPLE_BYTES, on_row, data};
    Figures headers = estimate(&sampler, cln_keys_of_id(CLN_CF_HEADERS, family->id, &txn->arena));
    Figures pages = estimate(&sampler, cln_keys_of_id(CLN_CF_PAGES, family->id, &txn->arena));
    return (ClnFamilyEstimate){{(guint64)headers.of[ROWS],
                                (guint64)(headers.of[BYTES] + pages.of[BYTES]),
                                disk_bytes_of(txn, family)},
                               (guint64)(headers.of[LARGE_BYTES] + pages.of[LARGE_BYTES])};
}

guint64 cln_estimate_row(ClnTxn *txn, ClnBytes key)
{
    g_auto(Sampler) sampler = {txn, ROW_SAMPLE_BYTES};
    g_auto(ClnBuffer) header = {0};
    Figures inline_cells = {0};
    if (!cln_txn_get(txn, key, &header))
        return 0;
    add_record(&sampler, (ClnRecord){key, cln_buffer_bytes(&header)}, &inline_cells);
    guint64 group = sampler.header.page_group;
    if (!group)
        return (guint64)inline_cells.of[BYTES];
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    const ClnFamily family = {.id = cln_key_id(key)};
    Figures pages =
        estimate(&sampler, (ClnInterval){cln_key_of_page(&from, &family, group, CLN_EMPTY),
                                         cln_key_of_page(&to, &family, group + 1, CLN_EMPTY)});
    return (guint64)(inline_cells.of[BYTES] + pages.of[BYTES]);
}
