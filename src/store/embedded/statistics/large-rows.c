#include "store/embedded/statistics/large-rows.h"

#include "base/packed.h"
#include "base/random.h"
#include "store/embedded/statistics/estimate.h"

enum {
    BYTES_PER_NOMINATION = 256 * 1024,
    MAX_NOMINATED = 256,
    MAX_KEY_BYTES = 4096,
    MAX_LARGEST = 2 * CLN_MAX_LISTED_ROWS, /* some may have been deleted by the time of a list */
    MIN_STORED_ROW_BYTES = 64 * 1024,
    UPDATE_US = 5 * 1000,
    /* A list measures for up to a tenth of a second, and then not for a hundred times as long. */
    LIST_US = 100 * 1000,
    TIME_SHARE = 100,
};

/* @key is that of the row's header. */
typedef struct {
    GBytes *key;
    guint64 bytes;
} SizedRow;

struct ClnLargeRows {
    ClnEmbedded *store;
    GMutex nominating;     /* event loops take it, so nothing may block under it */
    GHashTable *nominated; /* maps a key to how often */

    GMutex mutex;        /* guards the rest, and is taken first */
    GArray *largest;     /* of SizedRow, the largest first */
    gboolean has_gained; /* a row that is worth storing */
    gint64 next_list_at; /* the monotonic time from which a list measures again */
};

static void sized_row_clear(gpointer row)
{
    g_bytes_unref(((SizedRow *)row)->key);
}

/* Nominating */

static void nominate(ClnLargeRows *rows, ClnBytes key, gsize votes)
{
    if (key.len > MAX_KEY_BYTES)
        return;
    g_autoptr(GBytes) copy = g_bytes_new(key.data, key.len);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->nominating);
    gsize before = GPOINTER_TO_SIZE(g_hash_table_lookup(rows->nominated, copy));
    if (before || g_hash_table_size(rows->nominated) < MAX_NOMINATED)
        g_hash_table_insert(rows->nominated, g_bytes_ref(copy), GSIZE_TO_POINTER(before + votes));
}

void cln_large_rows_count_write(ClnLargeRows *rows, const ClnRow *row, gsize bytes)
{
    gsize votes = (bytes + cln_random() % BYTES_PER_NOMINATION) / BYTES_PER_NOMINATION;
    if (G_LIKELY(!votes))
        return;
    g_auto(ClnBuffer) key = {0};
    nominate(rows, cln_key_of_row(&key, CLN_CF_HEADERS, row), votes);
}

/* Removes and returns the key with the most votes, or NULL. */
static GBytes *take_nominated(ClnLargeRows *rows)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->nominating);
    gpointer best = NULL, most = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, rows->nominated);
    for (gpointer key, votes; g_hash_table_iter_next(&iter, &key, &votes);) {
        if (GPOINTER_TO_SIZE(votes) > GPOINTER_TO_SIZE(most)) {
            best = key;
            most = votes;
        }
    }
    if (best)
        g_hash_table_steal(rows->nominated, best);
    return best;
}

/* Ranking, under the mutex */

static void set_size(ClnLargeRows *rows, ClnBytes key, guint64 bytes)
{
    GArray *largest = rows->largest;
    gboolean was_stored = FALSE;
    for (guint i = largest->len; i--;) {
        const SizedRow *row = &g_array_index(largest, SizedRow, i);
        if (cln_bytes_equal(cln_bytes_in(row->key), key)) {
            was_stored = row->bytes >= MIN_STORED_ROW_BYTES;
            g_array_remove_index(largest, i);
        }
    }
    guint rank = largest->len;
    while (rank && g_array_index(largest, SizedRow, rank - 1).bytes < bytes)
        rank--;
    if (!bytes || rank == MAX_LARGEST)
        return;
    g_array_insert_vals(largest, rank, &(SizedRow){g_bytes_new(key.data, key.len), bytes}, 1);
    g_array_set_size(largest, MIN(largest->len, MAX_LARGEST));
    rows->has_gained |= !was_stored && bytes >= MIN_STORED_ROW_BYTES;
}

void cln_large_rows_offer(gpointer data, ClnBytes key, guint64 bytes, gboolean has_pages)
{
    ClnLargeRows *rows = data;
    if (has_pages) {
        nominate(rows, key, 1);
        return;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->mutex);
    const GArray *largest = rows->largest;
    if (key.len <= MAX_KEY_BYTES &&
        (largest->len < MAX_LARGEST ||
         g_array_index(largest, SizedRow, MAX_LARGEST - 1).bytes < bytes))
        set_size(rows, key, bytes);
}

