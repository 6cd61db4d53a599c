#include "store/embedded/compact.h"

#include "base/files.h"
#include "store/embedded/admin/client.h"
#include "store/embedded/log/folder.h"

#define REPORT_EVERY_US (5 * G_TIME_SPAN_SECOND)

/* Progress. RocksDB reports none, so a thread watches the new files grow. */

typedef struct {
    const char *folder;
    ClnCompactProgressFunc report;
    GHashTable *old_names;
    GAsyncQueue *stop; /* gets one item, to end the thread */
    GThread *thread;
} FolderWatch;

static gpointer run_watch(gpointer data)
{
    const FolderWatch *watch = data;
    while (!g_async_queue_timeout_pop(watch->stop, REPORT_EVERY_US))
        watch->report(cln_files_size_except(watch->folder, watch->old_names),
                      cln_files_size(watch->folder));
    return NULL;
}

static void watch_start(FolderWatch *watch)
{
    g_autoptr(GPtrArray) names = cln_files_list(watch->folder, NULL);
    watch->old_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; names && i < names->len; i++)
        g_hash_table_add(watch->old_names, g_strdup(names->pdata[i]));
    watch->stop = g_async_queue_new();
    watch->thread = g_thread_new("progress", run_watch, watch);
}

static void watch_stop(FolderWatch *watch)
{
    g_async_queue_push(watch->stop, watch);
    g_thread_join(watch->thread);
    g_async_queue_unref(watch->stop);
    g_hash_table_unref(watch->old_names);
}

/* Compacting */

static guint64 size_on_disk(const ClnFolder *folder)
{
    return cln_files_size(folder->data) + cln_files_size(folder->log);
}

static gboolean compact_stopped(const ClnEmbeddedOptions *options, GError **error)
{
    ClnStore *store = cln_embedded_open(options, error);
    if (!store)
        return FALSE;
    gboolean compacted = cln_embedded_maintain(store, CLN_MAINTENANCE_COMPACT, error);
    return cln_store_close(store, compacted ? error : NULL) && compacted;
}

gboolean cln_compact_directory(const ClnEmbeddedOptions *options, ClnCompactProgressFunc progress,
                               ClnCompactStats *out, GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(options->data_dir, options->log_dir);
    g_autoptr(ClnAdminChannel) server = NULL;
    if (!cln_admin_connect(folder->data, &server, error) ||
        !cln_folder_check_has_data(folder, error) || !cln_folder_check_upgraded(folder, error))
        return FALSE;
    out->before = size_on_disk(folder);
    FolderWatch watch = {folder->data, progress};
    watch_start(&watch);
    gboolean compacted =
        server ? cln_admin_compact(server, error) : compact_stopped(options, error);
    watch_stop(&watch);
    out->after = size_on_disk(folder);
    return compacted;
}
