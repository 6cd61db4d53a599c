#include "store/cluster/catalog.h"

#include "base/error.h"
#include "model/replication.h"
#include "store/cluster/table-metadata.h"

typedef struct {
    ClnSystemSchema *snapshot;
    GPtrArray *tables; /* indexed by family id minus 1 */
} Catalog;

static void catalog_free(gpointer data)
{
    Catalog *catalog = data;
    g_ptr_array_unref(catalog->tables);
    cln_system_schema_free(catalog->snapshot);
    g_free(catalog);
}

const ClnSystemSchema *cln_catalog_system_schema(const ClnSchema *schema)
{
    return ((Catalog *)schema->store_data)->snapshot;
}

ClnTable *cln_catalog_table(const ClnSchema *schema, const ClnFamily *family)
{
    return ((Catalog *)schema->store_data)->tables->pdata[family->id - 1];
}

/* The family comes from the table's metadata, or else from @declared, or else from the column
 * types. @declared is the family of that name in this server's storage-conf.xml, or NULL. */
static ClnFamily *family_of_table(const ClnLayout *layout, const ClnFamily *declared,
                                  const char *const *plugin_dirs, GError **error)
{
    if (layout->unsupported)
        return cln_invalid_null(
            error, "%s, so it is not (key, column1[, column2], value); read it with CQL",
            layout->unsupported);
    ClnFamily *family = NULL;
    if (cln_table_metadata_is_present(layout)) {
        family = cln_table_metadata_read(layout, plugin_dirs, error);
        g_prefix_error(error, "the metadata at the end of its comment cannot be used: ");
    } else if (declared && cln_layout_check(layout, declared, NULL)) {
        family = cln_family_copy(declared);
    } else if (!(family = cln_layout_family(layout))) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID,
                            "it holds a plug-in's sort keys; declare it in storage-conf.xml");
    }
    if (family && !cln_layout_check(layout, family, error))
        g_clear_pointer(&family, cln_family_unref);
    return family;
}

static void add_family(ClnSchema *schema, ClnKeyspace *keyspace, const ClnLayout *layout,
                       const ClnSchema *previous, const char *const *plugin_dirs)
{
    const ClnFamily *old =
        previous ? cln_schema_find_family(previous, keyspace->name, layout->name) : NULL;
    const ClnFamily *declared = old ? old->declared : NULL;
    g_autoptr(GError) error = NULL;
    ClnFamily *family = family_of_table(layout, declared, plugin_dirs, &error);
    if (!family) {
        g_assert(error);
        cln_properties_set(keyspace->unserved, layout->name, error->message);
        return;
    }
    g_free(family->comment);
    family->comment = cln_table_metadata_strip(layout);
    family->gc_grace = layout->gc_grace;
    family->default_ttl = layout->default_ttl;
    if (previous) {
        g_clear_pointer(&family->declared, cln_family_unref);
        family->declared = declared ? cln_family_copy(declared) : NULL;
    }
    GPtrArray *tables = ((Catalog *)schema->store_data)->tables;
    g_ptr_array_add(tables, cln_table_new(layout));
    family->id = tables->len;
    cln_schema_put_family(schema, family);
}

static void add_keyspace(ClnSchema *schema, const ClnKeyspaceMetadata *metadata,
                         const ClnSchema *previous, const char *const *plugin_dirs)
{
    ClnKeyspace *keyspace = cln_schema_add_keyspace(schema, metadata->name, NULL);
    if (!keyspace)
        return;
    const ClnKeyspace *old =
        previous ? cln_schema_find(previous, cln_bytes_of(keyspace->name), NULL) : NULL;
    keyspace->declared = old && old->declared;
    keyspace->durable_writes = metadata->durable_writes;
    keyspace->replication = cln_properties_copy(metadata->replication);
    /* An unknown replication strategy is passed on as it is, without a factor. */
    if (!cln_replication_check(keyspace->name, keyspace->replication, &keyspace->replication_factor,
                               NULL) &&
        !cln_properties_get(keyspace->replication, CLN_STRATEGY_KEY))
        g_clear_pointer(&keyspace->replication, g_tree_unref);
    keyspace->unserved = cln_properties_new();
    for (GTreeNode *at = g_tree_node_first(metadata->layouts); at; at = g_tree_node_next(at))
        add_family(schema, keyspace, g_tree_node_value(at), previous, plugin_dirs);
}

ClnSchema *cln_catalog_of_cluster(ClnSystemSchema *snapshot, const ClnPartitioner *partitioner,
                                  const ClnSchema *previous, const char *const *plugin_dirs)
{
    ClnSchema *schema = cln_schema_new();
    Catalog catalog = {snapshot, g_ptr_array_new_with_free_func((GDestroyNotify)cln_table_free)};
    schema->store_data = g_memdup2(&catalog, sizeof catalog);
    schema->free_store_data = catalog_free;
    schema->partitioner = partitioner;
    g_strlcpy(schema->version, snapshot->version, sizeof schema->version);
    for (GTreeNode *at = g_tree_node_first(snapshot->keyspaces); at; at = g_tree_node_next(at))
        add_keyspace(schema, g_tree_node_value(at), previous, plugin_dirs);
    return schema;
}
