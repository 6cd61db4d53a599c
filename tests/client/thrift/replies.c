/* Each kind of reply becomes its own error code. The tools' tests cover the client against servers.
 */
#include "client/thrift/reply.h"
#include "protocol/thrift/structs.h"

enum {
    LIMIT_MB = 1,
};

/* Reads a reply to @id whose one field is the exception @field, or else a TApplicationException of
 * @type. @why may be NULL. */
static void check_exception(ClnMethodId id, guint16 field, gint32 type, const char *why,
                            ClnThriftErrorCode expected)
{
    const ClnMethod *method = &cln_thrift_v19.methods[id];
    g_auto(ClnBuffer) out = {0};
    cln_message_begin(&out, TRUE, field ? CLN_MESSAGE_REPLY : CLN_MESSAGE_EXCEPTION,
                      cln_bytes_of(method->name), 0);
    if (field)
        cln_wire_field(&out, CLN_T_STRUCT, field);
    if (why)
        cln_wire_text_field(&out, CLN_ID_EXCEPTION_WHY, why);
    if (field)
        cln_wire_stop(&out);
    else
        cln_wire_number_field(&out, CLN_ID_EXCEPTION_TYPE, CLN_T_I32, type);
    cln_wire_stop(&out);
    cln_message_end(&out, TRUE, 0);

    g_autoptr(GError) error = NULL;
    ClnMessage scan = {0};
    ClnValue result;
    for (gsize len = 0; len <= out.len; len++) {
        g_assert_no_error(error);
        g_assert_false(cln_thrift_reply_read(&scan, method, cln_bytes(out.data, len), LIMIT_MB,
                                             &result, &error));
    }
    g_assert_error(error, CLN_THRIFT_ERROR, (gint)expected);
    g_assert_true(cln_thrift_error_is_exception(error));
    if (why)
        g_assert_cmpstr(error->message, ==, why);
}

static void test_an_id_means_what_the_method_declares(void)
{
    check_exception(CLN_METHOD_GET_SLICE, 1, 0, "no", CLN_THRIFT_INVALID_REQUEST);
    check_exception(CLN_METHOD_DESCRIBE_KEYSPACE, 1, 0, NULL, CLN_THRIFT_NOT_FOUND);
    check_exception(CLN_METHOD_LOGIN, 1, 0, "no", CLN_THRIFT_AUTHENTICATION);
    check_exception(CLN_METHOD_LOGIN, 2, 0, "no", CLN_THRIFT_AUTHORIZATION);
    check_exception(CLN_METHOD_SYSTEM_ADD_KEYSPACE, 2, 0, NULL, CLN_THRIFT_SCHEMA_DISAGREEMENT);
    check_exception(CLN_METHOD_GET_SLICE, 3, 0, NULL, CLN_THRIFT_TIMED_OUT);
    check_exception(CLN_METHOD_GET, 3, 0, NULL, CLN_THRIFT_UNAVAILABLE);
}

static void test_undeclared_exceptions(void)
{
    check_exception(CLN_METHOD_GET_SLICE, 999, 0, "no", CLN_THRIFT_INVALID_REQUEST);
    check_exception(CLN_METHOD_GET_SLICE, 4, 0, NULL, CLN_THRIFT_UNAVAILABLE);
    check_exception(CLN_METHOD_GET, 0, CLN_APPLICATION_UNKNOWN_METHOD, "no",
                    CLN_THRIFT_UNKNOWN_METHOD);
    check_exception(CLN_METHOD_GET, 0, CLN_APPLICATION_INTERNAL_ERROR, NULL,
                    CLN_THRIFT_APPLICATION);
}

/* The names are spelled out, because released servers send them. */
static void test_size_limits(void)
{
    check_exception(CLN_METHOD_GET, 1, 0, "raise MaxReplySizeInMB", CLN_THRIFT_RESULT_TOO_LARGE);
    check_exception(CLN_METHOD_GET, 0, CLN_APPLICATION_PROTOCOL_ERROR, "raise MaxMessageSizeInMB",
                    CLN_THRIFT_CALL_TOO_LARGE);
}

static void check_unusable(ClnBytes input, ClnThriftErrorCode expected)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(cln_thrift_reply_read(&(ClnMessage){0}, &cln_thrift_v19.methods[CLN_METHOD_GET],
                                         input, LIMIT_MB, &(ClnValue){0}, &error));
    g_assert_error(error, CLN_THRIFT_ERROR, (gint)expected);
    g_assert_false(cln_thrift_error_is_exception(error));
}

#define BYTES(literal) cln_bytes(literal, sizeof(literal) - 1)

static void test_unusable_replies(void)
{
    check_unusable(BYTES("HTTP/1.1 400 Bad Request"), CLN_THRIFT_MALFORMED);
    check_unusable(BYTES("\0\x20\0\0\x80\1\0\2\0\0\0\3get\0\0\0\0"), CLN_THRIFT_OVER_LIMIT);
    check_unusable(BYTES("\x80\1\0\2\0\0\0\3cas\0\0\0\0\14\0\0\0\0"), CLN_THRIFT_WRONG_REPLY);
    check_unusable(BYTES("\x80\1\0\2\0\0\0\3get\0\0\0\0\0"), CLN_THRIFT_WRONG_REPLY);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replies/declared-exceptions", test_an_id_means_what_the_method_declares);
    g_test_add_func("/replies/undeclared-exceptions", test_undeclared_exceptions);
    g_test_add_func("/replies/size-limits", test_size_limits);
    g_test_add_func("/replies/unusable", test_unusable_replies);
    return g_test_run();
}
