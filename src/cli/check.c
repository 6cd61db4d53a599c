/* colonnade check: tells whether `serve` would accept a storage-conf.xml, and shows its schema and
 * its cluster, as text or as JSON. Both forms leave out a family's settings that are at their
 * defaults, and never show a password. */
#include <errno.h>
#include <stdio.h>

#include "base/text-table.h"
#include "cli/commands.h"
#include "cli/ports.h"
#include "cli/startup.h"
#include "config/users.h"
#include "model/replication.h"
#include "model/schema-fields.h"
#include "model/schema-json.h"
#include "server/admin/control.h"

/* Returns the column's name as text or else, with *@is_hex set, as hex. The caller frees it. */
static char *format_column_name(const ClnFamily *family, const ClnColumnDef *column,
                                gboolean *is_hex)
{
    ClnBytes name = cln_buffer_bytes(&column->name);
    *is_hex =
        !cln_type_may_be_text(cln_family_column_type(family)) || !cln_bytes_are_printable(name);
    ClnBuffer text = {0};
    (*is_hex ? cln_buffer_append_hex : cln_buffer_append)(&text, name);
    cln_buffer_append_byte(&text, 0);
    return (char *)text.data;
}

/* Returns the keyspace's replication map, without the Java package. The caller frees it. */
static GTree *replication_of(const ClnKeyspace *keyspace)
{
    GTree *replication = cln_replication_of(keyspace);
    g_autofree char *class_name = g_strdup(g_tree_lookup(replication, CLN_STRATEGY_KEY));
    cln_properties_set(replication, CLN_STRATEGY_KEY, class_name + strlen(CLN_LOCATOR_PACKAGE));
    return replication;
}

/* Text */

static void print_list(const char *label, GStrv list)
{
    g_autofree char *text = list ? g_strjoinv(", ", list) : NULL;
    if (text)
        printf("%s %s.\n", label, text);
}

static void print_replication(const ClnKeyspace *keyspace)
{
    if (keyspace->replication_factor == CLN_FACTOR_UNSPECIFIED) {
        printf("  Keyspace %s gets up to three copies, as the cluster's nodes allow.\n",
               keyspace->name);
        return;
    }
    g_autoptr(GTree) replication = replication_of(keyspace);
    printf("  Keyspace %s has %s", keyspace->name,
           (const char *)g_tree_lookup(replication, CLN_STRATEGY_KEY));
    g_tree_remove(replication, CLN_STRATEGY_KEY);
    for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at))
        printf(", %s %s", (const char *)g_tree_node_key(at), (const char *)g_tree_node_value(at));
    puts(".");
}

static void print_cluster(const ClnConfig *config)
{
    const ClnClusterConfig *cluster = config->cluster;
    print_list("\nThe data is kept by the cluster at", cluster->contact_points);
    if (cluster->data_center)
        printf("  The local data center is %s.\n", CLN_QUOTE_TEXT(cluster->data_center));
    if (cluster->user)
        printf("  The server logs in as %s.\n", CLN_QUOTE_TEXT(cluster->user));
    printf("  Requests go %s TLS, and may take %u ms.\n", cluster->tls_ca_file ? "with" : "without",
           cluster->timeout_ms);
    print_list("  Clients are told of", cluster->servers);
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(config->schema);
    for (guint i = 0; i < keyspaces->len; i++)
        print_replication(keyspaces->pdata[i]);
}

static void describe_family(const ClnFamily *family, gint32 default_gc_grace, GString *out)
{
    if (family->key_type != cln_type_bytes())
        g_string_append_printf(out, "  Keys are of %s.\n", family->key_type->name);
    if (family->value_type != cln_type_bytes())
        g_string_append_printf(out, "  Values are of %s.\n", family->value_type->name);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        gboolean is_hex;
        g_autofree char *name = format_column_name(family, column, &is_hex);
        g_string_append_printf(out, is_hex ? "  Column 0x%s" : "  Column \"%s\"", name);
        g_string_append_printf(out, " is of %s%s.\n", column->type->name,
                               column->index_name ? ", with an index" : "");
    }
    if (family->default_ttl)
        g_string_append_printf(out, "  The default TTL is %d s.\n", family->default_ttl);
    if (family->gc_grace != default_gc_grace)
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

