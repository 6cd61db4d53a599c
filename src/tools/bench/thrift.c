/* Both Thrift APIs as protocols of the benchmark. client/thrift encodes the calls and reads the
 * replies. This file sends them on the benchmark's own non-blocking connections. */
#include "client/thrift/definitions.h"
#include "client/thrift/reply.h"
#include "client/thrift/request.h"
#include "tools/bench/error.h"
#include "tools/bench/protocol.h"

enum {
    MAX_REPLY_MB = 16,
    DEFAULT_PORT = 9160,
};

typedef struct {
    ClnBenchSession session;
    const ClnMethod *method; /* of the call in flight */
    ClnMessage scan;         /* of its reply */
    ClnValue result;         /* of the last call that was answered */
} ThriftSession;

static const ClnThriftApi *api_of(const ClnBenchSession *session)
{
    return session->target->protocol == &cln_bench_classic ? &cln_thrift_classic : &cln_thrift_v19;
}

/* Messages */

static gboolean send_request(ClnBenchSession *session, const ClnThriftRequest *request,
                             GError **error)
{
    ThriftSession *thrift = (ThriftSession *)session;
    const ClnThriftApi *api = api_of(session);
    thrift->method = &api->methods[request->method];
    cln_message_reset(&thrift->scan);
    cln_thrift_request_write(request, api, !session->target->is_unframed, &session->connection.out);
    return cln_bench_connection_send(&session->connection, error);
}

/* Returns FALSE without an error while the reply is incomplete. */
static gboolean read_reply(ClnBenchSession *session, GError **error)
{
    ThriftSession *thrift = (ThriftSession *)session;
    ClnBytes input = cln_buffer_bytes(&session->connection.in);
    g_autoptr(GError) cause = NULL;
    if (cln_thrift_reply_read(&thrift->scan, thrift->method, input, MAX_REPLY_MB, &thrift->result,
                              &cause))
        return TRUE;
    if (!cause)
        return FALSE;
    /* No real reply is that large. The start of another protocol's was read as a frame size. */
    if (cause->code == CLN_THRIFT_OVER_LIMIT)
        return cln_bench_fail(error, CLN_BENCH_WRONG,
                              "the reply is not in Thrift's binary protocol: %s", CLN_QUOTE(input));
    if (!cln_thrift_error_is_exception(cause))
        return cln_bench_fail(error, CLN_BENCH_WRONG, "%s", cause->message);
    gboolean has_no_reason = cause->code == CLN_THRIFT_TIMED_OUT ||
                             cause->code == CLN_THRIFT_UNAVAILABLE ||
                             cause->code == CLN_THRIFT_SCHEMA_DISAGREEMENT;
    return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server refused %s: %s",
                          thrift->method->name,
                          has_no_reason ? "it timed out, is unavailable or disagrees on the schema"
                                        : CLN_QUOTE_TEXT(cause->message));
}

static gboolean call_and_wait(ClnBenchSession *session, const ClnThriftRequest *request,
                              GError **error)
{
    return send_request(session, request, error) &&
           cln_bench_session_await(session, read_reply, error);
}

/* The workloads' calls: batch_mutate and get_slice */

static void add_deletion(ClnMutationMap *map, const ClnBenchCall *call)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    guint count = call->columns.count;
    g_assert(!family->supers);
    g_autofree ClnBenchScratch *scratch = g_new(ClnBenchScratch, count);
    g_autofree ClnBytes *names = g_new(ClnBytes, count);
    for (guint i = 0; i < count; i++)
        names[i] = cln_bench_name(family->columns, call->columns.first + i, &scratch[i]);
    const ClnSlicePredicate predicate = {.has_names = TRUE, .names = names, .n_names = count};
    cln_mutation_map_add_deletion(map, CLN_ABSENT, &predicate, call->timestamp);
}

static void add_trim(ClnMutationMap *map, const ClnBenchCall *call)
{
    ClnBenchScratch last;
    const ClnSlicePredicate predicate = {
        .finish = cln_bench_name(cln_bench_families[call->family].columns, call->columns.first - 1,
                                 &last),
        .count = G_MAXINT32};
    cln_mutation_map_add_deletion(map, CLN_ABSENT, &predicate, call->timestamp);
}

