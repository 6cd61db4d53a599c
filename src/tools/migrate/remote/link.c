#include "tools/migrate/remote/link.h"

#include <netdb.h>
#include <transport.h>

#include "base/escape.h"
#include "base/notice.h"
#include "client/cql/backoff.h"
#include "protocol/thrift/message.h"

enum {
    USUAL_REPLY_MB = 16,
    LARGEST_REPLY_MB = 2047,
    PIECE_SIZE = 256 * 1024,
    UNKNOWN_METHOD = 1, /* a kind of TApplicationException */
    NOT_FOUND_ID = 1,
    TIMED_OUT_ID = 3,
};

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

static Addresses *resolve(const ClnRemote *remote)
{
    Addresses *all = NULL;
    return getaddrinfo(remote->host, NULL, &(Addresses){.ai_socktype = SOCK_STREAM}, &all) ? NULL
                                                                                           : all;
}

gboolean cln_remote_is_same(const ClnRemote *a, const ClnRemote *b)
{
    if (a->port != b->port)
        return FALSE;
    g_autoptr(Addresses) ours = resolve(a);
    g_autoptr(Addresses) theirs = resolve(b);
    for (const Addresses *x = ours; x; x = x->ai_next) {
        for (const Addresses *y = theirs; y; y = y->ai_next) {
            if (cln_bytes_equal(cln_bytes(x->ai_addr, x->ai_addrlen),
                                cln_bytes(y->ai_addr, y->ai_addrlen)))
                return TRUE;
        }
    }
    return FALSE;
}

/* The pool */

static void disconnect(ClnRemoteLink *link)
{
    g_clear_object(&link->transport);
    g_clear_pointer(&link->entered, g_free);
    link->is_logged_in = link->has_remaining_ttls = FALSE;
}

static void link_free(gpointer data)
{
    ClnRemoteLink *link = data;
    disconnect(link);
    cln_buffer_clear(&link->call);
    cln_buffer_clear(&link->reply);
    g_hash_table_unref(link->statement_ids);
    g_free(link);
}

void cln_remote_clear(ClnRemote *remote)
{
    g_slist_free_full(remote->idle, link_free);
    cln_credentials_clear(&remote->credentials);
    g_free(remote->host);
    g_free(remote->name);
    g_free(remote->partitioner_name);
    g_strfreev(remote->host_ids);
}

ClnRemoteLink *cln_remote_borrow(ClnRemote *remote)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&remote->mutex);
    ClnRemoteLink *link = remote->idle ? remote->idle->data : g_new0(ClnRemoteLink, 1);
    remote->idle = g_slist_remove(remote->idle, link);
    link->remote = remote;
    if (!link->statement_ids)
        link->statement_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return link;
}

void cln_remote_return(ClnRemoteLink *link)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->remote->mutex);
    link->remote->idle = g_slist_prepend(link->remote->idle, link);
}

/* One call and its reply */

static void begin(const ClnRemote *remote, const char *method, ClnBuffer *call)
{
    ClnMessage header = {remote->is_framed, .name_len = strlen(method)};
    call->len = 0;
    cln_message_begin_reply(&header, cln_bytes_of(method), CLN_MESSAGE_CALL, call);
}

static gboolean lose(ClnRemoteLink *link, const GError *cause, GError **error)
{
    disconnect(link);
    return cln_fail(error, CLN_ERROR_TIMED_OUT, "%s", cause->message);
}

static gboolean receive(ClnRemoteLink *link, ClnMessage *reply, GError **error)
{
    g_autoptr(GError) cause = NULL;
    guint limit_mb = link->takes_any_size ? LARGEST_REPLY_MB : USUAL_REPLY_MB;
    link->reply.len = 0;
    do {
        guint8 *room = cln_buffer_reserve(&link->reply, PIECE_SIZE);
        gssize got = cln_client_receive(link->transport, room, PIECE_SIZE, &cause);
        if (got < 0)
            return lose(link, cause, error);
        link->reply.len += (gsize)got;
    } while (!cln_message_scan(reply, cln_buffer_bytes(&link->reply), limit_mb, &cause) && !cause);
    if (!cause)
        return TRUE;
    disconnect(link);
    link->is_too_large = reply->is_too_large;
    if (reply->is_too_large)
        return cln_invalid(error, "%s: the reply is larger than %u MB", link->remote->name,
                           limit_mb);
    return cln_fail(error, CLN_ERROR_MALFORMED,
                    "%s: the reply is not in Thrift's binary protocol: %s", link->remote->name,
                    CLN_QUOTE(cln_buffer_bytes(&link->reply)));
}

