#include "cql-client.h"

#include <sys/socket.h>
#include <unistd.h>

#include "host.h"
#include "server/cql/session.h"

enum {
    /* Making the tables anew takes as long as hundreds of inputs. */
    INPUTS_PER_RESET = 1000,
};

static const char *const setup[] = {
    "CREATE KEYSPACE app WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
    "USE app",
    "CREATE TYPE place (x int, y set<text>)",
    ("CREATE TABLE t (k int, a int, b text, s int static, z set<int> static, v int, w text,"
     " l list<int>, e set<text>, m map<text, int>, f frozen<list<int>>, p frozen<place>, q place,"
     " u tuple<int, text>, PRIMARY KEY (k, a, b)) WITH CLUSTERING ORDER BY (a ASC, b DESC)"),
    "CREATE INDEX ON t (v)",
    "CREATE INDEX ON t (b)",
    "CREATE INDEX ON t (e)",
    "CREATE INDEX ON t (KEYS(m))",
    "CREATE INDEX ON t (FULL(f))",
    ("CREATE TABLE scalars (k int PRIMARY KEY, a ascii, b bigint, c blob, d boolean, e decimal,"
     " f double, g float, h inet, i timestamp, j timeuuid, l uuid, m varint, n date, o time,"
     " p smallint, q tinyint)"),
    ("CREATE TABLE pairs (k int, j text, a frozen<map<int, text>>, b frozen<place>, v int,"
     " PRIMARY KEY ((k, j), a, b)) WITH CLUSTERING ORDER BY (a DESC, b ASC)"),
    "CREATE INDEX ON pairs (j)",
    "CREATE TABLE hits (k int, a int, s counter static, v counter, PRIMARY KEY (k, a))",
    "CREATE TABLE dense (k int, a int, b text, v int, PRIMARY KEY (k, a, b)) WITH COMPACT STORAGE",
    "CREATE TABLE wide (k int, a int, PRIMARY KEY (k, a)) WITH COMPACT STORAGE",
    "CREATE TABLE named (k int PRIMARY KEY, v int, w text) WITH COMPACT STORAGE",
};

/* Each is run for a few numbers. */
static const char *const rows[] = {
    ("INSERT INTO t (k, a, b, s, v, l, e, m, f, p, q, u) VALUES (#, 1, 'a', #, 1, [1, #], {'a', "
     "'b'},"
     " {'a': #}, [1], {x: 1}, {x: #, y: {'a'}}, (1, 'a'))"),
    "INSERT INTO t (k, a, b, v) VALUES (1, #, 'b', #)",
    "INSERT INTO t (k, z) VALUES (1#, {#})",
    "INSERT INTO scalars (k, b, i, j, n) VALUES (#, #, #, now(), #)",
    "INSERT INTO pairs (k, j, a, b, v) VALUES (1, 'a', {#: 'a'}, {x: #}, #)",
    "UPDATE hits SET v = v + 1, s = s + 1 WHERE k = 1 AND a = #",
    "INSERT INTO dense (k, a, b, v) VALUES (1, #, 'a', #)",
    "INSERT INTO dense (k, a, v) VALUES (#, 1, #)",
    "INSERT INTO wide (k, a) VALUES (1, #)",
    "INSERT INTO named (k, v) VALUES (#, #)",
    "INSERT INTO \"Library\".\"Super\" (key, column1, column2, value) VALUES (0x01, '#', 0x0#, 0x)",
    "INSERT INTO \"Library\".\"People\" (key, a) VALUES (0x0#, 0x01)",
};

static ClnCqlPort cql = {&host_service};

/* Responses */

static void take_rows(ClnUnpacker *in, CqlResponse *response, ClnArena *arena)
{
    ClnRowsMetadata metadata = cln_response_take_metadata(in, arena);
    const ClnColumnSpec *specs = metadata.columns.specs;
    gint32 count = cln_native_take_int(in);
    response->paging_state = metadata.paging_state;
    response->rows = in->rest;
    for (gint32 row = 0; row < count; row++) {
        for (guint i = 0; i < metadata.columns.count; i++) {
            ClnBytes value = cln_native_take_bytes(in);
            if (specs && value.len)
                g_assert_cmpstr(cln_type_check(specs[i].type, value), ==, NULL);
        }
    }
}

