#include "server/cql/prepared-ids.h"

#include "query/statement.h"

/* An id is the statement's key, and fingerprints of its markers and of its result's columns. */
enum {
    FINGERPRINT_SIZE = 4,
    MARKERS_AT = CLN_CQL_HASH_SIZE,
    COLUMNS_AT = MARKERS_AT + FINGERPRINT_SIZE,
};
G_STATIC_ASSERT(COLUMNS_AT + FINGERPRINT_SIZE == CLN_CQL_ID_SIZE);

enum {
    /* A connection remembers this many ids at most, and only a few if those of all connections take
     * too much of the budget. */
    MAX_UNPREPARED = 4096,
    MIN_UNPREPARED = 4,
    UNPREPARED_SIZE = 96, /* with its place in the table */
    UNPREPARED_PERCENT = 10,
    /* A driver that has been given the new id this many times, and still sends the old one, would
     * loop for ever. Once is not enough: the old id may already have been in flight. */
    MAX_NEW_IDS = 2,
};

/* An id that was answered with UNPREPARED. */
typedef struct {
    guint64 key;
    guint8 id[CLN_CQL_ID_SIZE];
    guint n_waiting;   /* requests that got that answer, minus the PREPAREs that were refused */
    guint n_new_ids;   /* how often it has since been prepared, and got a different id */
    ClnBudget *budget; /* where it is counted; may be NULL */
} Unprepared;

static void unprepared_free(gpointer data)
{
    cln_budget_remove_overhead(((Unprepared *)data)->budget, UNPREPARED_SIZE);
    g_free(data);
}

void cln_cql_ids_init(ClnCqlPreparedIds *ids, ClnBudget *budget)
{
    *ids = (ClnCqlPreparedIds){.budget = budget};
    g_mutex_init(&ids->mutex);
}

void cln_cql_ids_clear(ClnCqlPreparedIds *ids)
{
    g_clear_pointer(&ids->unprepared, g_hash_table_unref);
    g_mutex_clear(&ids->mutex);
}

void cln_cql_ids_set_driver(ClnCqlPreparedIds *ids, ClnBytes name)
{
    static const char *const id_keeping_drivers[] = {
        "Apache Cassandra Java ", "Apache Cassandra Node.js ", "Apache Cassandra Python ",
        "DataStax Java ",         "DataStax Node.js ",         "DataStax Python ",
    };
    ids->keeps_ids = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(id_keeping_drivers); i++)
        ids->keeps_ids |= cln_bytes_has_prefix(name, cln_bytes_of(id_keeping_drivers[i]));
    g_autofree char *lower =
        g_ascii_strdown(name.len ? (const char *)name.data : "", (gssize)name.len);
    ids->encodes_again = strstr(lower, "gocql") != NULL;
}

/* Ids that were answered with UNPREPARED. The caller holds the mutex. */

static Unprepared *find_unprepared(const ClnCqlPreparedIds *ids, const guint8 *id)
{
    guint64 key = cln_load_be(id, CLN_CQL_HASH_SIZE);
    return ids->unprepared ? g_hash_table_lookup(ids->unprepared, &key) : NULL;
}

static Unprepared *record_unprepared(ClnCqlPreparedIds *ids, const guint8 *id)
{
    Unprepared *known = find_unprepared(ids, id);
    if (known && !memcmp(known->id, id, sizeof known->id)) {
        known->n_waiting++;
        return known;
    }
    if (!ids->unprepared)
        ids->unprepared = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, unprepared_free);
    guint count = g_hash_table_size(ids->unprepared);
    gboolean is_counted = count >= MIN_UNPREPARED && count < MAX_UNPREPARED &&
                          cln_budget_add_overhead(ids->budget, UNPREPARED_SIZE, UNPREPARED_PERCENT);
    if (count >= MIN_UNPREPARED && !is_counted)
        g_hash_table_remove_all(ids->unprepared);
    Unprepared *unprepared = g_new0(Unprepared, 1);
    unprepared->budget = is_counted ? ids->budget : NULL;
    memcpy(unprepared->id, id, sizeof unprepared->id);
    unprepared->n_waiting = 1;
    unprepared->key = cln_load_be(id, CLN_CQL_HASH_SIZE);
    g_hash_table_replace(ids->unprepared, &unprepared->key, unprepared);
    return unprepared;
}

