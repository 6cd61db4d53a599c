/* The backend for the 19.x API, over the generated client. Its schema calls are in v19-schema.c. */
#include "tools/shell/v19-call.h"
#include "tools/shell/v19-schema.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(V19ColumnParent, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V19KeyRange, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V19SlicePredicate, g_object_unref)

/* The last arguments of each call that reads or writes data. */
#define OUTCOME(call)                                                                              \
    (call).level, &(call).invalid, &(call).unavailable, &(call).timed_out, &(call).error

static gboolean describe_server(ClnShellBackend *self, ClnShellServerInfo *out, GError **error)
{
    ClnCall19 call = cln_call19_begin(self, NULL);
    if (call.client &&
        v19_cassandra_if_describe_version(call.client, &out->api_version, &call.error) &&
        v19_cassandra_if_describe_cluster_name(call.client, &out->cluster_name, &call.error))
        v19_cassandra_if_describe_partitioner(call.client, &out->partitioner, &call.error);
    return cln_call19_finish(&call, error);
}

/* To Thrift's structs */

static V19ColumnParent *to_parent(const ClnShellParent *parent)
{
    g_autoptr(GByteArray) super_column = cln_to_binary(parent->super_column);
    return g_object_new(V19_TYPE_COLUMN_PARENT, "column_family", parent->family->name,
                        super_column ? "super_column" : NULL, super_column, NULL);
}

static V19SlicePredicate *to_predicate(const ClnShellSelection *choice, gint32 count)
{
    V19SlicePredicate *predicate = g_object_new(V19_TYPE_SLICE_PREDICATE, NULL);
    if (choice->names) {
        predicate->__isset_column_names = TRUE;
        for (guint i = 0; i < choice->names->len; i++)
            g_ptr_array_add(predicate->column_names,
                            cln_to_binary(g_array_index(choice->names, ClnBytes, i)));
        return predicate;
    }
    predicate->__isset_slice_range = TRUE;
    g_object_set(predicate->slice_range, "reversed", choice->reversed, "count", count, NULL);
    predicate->slice_range->start = cln_to_binary(choice->reversed ? choice->high : choice->low);
    predicate->slice_range->finish = cln_to_binary(choice->reversed ? choice->low : choice->high);
    return predicate;
}

static V19KeyRange *to_key_range(const ClnShellRowFilter *rows, gint32 count)
{
    static const V19IndexOperator operators[] = {
        [CLN_IS_EQUAL] = V19_INDEX_OPERATOR_EQ,   [CLN_IS_AT_LEAST] = V19_INDEX_OPERATOR_GTE,
        [CLN_IS_GREATER] = V19_INDEX_OPERATOR_GT, [CLN_IS_AT_MOST] = V19_INDEX_OPERATOR_LTE,
        [CLN_IS_LESS] = V19_INDEX_OPERATOR_LT,
    };
    V19KeyRange *range = g_object_new(V19_TYPE_KEY_RANGE, "count", count, NULL);
    range->start_key = cln_to_binary(rows->keys.low);
    range->end_key = cln_to_binary(rows->keys.high);
    range->__isset_start_key = range->__isset_end_key = TRUE;
    range->__isset_row_filter = rows->conditions != NULL;
    for (guint i = 0; rows->conditions && i < rows->conditions->len; i++) {
        const ClnShellCondition *condition = &g_array_index(rows->conditions, ClnShellCondition, i);
        V19IndexExpression *expression = g_object_new(V19_TYPE_INDEX_EXPRESSION, NULL);
        expression->column_name = cln_to_binary(condition->name);
        expression->op = operators[condition->relation];
        expression->value = cln_to_binary(condition->value);
        g_ptr_array_add(range->row_filter, expression);
    }
    return range;
}

static V19Column *fill_column(V19Column *column, const ClnShellItem *item)
{
    column->name = cln_to_binary(item->name);
    column->value = cln_to_binary(item->value);
    column->timestamp = item->timestamp;
    column->ttl = item->ttl;
    column->__isset_value = column->__isset_timestamp = TRUE;
    column->__isset_ttl = item->ttl != 0;
    return column;
}

static V19Mutation *to_write(const ClnShellItem *item)
{
    V19Mutation *mutation = g_object_new(V19_TYPE_MUTATION, NULL);
    V19ColumnOrSuperColumn *entry = mutation->column_or_supercolumn;
    mutation->__isset_column_or_supercolumn = TRUE;
    if (!item->children) {
        entry->__isset_column = TRUE;
        fill_column(entry->column, item);
        return mutation;
    }
    entry->__isset_super_column = TRUE;
    entry->super_column->name = cln_to_binary(item->name);
    for (guint i = 0; i < item->children->len; i++)
        g_ptr_array_add(entry->super_column->columns,
                        fill_column(g_object_new(V19_TYPE_COLUMN, NULL),
                                    &g_array_index(item->children, ClnShellItem, i)));
    return mutation;
}

