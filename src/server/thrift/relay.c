#include "server/thrift/relay.h"

#include "base/error.h"
#include "client/cql/exchange.h"
#include "model/composite.h"
#include "model/system.h"
#include "protocol/native/frame.h"
#include "query/rights.h"
#include "query/statement.h"
#include "server/thrift/cql-values.h"
#include "server/thrift/relay-timestamps.h"

enum {
    PAGE_ROWS = 5000,
    LEAST_SCHEMA_TIMEOUT_MS = 60 * 1000, /* as long as a node gives itself for TRUNCATE */
};

/* The first word of a statement tells this much, even where the rest is past our parser. */
typedef enum {
    READS,
    CHANGES_SCHEMA,
    TRUNCATES,
    USES,
    WRITES, /* or does whatever else */
} Effect;

/* A plan's body. */
typedef struct {
    ClnStatement *statement;
    Effect effect;
    gboolean is_prepared;
} Relayed;

static void relayed_clear(gpointer body)
{
    cln_statement_unref(((Relayed *)body)->statement);
}

gboolean cln_relay_owns(const ClnCqlPlan *plan)
{
    return plan->clear_body == relayed_clear;
}

/* Planning */

static Effect effect_of(ClnBytes text)
{
    static const struct {
        const char *word;
        Effect effect;
    } verbs[] = {{"select", READS},        {"create", CHANGES_SCHEMA}, {"alter", CHANGES_SCHEMA},
                 {"drop", CHANGES_SCHEMA}, {"truncate", TRUNCATES},    {"use", USES}};
    ClnBytes word = cln_cql_first_token(text);
    for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (word.len == strlen(verbs[i].word) &&
            !g_ascii_strncasecmp((const char *)word.data, verbs[i].word, word.len))
            return verbs[i].effect;
    }
    return WRITES;
}

/* Cassandra had these until 2.2, and its old clients read them as they connect. */
static gboolean reads_old_schema(const ClnCqlPlan *plan)
{
    const ClnCqlTree *tree = plan->tree;
    const char *system = cln_system_keyspace()->name;
    return tree->kind == CLN_CQL_SELECT && g_str_has_prefix(tree->name, "schema_") &&
           !g_strcmp0(cln_cql_keyspace_of(plan, tree, NULL), system) &&
           cln_system_owns(plan->schema, cln_bytes_of(system));
}

/* For metrics and messages. The catalog lacks the tables that only CQL can use. */
static const ClnFamily *find_family(const ClnCqlPlan *plan)
{
    const ClnCqlTree *tree = plan->tree;
    const char *name = tree->kind <= CLN_CQL_DELETE ? cln_cql_keyspace_of(plan, tree, NULL) : NULL;
    const ClnKeyspace *keyspace =
        name ? cln_schema_find(plan->schema, cln_bytes_of(name), NULL) : NULL;
    return keyspace ? cln_keyspace_find(keyspace, cln_bytes_of(tree->name), NULL) : NULL;
}

static const ClnCqlTree *parse(ClnCqlPlan *plan, ClnBytes text, const ClnLogin *login,
                               GError **error)
{
    static const ClnCqlTree unread = {CLN_CQL_KINDS};
    const ClnCqlTree *tree = cln_cql_parse(text, &plan->arena, login->authenticator ? error : NULL);
    if (tree || !login->authenticator)
        return tree ? tree : &unread;
    g_prefix_error(error, "with logins, only what Colonnade itself can read is passed to the "
                          "cluster: ");
    return NULL;
}

ClnCqlPlan *cln_relay_plan(ClnBytes text, const char *keyspace, gpointer data, GError **error)
{
    ClnCall *call = data;
    /* Other clients' statements share the connection, which a node closes on such a text, and which
     * a USE would change. */
    if (!cln_cql_check_text(text, error))
        return NULL;
    Effect effect = effect_of(text);
    if (effect == USES)
        return cln_cql_plan(text, keyspace, call->schema, &call->login, error);
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan_new(call->schema, keyspace);
    plan->tree = parse(plan, text, &call->login, error);
    if (!plan->tree)
        return NULL;
    if (reads_old_schema(plan))
        return cln_cql_plan(text, keyspace, call->schema, &call->login, error);

    Relayed *relayed = cln_cql_new(plan, Relayed, 1);
    const char *session = cln_cql_names_all_keyspaces(plan->tree) ? NULL : keyspace;
    *relayed = (Relayed){cln_statement_new(text, session), effect};
    plan->body = relayed;
    plan->clear_body = relayed_clear;
    plan->family = find_family(plan);
    return g_steal_pointer(&plan);
}

