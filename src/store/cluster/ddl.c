#include "store/cluster/ddl.h"

#include "base/error.h"
#include "base/quoting.h"
#include "model/change.h"
#include "model/replication.h"
#include "protocol/native/types.h"
#include "store/cluster/table-metadata.h"

#define INDEX_SUFFIX "_colonnade_idx"

enum {
    MAX_NAME_LENGTH = 48,
};

typedef struct {
    const ClnSchema *before, *after;
    const ClnSystemSchema *snapshot;
    const GPtrArray *data_centers;
    GArray *steps;
} Planner;

static void ddl_clear(gpointer data)
{
    g_free(((ClnDdl *)data)->text);
    g_free(((ClnDdl *)data)->probe);
}

/* Takes ownership of @text. */
static ClnDdl *add_step(const Planner *planner, GString *text, gboolean is_creation)
{
    g_array_append_vals(planner->steps, &(ClnDdl){g_string_free(text, FALSE), is_creation}, 1);
    return &g_array_index(planner->steps, ClnDdl, planner->steps->len - 1);
}

/* Starts a statement from a @pattern as for cln_layout_append. */
static GString *statement(const ClnLayout *layout, const char *pattern)
{
    GString *text = g_string_new(NULL);
    cln_layout_append(text, layout, 0, pattern);
    return text;
}

static gboolean check_name(const char *kind, const char *name, GError **error)
{
    return cln_change_check_name(kind, name, error) &&
           (strlen(name) <= MAX_NAME_LENGTH ||
            cln_invalid(error, "%s cannot name %s; use at most %d characters", CLN_QUOTE_TEXT(name),
                        kind, MAX_NAME_LENGTH));
}

/* Keyspaces */

static GString *with_replication(const char *prefix, const ClnKeyspace *keyspace,
                                 GTree *replication)
{
    GString *text = statement(&(ClnLayout){keyspace->name}, prefix);
    const char *separator = " WITH replication = {";
    for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at)) {
        g_string_append(text, separator);
        cln_append_quoted(text, g_tree_node_key(at), '\'');
        g_string_append(text, ": ");
        cln_append_quoted(text, g_tree_node_value(at), '\'');
        separator = ", ";
    }
    g_string_append_printf(text, "} AND durable_writes = %s",
                           keyspace->durable_writes ? "true" : "false");
    return text;
}

static gboolean has_unstated_replication(const Planner *planner, const ClnKeyspace *keyspace)
{
    return planner->after->is_declaration && keyspace->declared &&
           keyspace->replication_factor == CLN_FACTOR_UNSPECIFIED;
}

static GString *alter_keyspace(const ClnKeyspace *keyspace)
{
    g_autoptr(GTree) replication = cln_replication_of(keyspace);
    return with_replication("ALTER KEYSPACE $K", keyspace, replication);
}

/* New replicas are empty until a repair, and the data on removed ones is lost. So storage-conf.xml
 * never changes an existing keyspace's replication; only a client's call does. */
static void plan_replication(const Planner *planner, const ClnKeyspace *old,
                             const ClnKeyspace *keyspace)
{
    if (has_unstated_replication(planner, keyspace)) {
        if (old->replication_factor == 1 && planner->data_centers->len > 1)
            g_warning(
                "keyspace \"%s\" has one copy in a cluster of %u nodes, so the loss of a node "
                "loses data; add copies with ALTER KEYSPACE and repair it, or else give it a "
                "ReplicationFactor of 1 in the file",
                old->name, planner->data_centers->len);
        return;
    }
    g_autoptr(GString) existing = alter_keyspace(old), wanted = alter_keyspace(keyspace);
    if (g_string_equal(existing, wanted) && old->replication_factor == keyspace->replication_factor)
        return;
    if (!planner->after->is_declaration)
        add_step(planner, g_steal_pointer(&wanted), FALSE);
    else
        g_warning(
            "keyspace \"%s\" keeps the replication that it has in the cluster, with a factor "
            "of %d, though the file asks for another; to change it, use ALTER KEYSPACE there, "
            "and then repair it",
            old->name, old->replication_factor);
}