/* @id is the exception's among those of @method, or 0 for a TApplicationException. Only those that
 * give no reason are told apart by it. */
static gboolean read_exception(ClnRemoteLink *link, const char *method, guint id, ClnValue value,
                               GError **error)
{
    static const ClnStructSpec spec = {"an exception",
                                       {[1] = {"why", CLN_T_STRING}, {"type", CLN_T_I32}}};
    const char *name = link->remote->name;
    ClnStruct found;
    link->exception_id = id;
    cln_value_struct(&value, &spec, &found, NULL);
    if (id > NOT_FOUND_ID && !found.field[1])
        return id == TIMED_OUT_ID
                   ? cln_fail(error, CLN_ERROR_TIMED_OUT, "%s: %s timed out", name, method)
                   : cln_fail(error, CLN_ERROR_UNAVAILABLE, "%s is unavailable for %s", name,
                              method);

    ClnBytes raw = found.field[1] ? cln_value_bytes(found.field[1])
                                  : cln_bytes_of(id ? "not found" : "internal error");
    g_autofree char *text = g_strndup((const char *)raw.data, raw.len);
    g_autofree char *why = cln_escape_plain(text);
    link->is_too_large = strstr(why, "MaxReplySizeInMB") || strstr(why, "MaxMessageSizeInMB");
    link->is_unknown = !id && cln_value_i32(found.field[2], 0) == UNKNOWN_METHOD;
    if (!id)
        disconnect(link); /* as the server may have done */
    return cln_fail(
        error, id || link->is_too_large || link->is_unknown ? CLN_ERROR_INVALID : CLN_ERROR_SYSTEM,
        "%s refused %s: %s", name, method, why);
}

/* Leaves @call as it was, to be sent again. */
static gboolean exchange(ClnRemoteLink *link, const char *method, ClnBuffer *call, ClnWireType type,
                         ClnValue *result, GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnMessage reply = {0};
    cln_wire_stop(call);
    cln_message_end_reply(&(ClnMessage){link->remote->is_framed}, 0, call);
    gboolean is_sent = cln_client_send(link->transport, call->data, call->len--, &cause);
    if (!is_sent)
        return lose(link, cause, error);
    if (!receive(link, &reply, error))
        return FALSE;
    g_atomic_int_set(&link->remote->has_answered, TRUE);

    ClnBytes input = cln_buffer_bytes(&link->reply);
    ClnValue body = input.data + reply.body_at;
    guint id = *body == CLN_T_STOP ? 0 : (guint)cln_load_be(body + 1, 2);
    if (reply.type == CLN_MESSAGE_EXCEPTION)
        return read_exception(link, method, 0, body, error);
    if (id && *body == CLN_T_STRUCT)
        return read_exception(link, method, id, body + 3, error);
    if (reply.type != CLN_MESSAGE_REPLY || reply.size != input.len || id || *body != type ||
        !cln_bytes_equal(cln_message_name(&reply, input), cln_bytes_of(method))) {
        disconnect(link);
        return cln_fail(error, CLN_ERROR_MALFORMED, "%s: what came is not a reply to %s",
                        link->remote->name, method);
    }
    if (result)
        *result = body + 3;
    return TRUE;
}

/* What comes before a call */

static gboolean log_in(ClnRemoteLink *link, GError **error)
{
    const ClnRemote *remote = link->remote;
    g_auto(ClnBuffer) call = {0};
    begin(remote, "login", &call);
    if (!remote->is_modern)
        cln_wire_text_field(&call, 1, link->keyspace);
    cln_wire_field(&call, CLN_T_STRUCT, remote->is_modern ? 1 : 2);
    cln_wire_field(&call, CLN_T_MAP, 1);
    cln_wire_set_count(&call, cln_wire_map(&call, CLN_T_STRING), 2);
    cln_wire_bytes(&call, cln_bytes_of("username"));
    cln_wire_bytes(&call, cln_bytes_of(remote->credentials.user));
    cln_wire_bytes(&call, cln_bytes_of("password"));
    cln_wire_bytes(&call, cln_bytes_of(remote->credentials.password));
    cln_wire_stop(&call);
    link->is_logged_in = exchange(link, "login", &call, CLN_T_STOP, NULL, error);
    return link->is_logged_in;
}