static ClnBytes take_text(ClnUnpacker *in)
{
    ClnBytes text = cln_native_take_string(in);
    g_assert_true(g_utf8_validate_len((const char *)text.data, text.len, NULL));
    return text;
}

static void take_change(ClnUnpacker *in)
{
    take_text(in);
    gboolean has_name = !cln_bytes_equal(take_text(in), cln_bytes_of("KEYSPACE"));
    take_text(in);
    if (has_name)
        take_text(in);
}

static CqlResponse take_result(ClnUnpacker *in, guint version, ClnArena *arena)
{
    CqlResponse response = {(ClnResultKind)cln_native_take_int(in)};
    if (response.kind == CLN_RESULT_ROWS)
        take_rows(in, &response, arena);
    else if (response.kind == CLN_RESULT_PREPARED)
        response.id = cln_response_take_prepared(in, version, arena).id;
    else if (response.kind == CLN_RESULT_KEYSPACE)
        take_text(in);
    else if (response.kind == CLN_RESULT_SCHEMA_CHANGE)
        take_change(in);
    else
        g_assert_cmpint(response.kind, ==, CLN_RESULT_VOID);
    return response;
}

/* Nothing that a client says is the server's fault. */
static void take_error(ClnUnpacker *in)
{
    gint32 code = cln_native_take_int(in);
    ClnBytes message = take_text(in);
    if (code == CLN_NATIVE_SERVER_ERROR || !message.len)
        g_error("error %d: %.*s", code, (int)message.len, message.data);
    if (code == CLN_NATIVE_UNPREPARED)
        cln_native_take_string(in);
    for (guint i = 0; code == CLN_NATIVE_ALREADY_EXISTS && i < 2; i++)
        take_text(in);
}

static void take_options(ClnUnpacker *in)
{
    for (guint options = cln_native_take_short(in); options; options--) {
        take_text(in);
        for (guint values = cln_native_take_short(in); values; values--)
            take_text(in);
    }
}

CqlResponse cql_take_response(ClnBytes *output, ClnArena *arena)
{
    ClnFrame frame;
    g_auto(ClnBuffer) expanded = {0};
    gsize header_size = cln_frame_read_header(*output, &frame);
    g_assert_true(header_size && frame.is_response && frame.length <= output->len - header_size);
    ClnBytes body = cln_bytes(output->data + header_size, frame.length);
    *output = cln_bytes_after(*output, header_size + frame.length);
    if (frame.flags & CLN_FRAME_COMPRESSED) {
        g_assert_true(cln_frame_decompress(body, &expanded, NULL));
        body = cln_buffer_bytes(&expanded);
    }

    ClnUnpacker in = cln_frame_open(&frame, cln_arena_copy(arena, body));
    CqlResponse response = {0};
    if (frame.opcode == CLN_OP_RESULT) {
        response = take_result(&in, frame.version, arena);
    } else if (frame.opcode == CLN_OP_ERROR) {
        take_error(&in);
    } else if (frame.opcode == CLN_OP_SUPPORTED) {
        take_options(&in);
    } else if (frame.opcode == CLN_OP_EVENT) {
        g_assert_cmpint(frame.stream, ==, CLN_EVENT_STREAM);
        take_text(&in);
        take_change(&in);
    } else {
        g_assert_cmpint(frame.opcode, ==, CLN_OP_READY);
    }
    g_assert_true(!in.overrun && !in.rest.len);
    return response;
}

/* Requests */

static void receive(int socket, gsize size, ClnBuffer *out)
{
    for (gssize len = 0; size; size -= (gsize)len, out->len += (gsize)len) {
        len = TEMP_FAILURE_RETRY(read(socket, cln_buffer_reserve(out, size), size));
        g_assert_cmpint(len, >, 0);
    }
}

