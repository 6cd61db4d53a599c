/* The backend for the classic API, over the generated client. */
#include <classic_cassandra.h>
#include <colonnade/client.h>
#include <thrift/c_glib/thrift_application_exception.h>

#include "shell/backend.h"
#include "shell/classic-keys.h"
#include "shell/failure.h"

#define ONE CLASSIC_CONSISTENCY_LEVEL_ONE

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicColumnParent, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicKeyRange, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicSlicePredicate, g_object_unref)

typedef struct {
    ClnBackend backend;
    ClnEndpoint endpoint;
    GObject *client; /* may be NULL */
} Classic;

/* Calls */

typedef struct {
    ClassicCassandraIf *client; /* NULL where connecting failed */
    ClassicInvalidRequestException *invalid;
    ClassicNotFoundException *not_found;
    ClassicUnavailableException *unavailable;
    ClassicTimedOutException *timed_out;
    GError *error;
} Call;

/* The last arguments of each call that reads or writes data. */
#define OUTCOME(call) ONE, &(call).invalid, &(call).unavailable, &(call).timed_out, &(call).error

static Call begin(ClnBackend *backend)
{
    Classic *self = (Classic *)backend;
    Call call = {0};
    if (self->client && !cln_client_is_open(self->client))
        g_clear_object(&self->client);
    if (!self->client) {
        self->client =
            cln_client_connect(CLASSIC_TYPE_CASSANDRA_CLIENT, self->endpoint.host,
                               self->endpoint.port, self->endpoint.timeout_ms, &call.error);
        if (self->client)
            cln_classic_keys_install(self->client);
    }
    call.client = CLASSIC_CASSANDRA_IF(self->client);
    return call;
}

static gboolean judge(const Call *call, GError **error)
{
    if (call->invalid) {
        const char *why = call->invalid->why ? call->invalid->why : "the request is invalid";
        return cln_shell_fail(
            error, strstr(why, "MaxReplySizeInMB") ? CLN_SHELL_TOO_LARGE : CLN_SHELL_REFUSED, "%s",
            why);
    }
    if (call->unavailable)
        return cln_shell_refuse(error, "the store cannot take the request now; see its log");
    if (call->timed_out)
        return cln_shell_fail(error, CLN_SHELL_CONNECTION, "the store did not answer in time");
    if (!call->error)
        return TRUE;
    gboolean was_answered = call->error->domain == THRIFT_APPLICATION_EXCEPTION_ERROR;
    return cln_shell_fail(error, was_answered ? CLN_SHELL_REFUSED : CLN_SHELL_CONNECTION, "%s",
                          call->error->message);
}

static gboolean finish(Call *call, GError **error)
{
    gboolean ok = judge(call, error);
    g_clear_object(&call->invalid);
    g_clear_object(&call->not_found);
    g_clear_object(&call->unavailable);
    g_clear_object(&call->timed_out);
    g_clear_error(&call->error);
    return ok;
}

/* The schema */

static gboolean describe_server(ClnBackend *self, ClnServerInfo *out, GError **error)
{
    Call call = begin(self);
    if (call.client &&
        classic_cassandra_if_describe_version(call.client, &out->api_version, &call.error) &&
        classic_cassandra_if_describe_cluster_name(call.client, &out->cluster_name, &call.error))
        classic_cassandra_if_describe_partitioner(call.client, &out->partitioner, &call.error);
    if (!finish(&call, error))
        return FALSE;
    if (!out->api_version || !out->cluster_name || !out->partitioner ||
        !g_str_has_prefix(out->api_version, "2."))
        return cln_shell_fail(error, CLN_SHELL_CONNECTION,
                              "that port does not serve the classic API; give the server's "
                              "ThriftPort");
    return TRUE;
}

static gboolean list_keyspaces(ClnBackend *self, GPtrArray *out, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Call call = begin(self);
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

static gboolean list_families(ClnBackend *self, const char *keyspace, GPtrArray *out,
                              GError **error)
{
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    Call call = begin(self);
    if (call.client)
        classic_cassandra_if_describe_keyspace(call.client, &families, keyspace, &call.not_found,
                                               &call.error);
    if (call.not_found) {
        finish(&call, NULL);
        return cln_shell_refuse(error, "there is no keyspace %s", CLN_QUOTE_TEXT(keyspace));
    }
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, families);
    for (gpointer name, facts; g_hash_table_iter_next(&iter, &name, &facts);) {
        gboolean is_super = !g_strcmp0(g_hash_table_lookup(facts, "Type"), "Super");
        const char *inner = is_super ? comparator_under(facts, "CompareSubcolumnsWith") : NULL;
        g_ptr_array_add(out, cln_family_info_new(keyspace, name,
                                                 comparator_under(facts, "CompareWith"), inner));
    }
    return finish(&call, error);
}