/* Preparing and finding */

static gboolean refuse_outdated(ClnNativeErrorCode code, GError **error)
{
    return cln_native_fail(error, code,
                           "the types of the statement's markers or result columns have changed "
                           "since it was prepared, or the server was upgraded; prepare it again");
}

gboolean cln_cql_ids_prepare(ClnCqlPreparedIds *ids, ClnCqlPrepared *prepared, ClnBytes text,
                             ClnCqlPlan *plan, guint8 id[CLN_CQL_ID_SIZE], GError **error)
{
    if (!cln_cql_prepare(prepared, text, plan, id, CLN_CQL_HASH_SIZE, error))
        return FALSE;
    cln_put_be(id + MARKERS_AT, plan->markers_fingerprint, FINGERPRINT_SIZE);
    /* A driver that keeps its ids gets metadata with each result, so the columns may change. */
    cln_put_be(id + COLUMNS_AT, ids->keeps_ids ? 0 : plan->columns_fingerprint, FINGERPRINT_SIZE);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ids->mutex);
    Unprepared *unprepared = find_unprepared(ids, id);
    if (!unprepared)
        return TRUE;
    gboolean is_same = !memcmp(unprepared->id, id, sizeof unprepared->id);
    /* The Node.js driver would pair the new types with the old id, which a later change of the
     * schema can make valid again. */
    gboolean is_refused = !ids->encodes_again && memcmp(unprepared->id + MARKERS_AT,
                                                        id + MARKERS_AT, FINGERPRINT_SIZE) != 0;
    unprepared->n_new_ids++;
    /* A driver that keeps its ids prepares once for all its waiting requests. */
    if (is_same || ids->keeps_ids || (is_refused && !--unprepared->n_waiting))
        g_hash_table_remove(ids->unprepared, &unprepared->key);
    return !is_refused || refuse_outdated(CLN_NATIVE_INVALID, error);
}

/* Chooses the error for an outdated id. A driver that can use a new id correctly gets UNPREPARED,
 * and prepares again. Any other gets INVALID, which reaches the application. */
static ClnNativeErrorCode code_for_outdated(ClnCqlPreparedIds *ids, const guint8 *id,
                                            gboolean knows_markers)
{
    if (!knows_markers && !ids->encodes_again)
        return CLN_NATIVE_INVALID;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ids->mutex);
    const Unprepared *unprepared = record_unprepared(ids, id);
    if (unprepared->n_new_ids < MAX_NEW_IDS)
        return CLN_NATIVE_UNPREPARED;
    g_hash_table_remove(ids->unprepared, &unprepared->key);
    return CLN_NATIVE_INVALID;
}

ClnCqlPlan *cln_cql_ids_find(ClnCqlPreparedIds *ids, ClnCqlPrepared *prepared, ClnBytes id,
                             ClnCqlExecution *exec, GError **error)
{
    gboolean is_id = id.len == CLN_CQL_ID_SIZE;
    GError *cause = NULL;
    g_autoptr(ClnCqlPlan) plan =
        cln_cql_find_prepared(prepared, is_id ? cln_bytes(id.data, CLN_CQL_HASH_SIZE) : CLN_EMPTY,
                              exec, cln_cql_plan, &cause);
    if (!plan) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ids->mutex);
        if (is_id && g_error_matches(cause, CLN_NATIVE_ERROR, CLN_NATIVE_UNPREPARED))
            record_unprepared(ids, id.data);
        g_propagate_error(error, cause);
        return NULL;
    }
    gboolean knows_markers =
        cln_load_be(id.data + MARKERS_AT, FINGERPRINT_SIZE) == plan->markers_fingerprint;
    gboolean knows_columns =
        cln_load_be(id.data + COLUMNS_AT, FINGERPRINT_SIZE) == plan->columns_fingerprint;
    if (ids->keeps_ids)
        exec->options.skips_metadata = FALSE;
    if (knows_markers && (knows_columns || !exec->options.skips_metadata))
        return g_steal_pointer(&plan);
    refuse_outdated(code_for_outdated(ids, id.data, knows_markers), error);
    return NULL;
}
