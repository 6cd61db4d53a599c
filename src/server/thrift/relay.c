#include "server/thrift/relay.h"

#include "base/error.h"
#include "client/cql/request-group.h"
#include "model/composite.h"
#include "model/system.h"
#include "protocol/native/frame.h"
#include "query/rights.h"
#include "query/statement.h"
#include "server/thrift/relay-timestamps.h"

enum {
    ROOM_FOR_RESULT = 64 * 1024, /* reserved before a statement is sent */
    PAGE_ROWS = 5000,
    MIN_SCHEMA_TIMEOUT_MS = 60 * 1000, /* a node's own timeout for TRUNCATE */
};

/* A statement is classified by its first word, even if the rest does not parse here. */
typedef enum {
    READS,
    CHANGES_SCHEMA,
    TRUNCATES,
    USES,
    WRITES, /* and anything else */
} StatementClass;

/* The body of a plan that is relayed. If the statement did not parse, the plan's AST has the kind
 * CLN_CQL_KINDS. */
typedef struct {
    ClnStatement *statement;
    StatementClass statement_class;
    const char *verb; /* static; NULL for a write */
    gboolean is_prepared;
} Relayed;

static void relayed_clear(gpointer body)
{
    cln_statement_unref(((Relayed *)body)->statement);
}

static gboolean is_relayed(const ClnCqlPlan *plan)
{
    return plan->clear_body == relayed_clear;
}

/* Planning */

static StatementClass classify(ClnBytes text, const char **verb)
{
    static const struct {
        const char *word;
        StatementClass statement_class;
    } verbs[] = {{"select", READS},        {"create", CHANGES_SCHEMA}, {"alter", CHANGES_SCHEMA},
                 {"drop", CHANGES_SCHEMA}, {"truncate", TRUNCATES},    {"use", USES}};
    ClnBytes word = cln_cql_first_token(text);
    for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (word.len == strlen(verbs[i].word) &&
            !g_ascii_strncasecmp((const char *)word.data, verbs[i].word, word.len)) {
            *verb = verbs[i].word;
            return verbs[i].statement_class;
        }
    }
    return WRITES;
}

/* Cassandra had the system.schema_* tables until 2.2, and old clients read them as they connect. */
static gboolean reads_old_schema(const ClnCqlPlan *plan)
{
    const ClnCqlAst *ast = plan->ast;
    const char *system = cln_system_keyspace()->name;
    return ast->kind == CLN_CQL_SELECT && g_str_has_prefix(ast->name, "schema_") &&
           !g_strcmp0(cln_cql_keyspace_of(plan, ast, NULL), system) &&
           cln_is_system_keyspace(plan->schema, cln_bytes_of(system));
}

/* For metrics and messages. It may be NULL, because the local schema lacks the tables that only CQL
 * can use. */
static const ClnFamily *find_family(const ClnCqlPlan *plan)
{
    const ClnCqlAst *ast = plan->ast;
    const char *name = ast->kind <= CLN_CQL_DELETE ? cln_cql_keyspace_of(plan, ast, NULL) : NULL;
    const ClnKeyspace *keyspace =
        name ? cln_schema_find(plan->schema, cln_bytes_of(name), NULL) : NULL;
    return keyspace ? cln_keyspace_find(keyspace, cln_bytes_of(ast->name), NULL) : NULL;
}

static const ClnCqlAst *parse(ClnCqlPlan *plan, ClnBytes text, const ClnCqlExecution *exec,
                              GError **error)
{
    static const ClnCqlAst unparsed = {CLN_CQL_KINDS};
    g_autoptr(GError) cause = NULL;
    cln_arena_count_in(&plan->arena, exec->memory);
    const ClnCqlAst *ast = cln_cql_parse(text, &plan->arena, &cause);
    plan->arena.memory = NULL;
    if (ast || (!exec->login->authenticator && !cln_error_is(cause, CLN_ERROR_WOULD_BLOCK)))
        return ast ? ast : &unparsed;
    g_propagate_prefixed_error(error, g_steal_pointer(&cause),
                               "with logins, only what Colonnade itself can read is passed to the "
                               "cluster: ");
    return NULL;
}

