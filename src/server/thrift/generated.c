#include "server/thrift/generated.h"

#include <thrift/c_glib/protocol/thrift_binary_protocol.h>
#include <thrift/c_glib/thrift_application_exception.h>

#include "base/error.h"
#include "base/throttled-log.h"
#include "protocol/thrift/message.h"

/* A transport that reads from bytes and appends to a buffer. */

typedef struct {
    ThriftTransport parent;
    ClnBytes in;
    ClnBuffer *out;
} ClnBufferTransport;
typedef ThriftTransportClass ClnBufferTransportClass;

static GType cln_buffer_transport_get_type(void);
G_DEFINE_TYPE(ClnBufferTransport, cln_buffer_transport, THRIFT_TYPE_TRANSPORT)

static gboolean fail_wrong_type(GError **error)
{
    return cln_fail(error, CLN_ERROR_MALFORMED, "a list or a map holds items of the wrong type");
}

static gint32 transport_read(ThriftTransport *transport, gpointer to, guint32 len, GError **error)
{
    ClnBytes *in = &((ClnBufferTransport *)transport)->in;
    if (len > in->len) {
        fail_wrong_type(error);
        return -1;
    }
    memcpy(to, in->data, len);
    *in = cln_bytes_after(*in, len);
    return (gint32)len;
}

static gboolean transport_write(ThriftTransport *transport, gpointer from, guint32 len,
                                GError **error G_GNUC_UNUSED)
{
    cln_buffer_append(((ClnBufferTransport *)transport)->out, cln_bytes(from, len));
    return TRUE;
}

static gboolean transport_has(ThriftTransport *transport, glong len, GError **error)
{
    return (len >= 0 && (gsize)len <= ((ClnBufferTransport *)transport)->in.len) ||
           fail_wrong_type(error);
}

