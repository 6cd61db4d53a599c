#include "tools/shell/classic-keys.h"

#include <thrift/c_glib/protocol/thrift_binary_protocol.h>

#include "base/buffer.h"

/* The bytes 0 and 1 become ESCAPE and the byte plus one. */
enum {
    ESCAPE = 1,
};

char *cln_classic_key_escape(ClnBytes key)
{
    GString *out = g_string_sized_new(key.len);
    for (gsize i = 0; i < key.len; i++) {
        if (key.data[i] <= ESCAPE)
            g_string_append_c(out, ESCAPE);
        g_string_append_c(out, (char)(key.data[i] + (key.data[i] <= ESCAPE)));
    }
    return g_string_free(out, FALSE);
}

static ClnBytes unescape(const char *escaped, ClnBuffer *out)
{
    for (const guint8 *at = (const guint8 *)escaped; at && *at; at++)
        cln_buffer_append_byte(out, *at == ESCAPE && at[1] ? *++at - 1 : *at);
    return cln_buffer_bytes(out);
}

ClnBytes cln_classic_key_unescape(const char *escaped, GStringChunk *arena)
{
    g_auto(ClnBuffer) key = {0};
    return cln_bytes_keep(arena, unescape(escaped, &key));
}

static gint32 write_string(ThriftProtocol *protocol, const gchar *string, GError **error)
{
    g_auto(ClnBuffer) buffer = {0};
    ClnBytes bytes = unescape(string, &buffer);
    return thrift_protocol_write_binary(protocol, (gpointer)bytes.data, (guint32)bytes.len, error);
}

static gint32 read_string(ThriftProtocol *protocol, gchar **string, GError **error)
{
    g_autofree gpointer data = NULL;
    guint32 len = 0;
    gint32 taken = thrift_protocol_read_binary(protocol, &data, &len, error);
    *string = taken < 0 ? NULL : cln_classic_key_escape(cln_bytes(data, len));
    return taken;
}

typedef ThriftBinaryProtocol ClnKeyProtocol;
typedef ThriftBinaryProtocolClass ClnKeyProtocolClass;

GType cln_key_protocol_get_type(void);
G_DEFINE_TYPE(ClnKeyProtocol, cln_key_protocol, THRIFT_TYPE_BINARY_PROTOCOL)

static void cln_key_protocol_init(ClnKeyProtocol *self G_GNUC_UNUSED)
{
}

static void cln_key_protocol_class_init(ClnKeyProtocolClass *class)
{
    class->parent.write_string = write_string;
    class->parent.read_string = read_string;
}

void cln_classic_keys_install(GObject *client)
{
    g_autoptr(GObject) plain = NULL;
    g_object_get(client, "input_protocol", &plain, NULL);
    GObject *protocol = g_object_new(cln_key_protocol_get_type(), "transport",
                                     THRIFT_PROTOCOL(plain)->transport, NULL);
    g_object_set(client, "input_protocol", protocol, "output_protocol", protocol, NULL);
    /* The client only borrows it. */
    g_object_set_data_full(client, "key-protocol", protocol, g_object_unref);
}
