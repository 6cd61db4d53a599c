/* Builds a request group: encodes its requests on the caller's thread, and gives their results. */
#include "base/error.h"
#include "client/cql/in-flight.h"
#include "protocol/native/response.h"

enum {
    MAX_BODY_BYTES = 256 * 1024 * 1024, /* the protocol's limit */
    MAX_INTERNAL_RESPONSE_BYTES = 64 * 1024 * 1024,
};

/* Statements */

ClnStatement *cln_statement_new(ClnBytes text, const char *session_keyspace)
{
    ClnStatement *statement = g_atomic_rc_box_alloc0(sizeof(ClnStatement) + text.len);
    statement->text = cln_bytes(statement + 1, text.len);
    if (text.len)
        memcpy(statement + 1, text.data, text.len);
    statement->session_keyspace = g_strdup(session_keyspace);
    g_mutex_init(&statement->mutex);
    return statement;
}

static void statement_clear(gpointer data)
{
    ClnStatement *statement = data;
    g_free(statement->session_keyspace);
    g_mutex_clear(&statement->mutex);
    cln_buffer_clear(&statement->id);
}

void cln_statement_unref(ClnStatement *statement)
{
    g_atomic_rc_box_release_full(statement, statement_clear);
}

gboolean cln_statement_write_id(ClnStatement *statement, ClnBuffer *out)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statement->mutex);
    if (statement->id.len)
        cln_native_string(out, cln_buffer_bytes(&statement->id));
    return statement->id.len > 0;
}

gboolean cln_statement_has_id(ClnStatement *statement, ClnBytes id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statement->mutex);
    return cln_bytes_equal(cln_buffer_bytes(&statement->id), id);
}

gboolean cln_statement_take_id(ClnStatement *statement, ClnBytes result)
{
    ClnUnpacker in = {result};
    gboolean is_prepared = cln_native_take_int(&in) == CLN_RESULT_PREPARED;
    ClnBytes id = cln_native_take_string(&in);
    if (!is_prepared || !id.len)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statement->mutex);
    cln_buffer_set(&statement->id, id);
    return TRUE;
}

/* Groups */

ClnRequestGroup *cln_request_group_new(ClnDriver *driver)
{
    ClnRequestGroup *group = g_new(ClnRequestGroup, 1);
    *group = (ClnRequestGroup){driver, .response_bytes_left = driver->options.max_response_bytes,
                               .link = {group}, .min_timeout_ms = G_MAXUINT};
    return group;
}

void cln_request_group_free(ClnRequestGroup *group)
{
    for (guint i = 0; i < cln_request_group_count(group); i++) {
        ClnInFlight *in_flight = cln_request_group_get(group, i);
        for (guint id = 0; id < in_flight->n_ids; id++)
            cln_statement_unref(in_flight->ids[id].statement);
        g_clear_pointer(&in_flight->pinned_node, cln_cluster_node_unref);
        g_clear_error(&in_flight->error);
    }
    cln_buffer_clear(&group->requests);
    cln_buffer_clear(&group->bodies);
    cln_arena_clear(&group->arena);
    g_free(group);
}

guint cln_request_group_count(const ClnRequestGroup *group)
{
    return (guint)(group->requests.len / sizeof(ClnInFlight));
}

void cln_request_group_count_responses(ClnRequestGroup *group, ClnReservation *memory)
{
    cln_arena_count_in(&group->arena, memory);
}

/* Adding requests */

static ClnInFlight *add_in_flight(ClnRequestGroup *group, ClnOpcode opcode, guint timeout_ms)
{
    ClnInFlight *in_flight = (gpointer)cln_buffer_extend(&group->requests, sizeof(ClnInFlight));
    *in_flight = (ClnInFlight){group, opcode, group->bodies.len, .timeout_ms = timeout_ms};
    group->min_timeout_ms = MIN(group->min_timeout_ms, timeout_ms);
    return in_flight;
}

