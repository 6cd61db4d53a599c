#include "store/embedded/compact.h"

#include "base/files.h"
#include "store/embedded/admin-socket.h"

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

gboolean cln_compact_directory(const ClnEmbeddedOptions *options, ClnCompactStats *out,
                               GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(options->data_dir, options->log_dir);
    g_autoptr(GSocket) server = NULL;
    if (!cln_admin_connect(folder->data, &server, error) ||
        !cln_folder_check_has_data(folder, error))
        return FALSE;
    out->before = size_on_disk(folder);
    if (!(server ? cln_admin_compact(server, error) : compact_stopped(options, error)))
        return FALSE;
    out->after = size_on_disk(folder);
    return TRUE;
}
