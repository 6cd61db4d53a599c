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
    json_t *columns; /* as wire_mutations() takes them */
} Change;

struct Store {
    char *host;
    guint16 port;
    const ClnCredentials *credentials;
    ClassicCassandraIf *client;
    GHashTable *future_deletes; /* row key -> the timestamp of a delete; see next_timestamp() */

    /* Since the reset: */
    GError *error;
    json_t *calls;
    const char *lesson;
    GPtrArray *changes;
    gint64 newest; /* the highest timestamp read */
};

static void change_free(void *data)
{
    Change *change = data;
    g_clear_pointer(&change->columns, json_decref);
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
                .calls = json_array(),
                .future_deletes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                .changes = g_ptr_array_new_with_free_func(change_free)};
    return store;
}

void store_free(Store *store)
{
    g_clear_object(&store->client);
    g_clear_error(&store->error);
    json_decref(store->calls);
    g_ptr_array_unref(store->changes);
    g_hash_table_unref(store->future_deletes);
    g_free(store->host);
    g_free(store);
}

void store_reset(Store *store)
{
    g_clear_error(&store->error);
    json_decref(store->calls);
    store->calls = json_array();
    store->lesson = NULL;
    g_ptr_array_set_size(store->changes, 0);
    store->newest = 0;
}

const GError *store_error(Store *store)
{
    return store->error;
}

json_t *store_calls(Store *store)
{
    return store->calls;
}

void store_explain(Store *store, const char *lesson)
{
    store->lesson = lesson;
}

/* Starting and ending a call */

typedef struct {
    json_t *entry; /* this call in the log, for the panel */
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
    record_take(call->entry, "ms", g_strdup_printf("%.2f", elapsed));
    if (call->invalid)
        g_set_error(&store->error, STORE_ERROR, STORE_ERROR_REFUSED, "%s", call->invalid->why);
    else if (call->error)
        g_set_error_literal(&store->error, STORE_ERROR, STORE_ERROR_DOWN, call->error->message);
    if (store->error)
        record_set(call->entry, "failure", store->error->message);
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

/* Logs the call, and connects if necessary. If this returns TRUE, make the call and end_call(). */
static gboolean begin_call(Store *store, Call *call, const char *method, const Family *family)
{
    if (store->error)
        return FALSE;
    *call = (Call){json_object(), g_get_monotonic_time()};
    json_array_append_new(store->calls, call->entry);
    record_set(call->entry, "method", method);
    record_set(call->entry, "family", family ? family->name : "");
    record_set(call->entry, "lesson", g_steal_pointer(&store->lesson));

    if (store->client && !cln_client_is_open(store->client))
        g_clear_object(&store->client);
    if (!store->client)
        connect_and_log_in(store, &call->error);
    if (!store->client)
        end_call(store, call);
    return store->client != NULL;
}

/* Reads */

/* Keys come from URLs and from column values, so they may be empty or too long. The server would
 * refuse such a key, and it is treated as a missing row. */
static gboolean is_key(const char *key)
{
    return *key && strlen(key) <= MAX_KEY_BYTES;
}

static json_t *read_row(Store *store, Call *call, const Family *family, const char *key,
                        GPtrArray *entries)
{
    json_t *row = wire_row(family, entries, &store->newest);
    if (!store->error)
        panel_add_row(call->entry, family, key, row);
    return row;
}

static void log_predicate(Call *call, const ClassicSlicePredicate *predicate, const Family *family,
                          const char *start)
{
    if (predicate->__isset_column_names) {
        g_autofree char *names = g_strjoinv(", ", (char **)family->shown);
        panel_add_argument(call->entry, "column_names", "[%s]", names);
        return;
    }
    if (start)
        panel_add_argument(call->entry, "start", "%s", start);
    if (predicate->slice_range->reversed)
        panel_add_argument(call->entry, "reversed", "true");
    panel_add_argument(call->entry, "count", "%d", predicate->slice_range->count);
}

static json_t *get_slice(Store *store, const Family *family, const char *key,
                         const ClassicSlicePredicate *predicate, const char *start)
{
    Call call;
    if (!is_key(key) || !begin_call(store, &call, "get_slice", family))
        return json_object();
    g_autoptr(ClassicColumnParent) parent = wire_parent(family);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_object_unref);
    classic_cassandra_if_get_slice(store->client, &entries, KEYSPACE, key, parent, predicate, ONE,
                                   FAILURES(call));
    end_call(store, &call);

    panel_add_argument(call.entry, "key", "\"%s\"", key);
    log_predicate(&call, predicate, family, start);
    return read_row(store, &call, family, key, entries);
}

