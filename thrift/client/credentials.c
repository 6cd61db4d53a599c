#include "credentials.h"

#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static gboolean usage_error(const ClnCredentials *credentials, GError **error,
                            const char *complaint)
{
    g_autoptr(GString) text = g_string_new(complaint);
    g_autofree char *dashes = g_strconcat("--", credentials->prefix, NULL);
    g_string_replace(text, "--", dashes, 0);
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, text->str);
    return FALSE;
}

static gboolean read_password(ClnCredentials *credentials, GError **error)
{
    g_autofree char *text = NULL;
    gsize len = 0;
    if (!g_file_get_contents(credentials->password_file, &text, &len, error))
        return FALSE;
    if (!g_utf8_validate_len(text, len, NULL))
        return usage_error(credentials, error, "--password-file: the file is not UTF-8");
    const char *line =
        text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    credentials->password = g_strndup(line, strcspn(line, "\r\n"));
    return TRUE;
}

static gboolean find_password(ClnCredentials *credentials, GError **error)
{
    if (credentials->password_file)
        return read_password(credentials, error);
    const char *password = credentials->variable ? g_getenv(credentials->variable) : NULL;
    if (!password)
        password = g_getenv("COLONNADE_PASSWORD");
    g_autofree char *prompt = credentials->prefix
                                  ? g_strdup_printf("Password for --%suser: ", credentials->prefix)
                                  : g_strdup("Password: ");
    if (!password && isatty(STDIN_FILENO))
        password = getpass(prompt);
    credentials->password = g_strdup(password);
    return password ||
           usage_error(credentials, error,
                       "--user needs a password; set COLONNADE_PASSWORD, or give --password-file");
}

gboolean cln_credentials_load(ClnCredentials *credentials, GError **error)
{
    if (credentials->password_file && !credentials->user)
        return usage_error(credentials, error, "--password-file needs --user");
    if (credentials->key_file && !credentials->certificate_file)
        return usage_error(credentials, error, "--tls-key needs --tls-cert");
    if (credentials->wants_tls || credentials->ca_file || credentials->certificate_file) {
        credentials->tls = cln_client_tls_new(credentials->ca_file, credentials->certificate_file,
                                              credentials->key_file, error);
        if (!credentials->tls)
            return FALSE;
    }
    return !credentials->user || find_password(credentials, error);
}

void cln_credentials_clear(ClnCredentials *credentials)
{
    g_free(credentials->user);
    g_free(credentials->password_file);
    g_free(credentials->ca_file);
    g_free(credentials->certificate_file);
    g_free(credentials->key_file);
    g_free(credentials->password);
    g_clear_pointer(&credentials->tls, cln_client_tls_free);
}
