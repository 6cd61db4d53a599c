/* colonnade/client.h, against a socket whose other end the test holds, so that it can answer as no
 * sound server would. tests/compatibility/generated/ has the same client against the real one. */
#include <classic_cassandra.h>
#include <colonnade/client.h>

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_MS 60000
#define MB (1024 * 1024)

typedef struct {
    int listener, server;
    guint16 port;
    ClassicCassandraIf *client;
    GByteArray *answer;
    GError *error;
} Fixture;

static void connect_client(Fixture *f, guint timeout_ms)
{
    f->client = cln_client_connect(CLASSIC_TYPE_CASSANDRA_CLIENT, "127.0.0.1", f->port, timeout_ms,
                                   &f->error);
    g_assert_no_error(f->error);
    f->server = accept(f->listener, NULL, NULL);
    g_assert_cmpint(f->server, >=, 0);
}

static void set_up(Fixture *f, gconstpointer timeout_ms)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t len = sizeof address;
    f->listener = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_no_errno(bind(f->listener, (struct sockaddr *)&address, len));
    g_assert_no_errno(listen(f->listener, 1));
    g_assert_no_errno(getsockname(f->listener, (struct sockaddr *)&address, &len));
    f->port = ntohs(address.sin_port);
    f->answer = g_byte_array_new();
    connect_client(f, GPOINTER_TO_UINT(timeout_ms));
}

static void tear_down(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_clear_object(&f->client);
    g_clear_error(&f->error);
    g_byte_array_unref(f->answer);
    close(f->server);
    close(f->listener);
}

#define PUT(out, literal) g_byte_array_append(out, (const guint8 *)(literal), sizeof(literal) - 1)

static void put_i32(GByteArray *out, guint32 number)
{
    number = GUINT32_TO_BE(number);
    g_byte_array_append(out, (guint8 *)&number, sizeof number);
}

static void put_string(GByteArray *out, const char *string)
{
    put_i32(out, strlen(string));
    g_byte_array_append(out, (const guint8 *)string, strlen(string));
}

/* Adds a reply to get_string_list_property, which claims @count strings and holds @strings. */
static void add_reply(Fixture *f, guint32 count, const char *const *strings)
{
    g_autoptr(GByteArray) message = PUT(g_byte_array_new(), "\x80\1\0\2");
    put_string(message, "get_string_list_property");
    put_i32(message, 0);
    PUT(message, "\x0f\0\0\x0b");
    put_i32(message, count);
    for (; *strings; strings++)
        put_string(message, *strings);
    PUT(message, "\0");
    put_i32(f->answer, message->len);
    g_byte_array_append(f->answer, message->data, message->len);
}

static gpointer send_answer(gpointer fixture)
{
    Fixture *f = fixture;
    g_assert_cmpint(send(f->server, f->answer->data, f->answer->len, 0), ==, f->answer->len);
    g_byte_array_set_size(f->answer, 0);
    return NULL;
}

/* Returns NULL where the call fails. */
static GStrv call(Fixture *f, const char *argument)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    g_clear_error(&f->error);
    if (!classic_cassandra_if_get_string_list_property(f->client, &list, argument, &f->error))
        return NULL;
    g_ptr_array_add(list, NULL);
    return (GStrv)g_ptr_array_steal(list, NULL);
}

static void assert_lost(Fixture *f, ThriftTransportError code, const char *cause)
{
    g_autofree char *peer = g_strdup_printf("127.0.0.1:%u", f->port);
    g_assert_error(f->error, THRIFT_TRANSPORT_ERROR, (int)code);
    g_assert_nonnull(strstr(f->error->message, peer));
    g_assert_nonnull(strstr(f->error->message, cause));
    g_assert_false(cln_client_is_open(f->client));
    g_assert_null(call(f, ""));
    g_assert_error(f->error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_CLOSE);
}

static const char *const one[] = {"one", NULL};

static void test_large_reply(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    enum {
        COUNT = 300000
    };
    g_auto(GStrv) sent = g_new0(char *, COUNT + 1);
    for (guint i = 0; i < COUNT; i++)
        sent[i] = i == COUNT / 2 ? g_strnfill(20 * MB, 'x') : g_strdup_printf("%u", i);
    add_reply(f, COUNT, (const char *const *)sent);
    add_reply(f, 1, one);

    GThread *server = g_thread_new("server", send_answer, f);
    g_auto(GStrv) large = call(f, "");
    g_assert_no_error(f->error);
    g_auto(GStrv) next = call(f, "");
    g_thread_join(server);
    g_assert_cmpstrv(large, sent);
    g_assert_cmpstrv(next, one);
    g_assert_true(cln_client_is_open(f->client));
}

