#include "server/thrift/v19-defs.h"

#include "model/replication.h"
#include "model/schema-fields.h"
#include "server/thrift/generated.h"

static ClnBytes bytes_of(const GByteArray *array)
{
    return array && array->len ? cln_bytes(array->data, array->len) : CLN_EMPTY;
}

/* Fields. A generated struct has a GObject property for each field, and setting the property also
 * marks the field as present. */

/* Copies the fields of @def into @owner, which is @family or one of its columns. Missing or empty
 * text leaves a field as it is. */
static gboolean read_fields(gconstpointer def, const ClnSchemaField *fields, gpointer owner,
                            const ClnFamily *family, const char *const *plugin_dirs, GError **error)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        /* Only a standard family's subcomparator is a NULL type. Any value for it is ignored. */
        if (!field->thrift_name ||
            (field->kind == CLN_SCHEMA_TYPE && !CLN_SCHEMA_VALUE(const ClnType *, owner, field)))
            continue;
        if (!cln_schema_field_is_pointer(field)) {
            g_object_get((gpointer)def, field->thrift_name, &CLN_SCHEMA_VALUE(gint32, owner, field),
                         NULL);
            continue;
        }
        g_autofree char *text = NULL;
        g_autoptr(GError) cause = NULL;
        g_object_get((gpointer)def, field->thrift_name, &text, NULL);
        if (text && *text && !cln_schema_field_parse(field, owner, text, plugin_dirs, &cause))
            return cln_family_refuse(family, error, "%s: %s", field->thrift_name, cause->message);
    }
    return TRUE;
}

static void describe_fields(gpointer def, const ClnSchemaField *fields, gconstpointer owner)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        if (field->thrift_name && cln_schema_field_is_pointer(field)) {
            g_autofree char *text = cln_schema_field_format(field, owner);
            g_object_set(def, field->thrift_name, text ? text : "", NULL);
        } else if (field->thrift_name) {
            g_object_set(def, field->thrift_name, CLN_SCHEMA_VALUE(gint32, owner, field), NULL);
        }
    }
}

/* Families */

static gboolean read_column(const V19ColumnDef *def, ClnFamily *family,
                            const char *const *plugin_dirs, GError **error)
{
    ClnColumnDef *column =
        cln_family_add_column(family, bytes_of(def->name), cln_type_bytes(), error);
    if (!column || !read_fields(def, cln_column_fields, column, family, plugin_dirs, error))
        return FALSE;
    const char *name = CLN_QUOTE(bytes_of(def->name));
    if (!def->__isset_index_type)
        return !column->index_name ||
               cln_family_refuse(family, error, "column %s has an index_name but no index_type",
                                 name);
    if (def->index_type != V19_INDEX_TYPE_KEYS)
        return cln_family_refuse(family, error, "column %s has index_type %d; use KEYS", name,
                                 def->index_type);
    cln_family_index_column(family, column, def->index_name);
    return TRUE;
}

static gboolean read_family(const V19CfDef *def, ClnFamily *family, const char *const *plugin_dirs,
                            GError **error)
{
    if (!g_ascii_strcasecmp(def->column_type, "Super"))
        family->subcomparator = cln_type_bytes();
    else if (g_ascii_strcasecmp(def->column_type, "Standard") != 0)
        return cln_family_refuse(family, error, "column_type is %s; use Standard or Super",
                                 CLN_QUOTE_TEXT(def->column_type));
    if (!read_fields(def, cln_family_fields, family, family, plugin_dirs, error))
        return FALSE;
    if (!def->__isset_gc_grace_seconds)
        family->gc_grace = CLN_DEFAULT_GC_GRACE;
    if (def->triggers->len)
        return cln_family_refuse(family, error, "triggers are Java classes, which cannot run here");
    for (guint i = 0; i < def->column_metadata->len; i++) {
        if (!read_column(def->column_metadata->pdata[i], family, plugin_dirs, error))
            return FALSE;
    }
    family->options = cln_generated_save((gpointer)def);
    return TRUE;
}

