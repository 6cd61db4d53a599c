/* colonnade check: tells whether `serve` would accept a storage-conf.xml, and shows its schema. */
#include <errno.h>
#include <json-glib/json-glib.h>
#include <stdio.h>

#include "base/grid.h"
#include "cli/check-cluster.h"
#include "cli/commands.h"
#include "cli/rehearsal.h"
#include "cli/startup.h"

/* Both forms leave out what a family has by default. */

static gboolean is_stated(const ClnType *type)
{
    return !cln_type_equal(type, cln_type_bytes());
}

/* Returns the column's name as text or else, with *@is_hex set, as hex. The caller frees it. */
static char *spell_column(const ClnFamily *family, const ClnColumnDef *column, gboolean *is_hex)
{
    ClnBytes name = cln_buffer_bytes(&column->name);
    *is_hex =
        !cln_type_may_be_text(cln_family_column_type(family)) || !cln_bytes_are_printable(name);
    ClnBuffer text = {0};
    (*is_hex ? cln_buffer_append_hex : cln_buffer_append)(&text, name);
    cln_buffer_append_byte(&text, 0);
    return (char *)text.data;
}

/* The table */

static void describe_family(const ClnFamily *family, gint32 usual_grace, GString *out)
{
    if (is_stated(family->key_type))
        g_string_append_printf(out, "  Keys are of %s.\n", family->key_type->name);
    if (is_stated(family->value_type))
        g_string_append_printf(out, "  Values are of %s.\n", family->value_type->name);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        gboolean is_hex;
        g_autofree char *name = spell_column(family, column, &is_hex);
        g_string_append_printf(out, is_hex ? "  Column 0x%s" : "  Column \"%s\"", name);
        g_string_append_printf(out, " is of %s%s.\n", column->type->name,
                               column->index_name ? ", with an index" : "");
    }
    if (family->default_ttl)
        g_string_append_printf(out, "  The default TTL is %d s.\n", family->default_ttl);
    if (family->gc_grace != usual_grace)
        g_string_append_printf(out, "  The grace period is %d s.\n", family->gc_grace);
}

static void print_details(const ClnConfig *config)
{
    g_autoptr(GPtrArray) families = cln_schema_families(config->schema);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        g_autoptr(GString) details = g_string_new(NULL);
        describe_family(family, config->gc_grace, details);
        if (details->len)
            printf("\n%s.%s\n%s", family->keyspace, family->name, details->str);
    }
}

static void print_table(const ClnConfig *config)
{
    const ClnSchema *schema = config->schema;
    g_autoptr(ClnGrid) grid = cln_grid_new();
    cln_grid_add(grid, "Keyspace", "Column family", "Type", "Comparator", "Subcomparator", NULL);
    for (guint k = 0; k < schema->keyspaces->len; k++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[k];
        if (!keyspace->families->len)
            cln_grid_add(grid, keyspace->name, "(none)", NULL);
        for (guint f = 0; f < keyspace->families->len; f++) {
            const ClnFamily *family = keyspace->families->pdata[f];
            cln_grid_add(grid, keyspace->name, family->name, cln_family_type_name(family),
                         family->comparator->name,
                         family->subcomparator ? family->subcomparator->name : NULL, NULL);
        }
    }
    if (schema->keyspaces->len)
        cln_grid_print(grid, stdout);
    else
        puts("No keyspaces.");
    print_details(config);
    if (config->cluster)
        cln_check_print_cluster(config);
    printf("\nRows are ordered by %s.\n",
           config->takes_any_partitioner ? "the cluster's partitioner" : schema->partitioner->name);
}

/* JSON */

static JsonArray *columns_json(const ClnFamily *family)
{
    JsonArray *columns = json_array_new();
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        gboolean is_hex;
        g_autofree char *name = spell_column(family, column, &is_hex);
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, is_hex ? "hex_name" : "name", name);
        json_object_set_string_member(object, "value_type", column->type->name);
        json_object_set_boolean_member(object, "indexed", column->index_name != NULL);
        json_array_add_object_element(columns, object);
    }
    return columns;
}