/* Also finds the session keyspace, which all statements of a batch must share. */
static gboolean check_request(const ClnRequest *request, const char **session_keyspace,
                              GError **error)
{
    if (request->count > G_MAXUINT16)
        return cln_invalid(error, "a batch has %u statements; a cluster takes at most %u",
                           request->count, G_MAXUINT16);
    for (guint i = 0; i < request->count; i++) {
        const ClnBoundStatement *each = &request->statements[i];
        const char *keyspace = each->statement->session_keyspace;
        if (each->bound.count > G_MAXUINT16)
            return cln_invalid(error, "a statement has %u values; a cluster takes at most %u",
                               each->bound.count, G_MAXUINT16);
        if (keyspace && *session_keyspace && !g_str_equal(keyspace, *session_keyspace))
            return cln_invalid(error, "a batch cannot run in both keyspace %s and keyspace %s",
                               CLN_QUOTE_TEXT(*session_keyspace), CLN_QUOTE_TEXT(keyspace));
        *session_keyspace = keyspace ? keyspace : *session_keyspace;
    }
    return TRUE;
}

static void add_id_placeholder(ClnInFlight *in_flight, ClnStatement *statement)
{
    in_flight->ids[in_flight->n_ids++] =
        (ClnIdPlaceholder){in_flight->group->bodies.len, g_atomic_rc_box_acquire(statement)};
}

static void write_body(ClnInFlight *in_flight, const ClnRequest *request)
{
    ClnBuffer *out = &in_flight->group->bodies;
    ClnQueryOptions options = request->options;
    in_flight->ids = cln_arena_new(&in_flight->group->arena, ClnIdPlaceholder, request->count);
    if (request->kind == CLN_SEND_BATCH) {
        cln_buffer_append_byte(out, request->batch_kind);
        cln_native_short(out, request->count);
        for (guint i = 0; i < request->count; i++) {
            cln_buffer_append_byte(out, TRUE); /* a prepared id follows */
            add_id_placeholder(in_flight, request->statements[i].statement);
            cln_request_write_values(&request->statements[i].bound, out);
        }
        options = (ClnQueryOptions){options.level, options.serial_level,
                                    .has_timestamp = options.has_timestamp,
                                    .timestamp = options.timestamp};
    } else {
        options.bound = request->statements->bound;
        if (request->kind == CLN_SEND_QUERY)
            cln_native_bytes(out, request->statements->statement->text);
        else
            add_id_placeholder(in_flight, request->statements->statement);
    }
    cln_request_write_options(&options, out);
    in_flight->end = out->len;
}

void cln_request_group_add(ClnRequestGroup *group, const ClnRequest *request)
{
    static const ClnOpcode opcodes[] = {[CLN_SEND_EXECUTE] = CLN_OP_EXECUTE,
                                        [CLN_SEND_BATCH] = CLN_OP_BATCH,
                                        [CLN_SEND_QUERY] = CLN_OP_QUERY,
                                        [CLN_SEND_PREPARE] = CLN_OP_PREPARE};
    g_assert(request->count == 1 || request->kind == CLN_SEND_BATCH);
    const ClnDriver *driver = group->driver;
    ClnInFlight *in_flight =
        add_in_flight(group, opcodes[request->kind],
                      request->timeout_ms ? request->timeout_ms : driver->options.timeout_ms);
    const char *session_keyspace = NULL;
    if (!check_request(request, &session_keyspace, &in_flight->error))
        return;
    write_body(in_flight, request);
    if (in_flight->end - in_flight->start > MAX_BODY_BYTES)
        g_set_error(&in_flight->error, CLN_ERROR, CLN_ERROR_INVALID,
                    "a request to a cluster cannot have more than %d bytes", MAX_BODY_BYTES);
    if (request->keyspace && request->key.data) {
        in_flight->routing_keyspace = cln_keep_string(&group->arena, request->keyspace);
        driver->info.partitioner->token_of(request->key, &group->bodies);
        in_flight->token_end = group->bodies.len;
    }
    ClnConsistencyLevel level = request->options.level,
                        serial_level = request->options.serial_level;
    in_flight->session_keyspace = cln_keep_string(&group->arena, session_keyspace);
    in_flight->is_schema_request = request->is_schema_request;
    in_flight->is_idempotent = request->is_idempotent;
    in_flight->is_conditional = serial_level && !request->is_idempotent;
    in_flight->is_serial =
        serial_level || level == CLN_LEVEL_SERIAL || level == CLN_LEVEL_LOCAL_SERIAL;
    in_flight->is_local = level == CLN_LEVEL_LOCAL_ONE || level == CLN_LEVEL_LOCAL_QUORUM ||
                          level == CLN_LEVEL_LOCAL_SERIAL || serial_level == CLN_LEVEL_LOCAL_SERIAL;
}