ClnFamily *cln_v19_read_family(const V19CfDef *def, const char *const *plugin_dirs, GError **error)
{
    g_autoptr(ClnFamily) family = cln_family_new(def->keyspace, def->name);
    return read_family(def, family, plugin_dirs, error) ? g_steal_pointer(&family) : NULL;
}

/* Returns a ColumnDef for each column of @family. Where @stored has one for the column, that is
 * reused, so that the client gets its index options back. */
static GPtrArray *describe_columns(const ClnFamily *family, const GPtrArray *stored)
{
    g_autoptr(GHashTable) stored_by_column = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stored->len; i++) {
        V19ColumnDef *def = stored->pdata[i];
        g_hash_table_insert(stored_by_column, cln_family_column(family, bytes_of(def->name)), def);
    }
    GPtrArray *defs = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        V19ColumnDef *def = g_hash_table_lookup(stored_by_column, column);
        if (def) {
            g_object_ref(def);
        } else {
            def = g_object_new(V19_TYPE_COLUMN_DEF, NULL);
            def->name =
                g_byte_array_append(g_byte_array_new(), column->name.data, (guint)column->name.len);
        }
        describe_fields(def, cln_column_fields, column);
        def->index_type = V19_INDEX_TYPE_KEYS;
        def->__isset_index_type = def->__isset_index_name = column->index_name != NULL;
        g_ptr_array_add(defs, def);
    }
    return defs;
}

static V19CfDef *describe_family(const ClnFamily *family)
{
    V19CfDef *def = g_object_new(V19_TYPE_CF_DEF, NULL);
    if (family->options)
        cln_generated_load(def, family->options, NULL);
    g_object_set(def, "keyspace", family->keyspace, "name", family->name, "column_type",
                 cln_family_type_name(family), NULL);
    describe_fields(def, cln_family_fields, family);
    def->__isset_subcomparator_type = cln_family_is_super(family);
    g_autoptr(GPtrArray) stored = def->column_metadata;
    def->column_metadata = describe_columns(family, stored);
    def->__isset_column_metadata = TRUE;
    /* Cassandra always sends these maps, and its clients use them without checking. */
    def->__isset_compression_options = def->__isset_compaction_strategy_options = TRUE;
    return def;
}

/* Keyspaces */

/* Clients of Cassandra 0.7 send the replication factor as a field, and not as an option. */
gboolean cln_v19_read_keyspace(const V19KsDef *def, ClnKeyspaceDef *keyspace, GError **error)
{
    g_autoptr(GTree) replication = cln_properties_new();
    g_autofree char *factor = g_strdup_printf("%d", def->replication_factor);
    if (def->replication_factor > 0 && !cln_replication_is_by_data_center(def->strategy_class))
        cln_properties_set(replication, CLN_FACTOR_KEY, factor);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, def->strategy_options);
    for (gpointer option, text; g_hash_table_iter_next(&iter, &option, &text);)
        cln_properties_set(replication, option, text);
    cln_properties_set(replication, CLN_STRATEGY_KEY, def->strategy_class);
    *keyspace = (ClnKeyspaceDef){def->name, .durable_writes = def->durable_writes};
    if (!cln_replication_check(def->name, replication, &keyspace->replication_factor, error))
        return FALSE;
    keyspace->replication = g_steal_pointer(&replication);
    return TRUE;
}

V19KsDef *cln_v19_describe_keyspace(const ClnKeyspace *keyspace)
{
    g_autoptr(GTree) replication = cln_replication_of(keyspace);
    V19KsDef *def = g_object_new(V19_TYPE_KS_DEF, "name", keyspace->name, "strategy_class",
                                 cln_properties_get(replication, CLN_STRATEGY_KEY), NULL);
    cln_properties_set(replication, CLN_STRATEGY_KEY, NULL);
    for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at))
        g_hash_table_insert(def->strategy_options, g_strdup(g_tree_node_key(at)),
                            g_strdup(g_tree_node_value(at)));
    def->__isset_strategy_options = TRUE;
    describe_fields(def, cln_keyspace_fields, keyspace);
    g_autoptr(GPtrArray) families = cln_keyspace_families(keyspace);
    for (guint i = 0; i < families->len; i++)
        g_ptr_array_add(def->cf_defs, describe_family(families->pdata[i]));
    return def;
}