static void add_columns(ClnMutationMap *map, const ClnBenchCall *call)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    ClnBenchScratch name, value;
    guint64 super = call->supers.first;
    if (call->supers.count)
        cln_mutation_map_begin_super(map, cln_bench_name(family->supers, super, &name));
    for (guint i = 0; i < call->columns.count; i++) {
        guint64 number = call->columns.first + i;
        const ClnColumn column = {cln_bench_name(family->columns, number, &name),
                                  cln_bench_value(call, super, number, call->timestamp, &value),
                                  call->timestamp, family->expires ? CLN_BENCH_TTL : 0};
        cln_mutation_map_add_column(map, &column);
    }
}

static gboolean send_write(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    static ClnMutationMap map; /* kept to save an allocation for each call; there is one thread */
    ClnBenchScratch key;
    cln_mutation_map_begin_row(&map, cln_bench_key(call->row, &key),
                               cln_bench_families[call->family].name);
    if (call->verb == CLN_BENCH_DELETE)
        add_deletion(&map, call);
    else if (call->verb == CLN_BENCH_TRIM)
        add_trim(&map, call);
    else
        add_columns(&map, call);
    const ClnThriftRequest request = {CLN_METHOD_BATCH_MUTATE, CLN_BENCH_KEYSPACE,
                                      .level = CLN_LEVEL_ONE,
                                      .encoded = cln_mutation_map_finish(&map)};
    return send_request(session, &request, error);
}

static gboolean send_read(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    const ClnBenchFamily *family = &cln_bench_families[call->family];
    ClnBenchScratch key, super, start;
    ClnThriftRequest request = {
        CLN_METHOD_GET_SLICE,
        CLN_BENCH_KEYSPACE,
        family->name,
        cln_bench_key(call->row, &key),
        .predicate = {.is_reversed = call->is_reversed, .count = (gint32)call->limit},
        .level = CLN_LEVEL_ONE,
    };
    if (call->verb == CLN_BENCH_SLICE && family->supers)
        request.super_column = cln_bench_name(family->supers, call->supers.first, &super);
    if (call->has_start)
        request.predicate.start = cln_bench_name(family->columns, call->columns.first, &start);
    return send_request(session, &request, error);
}

static gboolean send_call(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    return (cln_bench_is_read(call) ? send_read : send_write)(session, call, error);
}

/* Checking a slice */

static gboolean check_column(const ClnBenchCall *call, guint super_index, guint index,
                             const ClnColumn *column, GError **error)
{
    if (!column->value.data)
        return cln_bench_fail(error, CLN_BENCH_WRONG, "the value of Column %u is missing",
                              index + 1);
    return cln_bench_check_column(call, super_index, index, column, error);
}

static gboolean is_last_column(const ClnBenchCall *call, ClnBytes name)
{
    ClnBenchScratch scratch;
    guint64 last = call->columns.first + call->columns.count - 1;
    return cln_bytes_equal(
        name, cln_bench_name(cln_bench_families[call->family].columns, last, &scratch));
}