/* To Thrift's structs */

static GByteArray *to_binary(ClnBytes bytes)
{
    return bytes.data ? g_byte_array_append(g_byte_array_new(), bytes.data, (guint)bytes.len)
                      : NULL;
}

static ClassicColumnParent *to_parent(const ClnPlace *place)
{
    ClassicColumnParent *parent = g_object_new(CLASSIC_TYPE_COLUMN_PARENT, NULL);
    parent->column_family = g_strdup(place->family->name);
    parent->super_column = to_binary(place->super_column);
    parent->__isset_super_column = parent->super_column != NULL;
    return parent;
}

static void fill_predicate(ClassicSlicePredicate *predicate, const ClnChoice *choice, gint32 count)
{
    predicate->__isset_column_names = choice->names != NULL;
    predicate->__isset_slice_range = choice->names == NULL;
    for (guint i = 0; choice->names && i < choice->names->len; i++)
        g_ptr_array_add(predicate->column_names,
                        to_binary(g_array_index(choice->names, ClnBytes, i)));
    ClassicSliceRange *range = predicate->slice_range;
    range->start = to_binary(choice->reversed ? choice->high : choice->low);
    range->finish = to_binary(choice->reversed ? choice->low : choice->high);
    range->reversed = choice->reversed;
    range->count = count;
}

static ClassicSlicePredicate *to_predicate(const ClnChoice *choice, gint32 count)
{
    ClassicSlicePredicate *predicate = g_object_new(CLASSIC_TYPE_SLICE_PREDICATE, NULL);
    fill_predicate(predicate, choice, count);
    return predicate;
}

static ClassicColumn *fill_column(ClassicColumn *column, const ClnItem *item)
{
    column->name = to_binary(item->name);
    column->value = to_binary(item->value);
    column->timestamp = item->timestamp;
    return column;
}

static ClassicMutation *to_write(const ClnItem *item)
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
    entry->super_column->name = to_binary(item->name);
    for (guint i = 0; i < item->children->len; i++)
        g_ptr_array_add(entry->super_column->columns,
                        fill_column(g_object_new(CLASSIC_TYPE_COLUMN, NULL),
                                    &g_array_index(item->children, ClnItem, i)));
    return mutation;
}

/* From Thrift's structs */

static ClnBytes from_binary(const GByteArray *binary, GStringChunk *arena)
{
    return binary && binary->len ? cln_bytes_keep(arena, cln_bytes(binary->data, binary->len))
                                 : CLN_EMPTY;
}

static void add_column(const ClassicColumn *column, GStringChunk *arena, GArray *items)
{
    ClnItem item = {from_binary(column->name, arena), from_binary(column->value, arena),
                    column->timestamp};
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
        ClnItem item = {from_binary(super->name, arena), .children = cln_items_new()};
        for (guint c = 0; c < super->columns->len; c++)
            add_column(super->columns->pdata[c], arena, item.children);
        g_array_append_val(items, item);
    }
}

/* Reads */

static gboolean slice(ClnBackend *self, const ClnPlace *place, const ClnChoice *names, gint32 count,
                      ClnPage *out, GError **error)
{
    g_autofree char *key = cln_classic_key_escape(place->key);
    g_autoptr(ClassicColumnParent) parent = to_parent(place);
    g_autoptr(ClassicSlicePredicate) predicate = to_predicate(names, count);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    Call call = begin(self);
    if (call.client &&
        classic_cassandra_if_get_slice(call.client, &entries, place->family->keyspace, key, parent,
                                       predicate, OUTCOME(call)))
        add_entries(entries, out->arena, out->items);
    return finish(&call, error);
}