json_t *store_get(Store *store, const Family *family, const char *key)
{
    g_autoptr(ClassicSlicePredicate) predicate = wire_names(family, family->shown);
    json_auto_t *row = get_slice(store, family, key, predicate, NULL);
    return json_object_size(row) ? g_steal_pointer(&row) : NULL;
}

json_t *store_slice(Store *store, const Family *family, const char *key, const char *start,
                    Direction direction, int count)
{
    g_autoptr(ClassicSlicePredicate) predicate = wire_range(family, start, direction, count);
    return get_slice(store, family, key, predicate, start);
}

json_t *store_get_many(Store *store, const Family *family, GPtrArray *keys)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < keys->len; i++) {
        if (is_key(keys->pdata[i]))
            g_ptr_array_add(wanted, keys->pdata[i]);
    }
    json_t *rows = json_object();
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

    panel_add_argument(call.entry, "keys", "[%u slug%s]", wanted->len, wanted->len == 1 ? "" : "s");
    log_predicate(&call, predicate, family, NULL);
    for (guint i = 0; i < wanted->len; i++) {
        const char *key = wanted->pdata[i];
        json_auto_t *row = read_row(store, &call, family, key, g_hash_table_lookup(found, key));
        if (json_object_size(row))
            record_put(rows, key, g_steal_pointer(&row));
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

    panel_add_argument(call.entry, "key", "\"%s\"", key);
    if (!store->error)
        record_set_number(call.entry, "result", count);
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

    panel_add_argument(call.entry, "count", "%d", count);
    log_predicate(&call, predicate, family, NULL);
    for (guint i = 0; i < slices->len; i++) {
        const ClassicKeySlice *slice = slices->pdata[i];
        json_auto_t *row = read_row(store, &call, family, slice->key, slice->columns);
        if (json_object_size(row)) /* a deleted row shows up empty for a while */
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
    *change = (Change){family, g_strdup(key), json_object()};
    g_ptr_array_add(store->changes, change);
    return change;
}

void store_put(Store *store, const Family *family, const char *key, const char *name,
               const char *value)
{
    record_set(change_row(store, family, key)->columns, name, value);
}

void store_put_all(Store *store, const Family *family, const char *key, json_t *columns)
{
    const char *name;
    json_t *value;
    json_object_foreach (columns, name, value)
        store_put(store, family, key, name, json_string_value(value));
}

void store_put_super(Store *store, const Family *family, const char *key, const char *name,
                     json_t *columns)
{
    json_t *inner = record_open(change_row(store, family, key)->columns, name);
    const char *field;
    json_t *value;
    json_object_foreach (columns, field, value)
        record_set(inner, field, json_string_value(value));
}

void store_delete(Store *store, const Family *family, const char *key, const char *name)
{
    record_put(change_row(store, family, key)->columns, name, json_null());
}

void store_delete_row(Store *store, const Family *family, const char *key)
{
    g_clear_pointer(&change_row(store, family, key)->columns, json_decref);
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

/* The write with the higher timestamp wins, and the columns that this request read may come from a
 * client whose clock is ahead of ours. So the timestamp is later than all of them, even if that is
 * in the future. A read does not return the timestamp of a row delete, so a future one is kept in
 * future_deletes. Otherwise the delete would hide the next write to that key. */
static gint64 next_timestamp(Store *store)
{
    gint64 now = g_get_real_time(), newest = store->newest;
    for (guint i = 0; i < store->changes->len; i++) {
        const Change *change = store->changes->pdata[i];
        const gint64 *deleted = g_hash_table_lookup(store->future_deletes, change->key);
        newest = deleted ? MAX(newest, *deleted) : newest;
    }
    gint64 timestamp = MAX(now, MIN(newest, G_MAXINT64 - 1) + 1);
    for (guint i = 0; i < store->changes->len && timestamp > now; i++) {
        const Change *change = store->changes->pdata[i];
        if (!change->columns)
            g_hash_table_insert(store->future_deletes, g_strdup(change->key),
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

    panel_add_argument(call.entry, "timestamp", "%" G_GINT64_FORMAT, timestamp);
    record_set_boolean(call.entry, "writes", TRUE);
    for (guint i = 0; i < store->changes->len; i++) {
        const Change *change = store->changes->pdata[i];
        panel_add_row(call.entry, change->family, change->key, change->columns);
    }
    g_ptr_array_set_size(store->changes, 0);
}
