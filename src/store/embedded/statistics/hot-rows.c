#include "store/embedded/statistics/hot-rows.h"

#include "base/random.h"

enum {
    /* Rates are over this window so far, and the one before it. */
    WINDOW_US = 5 * G_USEC_PER_SEC,
    MAX_SAMPLES_PER_SECOND = 256,
    MAX_INTERVAL = 1 << 20,
    MAX_ROWS = 4096,
    MAX_KEY_BYTES = 256, /* longer keys are counted by their start */
    /* With fewer samples, a row that was picked by chance would seem hot. */
    MIN_SAMPLES = 4,
};

typedef struct {
    guint64 reads, writes;
    guint samples;
    gboolean is_estimate; /* some accesses were skipped at the time */
} Accesses;

typedef struct {
    guint32 family_id;
    ClnBytes key;
    Accesses current, previous; /* in the two windows */
} HotRow;

struct ClnHotRows {
    GMutex mutex;
    GHashTable *rows; /* a set of HotRow */
    gint64 opened_at, window;
    guint interval; /* the mean number of accesses from one sample to the next */
    guint samples;  /* since @counted_from */
    gint64 counted_from;
};

static guint hash_row(gconstpointer data)
{
    const HotRow *row = data;
    return cln_bytes_hash(row->key) ^ row->family_id;
}

static gboolean rows_equal(gconstpointer left, gconstpointer right)
{
    const HotRow *a = left, *b = right;
    return a->family_id == b->family_id && cln_bytes_equal(a->key, b->key);
}

ClnHotRows *cln_hot_rows_new(void)
{
    ClnHotRows *rows = g_new0(ClnHotRows, 1);
    g_mutex_init(&rows->mutex);
    rows->rows = g_hash_table_new_full(hash_row, rows_equal, g_free, NULL);
    rows->opened_at = g_get_monotonic_time();
    rows->interval = 1;
    return rows;
}

void cln_hot_rows_free(ClnHotRows *rows)
{
    g_hash_table_unref(rows->rows);
    g_mutex_clear(&rows->mutex);
    g_free(rows);
}

/* Counting */

static void advance_window(ClnHotRows *rows, gint64 now)
{
    gint64 passed = now / WINDOW_US - rows->window;
    if (!passed)
        return;
    rows->window += passed;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, rows->rows);
    for (gpointer data; g_hash_table_iter_next(&iter, &data, NULL);) {
        HotRow *row = data;
        row->previous = row->current;
        row->current = (Accesses){0};
        if (passed > 1 || !row->previous.samples)
            g_hash_table_iter_remove(&iter);
    }
}

static void adapt_interval(ClnHotRows *rows, gint64 now)
{
    gint64 elapsed = now - rows->counted_from;
    if (++rows->samples < MAX_SAMPLES_PER_SECOND && elapsed < G_USEC_PER_SEC)
        return;
    double per_second =
        (double)rows->samples * rows->interval * G_USEC_PER_SEC / (double)MAX(elapsed, 1);
    /* It grows in steps, so that a short burst is still counted closely. */
    double most = MIN(4.0 * rows->interval, MAX_INTERVAL);
    rows->interval = (guint)CLAMP(per_second / MAX_SAMPLES_PER_SECOND, 1, most);
    rows->samples = 0;
    rows->counted_from = now;
}

static HotRow *find_or_add(ClnHotRows *rows, const HotRow *like)
{
    HotRow *row = g_hash_table_lookup(rows->rows, like);
    if (row || g_hash_table_size(rows->rows) >= MAX_ROWS)
        return row;
    row = g_malloc(sizeof *row + like->key.len);
    *row = (HotRow){like->family_id,
                    cln_bytes(memcpy(row + 1, like->key.data, like->key.len), like->key.len)};
    g_hash_table_add(rows->rows, row);
    return row;
}

void cln_hot_rows_count(ClnHotRows *rows, const ClnFamily *family, ClnBytes key, gboolean is_write)
{
    static _Thread_local guint skipped, to_skip;
    if (G_LIKELY(skipped++ < to_skip))
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->mutex);
    gint64 now = g_get_monotonic_time();
    advance_window(rows, now);
    HotRow *row =
        find_or_add(rows, &(HotRow){family->id, cln_bytes(key.data, MIN(key.len, MAX_KEY_BYTES))});
    if (row) {
        /* A thread that has been idle may have drawn @to_skip in a busier time. */
        *(is_write ? &row->current.writes : &row->current.reads) +=
            MIN(skipped, 2 * rows->interval - 1);
        row->current.samples++;
        row->current.is_estimate |= rows->interval > 1;
    }
    adapt_interval(rows, now);
    skipped = 0;
    to_skip = cln_random() % (2 * rows->interval - 1);
}

/* Listing */

static guint64 accesses_of(const HotRow *row)
{
    return row->current.reads + row->current.writes + row->previous.reads + row->previous.writes;
}

static gint compare_hottest_first(gconstpointer left, gconstpointer right)
{
    guint64 a = accesses_of(left), b = accesses_of(right);
    return (a < b) - (a > b);
}

void cln_hot_rows_list(ClnHotRows *rows, const ClnSchema *schema, GArray *out)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rows->mutex);
    gint64 now = g_get_monotonic_time();
    advance_window(rows, now);
    gint64 since = MAX((rows->window - 1) * WINDOW_US, rows->opened_at);
    double seconds = (double)MAX(now - since, 1) / G_USEC_PER_SEC;
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(rows->rows), compare_hottest_first);
    for (const GList *each = sorted; each && out->len < CLN_MAX_LISTED_ROWS; each = each->next) {
        const HotRow *row = each->data;
        guint samples = row->current.samples + row->previous.samples;
        ClnRowStats stats = {
            cln_schema_find_by_id(schema, row->family_id),
            .reads_per_second = (double)(row->current.reads + row->previous.reads) / seconds,
            .writes_per_second = (double)(row->current.writes + row->previous.writes) / seconds};
        if (!stats.family ||
            (samples < MIN_SAMPLES && (row->current.is_estimate || row->previous.is_estimate)))
            continue;
        cln_buffer_set(&stats.key, row->key);
        g_array_append_val(out, stats);
    }
}
