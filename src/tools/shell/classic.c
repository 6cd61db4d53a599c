/* The backend for the classic API, over the generated client. */
#include <classic_cassandra.h>

#include "tools/shell/classic-keys.h"
#include "tools/shell/error.h"
#include "tools/shell/link.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicColumnParent, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicKeyRange, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicSlicePredicate, g_object_unref)

typedef struct {
    ClnShellBackend backend;
    ClnShellConnection link;
    char *keyspace; /* that the connection's login is for, or NULL */
} Classic;

/* Calls */

typedef struct {
    ClassicCassandraIf *client; /* NULL where connecting failed */
    ClassicConsistencyLevel level;
    ClassicInvalidRequestException *invalid;
    ClassicNotFoundException *not_found;
    ClassicUnavailableException *unavailable;
    ClassicTimedOutException *timed_out;
    GError *error;
} Call;

/* The last arguments of each call that reads or writes data. */
#define OUTCOME(call)                                                                              \
    (call).level, &(call).invalid, &(call).unavailable, &(call).timed_out, &(call).error

/* @keyspace is NULL for a call that needs no login. */
static Call begin(ClnShellBackend *backend, const char *keyspace)
{
    Classic *self = (Classic *)backend;
    Call call = {.level = (ClassicConsistencyLevel)self->link.endpoint.level};
    if (cln_shell_connection_renew(&self->link, CLASSIC_TYPE_CASSANDRA_CLIENT, &call.error)) {
        cln_classic_keys_install(self->link.client);
        g_clear_pointer(&self->keyspace, g_free);
    }
    if (self->link.client && keyspace && g_strcmp0(keyspace, self->keyspace) != 0 &&
        cln_shell_connection_login(&self->link, keyspace, &call.error)) {
        g_free(self->keyspace);
        self->keyspace = g_strdup(keyspace);
    }
    call.client = CLASSIC_CASSANDRA_IF(self->link.client);
    return call;
}

static gboolean finish(Call *call, GError **error)
{
    ClnShellOutcome outcome = {call->invalid != NULL, call->unavailable != NULL,
                               call->timed_out != NULL, call->invalid ? call->invalid->why : NULL,
                               call->error};
    gboolean ok = cln_outcome_check(outcome, error);
    g_clear_object(&call->invalid);
    g_clear_object(&call->not_found);
    g_clear_object(&call->unavailable);
    g_clear_object(&call->timed_out);
    g_clear_error(&call->error);
    return ok;
}

/* The schema */

static gboolean describe_server(ClnShellBackend *self, ClnShellServerInfo *out, GError **error)
{
    Call call = begin(self, NULL);
    if (call.client &&
        classic_cassandra_if_describe_version(call.client, &out->api_version, &call.error) &&
        classic_cassandra_if_describe_cluster_name(call.client, &out->cluster_name, &call.error))
        classic_cassandra_if_describe_partitioner(call.client, &out->partitioner, &call.error);
    return finish(&call, error);
}

static gboolean list_keyspaces(ClnShellBackend *self, GPtrArray *out, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Call call = begin(self, NULL);
    if (call.client)
        classic_cassandra_if_describe_keyspaces(call.client, &names, &call.error);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, names);
    for (gpointer name; g_hash_table_iter_next(&iter, &name, NULL);)
        g_ptr_array_add(out, g_strdup(name));
    return finish(&call, error);
}

static const char *comparator_under(GHashTable *facts, const char *key)
{
    const char *class_name = g_hash_table_lookup(facts, key);
    return class_name ? class_name : "BytesType";
}

static gboolean list_families(ClnShellBackend *self, const char *keyspace, GPtrArray *out,
                              GError **error)
{
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    Call call = begin(self, keyspace);
    if (call.client)
        classic_cassandra_if_describe_keyspace(call.client, &families, keyspace, &call.not_found,
                                               &call.error);
    if (call.not_found) {
        finish(&call, NULL);
        return cln_shell_no_keyspace(keyspace, error);
    }
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, families);
    for (gpointer name, facts; g_hash_table_iter_next(&iter, &name, &facts);) {
        gboolean is_super = !g_strcmp0(g_hash_table_lookup(facts, "Type"), "Super");
        const char *inner = is_super ? comparator_under(facts, "CompareSubcolumnsWith") : NULL;
        g_ptr_array_add(out, cln_shell_family_new(keyspace, name,
                                                  comparator_under(facts, "CompareWith"), inner));
    }
    return finish(&call, error);
}