/* The classic API logs in to a keyspace, and 19.x chooses one afterwards. */
static gboolean enter(ClnRemoteLink *link, GError **error)
{
    const ClnRemote *remote = link->remote;
    gboolean moves = link->keyspace && g_strcmp0(link->keyspace, link->entered) != 0;
    if (remote->credentials.user && (remote->is_modern ? !link->is_logged_in : moves) &&
        !log_in(link, error))
        return FALSE;
    if (!moves)
        return TRUE;
    g_auto(ClnBuffer) call = {0};
    begin(remote, "set_keyspace", &call);
    cln_wire_text_field(&call, 1, link->keyspace);
    if (remote->is_modern && !exchange(link, "set_keyspace", &call, CLN_T_STOP, NULL, error))
        return FALSE;
    g_free(link->entered);
    link->entered = g_strdup(link->keyspace);
    return TRUE;
}

static gboolean ask_for_remaining_ttls(ClnRemoteLink *link, GError **error)
{
    if (!link->remote->asks_remaining_ttls || link->has_remaining_ttls)
        return TRUE;
    g_auto(ClnBuffer) call = {0};
    begin(link->remote, "use_remaining_ttls", &call);
    link->has_remaining_ttls = exchange(link, "use_remaining_ttls", &call, CLN_T_STOP, NULL, error);
    return link->has_remaining_ttls;
}

static gboolean prepare(ClnRemoteLink *link, GError **error)
{
    const ClnRemote *remote = link->remote;
    g_autoptr(GError) cause = NULL;
    if (link->transport && !thrift_transport_is_open(link->transport))
        disconnect(link);
    if (!link->transport)
        link->transport = cln_client_dial(remote->host, remote->port, remote->timeout_ms,
                                          remote->credentials.tls, &cause);
    if (!link->transport)
        return cln_fail(error, CLN_ERROR_UNAVAILABLE, "%s", cause->message);
    if (enter(link, &cause) && ask_for_remaining_ttls(link, &cause))
        return TRUE;
    /* It is not the call that was refused, so a smaller one would fare no better. */
    if (cln_error_is(cause, CLN_ERROR_INVALID))
        cause->code = CLN_ERROR_SYSTEM;
    return cln_remote_pass_on(&cause, error);
}

/* Calls */

ClnBuffer *cln_remote_begin(ClnRemoteLink *link, const char *keyspace, const char *method)
{
    link->keyspace = keyspace;
    link->method = method;
    link->takes_any_size = FALSE;
    begin(link->remote, method, &link->call);
    return &link->call;
}

ClnBuffer *cln_remote_begin_rows(ClnRemoteLink *link, const char *keyspace, const char *method,
                                 guint16 *id)
{
    ClnBuffer *out = cln_remote_begin(link, keyspace, method);
    *id = 1;
    if (!link->remote->is_modern)
        cln_wire_text_field(out, (*id)++, keyspace);
    return out;
}

gboolean cln_remote_try(ClnRemoteLink *link, ClnWireType type, ClnValue *result, GError **error)
{
    link->is_too_large = link->is_unknown = FALSE;
    link->exception_id = 0;
    return prepare(link, error) && exchange(link, link->method, &link->call, type, result, error);
}

gboolean cln_remote_back_off(const ClnRemote *remote, guint *failures, GError **error)
{
    /* A server that has never answered is more likely misnamed than down. */
    if (!cln_remote_may_pass(*error) || !g_atomic_int_get(&remote->has_answered) ||
        ++*failures > remote->retries)
        return FALSE;
    if (*failures == 1)
        CLN_NOTICE("%s; trying again", (*error)->message);
    g_clear_error(error);
    g_usleep(cln_backoff_ms(*failures) * G_TIME_SPAN_MILLISECOND);
    return TRUE;
}

gboolean cln_remote_call(ClnRemoteLink *link, ClnWireType type, ClnValue *result, GError **error)
{
    GError *cause = NULL;
    for (guint failures = 0; !cln_remote_try(link, type, result, &cause);) {
        if (!cln_remote_back_off(link->remote, &failures, &cause))
            return cln_remote_pass_on(&cause, error);
    }
    return TRUE;
}

char *cln_remote_ask_text(ClnRemoteLink *link, const char *method, const char *argument,
                          GError **error)
{
    ClnItems result = {0};
    ClnBuffer *out = cln_remote_begin(link, NULL, method);
    if (argument)
        cln_wire_text_field(out, 1, argument);
    return cln_remote_call(link, CLN_T_STRING, &result.at, error) ? cln_items_take_text(&result)
                                                                  : NULL;
}

gboolean cln_remote_ask_keyspaces(ClnRemoteLink *link, ClnItems *keyspaces, GError **error)
{
    ClnValue result = NULL;
    cln_remote_begin(link, NULL, "describe_keyspaces");
    link->takes_any_size = TRUE;
    return cln_remote_call(link, CLN_T_LIST, &result, error) &&
           cln_value_list(result, CLN_T_STRUCT, "keyspaces", keyspaces, error);
}