/* Returns the exchange that holds the *@result, or NULL. */
static ClnExchange *ask(const ClnCall *call, const ClnRequest *request, ClnBytes *result,
                        GError **error)
{
    g_autoptr(ClnExchange) exchange = cln_exchange_new(call->service->upstream);
    cln_exchange_add(exchange, request);
    cln_exchange_run(exchange);
    return cln_exchange_answer(exchange, 0, result, error) ? g_steal_pointer(&exchange) : NULL;
}

static gboolean prepare(ClnCall *call, ClnCqlPlan *plan, GError **error)
{
    Relayed *relayed = (Relayed *)plan->body;
    ClnRequest request = {CLN_SEND_PREPARE, &(ClnBoundStatement){relayed->statement}, 1,
                          .is_idempotent = TRUE};
    ClnUnpacker in = {0};
    g_autoptr(ClnExchange) exchange = ask(call, &request, &in.rest, error);
    if (!exchange)
        return FALSE;
    gboolean is_prepared = cln_native_take_int(&in) == CLN_RESULT_PREPARED;
    plan->shape = cln_response_take_prepared(&in, CLN_NATIVE_NEWEST, &plan->arena);
    plan->shape.id = CLN_ABSENT;
    relayed->is_prepared = TRUE;
    return (is_prepared && !in.overrun && plan->shape.markers.specs) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "the types of the statement cannot be read");
}

ClnCqlPlan *cln_relay_prepare(ClnBytes text, const char *keyspace, gpointer data, GError **error)
{
    ClnCall *call = data;
    g_autoptr(ClnCqlPlan) plan = cln_relay_plan(text, keyspace, call, error);
    if (plan && cln_relay_owns(plan) &&
        (!cln_cql_permit_preparing(&call->login, plan, error) || !prepare(call, plan, error)))
        return NULL;
    return g_steal_pointer(&plan);
}

/* Running */

/* Leaves the request without a key unless markers give all of it. */
static void route(const ClnPreparedResult *shape, ClnBoundValues bound, ClnBuffer *key,
                  ClnRequest *request)
{
    for (guint i = 0; i < shape->n_key_markers; i++) {
        if (shape->key_markers[i] >= bound.count)
            return;
        ClnBytes part = bound.values[shape->key_markers[i]];
        if (shape->n_key_markers == 1)
            cln_buffer_append(key, part);
        else if (!cln_composite_append(&(ClnType){.kind = CLN_TYPE_COMPOSITE},
                                       &(ClnPart){.value = part}, key))
            return;
    }
    if (key->len) {
        request->keyspace = shape->markers.specs[0].keyspace;
        request->key = cln_buffer_bytes(key);
    }
}

/* One that cannot be read here may be so too. */
static gboolean may_be_conditional(const ClnCqlTree *tree)
{
    gboolean may = tree->kind == CLN_CQL_KINDS || cln_cql_has_if(tree);
    for (guint i = 0; tree->kind == CLN_CQL_BATCH && i < tree->members.count; i++)
        may = may || cln_cql_has_if(tree->members.items[i]);
    return may;
}

/* A node sorts the rows of several partitions only all at once, and has no code for saying so. */
static gboolean cannot_page(const GError *error)
{
    return cln_error_is(error, CLN_ERROR_INVALID) && strstr(error->message, "Cannot page queries");
}

static gboolean read_pages(ClnCall *call, ClnRequest *request, GError **error)
{
    g_auto(ClnCqlReply) reply = {0};
    g_auto(ClnBuffer) state = {0};
    cln_cql_reply_begin(&reply, call);
    for (gboolean has_more = TRUE; has_more;) {
        ClnBytes page, next;
        GError *cause = NULL;
        g_autoptr(ClnExchange) exchange = ask(call, request, &page, &cause);
        if (cannot_page(cause) && request->options.page_size && !state.len) {
            g_error_free(cause);
            request->options.page_size = 0;
            continue;
        }
        if (!exchange) {
            g_propagate_error(error, cause);
            return FALSE;
        }
        if (!cln_cql_reply_add(&reply, page, &next, error))
            return FALSE;
        cln_buffer_set(&state, next);
        request->options.paging_state = cln_buffer_bytes(&state);
        has_more = next.len > 0;
    }
    cln_cql_reply_end(&reply);
    return TRUE;
}