/* To Thrift's structs */

static ClassicColumnParent *to_parent(const ClnShellParent *parent)
{
    ClassicColumnParent *column_parent = g_object_new(CLASSIC_TYPE_COLUMN_PARENT, NULL);
    column_parent->column_family = g_strdup(parent->family->name);
    column_parent->super_column = cln_to_binary(parent->super_column);
    column_parent->__isset_super_column = column_parent->super_column != NULL;
    return column_parent;
}

static void fill_predicate(ClassicSlicePredicate *predicate, const ClnShellSelection *choice,
                           gint32 count)
{
    predicate->__isset_column_names = choice->names != NULL;
    predicate->__isset_slice_range = choice->names == NULL;
    for (guint i = 0; choice->names && i < choice->names->len; i++)
        g_ptr_array_add(predicate->column_names,
                        cln_to_binary(g_array_index(choice->names, ClnBytes, i)));
    ClassicSliceRange *range = predicate->slice_range;
    range->start = cln_to_binary(choice->reversed ? choice->high : choice->low);
    range->finish = cln_to_binary(choice->reversed ? choice->low : choice->high);
    range->reversed = choice->reversed;
    range->count = count;
}

static ClassicSlicePredicate *to_predicate(const ClnShellSelection *choice, gint32 count)
{
    ClassicSlicePredicate *predicate = g_object_new(CLASSIC_TYPE_SLICE_PREDICATE, NULL);
    fill_predicate(predicate, choice, count);
    return predicate;
}

static ClassicColumn *fill_column(ClassicColumn *column, const ClnShellItem *item)
{
    column->name = cln_to_binary(item->name);
    column->value = cln_to_binary(item->value);
    column->timestamp = item->timestamp;
    return column;
}

static ClassicMutation *to_write(const ClnShellItem *item)
{
    ClassicMutation *mutation = g_object_new(CLASSIC_TYPE_MUTATION, NULL);
    ClassicColumnOrSuperColumn *entry = mutation->column_or_supercolumn;
    mutation->__isset_column_or_supercolumn = TRUE;
    entry->__isset_column = item->children == NULL;
    entry->__isset_super_column = item->children != NULL;
    if (!item->children) {
        fill_column(entry->column, item);
        return mutation;
    }
    entry->super_column->name = cln_to_binary(item->name);
    for (guint i = 0; i < item->children->len; i++)
        g_ptr_array_add(entry->super_column->columns,
                        fill_column(g_object_new(CLASSIC_TYPE_COLUMN, NULL),
                                    &g_array_index(item->children, ClnShellItem, i)));
    return mutation;
}

/* From Thrift's structs */

static void add_column(const ClassicColumn *column, GStringChunk *arena, GArray *items)
{
    ClnShellItem item = {cln_from_binary(column->name, arena),
                         cln_from_binary(column->value, arena), column->timestamp};
    g_array_append_val(items, item);
}

static void add_entries(const GPtrArray *entries, GStringChunk *arena, GArray *items)
{
    for (guint i = 0; i < entries->len; i++) {
        const ClassicColumnOrSuperColumn *entry = entries->pdata[i];
        if (!entry->__isset_super_column) {
            add_column(entry->column, arena, items);
            continue;
        }
        const ClassicSuperColumn *super = entry->super_column;
        ClnShellItem item = {cln_from_binary(super->name, arena),
                             .children = cln_shell_items_new()};
        for (guint c = 0; c < super->columns->len; c++)
            add_column(super->columns->pdata[c], arena, item.children);
        g_array_append_val(items, item);
    }
}

/* Reads */

static gboolean slice(ClnShellBackend *self, const ClnShellParent *parent,
                      const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                      GError **error)
{
    g_autofree char *key = cln_classic_key_escape(parent->key);
    g_autoptr(ClassicColumnParent) column_parent = to_parent(parent);
    g_autoptr(ClassicSlicePredicate) predicate = to_predicate(names, count);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    Call call = begin(self, parent->family->keyspace);
    if (call.client &&
        classic_cassandra_if_get_slice(call.client, &entries, parent->family->keyspace, key,
                                       column_parent, predicate, OUTCOME(call)))
        add_entries(entries, out->arena, out->items);
    return finish(&call, error);
}