/* From Thrift's structs */

static ClnShellItem from_column(gconstpointer data, GStringChunk *arena)
{
    const V19Column *column = data;
    return (ClnShellItem){cln_from_binary(column->name, arena),
                          cln_from_binary(column->value, arena), column->timestamp,
                          .ttl = column->ttl};
}

static ClnShellItem from_counter(gconstpointer data, GStringChunk *arena)
{
    const V19CounterColumn *counter = data;
    guint8 sum[8];
    cln_put_be(sum, (guint64)counter->value, sizeof sum);
    return (ClnShellItem){cln_from_binary(counter->name, arena),
                          cln_bytes_keep(arena, cln_bytes(sum, sizeof sum))};
}

static ClnShellItem from_group(const GByteArray *name, const GPtrArray *members,
                               ClnShellItem (*from_member)(gconstpointer, GStringChunk *),
                               GStringChunk *arena)
{
    ClnShellItem group = {cln_from_binary(name, arena), .children = cln_shell_items_new()};
    for (guint i = 0; i < members->len; i++) {
        ClnShellItem member = from_member(members->pdata[i], arena);
        g_array_append_val(group.children, member);
    }
    return group;
}

static ClnShellItem from_entry(gconstpointer data, GStringChunk *arena)
{
    const V19ColumnOrSuperColumn *entry = data;
    if (entry->__isset_super_column)
        return from_group(entry->super_column->name, entry->super_column->columns, from_column,
                          arena);
    if (entry->__isset_counter_super_column)
        return from_group(entry->counter_super_column->name, entry->counter_super_column->columns,
                          from_counter, arena);
    return entry->__isset_counter_column ? from_counter(entry->counter_column, arena)
                                         : from_column(entry->column, arena);
}

/* Reads */

static gboolean slice(ClnShellBackend *self, const ClnShellParent *parent,
                      const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                      GError **error)
{
    g_autoptr(GByteArray) key = cln_to_binary(parent->key);
    g_autoptr(V19ColumnParent) column_parent = to_parent(parent);
    g_autoptr(V19SlicePredicate) predicate = to_predicate(names, count);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    ClnCall19 call = cln_call19_begin(self, parent->family->keyspace);
    if (call.client)
        v19_cassandra_if_get_slice(call.client, &entries, key, column_parent, predicate,
                                   OUTCOME(call));
    for (guint i = 0; i < entries->len; i++) {
        ClnShellItem item = from_entry(entries->pdata[i], out->arena);
        g_array_append_val(out->items, item);
    }
    return cln_call19_finish(&call, error);
}

static gboolean scan(ClnShellBackend *self, const ClnShellParent *parent,
                     const ClnShellRowFilter *rows, gint32 max_rows, const ClnShellSelection *names,
                     gint32 count, ClnShellPage *out, GError **error)
{
    g_autoptr(V19ColumnParent) column_parent = to_parent(parent);
    g_autoptr(V19SlicePredicate) predicate = to_predicate(names, count);
    g_autoptr(V19KeyRange) range = to_key_range(rows, max_rows);
    g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func(g_object_unref);
    ClnCall19 call = cln_call19_begin(self, parent->family->keyspace);
    if (call.client)
        v19_cassandra_if_get_range_slices(call.client, &slices, column_parent, predicate, range,
                                          OUTCOME(call));
    for (guint i = 0; i < slices->len; i++) {
        const V19KeySlice *found = slices->pdata[i];
        ClnShellItem row = from_group(found->key, found->columns, from_entry, out->arena);
        g_array_append_val(out->items, row);
    }
    return cln_call19_finish(&call, error);
}

static gboolean count_names(ClnShellBackend *self, const ClnShellParent *parent, gint64 *out,
                            GError **error)
{
    g_autoptr(GByteArray) key = cln_to_binary(parent->key);
    g_autoptr(V19ColumnParent) column_parent = to_parent(parent);
    g_autoptr(V19SlicePredicate) all =
        to_predicate(&(ClnShellSelection){NULL, CLN_EMPTY, CLN_EMPTY}, G_MAXINT32);
    gint32 count = 0;
    ClnCall19 call = cln_call19_begin(self, parent->family->keyspace);
    if (call.client)
        v19_cassandra_if_get_count(call.client, &count, key, column_parent, all, OUTCOME(call));
    *out = count;
    return cln_call19_finish(&call, error);
}

