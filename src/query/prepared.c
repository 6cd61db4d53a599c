#include "query/prepared.h"

#include "query/schema/system.h"

enum {
    MAX_CACHE_SIZE = 16 << 20,
    MAX_ENTRY_SIZE = MAX_CACHE_SIZE / 4,
    BUDGET_SHARE =
        16,         /* a budget that is too small for the whole cache gives it one part in this */
    N_SHARDS = 128, /* further event loops share them */
    MAX_SHARD_ENTRIES = 512,
    CACHE_LINE = 64,
};

typedef struct {
    GList link; /* in @lru */
    guint8 id[CLN_CQL_HASH_SIZE];
    guint32 markers; /* the markers' fingerprint if @id is an item id; 0 if it is a key */
    GBytes *text;
    char *keyspace;
    ClnCqlPlan *plan;  /* may be NULL after a schema change, until it is next used */
    guint64 valid_for; /* the serial of the last schema for which @plan was found valid */
    gsize size;
} Entry;

typedef struct {
    guint8 id[CLN_CQL_HASH_SIZE];
    gsize id_len;
    ClnCqlPlan *alias;
} ShardEntry;

/* The plans that one event loop has used since the cache last changed. Another thread takes its
 * mutex only to empty it. Changing it needs the cache's mutex too, which is taken first. */
typedef struct {
    _Alignas(CACHE_LINE) GMutex mutex;
    GHashTable *entries; /* of ShardEntry, keyed like the cache's; NULL if there are none */
    guint64 valid_for;   /* the serial of the schema for which they are valid */
} Shard;

struct ClnCqlPrepared {
    Shard shards[N_SHARDS];
    GMutex mutex;
    GHashTable *entries; /* by the first four bytes of their ids */
    GQueue lru;
    gsize size, capacity;
    guint64 held_schema; /* the serial of the one schema that cached plans may hold */
};

static gpointer short_id(const guint8 *id)
{
    return GUINT_TO_POINTER((guint)cln_load_be(id, CLN_CQL_ITEM_ID_SIZE));
}

/* The event loops' shards */

/* Returns NULL on a worker thread. */
static Shard *own_shard(ClnCqlPrepared *prepared, const ClnCqlExecution *exec)
{
    static atomic_uint n_loops;
    static _Thread_local guint number;
    if (exec->mode == CLN_BLOCKING)
        return NULL;
    if (!number)
        number = ++n_loops;
    return &prepared->shards[number % N_SHARDS];
}

static ClnCqlPlan *find_in_shard(Shard *shard, ClnBytes id, const ClnSchema *schema)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    if (!shard->entries || shard->valid_for != schema->serial || id.len < CLN_CQL_ITEM_ID_SIZE)
        return NULL;
    const ShardEntry *entry = g_hash_table_lookup(shard->entries, short_id(id.data));
    return entry && cln_bytes_equal(cln_bytes(entry->id, entry->id_len), id)
               ? cln_cql_plan_ref(entry->alias)
               : NULL;
}

static void shard_entry_free(gpointer data)
{
    cln_cql_plan_unref(((ShardEntry *)data)->alias);
    g_free(data);
}

static void empty_shard(Shard *shard)
{
    if (!shard->entries)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    g_clear_pointer(&shard->entries, g_hash_table_unref);
}

static void empty_shards(ClnCqlPrepared *prepared)
{
    for (guint i = 0; i < N_SHARDS; i++)
        empty_shard(&prepared->shards[i]);
}

/* Returns a reference to the alias of @plan that it has added. */
static ClnCqlPlan *add_to_shard(Shard *shard, ClnBytes id, ClnCqlPlan *plan,
                                const ClnSchema *schema)
{
    if (shard->entries && (shard->valid_for != schema->serial ||
                           g_hash_table_size(shard->entries) == MAX_SHARD_ENTRIES))
        empty_shard(shard);
    ShardEntry *entry = g_new(ShardEntry, 1);
    *entry = (ShardEntry){.id_len = id.len, cln_cql_plan_alias(plan)};
    memcpy(entry->id, id.data, id.len);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    if (!shard->entries)
        shard->entries = g_hash_table_new_full(NULL, NULL, NULL, shard_entry_free);
    shard->valid_for = schema->serial;
    g_hash_table_insert(shard->entries, short_id(id.data), entry);
    return cln_cql_plan_ref(entry->alias);
}

