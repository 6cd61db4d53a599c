#include "cli/tls.h"

gboolean cln_cli_load_tls(ClnConfig *config, ClnTls **out, GError **error)
{
    if (!config->tls_certificate_file)
        return TRUE;
    ClnTlsOptions options = {
        config->tls_certificate_file,
        config->tls_key_file ? config->tls_key_file : config->tls_certificate_file,
        config->tls_client_ca_file,
        config->tls_oldest_minor,
    };
    *out = cln_tls_new(&options, error);
    if (!*out) {
        g_prefix_error(error, "%s: ", config->path);
        return FALSE;
    }
    if (cln_tls_expiry(*out) < g_get_real_time() / G_USEC_PER_SEC)
        g_ptr_array_add(
            config->warnings,
            g_strdup_printf("%s: the certificate has expired, so clients will refuse it",
                            config->tls_certificate_file));
    return TRUE;
}