static void print_text(const ClnConfig *config)
{
    g_autoptr(ClnTextTable) table = cln_text_table_new();
    cln_text_table_add(table, "Keyspace", "Column family", "Type", "Comparator", "Subcomparator",
                       NULL);
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(config->schema);
    for (guint k = 0; k < keyspaces->len; k++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[k];
        g_autoptr(GPtrArray) families = cln_keyspace_families(keyspace);
        if (!families->len)
            cln_text_table_add(table, keyspace->name, "(none)", NULL);
        for (guint f = 0; f < families->len; f++) {
            const ClnFamily *family = families->pdata[f];
            cln_text_table_add(table, keyspace->name, family->name, cln_family_type_name(family),
                               family->comparator->name,
                               family->subcomparator ? family->subcomparator->name : NULL, NULL);
        }
    }
    if (keyspaces->len)
        cln_text_table_print(table, stdout);
    else
        puts("No keyspaces.");
    print_details(config);
    if (config->cluster)
        print_cluster(config);
    printf("\nRows are ordered by %s.\n", config->takes_any_partitioner
                                              ? "the cluster's partitioner"
                                              : config->schema->partitioner->name);
}

/* JSON */

static json_t *column_json(const ClnFamily *family, const ClnColumnDef *column)
{
    gboolean is_hex;
    g_autofree char *name = format_column_name(family, column, &is_hex);
    return json_pack("{s:s, s:s, s:b}", is_hex ? "hex_name" : "name", name, "value_type",
                     column->type->name, "indexed", column->index_name != NULL);
}

static json_t *field_json(const ClnSchemaField *field, const ClnFamily *family)
{
    if (field->kind == CLN_SCHEMA_INT)
        return json_integer(CLN_SCHEMA_VALUE(gint32, family, field));
    if (field->kind == CLN_SCHEMA_TYPE)
        return json_string(CLN_SCHEMA_VALUE(const ClnType *, family, field)->name);
    g_autofree char *text = cln_schema_field_format(field, family);
    return json_string(text);
}

static json_t *family_json(const ClnFamily *family, gint32 default_gc_grace)
{
    /* This has no comparator, so that the family's is always shown. */
    const ClnFamily defaults = {
        .key_type = cln_type_bytes(), .value_type = cln_type_bytes(), .gc_grace = default_gc_grace};
    json_t *object = json_pack("{s:s}", "type", cln_family_type_name(family));
    for (const ClnSchemaField *field = cln_family_fields; field->name; field++) {
        if (field->check_name && !cln_schema_field_equal(field, family, &defaults))
            json_object_set_new(object, field->check_name, field_json(field, family));
    }
    json_auto_t *columns = json_array();
    for (guint i = 0; i < family->columns->len; i++)
        json_array_append_new(columns, column_json(family, family->columns->pdata[i]));
    if (json_array_size(columns))
        json_object_set(object, "columns", columns);
    return object;
}

static json_t *keyspaces_json(const ClnSchema *schema, gint32 default_gc_grace)
{
    json_t *keyspaces = json_object();
    g_autoptr(GPtrArray) all = cln_schema_keyspaces(schema);
    for (guint k = 0; k < all->len; k++) {
        const ClnKeyspace *keyspace = all->pdata[k];
        json_t *families = json_object();
        g_autoptr(GPtrArray) served = cln_keyspace_families(keyspace);
        for (guint f = 0; f < served->len; f++) {
            const ClnFamily *family = served->pdata[f];
            json_object_set_new(families, family->name, family_json(family, default_gc_grace));
        }
        json_object_set_new(keyspaces, keyspace->name, families);
    }
    return keyspaces;
}

