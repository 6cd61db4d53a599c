/* colonnade check: reads a storage-conf.xml as `serve` would, and shows its schema. */
#include <errno.h>
#include <json-glib/json-glib.h>
#include <stdio.h>

#include "base/table.h"
#include "cli/commands.h"
#include "config/config.h"

/* The table */

static void print_table(const ClnSchema *schema)
{
    g_autoptr(ClnTable) table = cln_table_new();
    cln_table_add(table, "Keyspace", "Column family", "Type", "Comparator", "Subcomparator", NULL);
    for (guint k = 0; k < schema->keyspaces->len; k++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[k];
        if (!keyspace->families->len)
            cln_table_add(table, keyspace->name, "(none)", NULL);
        for (guint f = 0; f < keyspace->families->len; f++) {
            const ClnFamily *family = keyspace->families->pdata[f];
            cln_table_add(table, keyspace->name, family->name, cln_family_type_name(family),
                          family->comparator->name,
                          family->subcomparator ? family->subcomparator->name : NULL, NULL);
        }
    }
    if (schema->keyspaces->len)
        cln_table_print(table, stdout);
    else
        puts("No keyspaces.");
    printf("\nRows are ordered by %s.\n", schema->partitioner->name);
}

/* JSON */

static JsonObject *family_json(const ClnFamily *family)
{
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "type", cln_family_type_name(family));
    json_object_set_string_member(object, "comparator", family->comparator->name);
    if (family->subcomparator)
        json_object_set_string_member(object, "subcomparator", family->subcomparator->name);
    return object;
}

static JsonObject *keyspaces_json(const ClnSchema *schema)
{
    JsonObject *keyspaces = json_object_new();
    for (guint k = 0; k < schema->keyspaces->len; k++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[k];
        JsonObject *families = json_object_new();
        for (guint f = 0; f < keyspace->families->len; f++) {
            const ClnFamily *family = keyspace->families->pdata[f];
            json_object_set_object_member(families, family->name, family_json(family));
        }
        json_object_set_object_member(keyspaces, keyspace->name, families);
    }
    return keyspaces;
}

static void print_json(const ClnConfig *config)
{
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_object_member(object, "keyspaces", keyspaces_json(config->schema));
    json_object_set_string_member(object, "partitioner", config->schema->partitioner->name);
    json_object_set_boolean_member(object, "servable", !config->unservable);
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, TRUE);
    puts(text);
}

/* The command */

static void print_warnings(const ClnConfig *config)
{
    for (guint i = 0; i < config->warnings->len; i++)
        fprintf(stderr, "warning: %s\n", (const char *)config->warnings->pdata[i]);
    if (!config->unservable)
        return;
    g_auto(GStrv) reasons = g_strsplit(config->unservable, "\n", -1);
    for (char **reason = reasons; *reason; reason++)
        fprintf(stderr, "warning: %s. Until then \"colonnade serve\" refuses this file\n", *reason);
}

int cln_check_main(int argc, char **argv)
{
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON in place of the table", NULL},
        {NULL},
    };
    if (!cln_cli_parse(&argc, &argv, entries, "[FILE]", 1,
                       "Reads FILE (default " CLN_DEFAULT_CONFIG_FILE ") and shows its schema.\n"
                       "Opens no socket, resolves no name and writes no file."))
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    g_autoptr(ClnConfig) config =
        cln_config_load(argc > 1 ? argv[1] : CLN_DEFAULT_CONFIG_FILE, &error);
    if (!config) {
        /* Each line starts with file:line, where editors look for it. */
        fprintf(stderr, "%s\n", error->message);
        return CLN_EXIT_FAILED;
    }
    print_warnings(config);
    if (as_json)
        print_json(config);
    else
        print_table(config->schema);
    if (fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "colonnade: could not print the schema: %s\n", g_strerror(errno));
        return CLN_EXIT_FAILED;
    }
    return CLN_EXIT_OK;
}