static gboolean write_conditionally(ClnCall *call, const ClnCqlPlan *plan,
                                    const ClnRequest *request, GError **error)
{
    g_autoptr(ClnTimestampCheck) check =
        cln_timestamp_check_begin(call->service->upstream, plan, request, error);
    ClnBytes result;
    g_autoptr(ClnExchange) exchange = check ? ask(call, request, &result, error) : NULL;
    return exchange && cln_timestamp_check_end(check, result, error) &&
           cln_rpc_write_cql_result(call, result, error);
}

/* Whether a node may write some of its rows, and then find too few replicas for the next. */
static gboolean may_stop_midway(const ClnCqlTree *tree)
{
    gboolean may = tree->kind == CLN_CQL_KINDS ||
                   (tree->kind == CLN_CQL_BATCH && tree->batch_kind != CLN_BATCH_LOGGED);
    for (guint i = 0; i < tree->where.count; i++)
        may = may || ((const ClnCqlClause *)tree->where.items[i])->op == CLN_CQL_IN;
    return may;
}

/* UnavailableException tells a client that nothing was written, and that it may add again. */
static gboolean write_rows(ClnCall *call, const ClnCqlPlan *plan, ClnRequest *request,
                           GError **error)
{
    if (plan->tree->kind <= CLN_CQL_BATCH && may_be_conditional(plan->tree))
        return write_conditionally(call, plan, request, error);
    GError *cause = NULL;
    if (read_pages(call, request, &cause))
        return TRUE;
    if (cln_error_is(cause, CLN_ERROR_UNAVAILABLE) && may_stop_midway(plan->tree))
        cause->code = CLN_ERROR_TIMED_OUT;
    g_propagate_error(error, cause);
    return FALSE;
}

/* Even a statement that IF made moot may have met a change that is still spreading. */
static gboolean settle_schema(const ClnService *service, GError **error)
{
    if (!cln_driver_await_agreement(service->upstream, error))
        return FALSE;
    /* The change is made, and the store takes it up by itself if it cannot now. */
    cln_store_fetch_schema(service->store, CLN_BLOCKING, NULL);
    return TRUE;
}

gboolean cln_relay_execute(ClnCall *call, const ClnCqlPlan *plan, ClnQueryOptions options,
                           GError **error)
{
    const Relayed *relayed = plan->body;
    ClnStore *store = call->service->store;
    ClnBoundStatement bound = {relayed->statement, options.bound};
    if (!cln_cql_permit_passing(&call->login, plan, error))
        return FALSE;
    if (bound.bound.count != plan->shape.markers.count)
        return cln_invalid(error, "the statement has %u markers, and %u values are bound",
                           plan->shape.markers.count, bound.bound.count);
    call->family = plan->family;

    /* With the nodes' own clocks, a client's later write could lose to its earlier one. */
    ClnRequest request = {
        relayed->is_prepared ? CLN_SEND_EXECUTE : CLN_SEND_QUERY,
        &bound,
        1,
        .options = {options.level, .has_timestamp = TRUE, .timestamp = cln_store_timestamp(store)},
        .is_about_schema = relayed->effect == CHANGES_SCHEMA,
        .is_idempotent = relayed->effect == READS};
    if (relayed->effect == READS)
        request.options.page_size = PAGE_ROWS;
    /* It is the default, and tells the driver that an unavailable write may have been accepted. */
    if (relayed->effect == WRITES && may_be_conditional(plan->tree))
        request.options.serial_level = CLN_LEVEL_SERIAL;
    if (relayed->effect == CHANGES_SCHEMA || relayed->effect == TRUNCATES)
        request.timeout_ms =
            MAX(call->service->config->cluster->timeout_ms, LEAST_SCHEMA_TIMEOUT_MS);
    g_auto(ClnBuffer) key = {0};
    route(&plan->shape, bound.bound, &key, &request);
    if (relayed->effect == WRITES)
        return write_rows(call, plan, &request, error);
    return read_pages(call, &request, error) &&
           (!request.is_about_schema || settle_schema(call->service, error));
}