static json_t *replication_json(const ClnSchema *schema)
{
    json_t *keyspaces = json_object();
    g_autoptr(GPtrArray) all = cln_schema_keyspaces(schema);
    for (guint i = 0; i < all->len; i++) {
        const ClnKeyspace *keyspace = all->pdata[i];
        g_autoptr(GTree) replication = replication_of(keyspace);
        gboolean is_known = keyspace->replication_factor != CLN_FACTOR_UNSPECIFIED;
        json_object_set_new(keyspaces, keyspace->name,
                            is_known ? cln_schema_json_map(replication) : json_null());
    }
    return keyspaces;
}

static json_t *cluster_json(const ClnConfig *config)
{
    const ClnClusterConfig *cluster = config->cluster;
    json_t *object = json_object(), *contact_points = cln_schema_json_list(cluster->contact_points);
    json_object_set_new(object, "contact_points", contact_points ? contact_points : json_array());
    json_object_set_new(object, "local_data_center", json_string(cluster->data_center));
    json_object_set_new(object, "user", json_string(cluster->user));
    json_object_set_new(object, "tls", json_boolean(cluster->tls_ca_file));
    json_object_set_new(object, "timeout_ms", json_integer(cluster->timeout_ms));
    json_object_set_new(object, "servers", cln_schema_json_list(cluster->servers));
    json_object_set_new(object, "replication", replication_json(config->schema));
    return object;
}

static void print_json(const ClnConfig *config, gboolean is_servable)
{
    const ClnSchema *schema = config->schema;
    json_auto_t *root = json_object();
    json_object_set_new(root, "keyspaces", keyspaces_json(schema, config->gc_grace));
    json_object_set_new(root, "partitioner",
                        config->takes_any_partitioner ? json_null()
                                                      : json_string(schema->partitioner->name));
    if (config->cluster)
        json_object_set_new(root, "cluster", cluster_json(config));
    json_object_set_new(root, "servable", json_boolean(is_servable));
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
}

/* A dry run of `serve`, which contacts no cluster and changes no file */

/* Accepts the ports of the running servers that the new one would replace. If there is such a
 * server, but it does not report its ports, any port may be its. */
static gboolean check_ports(const ClnConfig *config, gboolean is_data_in_use, GError **error)
{
    g_autoptr(GPtrArray) servers = cln_control_find_by_file(config->path);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    gboolean are_unknown = is_data_in_use && !servers->len;
    for (guint i = 0; i < servers->len; i++) {
        g_autofree char *answer = cln_control_request(servers->pdata[i], CLN_CONTROL_PORTS, NULL);
        g_auto(GStrv) lines = g_strsplit(answer ? answer : "", "\n", -1);
        are_unknown |= !answer;
        for (char **line = lines; *line; line++)
            g_hash_table_add(numbers, GINT_TO_POINTER((int)g_ascii_strtoll(*line, NULL, 10)));
    }
    return cln_ports_check(config, numbers, are_unknown, error);
}

static void collect_error(GString *errors, GError **error)
{
    if (*error)
        g_string_append_printf(errors, "%s\n", (*error)->message);
    g_clear_error(error);
}

/* Returns a line for each reason why `serve` would refuse @config, in a string that the caller
 * frees, or NULL if it would start. It may add to the configuration's warnings. A server that is
 * running from the same file or on the same data is treated as stopped. */
static char *dry_run(ClnConfig *config)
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
    g_autofree char *refusals = dry_run(config);
    for (guint i = 0; i < config->warnings->len; i++)
        fprintf(stderr, "warning: %s\n", (const char *)config->warnings->pdata[i]);
    if (as_json)
        print_json(config, !refusals);
    else
        print_text(config);
    if (fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "colonnade: could not print the schema: %s\n", g_strerror(errno));
        return CLN_EXIT_FAILED;
    }
    if (!refusals)
        return CLN_EXIT_OK;
    fprintf(stderr, "%scolonnade: \"colonnade serve\" refuses this file\n", refusals);
    return CLN_EXIT_FAILED;
}
