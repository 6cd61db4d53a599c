#include "tools/shell/v19-replication.h"

#include "model/replication.h"
#include "tools/shell/error.h"

#define REMEDY "give placement_strategy and strategy_options"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(V19CqlResult, g_object_unref)

/* Adds the data center of each node in a system table. describe_ring would not do: in front of a
 * cluster, it names Colonnade's servers. */
static gboolean add_data_centers(ClnShellBackend *self, const char *query, GPtrArray *out,
                                 GError **error)
{
    g_autoptr(GByteArray) text = cln_to_binary(cln_bytes_of(query));
    g_autoptr(V19CqlResult) result = g_object_new(V19_TYPE_CQL_RESULT, NULL);
    ClnCall19 call = cln_call19_begin(self, NULL);
    if (call.client)
        v19_cassandra_if_execute_cql3_query(
            call.client, &result, text, V19_COMPRESSION_NONE, V19_CONSISTENCY_LEVEL_ONE,
            &call.invalid, &call.unavailable, &call.timed_out, &call.disagreement, &call.error);
    for (guint i = 0; result->rows && i < result->rows->len; i++) {
        const GPtrArray *columns = ((const V19CqlRow *)result->rows->pdata[i])->columns;
        const GByteArray *name = columns->len ? ((V19Column *)columns->pdata[0])->value : NULL;
        if (name && name->len)
            g_ptr_array_add(out, g_strndup((const char *)name->data, name->len));
    }
    return cln_call19_finish(&call, error);
}

static GTree *choose(ClnShellBackend *self, const char *keyspace, GError **error)
{
    g_autoptr(GPtrArray) data_centers = g_ptr_array_new_with_free_func(g_free);
    if (!add_data_centers(self, "SELECT data_center FROM system.local", data_centers, error) ||
        !add_data_centers(self, "SELECT data_center FROM system.peers", data_centers, error)) {
        g_prefix_error(error, "cannot count the nodes, so " REMEDY ": ");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    GTree *replication = cln_replication_choose(keyspace, data_centers, &cause);
    if (cause)
        g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED, "%s; " REMEDY, cause->message);
    return replication;
}

static void set_option(V19KsDef *def, const char *name, const char *value)
{
    g_hash_table_insert(def->strategy_options, g_strdup(name), g_strdup(value));
    def->__isset_strategy_options = TRUE;
}

static void set_factor(V19KsDef *def, gint32 factor)
{
    g_autofree char *text = g_strdup_printf("%d", factor);
    set_option(def, CLN_FACTOR_KEY, text);
}

static gboolean take_chosen(ClnShellBackend *self, V19KsDef *def, GError **error)
{
    g_autoptr(GTree) chosen = choose(self, def->name, error);
    if (!chosen)
        return FALSE;
    const char *strategy = cln_properties_get(chosen, CLN_STRATEGY_KEY);
    if (!def->strategy_class)
        def->strategy_class = g_strdup(strategy);
    gboolean is_same_kind = cln_replication_is_by_data_center(strategy) ==
                            cln_replication_is_by_data_center(def->strategy_class);
    for (GTreeNode *at = g_tree_node_first(chosen); at; at = g_tree_node_next(at)) {
        if (!g_str_equal(g_tree_node_key(at), CLN_STRATEGY_KEY))
            set_option(def, is_same_kind ? g_tree_node_key(at) : CLN_FACTOR_KEY,
                       g_tree_node_value(at));
    }
    return TRUE;
}

gboolean cln_v19_complete_replication(ClnShellBackend *self, V19KsDef *def, GError **error)
{
    /* Servers prefer the option to this older attribute. */
    if (def->__isset_replication_factor)
        set_factor(def, def->replication_factor);
    if (!def->__isset_strategy_options && !take_chosen(self, def, error))
        return FALSE;
    if (!def->strategy_class)
        def->strategy_class = g_strdup("SimpleStrategy");
    return TRUE;
}
