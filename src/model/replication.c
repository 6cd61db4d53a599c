#include "model/replication.h"

#include "base/error.h"

#define SIMPLE "SimpleStrategy"
#define NETWORK_TOPOLOGY "NetworkTopologyStrategy"

enum {
    DEFAULT_REPLICAS = 3, /* the fewest that still have a quorum after one is lost */
};

static const char *short_name(const char *strategy)
{
    gboolean has_package = g_str_has_prefix(strategy, CLN_LOCATOR_PACKAGE);
    return has_package ? strategy + strlen(CLN_LOCATOR_PACKAGE) : strategy;
}

gboolean cln_replication_is_by_data_center(const char *strategy)
{
    return g_str_equal(short_name(strategy), NETWORK_TOPOLOGY);
}

static gboolean add_replicas(const char *keyspace, const char *option, const char *text,
                             gint32 *factor, GError **error)
{
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text, 10, 0, G_MAXINT32 - *factor, &number, NULL))
        return cln_invalid(error,
                           "keyspace %s: the strategy option %s is %s; use a number of copies",
                           CLN_QUOTE_TEXT(keyspace), CLN_QUOTE_TEXT(option), CLN_QUOTE_TEXT(text));
    *factor += (gint32)number;
    return TRUE;
}

static gboolean count_replicas(const char *keyspace, const char *strategy, GTree *replication,
                               gint32 *factor, GError **error)
{
    *factor = 0;
    if (cln_replication_is_by_data_center(strategy)) {
        for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at)) {
            if (!g_str_equal(g_tree_node_key(at), CLN_STRATEGY_KEY) &&
                !add_replicas(keyspace, g_tree_node_key(at), g_tree_node_value(at), factor, error))
                return FALSE;
        }
        return TRUE;
    }
    if (!g_str_equal(strategy, SIMPLE) && !g_str_equal(strategy, "Old" NETWORK_TOPOLOGY))
        return cln_invalid(
            error, "keyspace %s: the strategy class is %s; use " SIMPLE " or " NETWORK_TOPOLOGY,
            CLN_QUOTE_TEXT(keyspace), CLN_QUOTE_TEXT(strategy));
    const char *text = g_tree_lookup(replication, CLN_FACTOR_KEY);
    return text ? add_replicas(keyspace, CLN_FACTOR_KEY, text, factor, error)
                : cln_invalid(error, "keyspace %s: %s needs the option " CLN_FACTOR_KEY,
                              CLN_QUOTE_TEXT(keyspace), strategy);
}

gboolean cln_replication_check(const char *keyspace, GTree *replication, gint32 *factor,
                               GError **error)
{
    const char *strategy = g_tree_lookup(replication, CLN_STRATEGY_KEY);
    strategy = short_name(strategy ? strategy : "");
    if (!count_replicas(keyspace, strategy, replication, factor, error))
        return FALSE;
    g_autofree char *class_name = g_strconcat(CLN_LOCATOR_PACKAGE, strategy, NULL);
    cln_properties_set(replication, CLN_STRATEGY_KEY, class_name);
    return TRUE;
}

/* The keyspace's factor overrides the map's, because storage-conf.xml may have changed it. */
GTree *cln_replication_of(const ClnKeyspace *keyspace)
{
    GTree *replication = cln_properties_copy(keyspace->replication);
    if (!keyspace->replication)
        cln_properties_set(replication, CLN_STRATEGY_KEY, CLN_LOCATOR_PACKAGE SIMPLE);
    g_autofree char *factor = g_strdup_printf("%d", keyspace->replication_factor);
    if (!cln_replication_is_by_data_center(g_tree_lookup(replication, CLN_STRATEGY_KEY)))
        cln_properties_set(replication, CLN_FACTOR_KEY, factor);
    return replication;
}

GTree *cln_replication_choose(const char *keyspace, const GPtrArray *data_centers, GError **error)
{
    for (guint i = 1; i < data_centers->len; i++) {
        if (!g_str_equal(data_centers->pdata[0], data_centers->pdata[i]))
            return cln_invalid_null(
                error,
                "keyspace %s must say how many copies each data center keeps, since the "
                "cluster has nodes in %s and in %s",
                CLN_QUOTE_TEXT(keyspace), CLN_QUOTE_TEXT(data_centers->pdata[0]),
                CLN_QUOTE_TEXT(data_centers->pdata[i]));
    }
    /* Unlike SimpleStrategy, NetworkTopologyStrategy puts the replicas in different racks. */
    gboolean is_multi_node = data_centers->len > 1;
    g_autofree char *factor = g_strdup_printf("%u", CLAMP(data_centers->len, 1, DEFAULT_REPLICAS));
    GTree *replication = cln_properties_new();
    cln_properties_set(replication, CLN_STRATEGY_KEY,
                       is_multi_node ? CLN_LOCATOR_PACKAGE NETWORK_TOPOLOGY
                                     : CLN_LOCATOR_PACKAGE SIMPLE);
    cln_properties_set(replication, is_multi_node ? data_centers->pdata[0] : CLN_FACTOR_KEY,
                       factor);
    return replication;
}
