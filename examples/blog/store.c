#include "store.h"

#include <colonnade/client.h>
#include <string.h>

#include "panel.h"
#include "record.h"
#include "wire.h"

#define ONE CLASSIC_CONSISTENCY_LEVEL_ONE

enum {
    TIMEOUT_MS = 5000,
    MAX_KEY_BYTES = 65535,
};

G_DEFINE_QUARK(blog_store_error, store_error)

/* The changes to one row that wait for store_commit(). */
typedef struct {
    const Family *family;
    char *key;
    JsonObject *columns; /* as wire_mutations() takes them */
} Change;

struct Store {
    char *host;
    guint16 port;
    const ClnCredentials *credentials;
    ClassicCassandraIf *client;
    GHashTable
        *deleted_ahead; /* by key, the timestamps of row deletes that were ahead of the clock */

    /* Since the reset: */
    GError *error;
    JsonArray *calls;
    const char *lesson;
    GPtrArray *changes;
    gint64 newest; /* the highest timestamp read */
};

static void change_free(void *data)
{
    Change *change = data;
    g_clear_pointer(&change->columns, json_object_unref);
    g_free(change->key);
    g_free(change);
}

Store *store_new(const char *host, guint16 port, const ClnCredentials *credentials)
{
    Store *store = g_new(Store, 1);
    *store =
        (Store){g_strdup(host),
                port,
                credentials,
                .calls = json_array_new(),
                .deleted_ahead = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                .changes = g_ptr_array_new_with_free_func(change_free)};
    return store;
}

void store_free(Store *store)
{
    g_clear_object(&store->client);
    g_clear_error(&store->error);
    json_array_unref(store->calls);
    g_ptr_array_unref(store->changes);
    g_hash_table_unref(store->deleted_ahead);
    g_free(store->host);
    g_free(store);
}

void store_reset(Store *store)
{
    g_clear_error(&store->error);
    json_array_unref(store->calls);
    store->calls = json_array_new();
    store->lesson = NULL;
    g_ptr_array_set_size(store->changes, 0);
    store->newest = 0;
}

const GError *store_error(Store *store)
{
    return store->error;
}

JsonArray *store_calls(Store *store)
{
    return store->calls;
}

void store_explain(Store *store, const char *lesson)
{
    store->lesson = lesson;
}

/* Around each call */

typedef struct {
    JsonObject *note; /* for the panel */
    gint64 started;
    ClassicInvalidRequestException *invalid;
    ClassicUnavailableException *unavailable;
    ClassicTimedOutException *timed_out;
    GError *error;
} Call;

/* The last arguments of every generated function: one for each exception, then the GError. */
#define FAILURES(call) &(call).invalid, &(call).unavailable, &(call).timed_out, &(call).error

static void end_call(Store *store, Call *call)
{
    double elapsed = (double)(g_get_monotonic_time() - call->started) / G_TIME_SPAN_MILLISECOND;
    record_take(call->note, "ms", g_strdup_printf("%.2f", elapsed));
    if (call->invalid)
        g_set_error(&store->error, STORE_ERROR, STORE_ERROR_REFUSED, "%s", call->invalid->why);
    else if (call->error)
        g_set_error_literal(&store->error, STORE_ERROR, STORE_ERROR_DOWN, call->error->message);
    if (store->error)
        record_set(call->note, "failure", store->error->message);
    g_clear_object(&call->invalid);
    g_clear_object(&call->unavailable);
    g_clear_object(&call->timed_out);
    g_clear_error(&call->error);
}

static void connect_and_log_in(Store *store, GError **error)
{
    const ClnCredentials *credentials = store->credentials;
    store->client = cln_client_connect_tls(CLASSIC_TYPE_CASSANDRA_CLIENT, store->host, store->port,
                                           TIMEOUT_MS, credentials->tls, error);
    if (store->client && credentials->user &&
        !cln_client_login(store->client, KEYSPACE, credentials->user, credentials->password, error))
        g_clear_object(&store->client);
}

/* Returns whether to make the call, and then end_call(). */
static gboolean begin_call(Store *store, Call *call, const char *method, const Family *family)
{
    if (store->error)
        return FALSE;
    *call = (Call){json_object_new(), g_get_monotonic_time()};
    json_array_add_object_element(store->calls, call->note);
    record_set(call->note, "method", method);
    record_set(call->note, "family", family ? family->name : "");
    record_set(call->note, "lesson", g_steal_pointer(&store->lesson));

    if (store->client && !cln_client_is_open(store->client))
        g_clear_object(&store->client);
    if (!store->client)
        connect_and_log_in(store, &call->error);
    if (!store->client)
        end_call(store, call);
    return store->client != NULL;
}