static gboolean transport_no_op(ThriftTransport *transport G_GNUC_UNUSED,
                                GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

static void cln_buffer_transport_class_init(ClnBufferTransportClass *class)
{
    class->read = class->read_all = transport_read;
    class->write = transport_write;
    class->checkReadBytesAvailable = transport_has;
    class->read_end = class->write_end = class->flush = transport_no_op;
}

static void cln_buffer_transport_init(ClnBufferTransport *transport G_GNUC_UNUSED)
{
}

/* The binary protocol, with checks of lengths and depth. The message has been scanned, but
 * generated code assumes that a list's items have the type that the IDL gives. If they have
 * another, it reads data as if it were lengths and nested structs. */

typedef struct {
    ThriftBinaryProtocol parent;
    guint depth;
} ClnGuardedProtocol;
typedef ThriftBinaryProtocolClass ClnGuardedProtocolClass;

static GType cln_guarded_protocol_get_type(void);
G_DEFINE_TYPE(ClnGuardedProtocol, cln_guarded_protocol, THRIFT_TYPE_BINARY_PROTOCOL)

#define BINARY THRIFT_PROTOCOL_CLASS(cln_guarded_protocol_parent_class)

static gint32 read_binary(ThriftProtocol *protocol, gpointer *data, guint32 *len, GError **error)
{
    gint32 size = 0;
    if (BINARY->read_i32(protocol, &size, error) < 0 ||
        !transport_has(protocol->transport, size, error))
        return -1;
    *len = (guint32)size;
    *data = g_malloc0(*len + 1);
    return 4 + transport_read(protocol->transport, *data, *len, error);
}

/* Generated code holds C strings. A name that was cut at a NUL could name something else. */
static gint32 read_string(ThriftProtocol *protocol, char **text, GError **error)
{
    char *read = NULL;
    guint32 len = 0;
    gint32 size = read_binary(protocol, (gpointer *)&read, &len, error);
    if (size >= 0 && (g_utf8_validate_len(read, len, NULL) ||
                      cln_fail(error, CLN_ERROR_MALFORMED, "the string %s is not UTF-8 without NUL",
                               CLN_QUOTE(cln_bytes(read, len))))) {
        *text = read;
        return size;
    }
    g_free(read);
    return -1;
}

/* Checks the start of a struct, or of a container of *@count items. @size is what the library
 * returned for it, and is passed on. @error is tested too, because for an empty list of an unknown
 * type the library sets it but returns success. */
static gint32 descend(ThriftProtocol *protocol, gint32 size, const guint32 *count, GError **error)
{
    if (size < 0 || (error && *error) ||
        (count && !transport_has(protocol->transport, *count, error)))
        return -1;
    return ++((ClnGuardedProtocol *)protocol)->depth <= CLN_MAX_NESTING + 1 ||
                   fail_wrong_type(error)
               ? size
               : -1;
}

static gint32 ascend(ThriftProtocol *protocol, GError **error G_GNUC_UNUSED)
{
    ((ClnGuardedProtocol *)protocol)->depth--;
    return 0;
}

static gint32 read_struct_begin(ThriftProtocol *protocol, char **name, GError **error)
{
    return descend(protocol, BINARY->read_struct_begin(protocol, name, error), NULL, error);
}

static gint32 read_list_begin(ThriftProtocol *protocol, ThriftType *type, guint32 *count,
                              GError **error)
{
    return descend(protocol, BINARY->read_list_begin(protocol, type, count, error), count, error);
}

static gint32 read_map_begin(ThriftProtocol *protocol, ThriftType *key_type, ThriftType *value_type,
                             guint32 *count, GError **error)
{
    return descend(protocol, BINARY->read_map_begin(protocol, key_type, value_type, count, error),
                   count, error);
}

static void cln_guarded_protocol_class_init(ClnGuardedProtocolClass *class)
{
    ThriftProtocolClass *protocol = THRIFT_PROTOCOL_CLASS(class);
    protocol->read_binary = read_binary;
    protocol->read_string = read_string;
    protocol->read_struct_begin = read_struct_begin;
    protocol->read_list_begin = protocol->read_set_begin = read_list_begin;
    protocol->read_map_begin = read_map_begin;
    protocol->read_struct_end = protocol->read_list_end = ascend;
    protocol->read_set_end = protocol->read_map_end = ascend;
}

static void cln_guarded_protocol_init(ClnGuardedProtocol *protocol G_GNUC_UNUSED)
{
}

/* Returns a ThriftProtocol, which holds the only reference to its transport. */
static gpointer open_protocol(ClnBytes in, ClnBuffer *out)
{
    ClnBufferTransport *transport = g_object_new(cln_buffer_transport_get_type(), NULL);
    transport->in = in;
    transport->out = out;
    gpointer protocol = g_object_new(cln_guarded_protocol_get_type(), "transport", transport, NULL);
    g_object_unref(transport);
    return protocol;
}

/* Calls */

#define CALL_KEY "colonnade-call"

enum {
    EXPANSION = 100, /* generated structs take up to this many times their size on the wire */
    MAX_ARGUMENTS_MB = 2,
};

gboolean cln_generated_process(ClnCall *call, GType processor_type, GType handler_type,
                               GError **error)
{
    if (call->body.len > (gsize)MAX_ARGUMENTS_MB << 20)
        return cln_fail(error, CLN_ERROR_MALFORMED, "the arguments of %s pass the limit of %d MB",
                        call->method->name, MAX_ARGUMENTS_MB);
    if (!cln_reservation_grow(call->memory, EXPANSION * call->body.len, error))
        return FALSE;
    memset(call->args, 0, sizeof call->args);
    g_autoptr(GObject) handler = g_object_new(handler_type, NULL);
    g_object_set_data(handler, CALL_KEY, call);
    g_autoptr(GObject) processor = g_object_new(processor_type, "handler", handler, NULL);
    g_autoptr(GObject) protocol = open_protocol(call->body, call->out);
    g_autoptr(GError) cause = NULL;
    if (THRIFT_DISPATCH_PROCESSOR_GET_CLASS(processor)->dispatch_call(
            THRIFT_DISPATCH_PROCESSOR(processor), THRIFT_PROTOCOL(protocol),
            THRIFT_PROTOCOL(protocol), g_strdup(call->method->name), (gint32)call->sequence,
            &cause))
        return TRUE;
    return cln_fail(error, CLN_ERROR_MALFORMED, "the arguments of %s cannot be read: %s",
                    call->method->name, cause ? cause->message : "a field is of no known type");
}

ClnCall *cln_generated_call(gpointer handler)
{
    return g_object_get_data(handler, CALL_KEY);
}

const char *cln_generated_text(gpointer handler, const char *version)
{
    const ClnCall *call = cln_generated_call(handler);
    switch (call->method_id) {
    case CLN_METHOD_DESCRIBE_CLUSTER_NAME:
        return call->service->config->cluster_name;
    case CLN_METHOD_DESCRIBE_PARTITIONER:
        return call->schema->partitioner->class_name;
    case CLN_METHOD_DESCRIBE_SNITCH: /* one data center and one rack, as describe_ring reports */
        return "org.apache.cassandra.locator.SimpleSnitch";
    default:
        return version;
    }
}

gboolean cln_generated_refuse(gpointer handler, GType type, gpointer slot, GError *cause,
                              GError **error)
{
    if (cln_error_is(cause, CLN_ERROR_INVALID)) {
        cln_generated_call(handler)->outcome = CLN_CALL_REFUSED;
        *(gpointer *)slot = g_object_new(type, "why", cause->message, NULL);
    } else {
        cln_generated_call(handler)->outcome = CLN_CALL_FAILED;
        CLN_WARN_THROTTLED("%s", cause->message);
        g_set_error_literal(error, THRIFT_APPLICATION_EXCEPTION_ERROR,
                            THRIFT_APPLICATION_EXCEPTION_ERROR_INTERNAL_ERROR, cause->message);
    }
    g_error_free(cause);
    return FALSE;
}

gboolean cln_generated_refuse_undeclared(gpointer handler, GError *cause, GError **error)
{
    cln_generated_call(handler)->outcome = CLN_CALL_REFUSED;
    g_set_error_literal(error, THRIFT_APPLICATION_EXCEPTION_ERROR,
                        THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN, cause->message);
    g_error_free(cause);
    return FALSE;
}

GBytes *cln_generated_save(gpointer object)
{
    ClnBuffer out = {0};
    g_autoptr(GObject) protocol = open_protocol(CLN_EMPTY, &out);
    thrift_struct_write(object, THRIFT_PROTOCOL(protocol), NULL);
    return g_bytes_new_take(out.data, out.len);
}

gboolean cln_generated_load(gpointer object, GBytes *bytes, GError **error)
{
    g_autoptr(GObject) protocol = open_protocol(cln_bytes_in(bytes), NULL);
    return thrift_struct_read(object, THRIFT_PROTOCOL(protocol), error) >= 0;
}
