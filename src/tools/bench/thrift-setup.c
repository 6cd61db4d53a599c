/* The two Thrift APIs as protocols: telling them apart, and finding or making the keyspace. */
#include "tools/bench/failure.h"
#include "tools/bench/thrift.h"

enum {
    LAST_CLASSIC_VERSION = 2,
    USUAL_PORT = 9160,
};

static gboolean ask(ClnBenchSession *session, ClnWireType type, ClnValue *out, GError **error)
{
    return cln_bench_thrift_end(session, error) &&
           cln_bench_thrift_await(session, type, out, error);
}

static gboolean check_version(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    g_autoptr(GError) failure = NULL;
    ClnValue result;
    cln_bench_thrift_begin(session, "describe_version");
    if (!ask(session, CLN_T_STRING, &result, &failure)) {
        const char *hint = "";
        if (cln_bench_failed_as(failure, CLN_BENCH_NO_ANSWER))
            hint = session->target->is_unframed
                       ? "; if the server wants frames, leave out --unframed"
                       : "; if the server takes no frames, add --unframed";
        else if (cln_bench_failed_as(failure, CLN_BENCH_WRONG))
            hint = "; if this port speaks CQL, use --api cql";
        return cln_bench_fail(error, failure->code, "%s%s", failure->message, hint);
    }
    cln_bench_setup_set_version(setup, cln_value_bytes(result));
    const ClnBenchProtocol *spoken =
        g_ascii_strtoull(setup->version, NULL, 10) <= LAST_CLASSIC_VERSION ? &cln_bench_classic
                                                                           : &cln_bench_v19;
    return spoken == session->target->protocol ||
           cln_bench_fail(error, CLN_BENCH_FAILED,
                          "this port speaks version %s of the API; use --api %s", setup->version,
                          spoken->name);
}

static gboolean log_in(ClnBenchSession *session, GError **error)
{
    const ClnCredentials *credentials = session->target->endpoint.credentials;
    if (!credentials || !credentials->user)
        return TRUE;
    ClnBuffer *out = cln_bench_thrift_begin(session, "login");
    gboolean is_classic = session->target->protocol == &cln_bench_classic;
    if (is_classic)
        cln_bench_thrift_text(out, 1, CLN_BENCH_KEYSPACE);
    cln_wire_field(out, CLN_T_STRUCT, is_classic ? 2 : 1);
    cln_wire_field(out, CLN_T_MAP, 1);
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_STRING), 2);
    const char *const texts[] = {"username", credentials->user, "password", credentials->password};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        cln_wire_bytes(out, cln_bytes_of(texts[i]));
    cln_wire_stop(out);
    ClnValue result;
    return ask(session, CLN_T_STOP, &result, error);
}

/* The classic API, whose schema is in the server's file */

static gboolean probe(ClnBenchSession *session, ClnBenchFamilyId family, GError **error)
{
    const ClnBenchCall call = {CLN_BENCH_SLICE, family, G_MAXUINT64, .supers = {1}, .limit = 1};
    ClnValue result;
    return cln_bench_thrift_send(session, &call, error) &&
           cln_bench_thrift_await(session, CLN_T_LIST, &result, error);
}

static gboolean explain_refusal(const GError *failure, GError **error)
{
    if (!cln_bench_failed_as(failure, CLN_BENCH_REFUSED))
        return cln_bench_fail(error, failure->code, "%s", failure->message);
    g_autofree char *xml = cln_bench_schema_xml();
    return cln_bench_fail(
        error, CLN_BENCH_FAILED,
        "%s\nThe benchmark needs a keyspace of its own. Put this inside <Keyspaces> in the "
        "server's\nstorage-conf.xml, then restart the server (or send Colonnade SIGHUP):\n\n%s",
        failure->message, xml);
}

static gboolean prepare_classic(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    if (!check_version(session, setup, error) || !log_in(session, error))
        return FALSE;
    g_autoptr(GError) failure = NULL;
    for (ClnBenchFamilyId family = 0; family < CLN_BENCH_FAMILIES; family++) {
        if (!probe(session, family, &failure))
            return explain_refusal(failure, error);
    }
    return TRUE;
}

const ClnBenchProtocol cln_bench_classic = {
    .name = "classic",
    .title = "Thrift API",
    .port_flag = "--thrift-port",
    .usual_port = USUAL_PORT,
    .session_size = sizeof(ClnBenchThrift),
    .prepare = prepare_classic,
    .greet = log_in,
    .send = cln_bench_thrift_send,
    .receive = cln_bench_thrift_receive,
};

/* The 19.x API */

static gboolean set_keyspace(ClnBenchSession *session, GError **error)
{
    ClnValue result;
    cln_bench_thrift_text(cln_bench_thrift_begin(session, "set_keyspace"), 1, CLN_BENCH_KEYSPACE);
    return ask(session, CLN_T_STOP, &result, error);
}

