#include "store/cluster/catalog.h"

#include "base/error.h"
#include "model/replication.h"
#include "store/cluster/table-metadata.h"

typedef struct {
    ClnInventory *inventory;
    GPtrArray *tables; /* by the id of the family, less one */
} Catalog;

static void catalog_free(gpointer data)
{
    Catalog *catalog = data;
    g_ptr_array_unref(catalog->tables);
    cln_inventory_unref(catalog->inventory);
    g_free(catalog);
}

const ClnInventory *cln_catalog_inventory(const ClnSchema *schema)
{
    return ((Catalog *)schema->store_data)->inventory;
}

ClnTable *cln_catalog_table(const ClnSchema *schema, const ClnFamily *family)
{
    return ((Catalog *)schema->store_data)->tables->pdata[family->id - 1];
}

/* @declared is the family of that name in this server's file, or NULL. */
static ClnFamily *define(const ClnLayout *layout, const ClnFamily *declared,
                         const char *const *plugin_dirs, GError **error)
{
    if (layout->misfit) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID,
                    "%s, so it is not (key, column1[, column2], value); read it with CQL",
                    layout->misfit);
        return NULL;
    }
    ClnFamily *family = NULL;
    if (cln_table_metadata_is_present(layout)) {
        family = cln_table_metadata_read(layout, plugin_dirs, error);
        g_prefix_error(error, "the note at the end of its comment cannot be used: ");
    } else if (declared && cln_layout_check(layout, declared, NULL)) {
        family = cln_family_copy(declared);
    } else if (!(family = cln_layout_family(layout))) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_INVALID,
                            "it holds a plug-in's sort keys; declare it in storage-conf.xml");
    }
    if (family && !cln_layout_check(layout, family, error))
        g_clear_pointer(&family, cln_family_free);
    return family;
}

static void add_family(ClnSchema *schema, ClnKeyspace *keyspace, const ClnLayout *layout,
                       const ClnSchema *known, const char *const *plugin_dirs)
{
    const ClnFamily *was =
        known ? cln_schema_find_family(known, keyspace->name, layout->name) : NULL;
    const ClnFamily *declared = was ? was->declared : NULL;
    g_autoptr(GError) error = NULL;
    ClnFamily *family = define(layout, declared, plugin_dirs, &error);
    if (!family) {
        g_assert(error);
        cln_properties_set(keyspace->unserved, layout->name, error->message);
        return;
    }
    g_free(family->comment);
    family->comment = cln_table_metadata_strip(layout);
    family->gc_grace = layout->gc_grace;
    family->default_ttl = layout->default_ttl;
    if (known) {
        g_clear_pointer(&family->declared, cln_family_free);
        family->declared = declared ? cln_family_copy(declared) : NULL;
    }
    GPtrArray *tables = ((Catalog *)schema->store_data)->tables;
    g_ptr_array_add(tables, cln_table_new(layout));
    family->id = tables->len;
    cln_keyspace_put_family(keyspace, family);
}

static void add_keyspace(ClnSchema *schema, const ClnListedKeyspace *listed, const ClnSchema *known,
                         const char *const *plugin_dirs)
{
    ClnKeyspace *keyspace = cln_schema_add_keyspace(schema, listed->name, NULL);
    if (!keyspace)
        return;
    const ClnKeyspace *was =
        known ? cln_schema_find(known, cln_bytes_of(keyspace->name), NULL) : NULL;
    keyspace->declared = was && was->declared;
    keyspace->durable_writes = listed->durable_writes;
    keyspace->replication = cln_properties_copy(listed->replication);
    /* A strategy that is not known here is described as it is, with no factor. */
    if (!cln_replication_check(keyspace->name, keyspace->replication, &keyspace->replication_factor,
                               NULL) &&
        !cln_properties_get(keyspace->replication, CLN_STRATEGY_KEY))
        g_clear_pointer(&keyspace->replication, g_tree_unref);
    keyspace->unserved = cln_properties_new();
    for (GTreeNode *at = g_tree_node_first(listed->layouts); at; at = g_tree_node_next(at))
        add_family(schema, keyspace, g_tree_node_value(at), known, plugin_dirs);
}

ClnSchema *cln_catalog_of_cluster(ClnInventory *inventory, const ClnPartitioner *partitioner,
                                  const ClnSchema *known, const char *const *plugin_dirs)
{
    ClnSchema *schema = cln_schema_new();
    Catalog catalog = {cln_inventory_ref(inventory),
                       g_ptr_array_new_with_free_func((GDestroyNotify)cln_table_free)};
    schema->store_data = g_memdup2(&catalog, sizeof catalog);
    schema->free_store_data = catalog_free;
    schema->partitioner = partitioner;
    g_strlcpy(schema->version, inventory->version, sizeof schema->version);
    for (GTreeNode *at = g_tree_node_first(inventory->keyspaces); at; at = g_tree_node_next(at))
        add_keyspace(schema, g_tree_node_value(at), known, plugin_dirs);
    return schema;
}