/* Reads */

/* Keys come from addresses and from columns. One that the server would refuse has no row. */
static gboolean is_key(const char *key)
{
    return *key && strlen(key) <= MAX_KEY_BYTES;
}

static JsonObject *take_row(Store *store, Call *call, const Family *family, const char *key,
                            GPtrArray *entries)
{
    JsonObject *row = wire_row(family, entries, &store->newest);
    if (!store->error)
        panel_add_row(call->note, family, key, row);
    return row;
}

static void note_predicate(Call *call, const ClassicSlicePredicate *predicate, const Family *family,
                           const char *start)
{
    if (predicate->__isset_column_names) {
        g_autofree char *names = g_strjoinv(", ", (char **)family->shown);
        panel_add_argument(call->note, "column_names", "[%s]", names);
        return;
    }
    if (start)
        panel_add_argument(call->note, "start", "%s", start);
    if (predicate->slice_range->reversed)
        panel_add_argument(call->note, "reversed", "true");
    panel_add_argument(call->note, "count", "%d", predicate->slice_range->count);
}

static JsonObject *get_slice(Store *store, const Family *family, const char *key,
                             const ClassicSlicePredicate *predicate, const char *start)
{
    Call call;
    if (!is_key(key) || !begin_call(store, &call, "get_slice", family))
        return json_object_new();
    g_autoptr(ClassicColumnParent) parent = wire_parent(family);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    classic_cassandra_if_get_slice(store->client, &entries, KEYSPACE, key, parent, predicate, ONE,
                                   FAILURES(call));
    end_call(store, &call);

    panel_add_argument(call.note, "key", "\"%s\"", key);
    note_predicate(&call, predicate, family, start);
    return take_row(store, &call, family, key, entries);
}

JsonObject *store_get(Store *store, const Family *family, const char *key)
{
    g_autoptr(ClassicSlicePredicate) predicate = wire_names(family, family->shown);
    g_autoptr(JsonObject) row = get_slice(store, family, key, predicate, NULL);
    return json_object_get_size(row) ? g_steal_pointer(&row) : NULL;
}

JsonObject *store_slice(Store *store, const Family *family, const char *key, const char *start,
                        Direction direction, int count)
{
    g_autoptr(ClassicSlicePredicate) predicate = wire_range(family, start, direction, count);
    return get_slice(store, family, key, predicate, start);
}

JsonObject *store_get_many(Store *store, const Family *family, GPtrArray *keys)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < keys->len; i++) {
        if (is_key(keys->pdata[i]))
            g_ptr_array_add(wanted, keys->pdata[i]);
    }
    JsonObject *rows = json_object_new();
    Call call;
    if (!wanted->len || !begin_call(store, &call, "multiget_slice", family))
        return rows;
    g_autoptr(ClassicColumnParent) parent = wire_parent(family);
    g_autoptr(ClassicSlicePredicate) predicate = wire_names(family, family->shown);
    g_autoptr(GHashTable) found =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    classic_cassandra_if_multiget_slice(store->client, &found, KEYSPACE, wanted, parent, predicate,
                                        ONE, FAILURES(call));
    end_call(store, &call);

    panel_add_argument(call.note, "keys", "[%u slug%s]", wanted->len, wanted->len == 1 ? "" : "s");
    note_predicate(&call, predicate, family, NULL);
    for (guint i = 0; i < wanted->len; i++) {
        const char *key = wanted->pdata[i];
        g_autoptr(JsonObject) row =
            take_row(store, &call, family, key, g_hash_table_lookup(found, key));
        if (json_object_get_size(row))
            json_object_set_object_member(rows, key, g_steal_pointer(&row));
    }
    return rows;
}

int store_count(Store *store, const Family *family, const char *key)
{
    Call call;
    if (!is_key(key) || !begin_call(store, &call, "get_count", family))
        return 0;
    g_autoptr(ClassicColumnParent) parent = wire_parent(family);
    gint32 count = 0;
    classic_cassandra_if_get_count(store->client, &count, KEYSPACE, key, parent, ONE,
                                   FAILURES(call));
    end_call(store, &call);

    panel_add_argument(call.note, "key", "\"%s\"", key);
    if (!store->error)
        record_set_number(call.note, "result", count);
    return count;
}

