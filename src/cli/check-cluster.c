#include "cli/check-cluster.h"

#include <stdio.h>

#include "model/replication.h"

/* With the class as CQL would write it. The caller frees it. */
static GTree *replication_of(const ClnKeyspace *keyspace)
{
    GTree *replication = cln_replication_of(keyspace);
    g_autofree char *class_name = g_strdup(g_tree_lookup(replication, CLN_STRATEGY_KEY));
    cln_properties_set(replication, CLN_STRATEGY_KEY, class_name + strlen(CLN_LOCATOR_PACKAGE));
    return replication;
}

/* Text */

static void print_list(const char *lead, GStrv list)
{
    g_autofree char *text = list ? g_strjoinv(", ", list) : NULL;
    if (text)
        printf("%s %s.\n", lead, text);
}

static void print_replication(const ClnKeyspace *keyspace)
{
    if (keyspace->replication_factor == CLN_FACTOR_UNSTATED) {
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

void cln_check_print_cluster(const ClnConfig *config)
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
    for (guint i = 0; i < config->schema->keyspaces->len; i++)
        print_replication(config->schema->keyspaces->pdata[i]);
}

/* JSON */

static JsonArray *list_json(GStrv list)
{
    JsonArray *array = json_array_new();
    for (; list && *list; list++)
        json_array_add_string_element(array, *list);
    return array;
}

static JsonObject *replication_json(const ClnSchema *schema)
{
    JsonObject *keyspaces = json_object_new();
    for (guint i = 0; i < schema->keyspaces->len; i++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[i];
        if (keyspace->replication_factor == CLN_FACTOR_UNSTATED) {
            json_object_set_null_member(keyspaces, keyspace->name);
            continue;
        }
        g_autoptr(GTree) replication = replication_of(keyspace);
        JsonObject *map = json_object_new();
        for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at))
            json_object_set_string_member(map, g_tree_node_key(at), g_tree_node_value(at));
        json_object_set_object_member(keyspaces, keyspace->name, map);
    }
    return keyspaces;
}

JsonObject *cln_check_cluster_json(const ClnConfig *config)
{
    const ClnClusterConfig *cluster = config->cluster;
    JsonObject *object = json_object_new();
    json_object_set_array_member(object, "contact_points", list_json(cluster->contact_points));
    if (cluster->data_center)
        json_object_set_string_member(object, "local_data_center", cluster->data_center);
    if (cluster->user)
        json_object_set_string_member(object, "user", cluster->user);
    json_object_set_boolean_member(object, "tls", cluster->tls_ca_file != NULL);
    json_object_set_int_member(object, "timeout_ms", cluster->timeout_ms);
    if (cluster->servers)
        json_object_set_array_member(object, "servers", list_json(cluster->servers));
    json_object_set_object_member(object, "replication", replication_json(config->schema));
    return object;
}
