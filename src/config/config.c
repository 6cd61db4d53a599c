#include "config/config.h"

#include <stdlib.h>

#include "base/error.h"
#include "config/config-private.h"
#include "config/users.h"

void cln_config_free(ClnConfig *config)
{
    if (!config)
        return;
    cln_settings_clear(&cln_server_settings, config);
    if (config->cluster)
        cln_settings_clear(&cln_cluster_settings, config->cluster);
    g_free(config->cluster);
    g_clear_pointer(&config->schema, cln_schema_unref);
    g_clear_pointer(&config->access, cln_access_unref);
    g_clear_pointer(&config->grants, g_ptr_array_unref);
    g_clear_pointer(&config->warnings, g_ptr_array_unref);
    g_free(config->path);
    g_free(config->text);
    g_free(config->unservable);
    g_free(config->memory_note);
    g_free(config);
}

/* Returns the file's <Storage>. If the file is only a <Keyspaces> or a <Keyspace>, it wraps that in
 * a new <Storage>. */
static ClnXmlNode *read_storage(const char *path, ClnReport *report)
{
    g_autoptr(ClnXmlNode) root = cln_xml_read(path, report);
    if (!root || cln_xml_is(root, "Storage"))
        return g_steal_pointer(&root);
    if (!cln_xml_is(root, "Keyspaces") && !cln_xml_is(root, "Keyspace")) {
        cln_report_error(report, root->line,
                         "the outermost element is %s; it must be Storage, Keyspaces or Keyspace",
                         CLN_QUOTE_TEXT(root->name));
        return NULL;
    }
    ClnXmlNode *storage = cln_xml_new(NULL, "Storage", root->line);
    root->parent = storage;
    g_ptr_array_add(storage->children, g_steal_pointer(&root));
    return storage;
}

/* Resolves symbolic links, so that a ".." in the file leads where it would in a shell. */
static char *directory_of(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    char *resolved = realpath(directory, NULL);
    return resolved ? resolved : g_canonicalize_filename(directory, NULL);
}

static void interpret(ClnXmlNode *storage, GStrv contact_points, ClnReport *report,
                      ClnConfig *config)
{
    g_autofree char *directory = directory_of(config->path);
    ClnParseContext context = {.directory = directory, .subject = "", .report = report};
    storage->claimed = TRUE;
    config->cluster = cln_config_read_cluster(storage, &context, contact_points);
    context.has_cluster = config->cluster != NULL;
    cln_server_settings_read(storage, &context, config);
    context.plugin_dirs = (const char *const *)config->plugin_dirs;
    cln_keyspaces_read(storage, &context, config);
    cln_safeguards_read_authenticator(storage, report, config);
    if (config->authenticator_line)
        cln_users_read(config, report);
    cln_safeguards_check_unclaimed(storage, report);
    cln_unclaimed_report(storage, report);
}

ClnConfig *cln_config_load(const char *path, GError **error)
{
    return cln_config_load_with_cluster(path, NULL, error);
}

ClnConfig *cln_config_load_with_cluster(const char *path, const char *contact_points,
                                        GError **error)
{
    g_auto(GStrv) flag = NULL;
    if (contact_points && !cln_cluster_add_contact_points(contact_points, &flag, error)) {
        g_prefix_error(error, "--cluster: ");
        return NULL;
    }
    g_autoptr(ClnReport) report = cln_report_new(path);
    g_autoptr(ClnXmlNode) storage = read_storage(path, report);
    ClnConfig *config = g_new0(ClnConfig, 1);
    config->path = g_strdup(path);
    if (storage)
        interpret(storage, flag, report, config);

    g_autofree char *errors = cln_report_text(report, CLN_SEVERITY_ERROR);
    if (errors) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID, errors);
        cln_config_free(config);
        return NULL;
    }
    config->text = cln_xml_print_public(storage);
    config->unservable = cln_report_text(report, CLN_SEVERITY_UNSERVABLE);
    config->warnings = cln_report_lines(report, CLN_SEVERITY_WARNING);
    return config;
}

gboolean cln_config_override(ClnConfig *config, const char *element, const char *value,
                             GError **error)
{
    const ClnSetting *row = cln_settings_find(&cln_server_settings, element);
    if (!row || !row->parse)
        return cln_invalid(error, "%s cannot be set by a flag", CLN_QUOTE_TEXT(element));
    /* An empty value is more likely an unset shell variable than a request for the default. */
    if (!*value)
        return cln_invalid(error, "the value is empty; give one, or leave the flag out");
    void *field = G_STRUCT_MEMBER_P(config, row->offset);
    if (!row->parse(&(ClnSettingValue){row, value, &(ClnParseContext){0}, field}, error))
        return FALSE;
    /* --data-dir holds everything, including the commit log. */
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