static gboolean plan_keyspace(const Planner *planner, const ClnKeyspace *keyspace, GError **error)
{
    const ClnKeyspace *old = cln_schema_find(planner->before, cln_bytes_of(keyspace->name), NULL);
    if (old) {
        plan_replication(planner, old, keyspace);
        return TRUE;
    }
    if (cln_system_schema_is_reserved(keyspace->name))
        return cln_invalid(error,
                           "a cluster keeps the name \"%s\" for a keyspace of its own; choose "
                           "another",
                           keyspace->name);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GTree) replication =
        has_unstated_replication(planner, keyspace)
            ? cln_replication_choose(keyspace->name, planner->data_centers, &cause)
            : cln_replication_of(keyspace);
    if (cause)
        return cln_invalid(
            error, "%s; add <DataCenter Name=\"...\" ReplicationFactor=\"...\"/> to it for each",
            cause->message);
    add_step(planner, with_replication("CREATE KEYSPACE IF NOT EXISTS $K", keyspace, replication),
             TRUE);
    return check_name("a keyspace in a cluster", keyspace->name, error);
}

/* Tables */

static void append_settings(GString *text, const ClnFamily *family, const char *comment)
{
    g_string_append_printf(text,
                           "gc_grace_seconds = %d AND default_time_to_live = %d AND comment = ",
                           family->gc_grace, family->default_ttl);
    cln_append_quoted(text, comment, '\'');
}

static gboolean has_indexed_column(const ClnFamily *family)
{
    for (guint i = 0; i < family->columns->len; i++) {
        if (((ClnColumnDef *)family->columns->pdata[i])->index_name)
            return TRUE;
    }
    return FALSE;
}

/* One index of the table's values serves all the family's indexes. */
static void plan_index(const Planner *planner, const ClnLayout *layout, const ClnFamily *family)
{
    g_autofree char *name = g_strconcat(layout->name, INDEX_SUFFIX, NULL);
    if (!has_indexed_column(family) && !g_strcmp0(layout->index, name) &&
        cln_table_metadata_is_present(layout))
        add_step(planner, statement(layout, "DROP INDEX IF EXISTS $K.$i"), FALSE);
    if (!has_indexed_column(family) || layout->index)
        return;
    ClnLayout indexed = *layout;
    indexed.index = name;
    GString *text = statement(&indexed, "CREATE INDEX IF NOT EXISTS $i ON $K.$t ($v)");
    GString *probe = statement(layout, "SELECT * FROM $K.$t WHERE $v");
    if (layout->value.type == cln_type_bytes())
        g_string_append(probe, " = 0x LIMIT 1");
    else
        g_string_append_printf(probe, " = blobAs%s(0x) LIMIT 1",
                               cln_native_type_name(cln_native_scalar_of(layout->value.type)));
    add_step(planner, text, FALSE)->probe = g_string_free(probe, FALSE);
}

static gboolean plan_creation(const Planner *planner, const ClnFamily *family, GError **error)
{
    ClnLayout layout = cln_layout_for(family);
    g_autoptr(GError) cause = NULL;
    if (!check_name("a column family in a cluster", family->name, &cause))
        return cln_family_refuse(family, error, "%s", cause->message);
    if (cln_family_is_counter(family) &&
        (layout.names[0].holds_sort_keys || layout.names[1].holds_sort_keys))
        return cln_family_refuse(family, error,
                                 "a cluster's table of counters has no room for the names of a "
                                 "comparator that Cassandra lacks; use a built-in one");
    GString *text = statement(&layout, "CREATE TABLE IF NOT EXISTS $K.$t ");
    g_autofree char *comment = cln_table_metadata_write(family);
    cln_layout_append_definition(text, &layout);
    g_string_append(text, " AND ");
    append_settings(text, family, comment);
    add_step(planner, text, TRUE);
    plan_index(planner, &layout, family);
    return TRUE;
}

/* A table that Colonnade did not create is altered only by a client's call, never by the file. */
static void plan_settings(const Planner *planner, const ClnLayout *layout, const ClnFamily *old,
                          const ClnFamily *family)
{
    gboolean has_settings =
        family->gc_grace == layout->gc_grace && family->default_ttl == layout->default_ttl;
    if (!cln_table_metadata_is_present(layout) && planner->after->is_declaration) {
        if (!has_settings)
            g_warning("keyspace \"%s\", column family \"%s\" keeps its table's gc_grace_seconds of "
                      "%d and default_time_to_live of %d; to change them, use ALTER TABLE",
                      layout->keyspace, layout->name, layout->gc_grace, layout->default_ttl);
        return;
    }
    g_autofree char *comment = cln_table_metadata_write(family),
                    *existing = old ? cln_table_metadata_write(old) : NULL;
    if (has_settings && !g_strcmp0(comment, existing))
        return;
    g_autofree char *rewritten =
        planner->after->is_declaration ? NULL : cln_table_metadata_rewrite(layout, family);
    GString *text = statement(layout, "ALTER TABLE $K.$t WITH ");
    append_settings(text, family, rewritten ? rewritten : comment);
    add_step(planner, text, FALSE);
}