/* Internal requests */

ClnRequestGroup *cln_request_group_new_internal(ClnDriver *driver)
{
    ClnRequestGroup *group = cln_request_group_new(driver);
    group->response_bytes_left = MAX_INTERNAL_RESPONSE_BYTES;
    group->is_internal = TRUE;
    return group;
}

static ClnInFlight *add_internal(ClnRequestGroup *group, ClnOpcode opcode, ClnClusterNode *node)
{
    ClnInFlight *in_flight =
        add_in_flight(group, opcode, cln_driver_internal_timeout_ms(group->driver));
    in_flight->pinned_node = cln_cluster_node_ref(node);
    return in_flight;
}

void cln_request_group_add_query(ClnRequestGroup *group, ClnClusterNode *node, const char *query)
{
    ClnInFlight *in_flight = add_internal(group, CLN_OP_QUERY, node);
    cln_native_bytes(&group->bodies, cln_bytes_of(query));
    cln_request_write_options(&(ClnQueryOptions){CLN_LEVEL_ONE}, &group->bodies);
    in_flight->end = group->bodies.len;
}

void cln_request_group_add_register(ClnRequestGroup *group, ClnClusterNode *node)
{
    static const char *const events[] = {"TOPOLOGY_CHANGE", "STATUS_CHANGE", "SCHEMA_CHANGE"};
    ClnInFlight *in_flight = add_internal(group, CLN_OP_REGISTER, node);
    cln_native_short(&group->bodies, G_N_ELEMENTS(events));
    for (gsize i = 0; i < G_N_ELEMENTS(events); i++)
        cln_native_text(&group->bodies, events[i]);
    in_flight->end = group->bodies.len;
}

/* Sending, and results */

gboolean cln_in_flight_encode(ClnInFlight *request, ClnBuffer *out)
{
    const guint8 *bodies = request->group->bodies.data;
    gsize at = request->start;
    for (guint i = 0; i < request->n_ids; i++) {
        const ClnIdPlaceholder *id = &request->ids[i];
        cln_buffer_append(out, cln_bytes(bodies + at, id->offset - at));
        at = id->offset;
        if (request->opcode == CLN_OP_PREPARE || !cln_statement_write_id(id->statement, out)) {
            request->unprepared = id->statement;
            return FALSE;
        }
    }
    cln_buffer_append(out, cln_bytes(bodies + at, request->end - at));
    return TRUE;
}

gboolean cln_request_group_admit(ClnRequestGroup *group, gsize size, gsize scratch, GError **error)
{
    if (size > group->response_bytes_left)
        return cln_invalid(
            error,
            "the cluster's answers to one call have more than %zu bytes; ask for less "
            "at a time",
            group->is_internal ? MAX_INTERNAL_RESPONSE_BYTES
                               : group->driver->options.max_response_bytes);
    return cln_reservation_ensure(group->arena.memory, size + scratch, error);
}

gboolean cln_request_group_result(const ClnRequestGroup *group, guint number, ClnBytes *result,
                                  GError **error)
{
    g_assert(number < cln_request_group_count(group));
    const ClnInFlight *in_flight = cln_request_group_get(group, number);
    *result = in_flight->result;
    if (in_flight->error && error)
        g_propagate_error(error, g_error_copy(in_flight->error));
    return !in_flight->error;
}

gboolean cln_request_group_rows(const ClnRequestGroup *group, guint number, guint columns,
                                ClnRows *rows, GError **error)
{
    ClnBytes result;
    if (!cln_request_group_result(group, number, &result, error))
        return FALSE;
    return (cln_rows_open(rows, result, NULL) && rows->columns == columns) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "a node's answer does not hold the rows asked for");
}