/* The cache */

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->plan, cln_cql_plan_unref);
    g_bytes_unref(entry->text);
    g_free(entry->keyspace);
    g_free(entry);
}

ClnCqlPrepared *cln_cql_prepared_new(void)
{
    ClnCqlPrepared *prepared = g_aligned_alloc0(1, sizeof *prepared, CACHE_LINE);
    cln_cql_system_schema();
    for (guint i = 0; i < N_SHARDS; i++)
        g_mutex_init(&prepared->shards[i].mutex);
    g_mutex_init(&prepared->mutex);
    prepared->capacity = MAX_CACHE_SIZE;
    prepared->entries = g_hash_table_new_full(NULL, NULL, NULL, entry_free);
    return prepared;
}

/* Room for the largest statement is a part of what MemoryInMB sets aside for the process. */
void cln_cql_prepared_fit(ClnCqlPrepared *prepared, const ClnLimits *limits)
{
    gsize share = ((gsize)limits->budget_mb << 20) / BUDGET_SHARE;
    prepared->capacity = CLAMP(share, MAX_ENTRY_SIZE, MAX_CACHE_SIZE);
    cln_budget_add_overhead(limits->budget, prepared->capacity - MAX_ENTRY_SIZE, 100);
}

void cln_cql_prepared_free(ClnCqlPrepared *prepared)
{
    empty_shards(prepared);
    for (guint i = 0; i < N_SHARDS; i++)
        g_mutex_clear(&prepared->shards[i].mutex);
    g_hash_table_unref(prepared->entries);
    g_mutex_clear(&prepared->mutex);
    g_aligned_free(prepared);
}

static gsize id_size(guint32 markers)
{
    return markers ? CLN_CQL_ITEM_ID_SIZE : CLN_CQL_HASH_SIZE;
}

/* Marks the entry as the most recently used. The caller holds the mutex. */
static Entry *find(ClnCqlPrepared *prepared, ClnBytes id)
{
    if (id.len < CLN_CQL_ITEM_ID_SIZE)
        return NULL;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes a shard's address for NULL */
    Entry *entry = g_hash_table_lookup(prepared->entries, short_id(id.data));
    if (!entry || !cln_bytes_equal(cln_bytes(entry->id, id_size(entry->markers)), id))
        return NULL;
    g_queue_unlink(&prepared->lru, &entry->link);
    g_queue_push_tail_link(&prepared->lru, &entry->link);
    return entry;
}

static void evict(ClnCqlPrepared *prepared, Entry *entry)
{
    prepared->size -= entry->size;
    g_queue_unlink(&prepared->lru, &entry->link);
    g_hash_table_remove(prepared->entries, short_id(entry->id));
}

/* Makes the last changes to a plan, before other threads can see it. */
static void finish_plan(ClnCqlPlan *plan)
{
    cln_cql_plan_detach(plan);
    plan->markers_fingerprint = cln_cql_fingerprint(plan->metadata.markers);
    plan->columns_fingerprint = cln_cql_fingerprint(plan->metadata.columns);
}

/* A plan that is not detached keeps its schema alive, so those for any other schema are dropped.
 * The shards are emptied, so that they hold no plan that the cache has given up. That also brings
 * each statement that is in use back to the end of @lru, between any two additions. */
static void set_plan(ClnCqlPrepared *prepared, Entry *entry, ClnCqlPlan *plan)
{
    empty_shards(prepared);
    if (plan->schema && plan->schema->serial != prepared->held_schema) {
        prepared->held_schema = plan->schema->serial;
        for (GList *link = prepared->lru.head; link; link = link->next) {
            Entry *other = link->data;
            if (other->plan && other->plan->schema)
                g_clear_pointer(&other->plan, cln_cql_plan_unref);
        }
    }
    entry->valid_for = 0;
    g_clear_pointer(&entry->plan, cln_cql_plan_unref);
    entry->plan = cln_cql_plan_ref(plan);
}

/* The id is a hash of the text and the keyspace, and for Thrift also of the markers. @keyspace is
 * NULL unless the text depends on it, so that a driver that prepares the statement again on another
 * connection gets the same id. */
static void make_id(ClnBytes text, const char *keyspace, guint32 markers, guint8 *id)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    if (keyspace)
        g_checksum_update(checksum, (const guint8 *)keyspace, (gssize)strlen(keyspace));
    g_checksum_update(checksum, (const guint8 *)"", 1);
    g_checksum_update(checksum, text.data, (gssize)text.len);
    if (markers) {
        cln_put_be(digest, markers, sizeof markers);
        g_checksum_update(checksum, digest, sizeof markers);
    }
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    memcpy(id, digest, id_size(markers));
}