/* Ends and sends the frame in @buffer. */
static CqlResponse exchange(int socket, ClnBuffer *buffer, ClnArena *arena)
{
    ClnFrame frame;
    cln_frame_end(0, buffer);
    host_send(socket, cln_buffer_bytes(buffer));
    buffer->len = 0;
    receive(socket, CLN_FRAME_HEADER_SIZE, buffer);
    cln_frame_read_header(cln_buffer_bytes(buffer), &frame);
    receive(socket, frame.length, buffer);
    ClnBytes output = cln_buffer_bytes(buffer);
    return cql_take_response(&output, arena);
}

CqlResponse cql_ask(int socket, guint8 version, ClnOpcode opcode, ClnBytes text,
                    const ClnQueryOptions *options, ClnArena *arena)
{
    g_auto(ClnBuffer) buffer = {0};
    cln_frame_begin(&(ClnFrame){version, .opcode = opcode}, &buffer);
    (opcode == CLN_OP_EXECUTE ? cln_native_string : cln_native_bytes)(&buffer, text);
    if (opcode != CLN_OP_PREPARE)
        cln_request_write_options(options, &buffer);
    return exchange(socket, &buffer, arena);
}

static void run(int socket, guint8 version, const char *text)
{
    g_auto(ClnArena) arena = {0};
    const ClnQueryOptions options = {CLN_LEVEL_ONE};
    if (!cql_ask(socket, version, CLN_OP_QUERY, cln_bytes_of(text), &options, &arena).kind)
        g_error("refused: %s", text);
}

int cql_connect(void)
{
    static const ClnPort port = {&cln_cql_protocol, &cql, &host_service.limits};
    return host_connect(&port);
}

static int greet(guint8 version)
{
    static const char *const options[] = {"CQL_VERSION", "3.0.0", "COMPRESSION", "lz4"};
    int socket = cql_connect();
    g_auto(ClnArena) arena = {0};
    g_auto(ClnBuffer) buffer = {0};
    cln_frame_begin(&(ClnFrame){version, .opcode = CLN_OP_STARTUP}, &buffer);
    cln_native_short(&buffer, G_N_ELEMENTS(options) / 2);
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        cln_native_text(&buffer, options[i]);
    exchange(socket, &buffer, &arena);
    return socket;
}

int cql_start(guint8 version)
{
    int socket = greet(version);
    run(socket, version, "USE app");
    return socket;
}

/* The tables */

static void stop(void)
{
    cln_cql_prepared_free(cql.prepared);
}

static void make_tables(const ClnSchema *old)
{
    g_auto(ClnArena) arena = {0};
    int socket = greet(CLN_NATIVE_MAX_VERSION);
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(old);
    for (guint i = 0; i < keyspaces->len; i++) {
        const char *name = ((const ClnKeyspace *)keyspaces->pdata[i])->name;
        if (!g_str_equal(name, "Library"))
            run(socket, CLN_NATIVE_MAX_VERSION,
                cln_arena_printf(&arena, "DROP KEYSPACE \"%s\"", name));
    }
    for (gsize i = 0; i < G_N_ELEMENTS(setup); i++)
        run(socket, CLN_NATIVE_MAX_VERSION, setup[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(rows) * 4; i++) {
        g_autofree char *text = g_strdup(rows[i / 4]);
        run(socket, CLN_NATIVE_MAX_VERSION, g_strdelimit(text, "#", (char)('0' + i % 4)));
    }
    close(socket);
}

void cql_begin_input(void)
{
    static guint inputs;
    if (!cql.prepared) {
        cql.prepared = cln_cql_prepared_new();
        atexit(stop);
        host_start();
    }
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(host_service.store, &schema);
    if (++inputs % INPUTS_PER_RESET == 0 || !cln_schema_find(schema, cln_bytes_of("app"), NULL))
        make_tables(schema);
}
