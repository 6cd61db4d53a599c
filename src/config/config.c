#include "config/config.h"

#include <stdlib.h>

#include "base/error.h"
#include "config/access.h"
#include "config/cluster.h"
#include "config/document.h"
#include "config/keyspaces.h"
#include "config/server.h"
#include "config/unused.h"
#include "config/users.h"

void cln_config_free(ClnConfig *config)
{
    if (!config)
        return;
    g_clear_pointer(&config->schema, cln_schema_unref);
    g_clear_pointer(&config->warnings, g_ptr_array_unref);
    g_clear_pointer(&config->cluster, cln_cluster_config_free);
    g_strfreev(config->plugin_dirs);
    g_free(config->path);
    g_free(config->text);
    g_free(config->cluster_name);
    g_free(config->data_dir);
    g_free(config->log_dir);
    g_free(config->listen_address);
    g_free(config->advertised_address);
    g_free(config->password_file);
    g_free(config->access_file);
    g_clear_pointer(&config->access, cln_access_unref);
    g_clear_pointer(&config->grants, g_ptr_array_unref);
    g_free(config->tls_certificate_file);
    g_free(config->tls_key_file);
    g_free(config->tls_client_ca_file);
    g_free(config->unservable);
    g_free(config);
}

/* Returns the file's <Storage>, or one made to hold its bare keyspaces. */
static ClnNode *read_storage(const char *path, ClnReport *report)
{
    g_autoptr(ClnNode) root = cln_document_read(path, report);
    if (!root || cln_node_is(root, "Storage"))
        return g_steal_pointer(&root);
    if (!cln_node_is(root, "Keyspaces") && !cln_node_is(root, "Keyspace")) {
        cln_report_error(report, root->line,
                         "the outermost element is %s; it must be Storage, Keyspaces or Keyspace",
                         CLN_QUOTE_TEXT(root->name));
        return NULL;
    }
    ClnNode *storage = cln_node_new(NULL, "Storage", root->line);
    g_ptr_array_add(storage->children, g_steal_pointer(&root));
    return storage;
}

/* With links resolved, so that a ".." in the file leads where it would in a shell. */
static char *directory_of(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    char *resolved = realpath(directory, NULL);
    return resolved ? resolved : g_canonicalize_filename(directory, NULL);
}

static void interpret(ClnNode *storage, GStrv contact_points, ClnReport *report, ClnConfig *config)
{
    g_autofree char *directory = directory_of(config->path);
    ClnScope scope = {.directory = directory, .subject = "", .report = report};
    storage->claimed = TRUE;
    config->cluster = cln_config_read_cluster(storage, &scope, contact_points);
    scope.has_cluster = config->cluster != NULL;
    cln_server_settings_read(storage, &scope, config);
    scope.plugin_dirs = (const char *const *)config->plugin_dirs;
    cln_keyspaces_read(storage, &scope, config);
    cln_access_read_authenticator(storage, report, config);
    if (config->authenticator_line)
        cln_users_read(config, report);
    cln_access_review_tree(storage, report);
    cln_unused_report(storage, report);
}

ClnConfig *cln_config_load(const char *path, GError **error)
{
    return cln_config_load_on(path, NULL, error);
}

ClnConfig *cln_config_load_on(const char *path, const char *contact_points, GError **error)
{
    g_auto(GStrv) flag = NULL;
    if (contact_points && !cln_cluster_add_contact_points(contact_points, &flag, error)) {
        g_prefix_error(error, "--cluster: ");
        return NULL;
    }
    g_autoptr(ClnReport) report = cln_report_new(path);
    g_autoptr(ClnNode) storage = read_storage(path, report);
    ClnConfig *config = g_new0(ClnConfig, 1);
    config->path = g_strdup(path);
    if (storage)
        interpret(storage, flag, report, config);

    g_autofree char *errors = cln_report_text(report, CLN_NOTE_ERROR);
    if (errors) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID, errors);
        cln_config_free(config);
        return NULL;
    }
    config->text = cln_node_publish(storage);
    config->unservable = cln_report_text(report, CLN_NOTE_UNSERVABLE);
    config->warnings = cln_report_lines(report, CLN_NOTE_WARNING);
    return config;
}

gboolean cln_config_override(ClnConfig *config, const char *element, const char *value,
                             GError **error)
{
    const ClnSetting *row = cln_settings_find(&cln_server_settings, element);
    if (!row || !row->kind)
        return cln_invalid(error, "%s cannot be set by a flag", CLN_QUOTE_TEXT(element));
    /* Likelier an unset shell variable than a wish for the default. */
    if (!*value)
        return cln_invalid(error, "the value is empty; give one, or leave the flag out");
    if (!row->kind->parse(row, value, &(ClnScope){0}, G_STRUCT_MEMBER_P(config, row->offset),
                          error))
        return FALSE;
    /* A directory given in place of the file's holds everything. */
    if (row->offset == offsetof(ClnConfig, data_dir))
        g_clear_pointer(&config->log_dir, g_free);
    return TRUE;
}

char *cln_config_changed_settings(const ClnConfig *before, const ClnConfig *after)
{
    g_autoptr(GString) names = g_string_new(NULL);
    gboolean has_cluster = before->cluster != NULL;
    if (has_cluster != (after->cluster != NULL))
        return g_strdup("Cluster");
    if (has_cluster)
        cln_settings_list_changes(&cln_cluster_settings, before->cluster, after->cluster, TRUE,
                                  "Cluster's ", names);
    cln_settings_list_changes(&cln_server_settings, before, after, has_cluster, "", names);
    return names->len ? g_strdup(names->str) : NULL;
}