static gboolean scan(ClnBackend *self, const ClnPlace *place, const ClnChoice *keys, gint32 rows,
                     const ClnChoice *names, gint32 count, ClnPage *out, GError **error)
{
    g_autoptr(ClassicColumnParent) parent = to_parent(place);
    g_autoptr(ClassicSlicePredicate) predicate = to_predicate(names, count);
    g_autoptr(ClassicKeyRange) range = g_object_new(CLASSIC_TYPE_KEY_RANGE, NULL);
    range->start_key = cln_classic_key_escape(keys->low);
    range->end_key = cln_classic_key_escape(keys->high);
    range->__isset_start_key = range->__isset_end_key = TRUE;
    range->count = rows;

    g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func(g_object_unref);
    Call call = begin(self);
    if (call.client)
        classic_cassandra_if_get_range_slices(call.client, &slices, place->family->keyspace, parent,
                                              predicate, range, OUTCOME(call));
    if (!finish(&call, error))
        return FALSE;
    for (guint i = 0; i < slices->len; i++) {
        const ClassicKeySlice *found = slices->pdata[i];
        ClnItem row = {cln_classic_key_unescape(found->key, out->arena),
                       .children = cln_items_new()};
        add_entries(found->columns, out->arena, row.children);
        g_array_append_val(out->items, row);
    }
    return TRUE;
}

static gboolean count_names(ClnBackend *self, const ClnPlace *place, gint64 *out, GError **error)
{
    g_autofree char *key = cln_classic_key_escape(place->key);
    g_autoptr(ClassicColumnParent) parent = to_parent(place);
    gint32 count = 0;
    Call call = begin(self);
    if (call.client)
        classic_cassandra_if_get_count(call.client, &count, place->family->keyspace, key, parent,
                                       OUTCOME(call));
    *out = count;
    return finish(&call, error);
}

/* Writes */

static gboolean mutate(ClnBackend *self, const ClnPlace *place, GPtrArray *mutations,
                       GError **error)
{
    g_autofree char *key = cln_classic_key_escape(place->key);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_family = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(by_key, key, by_family);
    g_hash_table_insert(by_family, place->family->name, mutations);
    Call call = begin(self);
    if (call.client)
        classic_cassandra_if_batch_mutate(call.client, place->family->keyspace, by_key,
                                          OUTCOME(call));
    return finish(&call, error);
}

static gboolean write_items(ClnBackend *self, const ClnPlace *place, const GArray *items,
                            GError **error)
{
    g_autoptr(GPtrArray) mutations = g_ptr_array_new_with_free_func(g_object_unref);
    if (place->super_column.data)
        g_ptr_array_add(mutations,
                        to_write(&(ClnItem){place->super_column, .children = (GArray *)items}));
    for (guint i = 0; !place->super_column.data && i < items->len; i++)
        g_ptr_array_add(mutations, to_write(&g_array_index(items, ClnItem, i)));
    return mutate(self, place, mutations, error);
}

static gboolean remove_names(ClnBackend *self, const ClnPlace *place, const ClnChoice *names,
                             gint64 timestamp, GError **error)
{
    if (names && !names->names)
        return cln_shell_refuse(error, "the classic API cannot delete a range; list the names");
    ClassicMutation *mutation = g_object_new(CLASSIC_TYPE_MUTATION, NULL);
    ClassicDeletion *deletion = mutation->deletion;
    mutation->__isset_deletion = TRUE;
    deletion->timestamp = timestamp;
    deletion->super_column = to_binary(place->super_column);
    deletion->__isset_super_column = deletion->super_column != NULL;
    deletion->__isset_predicate = names != NULL;
    if (names)
        fill_predicate(deletion->predicate, names, 0);
    g_autoptr(GPtrArray) mutations = g_ptr_array_new_with_free_func(g_object_unref);
    g_ptr_array_add(mutations, mutation);
    return mutate(self, place, mutations, error);
}

static void classic_free(ClnBackend *backend)
{
    Classic *self = (Classic *)backend;
    g_clear_object(&self->client);
    g_free((char *)self->endpoint.host);
    g_free(self);
}

ClnBackend *cln_classic_backend_new(const ClnEndpoint *endpoint)
{
    Classic *self = g_new0(Classic, 1);
    self->backend = (ClnBackend){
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
    self->endpoint = *endpoint;
    self->endpoint.host = g_strdup(endpoint->host);
    return &self->backend;
}