ClnCqlPlan *cln_relay_plan(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                           GError **error)
{
    /* All clients share the connections to the cluster. A node closes the connection on invalid
     * text, so that is checked here. USE is not relayed, since it would affect every client. */
    if (!cln_cql_require_blocking(exec, error) || !cln_cql_check_text(text, error))
        return NULL;
    if (!cln_reservation_grow(exec->memory, CLN_REQUEST_COPIES * text.len, error))
        return NULL;
    const char *verb = NULL;
    StatementClass statement_class = classify(text, &verb);
    if (statement_class == USES)
        return cln_cql_plan(exec, text, keyspace, error);
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan_new(exec->schema, keyspace);
    plan->ast = parse(plan, text, exec, error);
    if (!plan->ast)
        return NULL;
    if (reads_old_schema(plan))
        return cln_cql_plan(exec, text, keyspace, error);

    Relayed *relayed = cln_cql_new(plan, Relayed, 1);
    const char *session = cln_cql_names_all_keyspaces(plan->ast) ? NULL : keyspace;
    *relayed = (Relayed){cln_statement_new(text, session), statement_class, verb};
    plan->body = relayed;
    plan->clear_body = relayed_clear;
    plan->family = find_family(plan);
    return g_steal_pointer(&plan);
}

/* Returns the request group that holds the *@result, or NULL. */
static ClnRequestGroup *send_request(const ClnCqlExecution *exec, const ClnRequest *request,
                                     ClnBytes *result, GError **error)
{
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(exec->service->driver);
    if (request->is_idempotent)
        cln_request_group_count_responses(group, exec->memory);
    cln_request_group_add(group, request);
    cln_request_group_run(group);
    return cln_request_group_result(group, 0, result, error) ? g_steal_pointer(&group) : NULL;
}

static gboolean prepare(const ClnCqlExecution *exec, ClnCqlPlan *plan, GError **error)
{
    Relayed *relayed = (Relayed *)plan->body;
    ClnRequest request = {CLN_SEND_PREPARE, &(ClnBoundStatement){relayed->statement}, 1,
                          .is_idempotent = TRUE};
    ClnUnpacker in = {0};
    g_autoptr(ClnRequestGroup) group = send_request(exec, &request, &in.rest, error);
    if (!group)
        return FALSE;
    gboolean is_prepared = cln_native_take_int(&in) == CLN_RESULT_PREPARED;
    plan->metadata = cln_response_take_prepared(&in, CLN_NATIVE_MAX_VERSION, &plan->arena);
    plan->metadata.id = CLN_ABSENT;
    relayed->is_prepared = TRUE;
    return (is_prepared && !in.overrun && plan->metadata.markers.specs) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "the types of the statement cannot be read");
}

ClnCqlPlan *cln_relay_prepare(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                              GError **error)
{
    g_autoptr(ClnCqlPlan) plan = cln_relay_plan(exec, text, keyspace, error);
    if (plan && is_relayed(plan) &&
        (!cln_cql_permit_relaying(exec->login, plan, FALSE, error) || !prepare(exec, plan, error)))
        return NULL;
    return g_steal_pointer(&plan);
}

/* Results */

/* Decodes RESULT messages from the cluster, and reports their rows to the execution's sink. */
typedef struct {
    ClnCqlExecution *exec;
    ClnColumnSpecs columns; /* of the first page; without specs until there has been one */
    ClnBytes *values;       /* room for a row */
} Decoder;

static gboolean columns_equal(const ClnColumnSpecs *a, const ClnColumnSpecs *b)
{
    gboolean are_equal = a->count == b->count;
    for (guint i = 0; are_equal && i < a->count; i++)
        are_equal = g_str_equal(a->specs[i].name, b->specs[i].name) &&
                    cln_type_equal(a->specs[i].type, b->specs[i].type);
    return are_equal;
}

/* Sets *@paging_state to a part of @page, or to absent after the last page. */
static gboolean decode_page(Decoder *decoder, ClnBytes page, ClnBytes *paging_state, GError **error)
{
    ClnCqlResultSink *sink = decoder->exec->sink;
    ClnArena *arena = &decoder->exec->arena;
    ClnUnpacker in = {page};
    *paging_state = CLN_ABSENT;
    if (cln_native_take_int(&in) != CLN_RESULT_ROWS)
        return TRUE;
    g_auto(ClnArena) scratch = {0};
    gboolean is_first = !decoder->columns.specs;
    ClnRowsMetadata metadata = cln_response_take_metadata(&in, is_first ? arena : &scratch);
    guint32 left = (guint32)cln_native_take_int(&in);
    if (in.overrun || !metadata.columns.specs)
        return cln_fail(error, CLN_ERROR_SYSTEM, "the types of the result cannot be read");
    if (is_first) {
        decoder->columns = metadata.columns;
        decoder->values = cln_arena_new(arena, ClnBytes, metadata.columns.count);
        if (!sink->begin_rows(sink, metadata.columns, error))
            return FALSE;
    } else if (!columns_equal(&decoder->columns, &metadata.columns)) {
        return cln_invalid(error, "the table's columns changed while it was read; ask again");
    }
    for (; left; left--) {
        for (guint i = 0; i < decoder->columns.count; i++)
            decoder->values[i] = cln_native_take_bytes(&in);
        if (in.overrun)
            return cln_fail(error, CLN_ERROR_SYSTEM, "the result lacks some of its rows");
        if (!sink->row(sink, decoder->values, error))
            return FALSE;
    }
    *paging_state = metadata.paging_state;
    return TRUE;
}

