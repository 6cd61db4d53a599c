#include "store/embedded/commands.h"

#include "base/error.h"
#include "store/embedded/admin/client.h"
#include "store/embedded/schema/undrop.h"

json_t *cln_status_of_directory(const char *data_dir, GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(data_dir, NULL);
    g_autoptr(ClnAdminChannel) server = NULL;
    if (!cln_admin_connect(folder->data, &server, error) ||
        !cln_folder_check_has_data(folder, error))
        return NULL;
    return server ? cln_admin_status(server, error)
                  : cln_invalid_null(error, "no server is running on %s", data_dir);
}

json_t *cln_undrop_in_directory(const ClnEmbeddedOptions *options, const json_t *request,
                                gboolean (*before_opening)(const char *data_dir, GError **error),
                                GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(options->data_dir, options->log_dir);
    g_autoptr(ClnAdminChannel) server = NULL;
    if (!cln_admin_connect(folder->data, &server, error))
        return NULL;
    if (server)
        return cln_admin_undrop(server, request, error);
    ClnStore *store = cln_folder_check_has_data(folder, error) &&
                              cln_folder_check_upgraded(folder, error) &&
                              before_opening(options->data_dir, error)
                          ? cln_embedded_open(options, error)
                          : NULL;
    if (!store)
        return NULL;
    json_auto_t *answer = cln_embedded_undrop(cln_embedded_of(store), request, error);
    json_object_del(answer, "keep_seconds");
    return cln_store_close(store, answer ? error : NULL) ? json_incref(answer) : NULL;
}
