#include "server/cql/client.h"

#include "base/error.h"

/* An id is the statement's key, then the fingerprints of its markers and of its result's columns.
 */
enum {
    FINGERPRINT_SIZE = 4,
    MARKERS_AT = CLN_CQL_KEY_SIZE,
    COLUMNS_AT = MARKERS_AT + FINGERPRINT_SIZE,
};
G_STATIC_ASSERT(COLUMNS_AT + FINGERPRINT_SIZE == CLN_CQL_ID_SIZE);

enum {
    MOST_UNPREPARED = 4096,
    /* A driver that was given the new id this often, and still sends the old one, would go on for
     * ever. After once, the old one may just have been on its way. */
    MOST_NEW_IDS = 2,
};

/* An id that was answered with UNPREPARED. */
typedef struct {
    guint64 key;
    guint8 id[CLN_CQL_ID_SIZE];
    guint n_waiting; /* requests that were so answered, less the PREPAREs that were refused */
    guint n_new_ids; /* how often the statement has since been prepared, and got another id */
} Unprepared;

void cln_cql_client_init(ClnCqlClient *client)
{
    *client = (ClnCqlClient){0};
    g_mutex_init(&client->mutex);
}

void cln_cql_client_clear(ClnCqlClient *client)
{
    g_clear_pointer(&client->unprepared, g_hash_table_unref);
    g_mutex_clear(&client->mutex);
}

void cln_cql_client_set_driver(ClnCqlClient *client, ClnBytes name)
{
    static const char *const keepers[] = {
        "Apache Cassandra Java ", "Apache Cassandra Node.js ", "Apache Cassandra Python ",
        "DataStax Java ",         "DataStax Node.js ",         "DataStax Python ",
    };
    client->keeps_ids = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(keepers); i++)
        client->keeps_ids |= cln_bytes_has_prefix(name, cln_bytes_of(keepers[i]));
    g_autofree char *lower =
        g_ascii_strdown(name.len ? (const char *)name.data : "", (gssize)name.len);
    client->encodes_again = strstr(lower, "gocql") != NULL;
}

/* Ids that were answered with UNPREPARED. The caller holds the mutex. */

static Unprepared *find_unprepared(const ClnCqlClient *client, const guint8 *id)
{
    guint64 key = cln_load_be(id, CLN_CQL_KEY_SIZE);
    return client->unprepared ? g_hash_table_lookup(client->unprepared, &key) : NULL;
}

static Unprepared *note_unprepared(ClnCqlClient *client, const guint8 *id)
{
    Unprepared *known = find_unprepared(client, id);
    if (known && !memcmp(known->id, id, sizeof known->id)) {
        known->n_waiting++;
        return known;
    }
    if (!client->unprepared)
        client->unprepared = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    if (g_hash_table_size(client->unprepared) == MOST_UNPREPARED)
        g_hash_table_remove_all(client->unprepared);
    Unprepared *unprepared = g_new0(Unprepared, 1);
    memcpy(unprepared->id, id, sizeof unprepared->id);
    unprepared->n_waiting = 1;
    unprepared->key = cln_load_be(id, CLN_CQL_KEY_SIZE);
    g_hash_table_replace(client->unprepared, &unprepared->key, unprepared);
    return unprepared;
}

/* Preparing and finding */

static gboolean refuse_outdated(ClnNativeErrorCode code, GError **error)
{
    return cln_native_fail(error, code,
                           "the types of the statement's markers or result columns have changed "
                           "since it was prepared, or the server was upgraded; prepare it again");
}

gboolean cln_cql_client_prepare(ClnCqlClient *client, ClnCqlPrepared *prepared, ClnBytes text,
                                ClnCqlPlan *plan, guint8 id[CLN_CQL_ID_SIZE], GError **error)
{
    if (!cln_cql_prepare(prepared, text, plan, id, error))
        return FALSE;
    cln_put_be(id + MARKERS_AT, plan->markers_fingerprint, FINGERPRINT_SIZE);
    /* One that keeps its ids is told the columns with each result, so those are free to change. */
    cln_put_be(id + COLUMNS_AT, client->keeps_ids ? 0 : plan->columns_fingerprint,
               FINGERPRINT_SIZE);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    Unprepared *unprepared = find_unprepared(client, id);
    if (!unprepared)
        return TRUE;
    gboolean is_same = !memcmp(unprepared->id, id, sizeof unprepared->id);
    /* The Node.js driver would pair the new types with the old id, which a later change of the
     * schema can make valid again. */
    gboolean is_refused = !client->encodes_again && memcmp(unprepared->id + MARKERS_AT,
                                                           id + MARKERS_AT, FINGERPRINT_SIZE) != 0;
    unprepared->n_new_ids++;
    /* Those that keep their ids prepare once for all the requests that wait. */
    if (is_same || client->keeps_ids || (is_refused && !--unprepared->n_waiting))
        g_hash_table_remove(client->unprepared, &unprepared->key);
    return !is_refused || refuse_outdated(CLN_NATIVE_INVALID, error);
}

/* A driver that can put a new id to good use is asked to prepare the statement again. Any other
 * gets an error that reaches the application. */
static ClnNativeErrorCode code_for_outdated(ClnCqlClient *client, const guint8 *id,
                                            gboolean knows_markers)
{
    if (!knows_markers && !client->encodes_again)
        return CLN_NATIVE_INVALID;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    const Unprepared *unprepared = note_unprepared(client, id);
    if (unprepared->n_new_ids < MOST_NEW_IDS)
        return CLN_NATIVE_UNPREPARED;
    g_hash_table_remove(client->unprepared, &unprepared->key);
    return CLN_NATIVE_INVALID;
}

ClnCqlPlan *cln_cql_client_find(ClnCqlClient *client, ClnCqlPrepared *prepared, ClnBytes id,
                                ClnSchema *schema, const ClnLogin *login, gboolean *skips_metadata,
                                GError **error)
{
    gboolean is_id = id.len == CLN_CQL_ID_SIZE;
    GError *cause = NULL;
    g_autoptr(ClnCqlPlan) plan = cln_cql_find_prepared(
        prepared, is_id ? cln_bytes(id.data, CLN_CQL_KEY_SIZE) : CLN_EMPTY, schema, login, &cause);
    if (!plan) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
        if (is_id && g_error_matches(cause, CLN_NATIVE_ERROR, CLN_NATIVE_UNPREPARED))
            note_unprepared(client, id.data);
        g_propagate_error(error, cause);
        return NULL;
    }
    gboolean knows_markers =
        cln_load_be(id.data + MARKERS_AT, FINGERPRINT_SIZE) == plan->markers_fingerprint;
    gboolean knows_columns =
        cln_load_be(id.data + COLUMNS_AT, FINGERPRINT_SIZE) == plan->columns_fingerprint;
    if (client->keeps_ids)
        *skips_metadata = FALSE;
    if (knows_markers && (knows_columns || !*skips_metadata))
        return g_steal_pointer(&plan);
    refuse_outdated(code_for_outdated(client, id.data, knows_markers), error);
    return NULL;
}
