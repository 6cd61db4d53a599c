#include "tools/migrate/pump.h"

#include "tools/migrate/progress.h"

enum {
    SHEAF_SIZE = 512 * 1024, /* below the least limit that a server has on a call */
    SHEAF_COLUMNS = 4096,
    LEAST_SHEAVES_A_SECOND = 10, /* under a rate limit */
};

struct ClnPump {
    ClnPumping pumping;
    ClnOutlet outlet;
    ClnTally *tally;
    ClnProgress progress;
    gboolean expects_repeats;
    double share;
    gint64 due; /* when the rate allows the next sheaf */

    ClnSheaf *open;
    GQueue begun;
    const ClnShape *last_family; /* of the row that was last counted */
    ClnBuffer last_key;

    /* Not a GThreadPool, whose threads cannot be joined. A thread that has used TLS must end
     * before the process does, because OpenSSL tears itself down at exit. */
    GPtrArray *workers;
    GAsyncQueue *waiting; /* sheaves; the pump's own address tells a worker to stop */
    GMutex mutex;         /* for is_done in each sheaf */
    GCond has_done;
};

static gpointer work(gpointer data)
{
    ClnPump *pump = data;
    for (gpointer item; (item = g_async_queue_pop(pump->waiting)) != pump;) {
        ClnSheaf *sheaf = item;
        pump->outlet.work(pump->outlet.data, sheaf, &sheaf->error);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pump->mutex);
        sheaf->is_done = TRUE;
        g_cond_signal(&pump->has_done);
    }
    return NULL;
}

ClnPump *cln_pump_new(const ClnPumping *pumping, ClnOutlet outlet, ClnTally *tally)
{
    ClnPump *pump = g_new(ClnPump, 1);
    *pump = (ClnPump){*pumping, outlet, tally, .share = -1};
    g_mutex_init(&pump->mutex);
    g_cond_init(&pump->has_done);
    pump->waiting = g_async_queue_new();
    pump->workers = g_ptr_array_new();
    for (guint i = 0; i < pumping->jobs; i++)
        g_ptr_array_add(pump->workers, g_thread_new("pump", work, pump));
    return pump;
}

void cln_pump_free(ClnPump *pump)
{
    for (guint i = 0; i < pump->workers->len; i++)
        g_async_queue_push_front(pump->waiting, pump);
    for (guint i = 0; i < pump->workers->len; i++)
        g_thread_join(pump->workers->pdata[i]);
    g_ptr_array_unref(pump->workers);
    g_async_queue_unref(pump->waiting);
    g_queue_clear_full(&pump->begun, (GDestroyNotify)cln_sheaf_free);
    g_clear_pointer(&pump->open, cln_sheaf_free);
    cln_buffer_clear(&pump->last_key);
    cln_progress_clear(&pump->progress);
    g_mutex_clear(&pump->mutex);
    g_cond_clear(&pump->has_done);
    g_free(pump);
}

/* Finishing */

static void count(ClnPump *pump, const ClnSheaf *sheaf)
{
    ClnTally *tally = pump->tally;
    for (guint i = 0; i < sheaf->data->len; i++) {
        const ClnDatum *datum = cln_sheaf_at(sheaf, i);
        if (datum->is_left_out && !tally->is_comparison)
            continue;
        tally->columns++;
        tally->lives[datum->life]++;
        if (pump->last_family == sheaf->family &&
            cln_bytes_equal(datum->key, cln_buffer_bytes(&pump->last_key)))
            continue;
        tally->rows++;
        pump->last_family = sheaf->family;
        cln_buffer_set(&pump->last_key, datum->key);
    }
    tally->faults += sheaf->faults->len;
    tally->expired += sheaf->expired;
    for (guint i = 0; i < sheaf->faults->len; i++)
        cln_tally_show(tally, sheaf->faults->pdata[i]);
}

/* Returns the oldest sheaf if it is done, and waits for that while more than @most are begun. */
static ClnSheaf *take_done(ClnPump *pump, guint most)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pump->mutex);
    const ClnSheaf *oldest = g_queue_peek_head(&pump->begun);
    while (pump->begun.length > most && !oldest->is_done)
        g_cond_wait(&pump->has_done, &pump->mutex);
    return oldest && oldest->is_done ? g_queue_pop_head(&pump->begun) : NULL;
}

static gboolean finish_down_to(ClnPump *pump, guint most, GError **error)
{
    for (;;) {
        g_autoptr(ClnSheaf) sheaf = take_done(pump, most);
        if (!sheaf)
            return TRUE;
        count(pump, sheaf);
        if (sheaf->error) {
            g_propagate_error(error, g_steal_pointer(&sheaf->error));
            return FALSE;
        }
        if (pump->outlet.finish && !pump->outlet.finish(pump->outlet.data, sheaf, error))
            return FALSE;
        cln_progress_note(&pump->progress, pump->tally->columns, sheaf->share);
    }
}

/* Feeding */

static void keep_to_rate(ClnPump *pump, guint columns)
{
    gint64 now = g_get_monotonic_time();
    if (pump->due > now)
        g_usleep((gulong)(pump->due - now));
    pump->due = MAX(pump->due, now) + columns * (gint64)G_USEC_PER_SEC / (gint64)pump->pumping.rate;
}

static gboolean close_sheaf(ClnPump *pump, GError **error)
{
    if (!pump->open)
        return TRUE;
    if (pump->pumping.rate)
        keep_to_rate(pump, pump->open->data->len);
    gboolean goes_alone = pump->expects_repeats && pump->open->family->is_counter;
    if (!finish_down_to(pump, goes_alone ? 0 : 2 * pump->pumping.jobs - 1, error))
        return FALSE;
    pump->open->share = pump->share;
    g_queue_push_tail(&pump->begun, pump->open);
    g_async_queue_push(pump->waiting, g_steal_pointer(&pump->open));
    return TRUE;
}

static gboolean has_room(const ClnPump *pump, const ClnShape *family, const ClnDatum *datum)
{
    const ClnSheaf *sheaf = pump->open;
    guint64 rate = pump->pumping.rate;
    return sheaf && sheaf->family == family && sheaf->size + cln_datum_size(datum) <= SHEAF_SIZE &&
           sheaf->data->len < SHEAF_COLUMNS &&
           (!rate || sheaf->data->len < rate / LEAST_SHEAVES_A_SECOND);
}

gboolean cln_pump_feed(ClnPump *pump, const ClnShape *family, const ClnDatum *datum, GError **error)
{
    if (!has_room(pump, family, datum)) {
        if (!close_sheaf(pump, error))
            return FALSE;
        pump->open = cln_sheaf_new(family);
    }
    cln_sheaf_add(pump->open, datum);
    return TRUE;
}

gboolean cln_pump_drain(ClnPump *pump, GError **error)
{
    return close_sheaf(pump, error) && finish_down_to(pump, 0, error);
}

gboolean cln_pump_begin(ClnPump *pump, const char *title, GError **error)
{
    if (!cln_pump_drain(pump, error))
        return FALSE;
    pump->share = -1;
    cln_progress_begin(&pump->progress, title, pump->tally->columns);
    return TRUE;
}

void cln_pump_set_share(ClnPump *pump, double share)
{
    pump->share = share;
}

void cln_pump_expect_repeats(ClnPump *pump)
{
    pump->expects_repeats = TRUE;
}