static gboolean check_super(const ClnBenchCall *call, guint index, ClnThriftEntry *super,
                            GError **error)
{
    guint count = super->subcolumns.left;
    if (!cln_bench_check_super(call, index, super->column.name, error) ||
        !cln_bench_check_count(count, call->columns.count, "subcolumns", error))
        return FALSE;
    gboolean descends = FALSE;
    for (guint i = 0; i < count; i++) {
        ClnColumn column;
        if (!cln_thrift_read_column(&super->subcolumns.at, FALSE, &column, error))
            return FALSE;
        /* In a reversed slice of super columns, Cassandra 3 reverses the subcolumns as well. */
        if (!i)
            descends = call->is_reversed && is_last_column(call, column.name);
        if (!check_column(call, index, descends ? count - 1 - i : i, &column, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_slice(const ClnBenchCall *call, ClnValue slice, GError **error)
{
    gboolean is_super = call->verb == CLN_BENCH_SLICE_SUPERS;
    ClnItems items;
    if (!cln_value_list(slice, CLN_T_STRUCT, "the slice", &items, error) ||
        !(is_super ? cln_bench_check_count(items.left, call->supers.count, "super columns", error)
                   : cln_bench_check_count(items.left, call->columns.count, "columns", error)))
        return FALSE;
    for (guint i = 0; i < items.left; i++) {
        ClnThriftEntry entry;
        if (!cln_thrift_read_entry(&items.at, &entry, error))
            return FALSE;
        if (entry.is_super != is_super || entry.is_counter)
            return cln_bench_fail(error, CLN_BENCH_WRONG, "item %u is not one %s", i + 1,
                                  is_super ? "super column" : "column");
        if (!(is_super ? check_super(call, i, &entry, error)
                       : check_column(call, 0, i, &entry.column, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean receive(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    if (!read_reply(session, error))
        return FALSE;
    g_autoptr(GError) wrong = NULL;
    ClnBenchScratch key;
    return !cln_bench_is_read(call) || cln_bench_may_have_expired(call) ||
           check_slice(call, ((ThriftSession *)session)->result, &wrong) ||
           cln_bench_fail(error, CLN_BENCH_WRONG, "a wrong slice of row %s in %s: %s",
                          CLN_QUOTE(cln_bench_key(call->row, &key)),
                          cln_bench_families[call->family].name, wrong->message);
}

/* Setting up, on either API */

static gboolean check_version(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!call_and_wait(session, &(ClnThriftRequest){CLN_METHOD_DESCRIBE_VERSION}, &failure)) {
        const char *hint = "";
        if (cln_bench_error_is(failure, CLN_BENCH_NO_ANSWER))
            hint = session->target->is_unframed
                       ? "; if the server wants frames, leave out --unframed"
                       : "; if the server takes no frames, add --unframed";
        else if (cln_bench_error_is(failure, CLN_BENCH_WRONG))
            hint = "; if this port speaks CQL, use --api cql";
        return cln_bench_fail(error, failure->code, "%s%s", failure->message, hint);
    }
    cln_bench_setup_set_version(setup, cln_value_bytes(((ThriftSession *)session)->result));
    const ClnThriftApi *api = cln_thrift_api_of_version(setup->version);
    return api == api_of(session) ||
           cln_bench_fail(error, CLN_BENCH_FAILED,
                          "this port speaks version %s of the API; use --api %s", setup->version,
                          api->name);
}

static gboolean log_in(ClnBenchSession *session, GError **error)
{
    const ClnCredentials *credentials = session->target->endpoint.credentials;
    if (!credentials || !credentials->user)
        return TRUE;
    const ClnThriftRequest request = {CLN_METHOD_LOGIN, CLN_BENCH_KEYSPACE,
                                      .user = credentials->user, .password = credentials->password};
    return call_and_wait(session, &request, error);
}

/* The server refuses this read if it lacks the family. */
static gboolean probe_family(ClnBenchSession *session, ClnBenchFamilyId family, GError **error)
{
    const ClnBenchCall probe = {CLN_BENCH_SLICE, family, G_MAXUINT64, .supers = {1}, .limit = 1};
    return send_read(session, &probe, error) && cln_bench_session_await(session, read_reply, error);
}

/* The classic API, which cannot create the keyspace */

static gboolean explain_refusal(const ClnBenchTarget *target, const GError *failure, GError **error)
{
    if (!cln_bench_error_is(failure, CLN_BENCH_REFUSED))
        return cln_bench_fail(error, failure->code, "%s", failure->message);
    g_autofree char *xml = cln_bench_schema_xml(target->families);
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
        if (cln_bench_has_family(session->target->families, family) &&
            !probe_family(session, family, &failure))
            return explain_refusal(session->target, failure, error);
    }
    return TRUE;
}

const ClnBenchProtocol cln_bench_classic = {
    .name = "classic",
    .title = "Thrift API",
    .port_flag = "--thrift-port",
    .default_port = DEFAULT_PORT,
    .session_size = sizeof(ThriftSession),
    .prepare = prepare_classic,
    .handshake = log_in,
    .send = send_call,
    .receive = receive,
};

/* The 19.x API */

static gboolean set_keyspace(ClnBenchSession *session, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_SET_KEYSPACE, CLN_BENCH_KEYSPACE};
    return call_and_wait(session, &request, error);
}

static gboolean handshake_v19(ClnBenchSession *session, GError **error)
{
    return log_in(session, error) && set_keyspace(session, error);
}

static json_t *family_def(const ClnBenchFamily *family)
{
    const char *columns = cln_bench_comparator(family->columns);
    const char *supers = cln_bench_comparator(family->supers); /* NULL in a standard family */
    json_t *def = json_pack("{s:s, s:s}", "keyspace", CLN_BENCH_KEYSPACE, "name", family->name);
    json_object_set_new(def, "column_type", json_string(supers ? "Super" : "Standard"));
    json_object_set_new(def, "comparator_type", json_string(supers ? supers : columns));
    if (supers)
        json_object_set_new(def, "subcomparator_type", json_string(columns));
    if (family->expires)
        json_object_set_new(def, "gc_grace_seconds", json_integer(0));
    return def;
}

static gboolean send_definition(ClnBenchSession *session, ClnMethodId method, json_t *def,
                                const ClnDefField *fields, GError **error)
{
    g_auto(ClnBuffer) encoded = {0};
    return cln_def_write(def, fields, CLN_DEF_ALL, &encoded, error) &&
           call_and_wait(session,
                         &(ClnThriftRequest){method, .encoded = cln_buffer_bytes(&encoded)}, error);
}

static gboolean add_keyspace(ClnBenchSession *session, GError **error)
{
    json_auto_t *def = json_pack("{s:s, s:[]}", "name", CLN_BENCH_KEYSPACE, "cf_defs");
    cln_def_set_replication_factor(def, 1);
    for (ClnBenchFamilyId i = 0; i < CLN_BENCH_FAMILIES; i++) {
        if (cln_bench_has_family(session->target->families, i))
            json_array_append_new(json_object_get(def, "cf_defs"),
                                  family_def(&cln_bench_families[i]));
    }
    return send_definition(session, CLN_METHOD_SYSTEM_ADD_KEYSPACE, def, cln_ks_def_fields, error);
}

/* In a cluster, the other nodes learn of a new keyspace a little later. */
static gboolean await_schema_agreement(ClnBenchSession *session, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS};
    for (guint64 since = uv_hrtime(); call_and_wait(session, &request, error);) {
        guint count;
        if (!cln_thrift_count_schema_versions(((ThriftSession *)session)->result, &count, NULL))
            return cln_bench_fail(error, CLN_BENCH_WRONG,
                                  "the schema's versions have the wrong type");
        if (count <= 1)
            return TRUE;
        if (!cln_bench_connection_wait(&session->connection, since, error)) {
            g_prefix_error(error, "waiting for the nodes to agree on the schema: ");
            break;
        }
    }
    return FALSE;
}

/* A keyspace that was already there may lack the families of the workloads that were named. */
static gboolean add_missing_families(ClnBenchSession *session, GError **error)
{
    for (ClnBenchFamilyId i = 0; i < CLN_BENCH_FAMILIES; i++) {
        g_autoptr(GError) failure = NULL;
        if (!cln_bench_has_family(session->target->families & ~CLN_BENCH_BASIC_FAMILIES, i) ||
            probe_family(session, i, &failure))
            continue;
        if (!cln_bench_error_is(failure, CLN_BENCH_REFUSED))
            return cln_bench_fail(error, failure->code, "%s", failure->message);
        json_auto_t *def = family_def(&cln_bench_families[i]);
        if (!send_definition(session, CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY, def, cln_cf_def_fields,
                             error) ||
            !await_schema_agreement(session, error)) {
            g_prefix_error(error, "could not create the family %s: ", cln_bench_families[i].name);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean prepare_v19(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    return check_version(session, setup, error) && log_in(session, error) &&
           cln_bench_ensure_keyspace(session, set_keyspace, add_keyspace, setup, error) &&
           (setup->owns_keyspace ? await_schema_agreement : add_missing_families)(session, error);
}

static gboolean drop_keyspace(ClnBenchSession *session, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_SYSTEM_DROP_KEYSPACE, CLN_BENCH_KEYSPACE};
    return log_in(session, error) && call_and_wait(session, &request, error);
}

const ClnBenchProtocol cln_bench_v19 = {
    .name = "19.x",
    .title = "Thrift API",
    .port_flag = "--thrift19-port",
    .default_port = DEFAULT_PORT,
    .session_size = sizeof(ThriftSession),
    .prepare = prepare_v19,
    .drop_keyspace = drop_keyspace,
    .handshake = handshake_v19,
    .send = send_call,
    .receive = receive,
};