static gboolean greet_v19(ClnBenchSession *session, GError **error)
{
    return log_in(session, error) && set_keyspace(session, error);
}

static void put_family(ClnBuffer *out, const ClnBenchFamily *family)
{
    cln_bench_thrift_text(out, 1, CLN_BENCH_KEYSPACE);
    cln_bench_thrift_text(out, 2, family->name);
    cln_bench_thrift_text(out, 3, family->supers ? "Super" : "Standard");
    cln_bench_thrift_text(out, 5,
                          cln_bench_comparator(family->supers ? family->supers : family->columns));
    if (family->supers)
        cln_bench_thrift_text(out, 6, cln_bench_comparator(family->columns));
    cln_wire_stop(out);
}

static gboolean add_keyspace(ClnBenchSession *session, GError **error)
{
    ClnBuffer *out = cln_bench_thrift_begin(session, "system_add_keyspace");
    cln_wire_field(out, CLN_T_STRUCT, 1);
    cln_bench_thrift_text(out, 1, CLN_BENCH_KEYSPACE);
    cln_bench_thrift_text(out, 2, "org.apache.cassandra.locator.SimpleStrategy");
    cln_wire_field(out, CLN_T_MAP, 3);
    cln_wire_set_count(out, cln_wire_map(out, CLN_T_STRING), 1);
    cln_wire_bytes(out, cln_bytes_of("replication_factor"));
    cln_wire_bytes(out, cln_bytes_of("1"));
    cln_wire_number_field(out, 4, CLN_T_I32, 1); /* where Cassandra 0.7 looks for the same */
    cln_wire_field(out, CLN_T_LIST, 5);
    cln_wire_list(out, CLN_T_STRUCT, CLN_BENCH_FAMILIES);
    for (gsize i = 0; i < CLN_BENCH_FAMILIES; i++)
        put_family(out, &cln_bench_families[i]);
    cln_wire_stop(out);
    ClnValue result;
    return ask(session, CLN_T_STRING, &result, error);
}

static gboolean count_schemas(ClnBenchSession *session, guint *count, GError **error)
{
    ClnValue result;
    ClnItems versions;
    cln_bench_thrift_begin(session, "describe_schema_versions");
    if (!ask(session, CLN_T_MAP, &result, error))
        return FALSE;
    if (!cln_value_map(result, CLN_T_LIST, "", &versions, NULL))
        return cln_bench_fail(error, CLN_BENCH_WRONG, "the schema's versions have the wrong type");
    for (*count = 0; versions.left--; versions.at = cln_value_skip(versions.at, CLN_T_LIST))
        *count += !cln_bytes_equal(cln_items_take_bytes(&versions), cln_bytes_of("UNREACHABLE"));
    return TRUE;
}

/* In a cluster, the other nodes learn of a keyspace a little later. */
static gboolean await_agreement(ClnBenchSession *session, GError **error)
{
    guint count;
    for (guint64 since = uv_hrtime(); count_schemas(session, &count, error);) {
        if (count <= 1)
            return TRUE;
        if (!cln_bench_connection_wait(&session->connection, since, error)) {
            g_prefix_error(error, "waiting for the nodes to agree on the schema: ");
            break;
        }
    }
    return FALSE;
}

static gboolean prepare_v19(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!check_version(session, setup, error) || !log_in(session, error))
        return FALSE;
    if (set_keyspace(session, &failure))
        return TRUE;
    if (cln_bench_failed_as(failure, CLN_BENCH_REFUSED)) {
        g_clear_error(&failure);
        add_keyspace(session, &failure);
        setup->owns_keyspace = !cln_bench_failed_as(failure, CLN_BENCH_REFUSED);
    }
    if (!failure)
        return await_agreement(session, error);
    g_propagate_prefixed_error(error, g_steal_pointer(&failure),
                               "could not create the keyspace " CLN_BENCH_KEYSPACE ": ");
    return FALSE;
}

static gboolean drop_keyspace(ClnBenchSession *session, GError **error)
{
    if (!log_in(session, error))
        return FALSE;
    ClnValue result;
    cln_bench_thrift_text(cln_bench_thrift_begin(session, "system_drop_keyspace"), 1,
                          CLN_BENCH_KEYSPACE);
    return ask(session, CLN_T_STRING, &result, error);
}

const ClnBenchProtocol cln_bench_v19 = {
    .name = "19.x",
    .alias = "19",
    .title = "Thrift API",
    .port_flag = "--thrift19-port",
    .usual_port = USUAL_PORT,
    .session_size = sizeof(ClnBenchThrift),
    .prepare = prepare_v19,
    .drop_keyspace = drop_keyspace,
    .greet = greet_v19,
    .send = cln_bench_thrift_send,
    .receive = cln_bench_thrift_receive,
};