static gboolean scan(ClnShellBackend *self, const ClnShellParent *parent,
                     const ClnShellRowFilter *rows, gint32 max_rows, const ClnShellSelection *names,
                     gint32 count, ClnShellPage *out, GError **error)
{
    g_autoptr(ClassicColumnParent) column_parent = to_parent(parent);
    g_autoptr(ClassicSlicePredicate) predicate = to_predicate(names, count);
    g_autoptr(ClassicKeyRange) range = g_object_new(CLASSIC_TYPE_KEY_RANGE, NULL);
    range->start_key = cln_classic_key_escape(rows->keys.low);
    range->end_key = cln_classic_key_escape(rows->keys.high);
    range->__isset_start_key = range->__isset_end_key = TRUE;
    range->count = max_rows;

    g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func(g_object_unref);
    Call call = begin(self, parent->family->keyspace);
    if (call.client)
        classic_cassandra_if_get_range_slices(call.client, &slices, parent->family->keyspace,
                                              column_parent, predicate, range, OUTCOME(call));
    if (!finish(&call, error))
        return FALSE;
    for (guint i = 0; i < slices->len; i++) {
        const ClassicKeySlice *found = slices->pdata[i];
        ClnShellItem row = {cln_classic_key_unescape(found->key, out->arena),
                            .children = cln_shell_items_new()};
        add_entries(found->columns, out->arena, row.children);
        g_array_append_val(out->items, row);
    }
    return TRUE;
}

static gboolean count_names(ClnShellBackend *self, const ClnShellParent *parent, gint64 *out,
                            GError **error)
{
    g_autofree char *key = cln_classic_key_escape(parent->key);
    g_autoptr(ClassicColumnParent) column_parent = to_parent(parent);
    gint32 count = 0;
    Call call = begin(self, parent->family->keyspace);
    if (call.client)
        classic_cassandra_if_get_count(call.client, &count, parent->family->keyspace, key,
                                       column_parent, OUTCOME(call));
    *out = count;
    return finish(&call, error);
}

/* Writes */

static gboolean mutate(ClnShellBackend *self, const ClnShellParent *parent, GPtrArray *mutations,
                       GError **error)
{
    g_autofree char *key = cln_classic_key_escape(parent->key);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_family = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(by_key, key, by_family);
    g_hash_table_insert(by_family, parent->family->name, mutations);
    Call call = begin(self, parent->family->keyspace);
    if (call.client)
        classic_cassandra_if_batch_mutate(call.client, parent->family->keyspace, by_key,
                                          OUTCOME(call));
    return finish(&call, error);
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
    if (names && !names->names)
        return cln_shell_needs_v19("way to delete a range", error);
    ClassicMutation *mutation = g_object_new(CLASSIC_TYPE_MUTATION, NULL);
    ClassicDeletion *deletion = mutation->deletion;
    mutation->__isset_deletion = TRUE;
    deletion->timestamp = timestamp;
    deletion->super_column = cln_to_binary(parent->super_column);
    deletion->__isset_super_column = deletion->super_column != NULL;
    deletion->__isset_predicate = names != NULL;
    if (names)
        fill_predicate(deletion->predicate, names, 0);
    g_autoptr(GPtrArray) mutations = g_ptr_array_new_with_free_func(g_object_unref);
    g_ptr_array_add(mutations, mutation);
    return mutate(self, parent, mutations, error);
}

static void classic_free(ClnShellBackend *backend)
{
    Classic *self = (Classic *)backend;
    cln_shell_connection_clear(&self->link);
    g_free(self->keyspace);
    g_free(self);
}

ClnShellBackend *cln_classic_backend_new(const ClnShellEndpoint *endpoint)
{
    Classic *self = g_new0(Classic, 1);
    self->backend = (ClnShellBackend){
        .describe_server = describe_server,
        .list_keyspaces = list_keyspaces,
        .list_families = list_families,
        .slice = slice,
        .scan = scan,
        .count = count_names,
        .write = write_items,
        .remove = remove_names,
        .free = classic_free,
    };
    cln_shell_connection_init(&self->link, endpoint);
    return &self->backend;
}
