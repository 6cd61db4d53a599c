/* The input is a byte that picks how the connection has begun, then what a client sends. A real
 * session on a real store has to answer it in sound frames. The decoders of a client get the same
 * bytes, and what they take has to be written back as something that they take again. */
#include "cql-client.h"
#include "host.h"
#include "target.h"

static void check_type(ClnBytes input, guint version)
{
    g_auto(ClnBuffer) written = {0};
    ClnUnpacker in = {input};
    const ClnType *type = cln_native_take_type(&in);
    g_assert_true(type || in.overrun);
    if (in.overrun)
        return;
    cln_native_write_type(type, version, &written);
    in = (ClnUnpacker){cln_buffer_bytes(&written)};
    const ClnType *again = cln_native_take_type(&in);
    g_assert_true(again && !in.overrun && !in.rest.len);
    g_assert_true(!cln_type_has_elements(type) || again->count == type->count);
}

static void check_metadata(ClnBytes input, guint version, ClnArena *arena)
{
    g_auto(ClnBuffer) written = {0};
    ClnUnpacker in = {input};
    ClnRowsMetadata metadata = cln_response_take_metadata(&in, arena);
    if (in.overrun)
        return;
    cln_response_write_metadata(&metadata, version, &written);
    in = (ClnUnpacker){cln_buffer_bytes(&written)};
    ClnRowsMetadata again = cln_response_take_metadata(&in, arena);
    g_assert_true(!in.overrun && !in.rest.len && again.columns.count == metadata.columns.count);
    g_assert_true(cln_bytes_equal(again.paging_state, metadata.paging_state));
}

static void check_prepared(ClnBytes input, guint version, ClnArena *arena)
{
    g_auto(ClnBuffer) written = {0};
    ClnUnpacker in = {input};
    ClnPreparedResult prepared = cln_response_take_prepared(&in, version, arena);
    /* The writer, like the protocol, has no way to leave markers out. */
    if (in.overrun || !prepared.markers.specs)
        return;
    cln_response_write_prepared(&prepared, version, &written);
    in = (ClnUnpacker){cln_buffer_bytes(&written)};
    ClnPreparedResult again = cln_response_take_prepared(&in, version, arena);
    g_assert_true(!in.overrun && !in.rest.len && cln_bytes_equal(again.id, prepared.id));
    g_assert_cmpuint(again.markers.count, ==, prepared.markers.count);
    g_assert_cmpuint(again.n_key_markers, ==, prepared.n_key_markers);
}

static void check_decoders(ClnBytes input, guint version, ClnArena *arena)
{
    g_autoptr(GError) error = NULL;
    check_type(input, version);
    check_metadata(input, version, arena);
    check_prepared(input, version, arena);
    cln_response_take_error(&(ClnUnpacker){input}, &error);
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
    ClnUnpacker in = cln_frame_open(&(ClnFrame){.is_response = TRUE, .flags = G_MAXUINT8}, input);
    g_assert_cmpuint(in.rest.len, <=, input.len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || size > 64 * 1024)
        return 0;
    g_auto(ClnArena) arena = {0};
    g_auto(ClnBuffer) output = {0};
    ClnBytes input = cln_bytes(data + 1, size - 1);
    guint8 version = *data & 1 ? CLN_NATIVE_MIN_VERSION : CLN_NATIVE_MAX_VERSION;
    check_decoders(input, version, &arena);

    cql_begin_input();
    int socket = *data & 2 ? cql_connect() : cql_start(version);
    host_send(socket, input);
    host_finish(socket, &output);
    for (ClnBytes rest = cln_buffer_bytes(&output); rest.len;)
        cql_take_response(&rest, &arena);
    return 0;
}