static void measure(ClnLargeRows *rows, const ClnSchema *schema, GBytes *key)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(rows->store, CLN_BLOCKING);
    gboolean exists = cln_schema_find_by_id(schema, cln_key_id(cln_bytes_in(key))) != NULL;
    guint64 bytes = exists ? cln_estimate_row(&txn, cln_bytes_in(key)) : 0;
    if (!txn.error)
        set_size(rows, cln_bytes_in(key), bytes);
}

/* Those that get no turn make room for new ones. A row that keeps growing is nominated again. */
static void measure_nominated(ClnLargeRows *rows, const ClnSchema *schema, gint64 until)
{
    while (g_get_monotonic_time() < until) {
        g_autoptr(GBytes) key = take_nominated(rows);
        if (!key)
            return;
        measure(rows, schema, key);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->nominating);
    if (g_hash_table_size(rows->nominated) > MAX_NOMINATED / 2)
        g_hash_table_remove_all(rows->nominated);
}

/* Storing */

ClnLargeRows *cln_large_rows_load(ClnEmbedded *store, ClnTxn *txn)
{
    ClnLargeRows *rows = g_new0(ClnLargeRows, 1);
    rows->store = store;
    rows->nominated =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    rows->largest = g_array_new(FALSE, FALSE, sizeof(SizedRow));
    g_array_set_clear_func(rows->largest, sized_row_clear);
    g_mutex_init(&rows->nominating);
    g_mutex_init(&rows->mutex);
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    cln_txn_get(txn, cln_key_of_meta(&key, CLN_META_LARGEST_ROWS), &value);
    for (ClnUnpacker in = {cln_buffer_bytes(&value)}; in.rest.len && !in.overrun;) {
        guint64 bytes = cln_unpack_varint(&in);
        set_size(rows, cln_unpack_string(&in), bytes);
    }
    rows->has_gained = FALSE;
    return rows;
}

void cln_large_rows_free(ClnLargeRows *rows)
{
    g_hash_table_unref(rows->nominated);
    g_array_unref(rows->largest);
    g_mutex_clear(&rows->nominating);
    g_mutex_clear(&rows->mutex);
    g_free(rows);
}

gboolean cln_large_rows_update(ClnLargeRows *rows, GError **error)
{
    g_autoptr(ClnSchema) schema = NULL;
    g_auto(ClnBuffer) value = {0};
    cln_store_refresh_schema(&rows->store->base, &schema);
    g_mutex_lock(&rows->mutex);
    measure_nominated(rows, schema, g_get_monotonic_time() + UPDATE_US);
    for (guint i = 0; rows->has_gained && i < rows->largest->len; i++) {
        const SizedRow *row = &g_array_index(rows->largest, SizedRow, i);
        cln_pack_varint(&value, row->bytes);
        cln_pack_string(&value, cln_bytes_in(row->key));
    }
    rows->has_gained = FALSE;
    g_mutex_unlock(&rows->mutex);
    if (!value.len)
        return TRUE;
    g_auto(ClnTxn) txn = cln_embedded_begin(rows->store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    cln_txn_put(&txn, cln_key_of_meta(&key, CLN_META_LARGEST_ROWS), cln_buffer_bytes(&value));
    return cln_txn_commit(&txn, error);
}

/* Listing */

static void measure_again(ClnLargeRows *rows, const ClnSchema *schema)
{
    gint64 started = g_get_monotonic_time();
    if (started < rows->next_list_at)
        return;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < rows->largest->len; i++)
        g_ptr_array_add(keys, g_bytes_ref(g_array_index(rows->largest, SizedRow, i).key));
    for (guint i = 0; i < keys->len; i++)
        measure(rows, schema, keys->pdata[i]);
    measure_nominated(rows, schema, started + LIST_US);
    rows->next_list_at = started + TIME_SHARE * (g_get_monotonic_time() - started);
}

void cln_large_rows_list(ClnLargeRows *rows, const ClnSchema *schema, GArray *out)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->mutex);
    measure_again(rows, schema);
    for (guint i = 0; i < rows->largest->len && out->len < CLN_MAX_LISTED_ROWS; i++) {
        const SizedRow *row = &g_array_index(rows->largest, SizedRow, i);
        ClnBytes key = cln_bytes_in(row->key);
        ClnRowStats stats = {cln_schema_find_by_id(schema, cln_key_id(key)), .bytes = row->bytes};
        if (!stats.family)
            continue;
        cln_row_id_to_key(schema->partitioner, cln_bytes_after(key, 1 + CLN_ID_SIZE), &stats.key);
        g_array_append_val(out, stats);
    }
}
