/* `colonnade scrub`: asks a running server through its socket, or else opens the store itself. */
#include "store/embedded/scrub.h"
#include "store/embedded/admin/client.h"
#include "store/embedded/private.h"
#include "store/embedded/scrub/run.h"

/* Locks @folder to keep a server out, and changes nothing in it. */
static ClnEmbedded *open_read_only(ClnFolder *folder, const ClnEmbeddedOptions *options,
                                   GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    if (!cln_folder_lock_data(folder, error) || !cln_recovery_info_read(&recovery, folder, error))
        return NULL;
    return cln_embedded_open_read_only(folder->data, &recovery, options, error);
}

gboolean cln_scrub_directory(const ClnEmbeddedOptions *options, const ClnScrubRequest *request,
                             GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(options->data_dir, options->log_dir);
    g_autoptr(ClnAdminChannel) server = NULL;
    if (!cln_admin_connect(folder->data, &server, error))
        return FALSE;
    if (server)
        return cln_admin_scrub(server, request, error);
    if (!cln_folder_check_has_data(folder, error) ||
        (request->repairs && !cln_folder_check_upgraded(folder, error)))
        return FALSE;

    ClnEmbedded *store = request->repairs ? cln_embedded_open_offline(options, error)
                                          : open_read_only(folder, options, error);
    if (!store)
        return FALSE;
    gboolean is_sound = cln_embedded_scrub(store, request, NULL, error);
    return cln_store_close(&store->base, is_sound ? error : NULL) && is_sound;
}