/* The column types do not tell one plug-in comparator from another, but the metadata does. */
static gboolean check_metadata(const ClnLayout *layout, const ClnFamily *old,
                               const ClnFamily *family, const ClnKeyspace *keyspace, GError **error)
{
    if (!cln_table_metadata_is_present(layout))
        return TRUE;
    if (!old)
        return cln_family_refuse(family, error,
                                 "the cluster's table of that name is not served: %s",
                                 cln_properties_get(keyspace->unserved, family->name));
    g_autofree char *change = cln_family_incompatibility(old, family);
    return !change || cln_family_refuse(family, error,
                                        "changing %s would misread the cluster's table; change it "
                                        "back, or drop that table",
                                        change);
}

static gboolean plan_family(const Planner *planner, const ClnKeyspace *keyspace,
                            const ClnFamily *family, GError **error)
{
    const ClnLayout *layout =
        cln_system_schema_layout(planner->snapshot, family->keyspace, family->name);
    if (!layout)
        return plan_creation(planner, family, error);
    const ClnFamily *old = cln_schema_find_family(planner->before, family->keyspace, family->name);
    if (!cln_layout_check(layout, family, error) ||
        !check_metadata(layout, old, family, keyspace, error))
        return FALSE;
    plan_settings(planner, layout, old, family);
    if ((family->declared && planner->after->is_declaration) || !old ||
        has_indexed_column(old) != has_indexed_column(family))
        plan_index(planner, layout, family);
    /* An id of 0 asks for a new, empty family in place of the old one. */
    if (old && !family->id)
        add_step(planner, statement(layout, "TRUNCATE $K.$t"), FALSE);
    return TRUE;
}

/* The plan */

static void plan_drops(const Planner *planner, const ClnKeyspace *old)
{
    if (!cln_schema_find(planner->after, cln_bytes_of(old->name), NULL)) {
        add_step(planner, statement(&(ClnLayout){old->name}, "DROP KEYSPACE IF EXISTS $K"), FALSE);
        return;
    }
    g_autoptr(GPtrArray) families = cln_keyspace_families(old);
    for (guint i = 0; i < families->len; i++) {
        const ClnLayout table = {old->name, ((ClnFamily *)families->pdata[i])->name};
        if (!cln_schema_find_family(planner->after, old->name, table.name))
            add_step(planner, statement(&table, "DROP TABLE IF EXISTS $K.$t"), FALSE);
    }
}

GArray *cln_ddl_plan(const ClnSchema *before, const ClnSchema *after, const GPtrArray *data_centers,
                     GError **error)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(ClnDdl));
    g_array_set_clear_func(steps, ddl_clear);
    Planner planner = {before, after, cln_catalog_system_schema(before), data_centers, steps};
    if (after->partitioner != before->partitioner)
        return cln_invalid_null(
            error,
            "the Partitioner is %s, but the cluster orders its rows by %s; name that one, or none",
            after->partitioner->name, before->partitioner->name);
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(after);
    for (guint k = 0; k < keyspaces->len; k++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[k];
        if (!plan_keyspace(&planner, keyspace, error))
            return NULL;
        g_autoptr(GPtrArray) families = cln_keyspace_families(keyspace);
        for (guint f = 0; f < families->len; f++) {
            if (!plan_family(&planner, keyspace, families->pdata[f], error))
                return NULL;
        }
    }
    /* A keyspace or a family that is removed from storage-conf.xml stays in the cluster. */
    g_autoptr(GPtrArray) old = cln_schema_changed_keyspaces(before, after);
    for (guint k = 0; !after->is_declaration && k < old->len; k++)
        plan_drops(&planner, old->pdata[k]);
    return g_steal_pointer(&steps);
}