static void decoder_finish(const Decoder *decoder)
{
    if (decoder->columns.specs)
        decoder->exec->sink->end_rows(decoder->exec->sink, CLN_ABSENT);
}

/* Executing */

/* Sets the request's routing key, if markers supply the whole partition key. */
static void route(const ClnPreparedResult *metadata, ClnBoundValues bound, ClnBuffer *key,
                  ClnRequest *request)
{
    for (guint i = 0; i < metadata->n_key_markers; i++) {
        if (metadata->key_markers[i] >= bound.count)
            return;
        ClnBytes part = bound.values[metadata->key_markers[i]];
        if (metadata->n_key_markers == 1)
            cln_buffer_append(key, part);
        else if (!cln_composite_append(&(ClnType){.kind = CLN_TYPE_COMPOSITE},
                                       &(ClnComponent){.value = part}, key))
            return;
    }
    if (key->len) {
        request->keyspace = metadata->markers.specs[0].keyspace;
        request->key = cln_buffer_bytes(key);
    }
}

/* A statement that did not parse may be conditional too. */
static gboolean may_be_conditional(const ClnCqlAst *ast)
{
    gboolean may = ast->kind == CLN_CQL_KINDS || cln_cql_has_if(ast);
    for (guint i = 0; ast->kind == CLN_CQL_BATCH && i < ast->members.count; i++)
        may = may || cln_cql_has_if(ast->members.items[i]);
    return may;
}

/* A node cannot page an ORDER BY over several partitions, and has no error code for saying so. */
static gboolean cannot_page(const GError *error)
{
    return cln_error_is(error, CLN_ERROR_INVALID) && strstr(error->message, "Cannot page queries");
}

static gboolean read_pages(ClnCqlExecution *exec, ClnRequest *request, GError **error)
{
    Decoder decoder = {exec};
    g_auto(ClnBuffer) state = {0};
    for (gboolean has_more = TRUE; has_more;) {
        ClnBytes page, next;
        GError *cause = NULL;
        g_autoptr(ClnRequestGroup) group = send_request(exec, request, &page, &cause);
        if (cannot_page(cause) && request->options.page_size && !state.len) {
            g_error_free(cause);
            request->options.page_size = 0;
            continue;
        }
        if (!group) {
            g_propagate_error(error, cause);
            return FALSE;
        }
        if (!decode_page(&decoder, page, &next, error))
            return FALSE;
        cln_buffer_set(&state, next);
        request->options.paging_state = cln_buffer_bytes(&state);
        has_more = next.len > 0;
    }
    decoder_finish(&decoder);
    return TRUE;
}

static gboolean write_conditionally(ClnCqlExecution *exec, const ClnCqlPlan *plan,
                                    const ClnRequest *request, GError **error)
{
    g_autoptr(ClnTimestampCheck) check =
        cln_timestamp_check_begin(exec->service->driver, plan, request, error);
    ClnBytes result;
    g_autoptr(ClnRequestGroup) group = check ? send_request(exec, request, &result, error) : NULL;
    Decoder decoder = {exec};
    if (!group || !cln_timestamp_check_end(check, result, error) ||
        !decode_page(&decoder, result, &(ClnBytes){0}, error))
        return FALSE;
    decoder_finish(&decoder);
    return TRUE;
}

/* Whether the statement may write some of its rows, and then find too few replicas for the next. */
static gboolean may_stop_midway(const ClnCqlAst *ast)
{
    gboolean may = ast->kind == CLN_CQL_KINDS ||
                   (ast->kind == CLN_CQL_BATCH && ast->batch_kind != CLN_BATCH_LOGGED);
    for (guint i = 0; i < ast->where.count; i++)
        may = may || ((const ClnCqlClause *)ast->where.items[i])->op == CLN_CQL_IN;
    return may;
}

/* UnavailableException tells a client that nothing was written, so that it may repeat even a
 * counter update. If a part may have been written, the error becomes a timeout. */
static gboolean write_rows(ClnCqlExecution *exec, const ClnCqlPlan *plan, ClnRequest *request,
                           GError **error)
{
    if (plan->ast->kind <= CLN_CQL_BATCH && may_be_conditional(plan->ast))
        return write_conditionally(exec, plan, request, error);
    GError *cause = NULL;
    if (read_pages(exec, request, &cause))
        return TRUE;
    if (cln_error_is(cause, CLN_ERROR_UNAVAILABLE) && may_stop_midway(plan->ast))
        cause->code = CLN_ERROR_TIMED_OUT;
    g_propagate_error(error, cause);
    return FALSE;
}