static JsonObject *family_json(const ClnFamily *family, gint32 usual_grace)
{
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "type", cln_family_type_name(family));
    json_object_set_string_member(object, "comparator", family->comparator->name);
    if (family->subcomparator)
        json_object_set_string_member(object, "subcomparator", family->subcomparator->name);
    if (is_stated(family->key_type))
        json_object_set_string_member(object, "key_type", family->key_type->name);
    if (is_stated(family->value_type))
        json_object_set_string_member(object, "value_type", family->value_type->name);
    if (family->columns->len)
        json_object_set_array_member(object, "columns", columns_json(family));
    if (family->default_ttl)
        json_object_set_int_member(object, "default_ttl_seconds", family->default_ttl);
    if (family->gc_grace != usual_grace)
        json_object_set_int_member(object, "gc_grace_seconds", family->gc_grace);
    return object;
}

static JsonObject *keyspaces_json(const ClnSchema *schema, gint32 usual_grace)
{
    JsonObject *keyspaces = json_object_new();
    for (guint k = 0; k < schema->keyspaces->len; k++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[k];
        JsonObject *families = json_object_new();
        for (guint f = 0; f < keyspace->families->len; f++) {
            const ClnFamily *family = keyspace->families->pdata[f];
            json_object_set_object_member(families, family->name, family_json(family, usual_grace));
        }
        json_object_set_object_member(keyspaces, keyspace->name, families);
    }
    return keyspaces;
}

static void print_json(const ClnConfig *config, gboolean is_servable)
{
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_object_member(object, "keyspaces",
                                  keyspaces_json(config->schema, config->gc_grace));
    json_object_set_string_member(
        object, "partitioner",
        config->takes_any_partitioner ? NULL : config->schema->partitioner->name);
    if (config->cluster)
        json_object_set_object_member(object, "cluster", cln_check_cluster_json(config));
    json_object_set_boolean_member(object, "servable", is_servable);
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, TRUE);
    puts(text);
}

/* The command */

int cln_check_main(int argc, char **argv)
{
    gboolean as_json = FALSE;
    g_auto(ClnStartup) startup = {0};
    GOptionEntry entries[CLN_STARTUP_FLAGS + 2] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON in place of the table", NULL},
    };
    cln_startup_describe_flags(&startup, entries + 1);
    if (!cln_cli_parse(&argc, &argv, entries, "[FILE]", 1,
                       "Reads FILE (default " CLN_DEFAULT_CONFIG_FILE ") and shows its schema.\n"
                       "Fails where \"colonnade serve\" would, given the same flags.\n"
                       "Contacts no cluster, and writes no file."))
        return CLN_EXIT_USAGE;
    startup.path = g_strdup(argc > 1 ? argv[1] : NULL);

    g_autoptr(GError) error = NULL;
    g_autoptr(ClnConfig) config = cln_startup_load(&startup, &error);
    if (!config) {
        /* Each line starts with file:line, where editors look for it. */
        fprintf(stderr, "%s\n", error->message);
        return CLN_EXIT_FAILED;
    }
    g_autofree char *refusals = cln_rehearse_start(config);
    for (guint i = 0; i < config->warnings->len; i++)
        fprintf(stderr, "warning: %s\n", (const char *)config->warnings->pdata[i]);
    if (as_json)
        print_json(config, !refusals);
    else
        print_table(config);
    if (fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "colonnade: could not print the schema: %s\n", g_strerror(errno));
        return CLN_EXIT_FAILED;
    }
    if (!refusals)
        return CLN_EXIT_OK;
    fprintf(stderr, "%scolonnade: \"colonnade serve\" refuses this file\n", refusals);
    return CLN_EXIT_FAILED;
}
