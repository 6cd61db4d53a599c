#include "client/cql/link.h"
#include "client/cql/refusal.h"

static void say(ClnLink *link, ClnLinkState state, ClnOpcode opcode, const ClnBuffer *body)
{
    gsize start = cln_link_begin_frame(opcode, CLN_OWN_STREAM, &link->own);
    cln_buffer_append(&link->own, cln_buffer_bytes(body));
    cln_frame_end(start, &link->own);
    link->state = state;
    cln_link_wake(link);
}

void cln_greeting_start(ClnLink *link)
{
    static const char *const options[] = {
        "CQL_VERSION", "3.0.0", "DRIVER_NAME", "Colonnade", "DRIVER_VERSION", PACKAGE_VERSION,
    };
    g_auto(ClnBuffer) body = {0};
    cln_native_short(&body, G_N_ELEMENTS(options) / 2);
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        cln_native_text(&body, options[i]);
    say(link, CLN_LINK_STARTING, CLN_OP_STARTUP, &body);
}

/* SASL's PLAIN: whom to act as, which is left empty, the user and the password. */
static void log_in(ClnLink *link)
{
    const ClnDriverOptions *options = &link->worker->driver->options;
    if (!options->user) {
        cln_link_fail(link, CLN_ERROR_INVALID, "it asks for a user and a password");
        return;
    }
    ClnBytes user = cln_bytes_of(options->user);
    ClnBytes password = options->password ? cln_bytes_of(options->password) : CLN_EMPTY;
    g_auto(ClnBuffer) body = {0};
    cln_native_int(&body, (gint64)(2 + user.len + password.len));
    cln_buffer_append_byte(&body, 0);
    cln_buffer_append(&body, user);
    cln_buffer_append_byte(&body, 0);
    cln_buffer_append(&body, password);
    say(link, CLN_LINK_LOGGING_IN, CLN_OP_AUTH_RESPONSE, &body);
}

static void use_session(ClnLink *link)
{
    g_autoptr(GString) query = g_string_new(link->session);
    g_string_replace(query, "\"", "\"\"", 0);
    g_string_append_c(g_string_prepend(query, "USE \""), '"');
    g_auto(ClnBuffer) body = {0};
    cln_native_bytes(&body, cln_bytes(query->str, query->len));
    cln_request_write_options(&(ClnQueryOptions){CLN_LEVEL_ONE}, &body);
    say(link, CLN_LINK_USING, CLN_OP_QUERY, &body);
}

static void finish(ClnLink *link)
{
    link->state = CLN_LINK_READY;
    cln_pool_succeed(link);
    cln_link_wake(link);
}

/* A keyspace that is missing is the fault of the flights, and not of the node. */
static void refuse_session(ClnLink *link, const GError *error)
{
    g_autoptr(GPtrArray) flights = cln_link_flights(link, FALSE);
    cln_link_close(link);
    for (guint i = 0; i < flights->len; i++) {
        cln_link_withdraw(flights->pdata[i]);
        cln_flight_fail(flights->pdata[i], g_error_copy(error));
    }
}

static void take_refusal(ClnLink *link, ClnUnpacker *in)
{
    g_autoptr(GError) error = NULL;
    cln_refusal_take(in, FALSE, FALSE, &error);
    gboolean is_invalid = cln_error_is(error, CLN_ERROR_INVALID);
    if (is_invalid && link->state == CLN_LINK_USING)
        refuse_session(link, error);
    else
        cln_link_fail(link, is_invalid ? CLN_ERROR_INVALID : CLN_ERROR_UNAVAILABLE,
                      "it refuses the %s: %s",
                      link->state == CLN_LINK_LOGGING_IN ? "login" : "connection", error->message);
}

void cln_greeting_continue(ClnLink *link, ClnOpcode answer, ClnUnpacker *in)
{
    gboolean is_let_in = (link->state == CLN_LINK_STARTING && answer == CLN_OP_READY) ||
                         (link->state == CLN_LINK_LOGGING_IN && answer == CLN_OP_AUTH_SUCCESS);
    if (answer == CLN_OP_ERROR)
        take_refusal(link, in);
    else if (link->state == CLN_LINK_STARTING && answer == CLN_OP_AUTHENTICATE)
        log_in(link);
    else if (is_let_in && link->session)
        use_session(link);
    else if (is_let_in || (link->state == CLN_LINK_USING && answer == CLN_OP_RESULT))
        finish(link);
    else if (answer == CLN_OP_AUTH_CHALLENGE)
        cln_link_fail(link, CLN_ERROR_INVALID, "it asks for more than a user and a password");
    else
        cln_link_lose(link, "it sent a frame that was not asked for");
}