/* Writes */

static gboolean mutate(ClnShellBackend *self, const ClnShellParent *parent, GPtrArray *mutations,
                       GError **error)
{
    g_autoptr(GByteArray) key = cln_to_binary(parent->key);
    g_autoptr(GHashTable) by_family = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(by_family, parent->family->name, mutations);
    g_autoptr(GHashTable) by_key = g_hash_table_new(v19_binary_hash, v19_binary_equal);
    g_hash_table_insert(by_key, key, by_family);
    ClnCall19 call = cln_call19_begin(self, parent->family->keyspace);
    if (call.client)
        v19_cassandra_if_batch_mutate(call.client, by_key, OUTCOME(call));
    return cln_call19_finish(&call, error);
}

static gboolean write_items(ClnShellBackend *self, const ClnShellParent *parent,
                            const GArray *items, GError **error)
{
    g_autoptr(GPtrArray) mutations = g_ptr_array_new_with_free_func(g_object_unref);
    if (parent->super_column.data)
        g_ptr_array_add(mutations, to_write(&(ClnShellItem){parent->super_column,
                                                            .children = (GArray *)items}));
    for (guint i = 0; !parent->super_column.data && i < items->len; i++)
        g_ptr_array_add(mutations, to_write(&g_array_index(items, ClnShellItem, i)));
    return mutate(self, parent, mutations, error);
}

static gboolean remove_names(ClnShellBackend *self, const ClnShellParent *parent,
                             const ClnShellSelection *names, gint64 timestamp, GError **error)
{
    V19Mutation *mutation = g_object_new(V19_TYPE_MUTATION, NULL);
    V19Deletion *deletion = mutation->deletion;
    mutation->__isset_deletion = TRUE;
    deletion->timestamp = timestamp;
    deletion->__isset_timestamp = !parent->family->is_counter;
    deletion->super_column = cln_to_binary(parent->super_column);
    deletion->__isset_super_column = deletion->super_column != NULL;
    if (names) {
        g_autoptr(V19SlicePredicate) predicate = to_predicate(names, G_MAXINT32);
        g_object_set(deletion, "predicate", predicate, NULL);
    }
    g_autoptr(GPtrArray) mutations = g_ptr_array_new_with_free_func(g_object_unref);
    g_ptr_array_add(mutations, mutation);
    return mutate(self, parent, mutations, error);
}

static gboolean add(ClnShellBackend *self, const ClnShellParent *parent, ClnBytes name,
                    gint64 amount, GError **error)
{
    g_autoptr(GByteArray) key = cln_to_binary(parent->key);
    g_autoptr(V19ColumnParent) column_parent = to_parent(parent);
    V19CounterColumn *counter = g_object_new(V19_TYPE_COUNTER_COLUMN, "value", amount, NULL);
    counter->name = cln_to_binary(name);
    ClnCall19 call = cln_call19_begin(self, parent->family->keyspace);
    if (call.client)
        v19_cassandra_if_add(call.client, key, column_parent, counter, OUTCOME(call));
    g_object_unref(counter);
    return cln_call19_finish(&call, error);
}

static gboolean truncate_family(ClnShellBackend *self, const ClnShellFamily *family, GError **error)
{
    ClnCall19 call = cln_call19_begin(self, family->keyspace);
    if (call.client)
        v19_cassandra_if_truncate(call.client, family->name, &call.invalid, &call.unavailable,
                                  &call.timed_out, &call.error);
    return cln_call19_finish(&call, error);
}

static void v19_free(ClnShellBackend *backend)
{
    ClnBackend19 *self = (ClnBackend19 *)backend;
    cln_shell_connection_clear(&self->link);
    g_free(self->keyspace);
    g_free(self);
}

ClnShellBackend *cln_v19_backend_new(const ClnShellEndpoint *endpoint)
{
    ClnBackend19 *self = g_new0(ClnBackend19, 1);
    self->backend = (ClnShellBackend){
        .describe_server = describe_server,
        .list_keyspaces = cln_v19_list_keyspaces,
        .list_families = cln_v19_list_families,
        .slice = slice,
        .scan = scan,
        .count = count_names,
        .write = write_items,
        .remove = remove_names,
        .add = add,
        .truncate = truncate_family,
        .alter = cln_v19_alter,
        .free = v19_free,
    };
    cln_shell_connection_init(&self->link, endpoint);
    return &self->backend;
}