GStrv store_keys(Store *store, const Family *family, int count)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    Call call;
    if (!begin_call(store, &call, "get_range_slices", family))
        return g_strv_builder_end(keys);
    g_autoptr(ClassicColumnParent) parent = wire_parent(family);
    g_autoptr(ClassicSlicePredicate) predicate = wire_names(family, family->shown);
    g_autoptr(ClassicKeyRange) range =
        g_object_new(CLASSIC_TYPE_KEY_RANGE, "start_key", "", "end_key", "", "count", count, NULL);
    g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func(g_object_unref);
    classic_cassandra_if_get_range_slices(store->client, &slices, KEYSPACE, parent, predicate,
                                          range, ONE, FAILURES(call));
    end_call(store, &call);

    panel_add_argument(call.note, "count", "%d", count);
    note_predicate(&call, predicate, family, NULL);
    for (guint i = 0; i < slices->len; i++) {
        const ClassicKeySlice *slice = slices->pdata[i];
        g_autoptr(JsonObject) row = take_row(store, &call, family, slice->key, slice->columns);
        if (json_object_get_size(row)) /* a scan still meets a deleted row for a while */
            g_strv_builder_add(keys, slice->key);
    }
    return g_strv_builder_end(keys);
}

/* Writes */

static Change *change_row(Store *store, const Family *family, const char *key)
{
    for (guint i = 0; i < store->changes->len; i++) {
        Change *change = store->changes->pdata[i];
        if (change->family == family && g_str_equal(change->key, key))
            return change;
    }
    Change *change = g_new(Change, 1);
    *change = (Change){family, g_strdup(key), json_object_new()};
    g_ptr_array_add(store->changes, change);
    return change;
}

void store_put(Store *store, const Family *family, const char *key, const char *name,
               const char *value)
{
    record_set(change_row(store, family, key)->columns, name, value);
}

void store_put_all(Store *store, const Family *family, const char *key, JsonObject *columns)
{
    RECORD_FOREACH (columns, name, value)
        store_put(store, family, key, name, json_node_get_string(value));
}

void store_put_super(Store *store, const Family *family, const char *key, const char *name,
                     JsonObject *columns)
{
    JsonObject *inner = record_open(change_row(store, family, key)->columns, name);
    RECORD_FOREACH (columns, field, value)
        record_set(inner, field, json_node_get_string(value));
}

void store_delete(Store *store, const Family *family, const char *key, const char *name)
{
    json_object_set_null_member(change_row(store, family, key)->columns, name);
}

void store_delete_row(Store *store, const Family *family, const char *key)
{
    g_clear_pointer(&change_row(store, family, key)->columns, json_object_unref);
}

/* key -> family -> mutations. One key can name a row in several families. */
static GHashTable *mutation_map(GPtrArray *changes, gint64 timestamp)
{
    GHashTable *keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        GHashTable *families = g_hash_table_lookup(keys, change->key);
        if (!families) {
            families = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                             (GDestroyNotify)g_ptr_array_unref);
            g_hash_table_insert(keys, change->key, families);
        }
        g_hash_table_insert(families, (char *)change->family->name,
                            wire_mutations(change->family, change->columns, timestamp));
    }
    return keys;
}

/* The higher timestamp wins, and what we read may come from a clock that is ahead of ours. A delete
 * that had to follow such a clock cannot be read back, so it is remembered. */
static gint64 next_timestamp(Store *store)
{
    gint64 now = g_get_real_time(), newest = store->newest;
    for (guint i = 0; i < store->changes->len; i++) {
        const Change *change = store->changes->pdata[i];
        const gint64 *deleted = g_hash_table_lookup(store->deleted_ahead, change->key);
        newest = deleted ? MAX(newest, *deleted) : newest;
    }
    gint64 timestamp = MAX(now, MIN(newest, G_MAXINT64 - 1) + 1);
    for (guint i = 0; i < store->changes->len && timestamp > now; i++) {
        const Change *change = store->changes->pdata[i];
        if (!change->columns)
            g_hash_table_insert(store->deleted_ahead, g_strdup(change->key),
                                g_memdup2(&timestamp, sizeof timestamp));
    }
    return timestamp;
}

void store_commit(Store *store)
{
    Call call;
    if (!begin_call(store, &call, "batch_mutate", NULL))
        return;
    gint64 timestamp = next_timestamp(store);
    g_autoptr(GHashTable) mutations = mutation_map(store->changes, timestamp);
    classic_cassandra_if_batch_mutate(store->client, KEYSPACE, mutations, ONE, FAILURES(call));
    end_call(store, &call);

    panel_add_argument(call.note, "timestamp", "%" G_GINT64_FORMAT, timestamp);
    json_object_set_boolean_member(call.note, "writes", TRUE);
    for (guint i = 0; i < store->changes->len; i++) {
        const Change *change = store->changes->pdata[i];
        panel_add_row(call.note, change->family, change->key, change->columns);
    }
    g_ptr_array_set_size(store->changes, 0);
}