/* Waits for schema agreement, even after a statement that IF made a no-op: it may have seen a
 * change that has not reached every node yet. */
static gboolean await_schema(const ClnService *service, GError **error)
{
    if (!cln_driver_await_schema_agreement(service->driver, error))
        return FALSE;
    /* The change has been made. If this fetch fails, the store finds it later by itself. */
    cln_store_fetch_schema(service->store, CLN_BLOCKING, NULL);
    return TRUE;
}

/* A statement that may have changed something must not be repeated, even if there is no memory for
 * its result. The client is then told that its outcome is unknown. */
static gboolean send_once(ClnCqlExecution *exec, const ClnCqlPlan *plan, ClnRequest *request,
                          GError **error)
{
    GError *cause = NULL;
    if (((const Relayed *)plan->body)->statement_class == WRITES
            ? write_rows(exec, plan, request, &cause)
            : read_pages(exec, request, &cause) &&
                  (!request->is_schema_request || await_schema(exec->service, &cause)))
        return TRUE;
    if (cln_error_is(cause, CLN_ERROR_WOULD_BLOCK))
        cause->code = CLN_ERROR_TIMED_OUT;
    g_propagate_error(error, cause);
    return FALSE;
}

/* The text stays out of the log, since it may have a password in it. */
static void log_schema_change(const ClnCqlExecution *exec, const ClnCqlPlan *plan)
{
    const ClnCqlAst *ast = plan->ast;
    g_autofree char *who = cln_login_describe(exec->login);
    g_autoptr(GString) object = g_string_new(NULL);
    const char *keyspace = ast->kind == CLN_CQL_KINDS ? NULL : cln_cql_keyspace_of(plan, ast, NULL);
    if (keyspace)
        g_string_printf(object, " on %s", CLN_QUOTE_TEXT(keyspace));
    if (keyspace && ast->name)
        g_string_append_printf(object, ".%s", CLN_QUOTE_TEXT(ast->name));
    g_message("schema: %s had the cluster run the statement \"%s\"%s", who,
              ((const Relayed *)plan->body)->verb, object->str);
}

gboolean cln_relay_execute(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    if (!cln_cql_require_blocking(exec, error))
        return FALSE;
    if (!is_relayed(plan))
        return cln_cql_execute(exec, plan, error);
    const Relayed *relayed = plan->body;
    ClnStore *store = exec->service->store;
    ClnBoundStatement bound = {relayed->statement, exec->options.bound};
    if (!cln_cql_permit_relaying(exec->login, plan, TRUE, error))
        return FALSE;
    if (bound.bound.count != plan->metadata.markers.count)
        return cln_invalid(error, "the statement has %u markers, and %u values are bound",
                           plan->metadata.markers.count, bound.bound.count);
    exec->family = plan->family;

    /* The timestamp is set here, because with the nodes' own clocks a client's later write could
     * lose to its earlier one. */
    ClnRequest request = {relayed->is_prepared ? CLN_SEND_EXECUTE : CLN_SEND_QUERY,
                          &bound,
                          1,
                          .options = {exec->options.level, .has_timestamp = TRUE,
                                      .timestamp = cln_store_timestamp(store)},
                          .is_schema_request = relayed->statement_class == CHANGES_SCHEMA,
                          .is_idempotent = relayed->statement_class == READS};
    if (relayed->statement_class == READS)
        request.options.page_size = PAGE_ROWS;
    /* SERIAL is the default. Setting it tells the CQL client that a write which fails as
     * unavailable may still have been accepted. */
    if (relayed->statement_class == WRITES && may_be_conditional(plan->ast))
        request.options.serial_level = CLN_LEVEL_SERIAL;
    gboolean is_ddl =
        relayed->statement_class == CHANGES_SCHEMA || relayed->statement_class == TRUNCATES;
    if (is_ddl)
        request.timeout_ms = MAX(exec->service->config->cluster->timeout_ms, MIN_SCHEMA_TIMEOUT_MS);
    g_auto(ClnBuffer) key = {0};
    route(&plan->metadata, bound.bound, &key, &request);
    gsize size = ROOM_FOR_RESULT;
    for (guint i = 0; i < bound.bound.count; i++)
        size += CLN_REQUEST_COPIES * bound.bound.values[i].len;
    if (!cln_reservation_ensure(exec->memory, size, error))
        return FALSE;
    cln_reservation_count(exec->memory, size - ROOM_FOR_RESULT);
    if (relayed->statement_class == READS)
        return read_pages(exec, &request, error);
    gboolean is_done = send_once(exec, plan, &request, error);
    if (is_done && is_ddl)
        log_schema_change(exec, plan);
    return is_done;
}