static void test_hang_up_inside_a_reply(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    add_reply(f, 1, one);
    for (guint cut = 0; cut < f->answer->len; cut++) {
        g_assert_cmpint(send(f->server, f->answer->data, cut, 0), ==, cut);
        shutdown(f->server, SHUT_WR);
        g_assert_null(call(f, ""));
        assert_lost(f, THRIFT_TRANSPORT_ERROR_RECEIVE, "closed the connection");
        g_clear_error(&f->error);
        g_object_unref(f->client);
        close(f->server);
        connect_client(f, PATIENCE_MS);
    }
}

static void test_no_sigpipe(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    close(f->server);
    f->server = -1;
    while (cln_client_is_open(f->client))
        g_usleep(1000);
    /* The first bytes bring back a reset, and the rest then meet a broken pipe. */
    g_autofree char *large = g_strnfill(20 * MB, 'x');
    g_assert_null(call(f, large));
    assert_lost(f, THRIFT_TRANSPORT_ERROR_SEND, "");
}

static void test_silent_server(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_assert_null(call(f, ""));
    assert_lost(f, THRIFT_TRANSPORT_ERROR_RECEIVE, "timed out");
}

static void test_server_that_never_reads(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autofree char *large = g_strnfill(50 * MB, 'x');
    g_assert_null(call(f, large));
    assert_lost(f, THRIFT_TRANSPORT_ERROR_SEND, "timed out");
}

static void test_another_protocol(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    PUT(f->answer, "HTTP/1.1 400 Bad Request\r\n\r\n");
    send_answer(f);
    g_assert_null(call(f, ""));
    assert_lost(f, THRIFT_TRANSPORT_ERROR_RECEIVE, "not framed Thrift");
}

static void test_reply_longer_than_its_frame(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    add_reply(f, 2, one);
    add_reply(f, 1, one);
    send_answer(f);
    g_assert_null(call(f, ""));
    assert_lost(f, THRIFT_TRANSPORT_ERROR_RECEIVE, "longer than its frame");
}

static void test_refused_reply_is_dropped_whole(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    add_reply(f, -1, one);
    add_reply(f, 1, one);
    send_answer(f);
    g_assert_null(call(f, ""));
    g_assert_error(f->error, THRIFT_PROTOCOL_ERROR, THRIFT_PROTOCOL_ERROR_NEGATIVE_SIZE);
    g_auto(GStrv) next = call(f, "");
    g_assert_true(next && g_strv_equal((const char *const *)next, one));
}

static void test_unref_closes(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    char byte;
    g_clear_object(&f->client);
    g_assert_cmpint(recv(f->server, &byte, 1, 0), ==, 0);
}

static void test_nobody_listens(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_assert_no_errno(shutdown(f->listener, SHUT_RDWR));
    g_assert_null(
        cln_client_connect(CLASSIC_TYPE_CASSANDRA_CLIENT, "127.0.0.1", f->port, 0, &f->error));
    g_autofree char *message =
        g_strdup_printf("could not connect to 127.0.0.1:%u: Connection refused", f->port);
    g_assert_error(f->error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_CONNECT);
    g_assert_cmpstr(f->error->message, ==, message);
}

static void add(const char *path, guint timeout_ms, void (*test)(Fixture *, gconstpointer))
{
    g_test_add(path, Fixture, GUINT_TO_POINTER(timeout_ms), set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    signal(SIGPIPE, SIG_DFL); /* whatever started the test may ignore it */
    add("/client/large-reply", PATIENCE_MS, test_large_reply);
    add("/client/hang-up-inside-a-reply", PATIENCE_MS, test_hang_up_inside_a_reply);
    add("/client/no-sigpipe", PATIENCE_MS, test_no_sigpipe);
    add("/client/silent-server", 50, test_silent_server);
    add("/client/server-that-never-reads", 50, test_server_that_never_reads);
    add("/client/another-protocol", PATIENCE_MS, test_another_protocol);
    add("/client/reply-longer-than-its-frame", PATIENCE_MS, test_reply_longer_than_its_frame);
    add("/client/refused-reply-is-dropped-whole", PATIENCE_MS, test_refused_reply_is_dropped_whole);
    add("/client/unref-closes", PATIENCE_MS, test_unref_closes);
    add("/client/nobody-listens", PATIENCE_MS, test_nobody_listens);
    return g_test_run();
}
