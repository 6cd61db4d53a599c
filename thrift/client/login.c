#include <classic_cassandra.h>
#include <colonnade/client.h>
#include <thrift/c_glib/thrift_application_exception.h>
#include <v19_cassandra.h>

static void fill(GHashTable *credentials, const char *user, const char *password)
{
    g_hash_table_insert(credentials, g_strdup("username"), g_strdup(user));
    g_hash_table_insert(credentials, g_strdup("password"), g_strdup(password));
}

gboolean cln_client_login(gpointer client, const char *keyspace, const char *user,
                          const char *password, GError **error)
{
    g_autoptr(GObject) authentication = NULL;
    g_autoptr(GObject) authorization = NULL;
    g_autoptr(GError) cause = NULL;
    gboolean is_logged_in = FALSE;
    if (CLASSIC_IS_CASSANDRA_IF(client)) {
        ClassicAuthenticationRequest *request =
            g_object_new(CLASSIC_TYPE_AUTHENTICATION_REQUEST, NULL);
        fill(request->credentials, user, password);
        is_logged_in = classic_cassandra_if_login(
            client, keyspace, request, (gpointer)&authentication, (gpointer)&authorization, &cause);
        g_object_unref(request);
    } else {
        V19AuthenticationRequest *request = g_object_new(V19_TYPE_AUTHENTICATION_REQUEST, NULL);
        fill(request->credentials, user, password);
        is_logged_in = v19_cassandra_if_login(client, request, (gpointer)&authentication,
                                              (gpointer)&authorization, &cause);
        g_object_unref(request);
    }
    if (authentication || authorization) {
        g_autofree char *why = NULL;
        g_object_get(authentication ? authentication : authorization, "why", &why, NULL);
        g_set_error(error, THRIFT_APPLICATION_EXCEPTION_ERROR,
                    THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN, "could not log in: %s",
                    why ? why : "refused");
    } else if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
    }
    return is_logged_in;
}
