#include "server/cql/handshake.h"

#include "server/cql/response.h"

#define PROTOCOL_ERROR(...)                                                                        \
    cln_cql_respond_error(frame, CLN_NATIVE_PROTOCOL_ERROR, out, __VA_ARGS__)

static gboolean matches(ClnBytes text, const char *word)
{
    return text.len == strlen(word) &&
           !g_ascii_strncasecmp((const char *)text.data, word, text.len);
}

static void list_options(const ClnFrame *frame, ClnBuffer *out)
{
    static const char *const options[][3] = {{"CQL_VERSION", CLN_CQL_VERSION},
                                             {"COMPRESSION", "lz4"},
                                             {"PROTOCOL_VERSIONS", "3/v3", "4/v4"}};
    gsize start = cln_cql_begin_response(frame, CLN_OP_SUPPORTED, out);
    cln_native_short(out, G_N_ELEMENTS(options));
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        guint count = options[i][2] ? 2 : 1;
        cln_native_text(out, options[i][0]);
        cln_native_short(out, count);
        for (guint k = 1; k <= count; k++)
            cln_native_text(out, options[i][k]);
    }
    cln_frame_end(start, out);
}

static void start_up(ClnCqlHandshake *handshake, const ClnFrame *frame, ClnUnpacker *in,
                     ClnBuffer *out)
{
    ClnBytes language = CLN_EMPTY, compression = CLN_EMPTY, driver = CLN_EMPTY;
    for (guint left = cln_native_take_short(in); left && !in->overrun; left--) {
        ClnBytes key = cln_native_take_string(in), value = cln_native_take_string(in);
        language = matches(key, "CQL_VERSION") ? value : language;
        compression = matches(key, "COMPRESSION") ? value : compression;
        driver = matches(key, "DRIVER_NAME") ? value : driver;
    }
    if (in->overrun) {
        PROTOCOL_ERROR("the message ends too early");
    } else if (!cln_bytes_has_prefix(language, cln_bytes_of("3."))) {
        PROTOCOL_ERROR("CQL_VERSION is %s; this server speaks CQL 3, and not CQL2",
                       CLN_QUOTE(language));
    } else if (compression.len && !matches(compression, "lz4")) {
        PROTOCOL_ERROR("the compression %s is not supported; use lz4", CLN_QUOTE(compression));
    } else {
        handshake->version = frame->version;
        handshake->compresses = compression.len > 0;
        cln_cql_ids_set_driver(&handshake->ids, driver);
        gsize start = cln_cql_begin_response(
            frame, handshake->login.authenticator ? CLN_OP_AUTHENTICATE : CLN_OP_READY, out);
        if (handshake->login.authenticator)
            cln_native_text(out, "org.apache.cassandra.auth.PasswordAuthenticator");
        cln_frame_end(start, out);
    }
}

/* The token is in SASL's PLAIN format: the user to act as, the user name and the password,
 * separated by NULs. The first is ignored. */
static void submit_login(ClnCqlHandshake *handshake, ClnUnpacker *in)
{
    ClnBytes token = cln_native_take_bytes(in), name = CLN_EMPTY, password = CLN_EMPTY;
    const guint8 *first = token.len ? memchr(token.data, 0, token.len) : NULL;
    const guint8 *second =
        first ? memchr(first + 1, 0, token.len - (gsize)(first + 1 - token.data)) : NULL;
    if (second) {
        name = cln_bytes(first + 1, (gsize)(second - first - 1));
        password = cln_bytes_after(token, (gsize)(second + 1 - token.data));
    }
    cln_login_submit(&handshake->login, name, password);
}

void cln_cql_finish_login(ClnCqlHandshake *handshake, const ClnFrame *frame, ClnBuffer *out)
{
    handshake->has_logged_in = handshake->login.user != NULL;
    if (!handshake->has_logged_in) {
        cln_cql_respond_error(frame, CLN_NATIVE_BAD_CREDENTIALS, out,
                              "the user name or the password is wrong");
        return;
    }
    gsize start = cln_cql_begin_response(frame, CLN_OP_AUTH_SUCCESS, out);
    cln_native_bytes(out, CLN_ABSENT);
    cln_frame_end(start, out);
}

/* Topology and status events can be registered for, but a single server never has any. */
static void subscribe(ClnCqlHandshake *handshake, const ClnFrame *frame, ClnUnpacker *in,
                      ClnBuffer *out)
{
    gboolean wants_schema = FALSE;
    for (guint left = cln_native_take_short(in); left; left--) {
        ClnBytes type = cln_native_take_string(in);
        wants_schema |= matches(type, "SCHEMA_CHANGE");
        if (!matches(type, "SCHEMA_CHANGE") && !matches(type, "TOPOLOGY_CHANGE") &&
            !matches(type, "STATUS_CHANGE")) {
            PROTOCOL_ERROR("there is no event %s", CLN_QUOTE(type));
            return;
        }
    }
    if (in->overrun) {
        PROTOCOL_ERROR("the message ends too early");
        return;
    }
    handshake->wants_schema_events |= wants_schema;
    cln_frame_end(cln_cql_begin_response(frame, CLN_OP_READY, out), out);
}

ClnServeResult cln_cql_handshake_respond(ClnCqlHandshake *handshake, const ClnFrame *frame,
                                         ClnUnpacker *in, ClnBuffer *out)
{
    gboolean is_due = cln_login_is_required(&handshake->login);
    if (frame->opcode == CLN_OP_OPTIONS) {
        list_options(frame, out);
    } else if (!handshake->version && frame->opcode == CLN_OP_STARTUP) {
        start_up(handshake, frame, in, out);
    } else if (!handshake->version) {
        PROTOCOL_ERROR("a connection begins with STARTUP");
    } else if (is_due && frame->opcode == CLN_OP_AUTH_RESPONSE) {
        submit_login(handshake, in);
        return CLN_SUSPENDED;
    } else if (is_due) {
        cln_cql_respond_error(frame, CLN_NATIVE_UNAUTHORIZED, out,
                              "this connection is not logged in");
        /* The user was removed or has a new password. A driver logs in only as it connects, so
         * close the connection. */
        return handshake->has_logged_in ? CLN_HANG_UP : CLN_SERVED;
    } else if (frame->opcode == CLN_OP_REGISTER) {
        subscribe(handshake, frame, in, out);
    } else {
        PROTOCOL_ERROR("a message with the opcode 0x%02x is not expected here", frame->opcode);
    }
    return CLN_SERVED;
}
