#include "server/thrift/v19-defs.h"

#include "base/error.h"
#include "model/replication.h"
#include "server/thrift/generated.h"

/* Sets an optional field of a generated struct. */
#define SET(object, field, value) ((object)->field = (value), (object)->__isset_##field = TRUE)
#define SET_TEXT(object, field, text)                                                              \
    (cln_generated_set_text(&(object)->field, (text)),                                             \
     (object)->__isset_##field = (object)->field != NULL)

static ClnBytes bytes_of(const GByteArray *array)
{
    return array && array->len ? cln_bytes(array->data, array->len) : CLN_EMPTY;
}

/* Families */

typedef struct {
    ClnFamily *family;
    const char *const *plugin_dirs;
} Reading;

/* Leaves *@type as it is where @text is missing or empty. */
static gboolean read_type(const Reading *reading, const char *field, const char *text,
                          const ClnType **type, GError **error)
{
    if (!text || !*text)
        return TRUE;
    g_autoptr(GError) cause = NULL;
    *type = cln_type_find(text, reading->plugin_dirs, &cause);
    return *type || cln_family_refuse(reading->family, error, "%s: %s", field, cause->message);
}

static gboolean read_column(const Reading *reading, const V19ColumnDef *def, GError **error)
{
    ClnFamily *family = reading->family;
    const ClnType *type = cln_type_bytes();
    if (!read_type(reading, "validation_class", def->validation_class, &type, error))
        return FALSE;
    ClnColumnDef *column = cln_family_add_column(family, bytes_of(def->name), type, error);
    if (!column)
        return FALSE;
    const char *name = CLN_QUOTE(bytes_of(def->name));
    if (!def->__isset_index_type)
        return !def->index_name || !*def->index_name ||
               cln_family_refuse(family, error, "column %s has an index_name but no index_type",
                                 name);
    if (def->index_type != V19_INDEX_TYPE_KEYS)
        return cln_family_refuse(family, error, "column %s has index_type %d; use KEYS", name,
                                 def->index_type);
    cln_family_index_column(family, column, def->index_name);
    return TRUE;
}

static gboolean read_types(const Reading *reading, const V19CfDef *def, GError **error)
{
    ClnFamily *family = reading->family;
    if (!g_ascii_strcasecmp(def->column_type, "Super"))
        family->subcomparator = cln_type_bytes();
    else if (g_ascii_strcasecmp(def->column_type, "Standard") != 0)
        return cln_family_refuse(family, error, "column_type is %s; use Standard or Super",
                                 CLN_QUOTE_TEXT(def->column_type));
    return read_type(reading, "comparator_type", def->comparator_type, &family->comparator,
                     error) &&
           (!cln_family_is_super(family) ||
            read_type(reading, "subcomparator_type", def->subcomparator_type,
                      &family->subcomparator, error)) &&
           read_type(reading, "key_validation_class", def->key_validation_class, &family->key_type,
                     error) &&
           read_type(reading, "default_validation_class", def->default_validation_class,
                     &family->value_type, error);
}

static gboolean read_family(const Reading *reading, const V19CfDef *def, GError **error)
{
    ClnFamily *family = reading->family;
    if (!read_types(reading, def, error))
        return FALSE;
    if (def->triggers->len)
        return cln_family_refuse(family, error, "triggers are Java classes, which cannot run here");
    for (guint i = 0; i < def->column_metadata->len; i++) {
        if (!read_column(reading, def->column_metadata->pdata[i], error))
            return FALSE;
    }
    family->comment = def->comment && *def->comment ? g_strdup(def->comment) : NULL;
    if (def->__isset_gc_grace_seconds)
        family->gc_grace = def->gc_grace_seconds;
    family->default_ttl = def->default_time_to_live;
    family->options = cln_generated_save((gpointer)def);
    return TRUE;
}

ClnFamily *cln_v19_read_family(const V19CfDef *def, const char *const *plugin_dirs, GError **error)
{
    g_autoptr(ClnFamily) family = cln_family_new(def->keyspace, def->name);
    return read_family(&(Reading){family, plugin_dirs}, def, error) ? g_steal_pointer(&family)
                                                                    : NULL;
}

/* Returns the columns of @family, each with the options that it has among @stored. */
static GPtrArray *describe_columns(const ClnFamily *family, const GPtrArray *stored)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stored->len; i++) {
        V19ColumnDef *def = stored->pdata[i];
        g_hash_table_insert(earlier, cln_family_column(family, bytes_of(def->name)), def);
    }
    GPtrArray *defs = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        V19ColumnDef *def = g_hash_table_lookup(earlier, column);
        if (def) {
            g_object_ref(def);
        } else {
            def = g_object_new(V19_TYPE_COLUMN_DEF, NULL);
            def->name =
                g_byte_array_append(g_byte_array_new(), column->name.data, (guint)column->name.len);
        }
        cln_generated_set_text(&def->validation_class, column->type->class_name);
        SET_TEXT(def, index_name, column->index_name);
        def->index_type = V19_INDEX_TYPE_KEYS;
        def->__isset_index_type = column->index_name != NULL;
        g_ptr_array_add(defs, def);
    }
    return defs;
}

static V19CfDef *describe_family(const ClnFamily *family)
{
    V19CfDef *def = g_object_new(V19_TYPE_CF_DEF, NULL);
    if (family->options)
        cln_generated_load(def, family->options, NULL);
    cln_generated_set_text(&def->keyspace, family->keyspace);
    cln_generated_set_text(&def->name, family->name);
    SET_TEXT(def, column_type, cln_family_type_name(family));
    SET_TEXT(def, comparator_type, family->comparator->class_name);
    SET_TEXT(def, subcomparator_type,
             cln_family_is_super(family) ? family->subcomparator->class_name : NULL);
    SET_TEXT(def, key_validation_class, family->key_type->class_name);
    SET_TEXT(def, default_validation_class, family->value_type->class_name);
    SET_TEXT(def, comment, family->comment ? family->comment : "");
    SET(def, gc_grace_seconds, family->gc_grace);
    SET(def, default_time_to_live, family->default_ttl);
    g_autoptr(GPtrArray) stored = def->column_metadata;
    SET(def, column_metadata, describe_columns(family, stored));
    /* Cassandra always gives these maps, and its clients look into them without asking. */
    def->__isset_compression_options = def->__isset_compaction_strategy_options = TRUE;
    return def;
}

/* Keyspaces */

/* Clients of Cassandra 0.7 give the factor in a field of its own. */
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
    SET(def, durable_writes, keyspace->durable_writes);
    SET(def, replication_factor, keyspace->replication_factor);
    for (guint i = 0; i < keyspace->families->len; i++)
        g_ptr_array_add(def->cf_defs, describe_family(keyspace->families->pdata[i]));
    return def;
}