gboolean cln_cql_prepare(ClnCqlPrepared *prepared, ClnBytes text, ClnCqlPlan *plan, guint8 *id,
                         gsize id_len, GError **error)
{
    gsize size = sizeof(Entry) + sizeof *plan + plan->arena.size + text.len;
    if (size > MAX_ENTRY_SIZE)
        return cln_invalid(error, "a prepared statement may take %d MB; bind its values to markers",
                           MAX_ENTRY_SIZE >> 20);
    guint64 schema = plan->schema->serial;
    finish_plan(plan);
    guint32 markers = id_len == CLN_CQL_ITEM_ID_SIZE ? plan->markers_fingerprint : 0;
    const char *keyspace = cln_cql_names_all_keyspaces(plan->ast) ? NULL : plan->keyspace;
    make_id(text, keyspace, markers, id);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&prepared->mutex);
    Entry *entry = find(prepared, cln_bytes(id, id_size(markers)));
    gboolean is_cached = entry && entry->markers == markers &&
                         !g_strcmp0(entry->keyspace, keyspace) &&
                         cln_bytes_equal(cln_bytes_in(entry->text), text);
    if (!is_cached && g_hash_table_contains(prepared->entries, short_id(id)))
        return cln_invalid(
            error, "another prepared statement has the id of this one; add a space to its text");
    if (!is_cached) {
        entry = g_new(Entry, 1);
        *entry = (Entry){{entry},
                         .markers = markers,
                         g_bytes_new(text.data, text.len),
                         g_strdup(keyspace),
                         .size = size};
        memcpy(entry->id, id, id_size(markers));
        while (prepared->size + size > prepared->capacity)
            evict(prepared, prepared->lru.head->data);
        prepared->size += size;
        g_hash_table_insert(prepared->entries, short_id(id), entry);
        g_queue_push_tail_link(&prepared->lru, &entry->link);
    }
    /* Drivers prepare a statement again on each new connection, and that gives the same plan. One
     * with an item id may be relayed, and so also depend on what the cluster has answered. */
    if (!entry->plan || entry->valid_for != schema || markers)
        set_plan(prepared, entry, plan);
    return TRUE;
}

ClnCqlPlan *cln_cql_find_prepared(ClnCqlPrepared *prepared, ClnBytes id,
                                  const ClnCqlExecution *exec, ClnCqlPlanner planner,
                                  GError **error)
{
    Shard *shard = own_shard(prepared, exec);
    ClnCqlPlan *alias = shard ? find_in_shard(shard, id, exec->schema) : NULL;
    if (alias)
        return alias;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&prepared->mutex);
    Entry *entry = find(prepared, id);
    if (!entry) {
        g_set_error(error, CLN_NATIVE_ERROR, CLN_NATIVE_UNPREPARED,
                    "the server does not have the prepared statement %s; prepare it again",
                    CLN_QUOTE(id));
        return NULL;
    }
    if (entry->plan && (entry->valid_for == exec->schema->serial ||
                        cln_cql_plan_is_valid(entry->plan, exec->schema))) {
        entry->valid_for = exec->schema->serial;
        return shard ? add_to_shard(shard, id, entry->plan, exec->schema)
                     : cln_cql_plan_ref(entry->plan);
    }

    g_autoptr(GBytes) text = g_bytes_ref(entry->text);
    g_autofree char *keyspace = g_strdup(entry->keyspace);
    guint32 markers = entry->markers;
    g_mutex_unlock(&prepared->mutex);
    g_autoptr(ClnCqlPlan) plan = planner(exec, cln_bytes_in(text), keyspace, error);
    if (plan)
        finish_plan(plan);
    g_mutex_lock(&prepared->mutex);
    if (plan && markers && markers != plan->markers_fingerprint) {
        g_set_error_literal(error, CLN_NATIVE_ERROR, CLN_NATIVE_UNPREPARED,
                            "the types of the statement's markers have changed since it was "
                            "prepared; prepare it again");
        return NULL;
    }
    entry = plan ? find(prepared, id) : NULL;
    if (entry && entry->text == text)
        set_plan(prepared, entry, plan);
    return g_steal_pointer(&plan);
}
