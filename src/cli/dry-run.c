#include "cli/dry-run.h"

#include "cli/ports.h"
#include "cli/startup.h"
#include "config/users.h"
#include "server/admin/control.h"

/* The ports held by the running servers that the new one would replace. */
typedef struct {
    GHashTable *numbers;
    gboolean are_unknown; /* there is such a server, but it did not report its ports */
} HeldPorts;

static gboolean is_held(int number, gpointer data)
{
    const HeldPorts *held = data;
    return held->are_unknown || g_hash_table_contains(held->numbers, GINT_TO_POINTER(number));
}

static gboolean check_ports(const ClnConfig *config, gboolean is_data_in_use, GError **error)
{
    g_autoptr(GPtrArray) servers = cln_control_find_by_file(config->path);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    HeldPorts held = {numbers, is_data_in_use && !servers->len};
    for (guint i = 0; i < servers->len; i++) {
        g_autofree char *answer = cln_control_request(servers->pdata[i], CLN_CONTROL_PORTS, NULL);
        g_auto(GStrv) lines = g_strsplit(answer ? answer : "", "\n", -1);
        held.are_unknown |= !answer;
        for (char **line = lines; *line; line++)
            g_hash_table_add(numbers, GINT_TO_POINTER((int)g_ascii_strtoll(*line, NULL, 10)));
    }
    return cln_ports_check(config, is_held, &held, error);
}

static void collect_error(GString *errors, GError **error)
{
    if (*error)
        g_string_append_printf(errors, "%s\n", (*error)->message);
    g_clear_error(error);
}

char *cln_dry_run_serve(ClnConfig *config)
{
    g_autoptr(GString) errors = g_string_new(NULL);
    GError *error = NULL;
    g_autoptr(ClnTls) tls = NULL;
    cln_startup_load_security(config, &tls, &error);
    collect_error(errors, &error);

    gboolean is_data_in_use = FALSE;
    g_autoptr(ClnSchema) schema = cln_service_dry_run(config, &is_data_in_use, &error);
    collect_error(errors, &error);

    check_ports(config, is_data_in_use, &error);
    collect_error(errors, &error);
    cln_users_check_grants(config, schema ? schema : config->schema);
    return errors->len ? g_strdup(errors->str) : NULL;
}
