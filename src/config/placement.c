#include "config/placement.h"

#include "base/error.h"
#include "config/keyspaces.h"
#include "model/replication.h"

#define STRATEGY "ReplicaPlacementStrategy"

static const ClnSetting rows[] = {
    {"Name", .is_attribute = TRUE, .doc = "Required. As the cluster spells it."},
    {"ReplicationFactor", .kind = &cln_kind_number, .is_attribute = TRUE, .most = G_MAXINT32,
     .doc = "Required. The number of copies there."},
    {NULL},
};

const ClnSettingTable cln_data_center_settings = {"DataCenter", rows};

/* Without a cluster these are left to unused.h. Cassandra 0.5 had them in <Storage>, and 0.6 has
 * the first in <Keyspace>. */
static const ClnSetting old_rows[] = {{STRATEGY}, {"RackAware"}, {NULL}};
static const ClnSettingTable old_settings = {"Storage", old_rows};

static void warn_of_copies(gint32 factor, guint line, const ClnScope *scope)
{
    if (factor > 1 && !scope->has_cluster)
        cln_report_warning(scope->report, line,
                           "ReplicationFactor is %d, but this server keeps one copy of the data",
                           factor);
}

void cln_placement_review_factor(const ClnNode *node, const void *field, const ClnScope *scope)
{
    warn_of_copies(*(const gint32 *)field, node->line, scope);
}

/* Data centers */

static void read_data_center(ClnNode *node, const ClnScope *scope, GTree *replication)
{
    guint factor = 0;
    cln_settings_read(&cln_data_center_settings, node, scope, &factor);
    const ClnNode *name = cln_settings_first(&cln_data_center_settings, "Name", node);
    g_autofree char *copies = g_strdup_printf("%u", factor);
    if (!name || !*name->value ||
        !cln_settings_first(&cln_data_center_settings, "ReplicationFactor", node))
        cln_report_error(scope->report, node->line,
                         "%sa DataCenter needs Name=\"...\" and ReplicationFactor=\"...\"",
                         scope->subject);
    else if (g_str_equal(name->value, CLN_STRATEGY_KEY) || g_str_equal(name->value, CLN_FACTOR_KEY))
        cln_report_error(scope->report, name->line, "%s%s cannot name a data center",
                         scope->subject, CLN_QUOTE_TEXT(name->value));
    else if (g_tree_lookup(replication, name->value))
        cln_report_error(scope->report, name->line,
                         "%sDataCenter %s is there twice; remove one of them", scope->subject,
                         CLN_QUOTE_TEXT(name->value));
    else
        cln_properties_set(replication, name->value, copies);
}

static void read_data_centers(const GPtrArray *nodes, ClnNode *element, const ClnScope *scope,
                              ClnKeyspace *keyspace)
{
    keyspace->replication = cln_properties_new();
    cln_properties_set(keyspace->replication, CLN_STRATEGY_KEY, "NetworkTopologyStrategy");
    for (guint i = 0; i < nodes->len; i++)
        read_data_center(nodes->pdata[i], scope, keyspace->replication);
    if (cln_report_has(scope->report, CLN_NOTE_ERROR))
        return;

    guint line = ((ClnNode *)nodes->pdata[0])->line;
    const ClnNode *total = cln_settings_first(&cln_keyspace_settings, "ReplicationFactor", element);
    gboolean has_total = total && *total->value;
    gint32 sum = 0;
    g_autoptr(GError) error = NULL;
    if (!cln_replication_check(keyspace->name, keyspace->replication, &sum, &error))
        cln_report_error(scope->report, line, "%s", error->message);
    else if (!sum)
        cln_report_error(scope->report, line, "%sno DataCenter has a copy; give one at least 1",
                         scope->subject);
    else if (has_total && sum != keyspace->replication_factor)
        cln_report_error(scope->report, total->line,
                         "%sReplicationFactor is %d, but its data centers add up to %d; remove it",
                         scope->subject, keyspace->replication_factor, sum);
    else if (!has_total)
        warn_of_copies(sum, line, scope);
    keyspace->replication_factor = sum;
}

/* The strategies of Cassandra 0.4 to 0.6 */

static const ClnNode *find_strategy(ClnNode *parent)
{
    const ClnNode *strategy = cln_settings_first(&old_settings, STRATEGY, parent);
    const ClnNode *flag = cln_settings_first(&old_settings, "RackAware", parent);
    if (strategy && *strategy->value)
        return strategy;
    return flag && !g_ascii_strcasecmp(flag->value, "true") ? flag : NULL;
}

/* Whether it puts copies on the next nodes of the ring, wherever those are. */
static gboolean is_simple(const ClnNode *strategy)
{
    return g_regex_match_simple("^(\\Q" CLN_LOCATOR_PACKAGE "\\E)?(RackUnaware|Simple)(Strategy)?$",
                                strategy->value, G_REGEX_CASELESS, 0);
}

/* An empty element stands for the default. */
static gboolean states_factor(const ClnSettingTable *table, ClnNode *parent)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(table, "ReplicationFactor", parent);
    for (guint i = 0; i < nodes->len; i++) {
        if (*((const ClnNode *)nodes->pdata[i])->value)
            return TRUE;
    }
    return FALSE;
}

void cln_placement_read(ClnNode *storage, ClnNode *element, const ClnScope *scope,
                        ClnKeyspace *keyspace)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(&cln_keyspace_settings, "DataCenter", element);
    if (nodes->len)
        read_data_centers(nodes, element, scope, keyspace);
    if (!scope->has_cluster)
        return;
    if (!nodes->len && !states_factor(&cln_keyspace_settings, element) &&
        !states_factor(&cln_schema_settings, storage))
        keyspace->replication_factor = CLN_FACTOR_UNSTATED;
    const ClnNode *shared = find_strategy(storage), *own = find_strategy(element);
    const ClnNode *strategy = own ? own : shared;
    if (strategy && !nodes->len && !is_simple(strategy))
        cln_report_error(scope->report, strategy->line,
                         "%sa cluster cannot place copies as %s %s did; add <DataCenter "
                         "Name=\"...\" ReplicationFactor=\"...\"/> to the keyspace for each data "
                         "center",
                         scope->subject, strategy->name, CLN_QUOTE_TEXT(strategy->value));
}
