/* The driver against a real node. Usage: live CONTACT_POINT KEYSPACE, which must be empty. */
#include "base/error.h"
#include "client/cql/request-group.h"
#include "protocol/native/response.h"
#include "protocol/native/rows.h"

enum {
    MAX_RESPONSE_BYTES = 4 * 1024 * 1024,
    MORE_THAN_STREAMS = 5000,
};

static ClnDriver *driver;
static const char *keyspace;
static _Atomic guint schema_changes;

/* Replaces GLib's function, so that there are several I/O threads on any machine. */
guint g_get_num_processors(void)
{
    return 12;
}

static ClnStatement *statement_of(const char *text, const char *session_keyspace)
{
    g_autoptr(GString) full = g_string_new(text);
    g_string_replace(full, "$", keyspace, 0);
    return cln_statement_new(cln_bytes(full->str, full->len), session_keyspace);
}

static void add(ClnRequestGroup *group, ClnRequestKind kind, ClnStatement *statement,
                ClnBytes *values, guint count)
{
    cln_request_group_add(
        group, &(ClnRequest){kind, &(ClnBoundStatement){statement, {values, NULL, count}}, 1,
                             .options = {CLN_LEVEL_ONE}, .keyspace = keyspace,
                             .key = count ? values[0] : CLN_ABSENT});
}

static ClnRequestGroup *send_statement(ClnRequestKind kind, const char *text,
                                       const char *session_keyspace)
{
    g_autoptr(ClnStatement) statement = statement_of(text, session_keyspace);
    ClnRequestGroup *group = cln_request_group_new(driver);
    add(group, kind, statement, NULL, 0);
    cln_request_group_run(group);
    return group;
}

static ClnBytes result_of(const ClnRequestGroup *group, guint number)
{
    g_autoptr(GError) error = NULL;
    ClnBytes result;
    cln_request_group_result(group, number, &result, &error);
    g_assert_no_error(error);
    return result;
}

static void run(const char *text)
{
    g_autoptr(ClnRequestGroup) group = send_statement(CLN_SEND_QUERY, text, NULL);
    result_of(group, 0);
}

static void assert_value(const ClnRequestGroup *group, guint number, ClnBytes expected)
{
    ClnRows rows;
    ClnBytes value;
    g_assert_true(cln_rows_open(&rows, result_of(group, number), NULL));
    g_assert_cmpuint(rows.columns, ==, 1);
    g_assert_true(cln_rows_next(&rows, &value));
    g_assert_cmpmem(value.data, value.len, expected.data, expected.len);
    g_assert_false(cln_rows_next(&rows, &value));
}

static void assert_fails(const ClnRequestGroup *group, guint number, int code, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(cln_request_group_result(group, number, &(ClnBytes){0}, &error));
    g_assert_error(error, CLN_ERROR, code);
    if (!strstr(error->message, words))
        g_error("\"%s\" lacks \"%s\"", error->message, words);
}

static void test_cluster_info(void)
{
    const ClnClusterInfo *info = cln_driver_cluster_info(driver);
    g_autoptr(ClnRequestGroup) name =
        send_statement(CLN_SEND_QUERY, "SELECT cluster_name FROM system.local", NULL);
    assert_value(name, 0, cln_bytes_of(info->cluster_name));
    g_autoptr(ClnRequestGroup) order =
        send_statement(CLN_SEND_QUERY, "SELECT partitioner FROM system.local", NULL);
    assert_value(order, 0, cln_bytes_of(info->partitioner->class_name));
    g_assert_cmpuint(cln_driver_stats(driver).nodes_up, ==, 1);
}

/* Each row's value is its key, so a response on the wrong stream shows. */
static gpointer write_and_read(gpointer prefix)
{
    g_autoptr(ClnStatement) insert = statement_of("INSERT INTO $.t (k, v) VALUES (?, ?)", NULL);
    g_autoptr(ClnStatement) select = statement_of("SELECT v FROM $.t WHERE k = ?", NULL);
    g_autoptr(ClnRequestGroup) writes = cln_request_group_new(driver),
                               reads = cln_request_group_new(driver);
    g_auto(ClnArena) arena = {0};
    ClnBytes *keys = cln_arena_new(&arena, ClnBytes, MORE_THAN_STREAMS);
    for (guint i = 0; i < MORE_THAN_STREAMS; i++) {
        keys[i] = cln_bytes_of(cln_arena_printf(&arena, "%s%u", (const char *)prefix, i));
        add(writes, CLN_SEND_EXECUTE, insert, (ClnBytes[]){keys[i], keys[i]}, 2);
        add(reads, CLN_SEND_EXECUTE, select, &keys[i], 1);
    }
    cln_request_group_run(writes);
    cln_request_group_run(reads);
    for (guint i = 0; i < MORE_THAN_STREAMS; i++) {
        result_of(writes, i);
        assert_value(reads, i, keys[i]);
    }
    return NULL;
}

static void test_streams(void)
{
    GThread *other = g_thread_new("other", write_and_read, "a");
    write_and_read("b");
    g_thread_join(other);
}

static void test_sessions(void)
{
    run("INSERT INTO $.t (k, v) VALUES ('session', 0x01)");
    for (ClnRequestKind kind = CLN_SEND_EXECUTE; kind <= CLN_SEND_QUERY; kind += 2) {
        const char *text = "SELECT v FROM t WHERE k = 'session'";
        g_autoptr(ClnRequestGroup) within = send_statement(kind, text, keyspace);
        assert_value(within, 0, cln_bytes_of("\1"));
        g_autoptr(ClnRequestGroup) missing = send_statement(kind, text, "no\"such");
        assert_fails(missing, 0, CLN_ERROR_INVALID, "no\"such");
        run("USE $");
        g_autoptr(ClnRequestGroup) without = send_statement(kind, text, NULL);
        assert_fails(without, 0, CLN_ERROR_INVALID, "No keyspace");
    }
}

static void test_prepare(void)
{
    g_autoptr(ClnRequestGroup) group =
        send_statement(CLN_SEND_PREPARE, "SELECT v FROM $.t WHERE k = ?", NULL);
    g_auto(ClnArena) arena = {0};
    ClnUnpacker in = {result_of(group, 0)};
    g_assert_cmpint(cln_native_take_int(&in), ==, CLN_RESULT_PREPARED);
    g_assert_cmpstr(cln_response_take_prepared(&in, 4, &arena).markers.specs->name, ==, "k");
    g_autoptr(ClnRequestGroup) wrong = send_statement(CLN_SEND_EXECUTE, "SELEC", NULL);
    assert_fails(wrong, 0, CLN_ERROR_INVALID, "SELEC");
}

static ClnRequestGroup *send_batches(const ClnBoundStatement *members, guint count)
{
    ClnRequestGroup *group = cln_request_group_new(driver);
    for (guint i = 0; i < count; i++)
        cln_request_group_add(
            group, &(ClnRequest){CLN_SEND_BATCH, members, 2, .options = {CLN_LEVEL_ONE}});
    cln_request_group_run(group);
    return group;
}

/* A node forgets the statements of a table that is dropped. */
static void test_unprepared(void)
{
    enum {
        BATCHES = 20
    };
    g_autoptr(ClnStatement) first = statement_of("UPDATE $.u SET a = 'x' WHERE k = 1", NULL);
    g_autoptr(ClnStatement) second = statement_of("UPDATE $.u SET b = ? WHERE k = 1", NULL);
    ClnBytes value = cln_bytes_of("y");
    ClnBoundStatement members[] = {{first}, {second, {&value, NULL, 1}}};
    for (guint attempt = 0; attempt < 2; attempt++) {
        run("CREATE TABLE $.u (k int PRIMARY KEY, a text, b text)");
        g_autoptr(ClnRequestGroup) taken = send_batches(members, BATCHES);
        g_autoptr(ClnRequestGroup) read = send_statement(CLN_SEND_QUERY, "SELECT b FROM $.u", NULL);
        assert_value(read, 0, value);
        run("DROP TABLE $.u");
        g_autoptr(ClnRequestGroup) refused = send_batches(members, BATCHES);
        for (guint i = 0; i < BATCHES; i++) {
            result_of(taken, i);
            assert_fails(refused, i, CLN_ERROR_INVALID, "does not exist");
        }
    }
}

static void test_large(void)
{
    g_autoptr(ClnStatement) insert = statement_of("INSERT INTO $.t (k, v) VALUES (?, ?)", NULL);
    g_autoptr(ClnStatement) select = statement_of("SELECT v FROM $.t WHERE k = ?", NULL);
    g_autofree char *text = g_strnfill(2 * MAX_RESPONSE_BYTES, 'x');
    ClnBytes rows[][2] = {{cln_bytes_of("too large"), cln_bytes_of(text)},
                          {cln_bytes_of("large"), cln_bytes(text, MAX_RESPONSE_BYTES * 3 / 4)}};
    g_autoptr(ClnRequestGroup) writes = cln_request_group_new(driver),
                               reads = cln_request_group_new(driver);
    g_autoptr(ClnRequestGroup) twice = cln_request_group_new(driver);
    for (guint i = 0; i < 2; i++) {
        add(writes, CLN_SEND_EXECUTE, insert, rows[i], 2);
        add(reads, CLN_SEND_EXECUTE, select, rows[i], 1);
        add(twice, CLN_SEND_EXECUTE, select, rows[1], 1);
    }
    cln_request_group_run(writes);
    cln_request_group_run(reads);
    cln_request_group_run(twice);
    assert_fails(reads, 0, CLN_ERROR_INVALID, "more than 4194304 bytes");
    assert_value(reads, 1, rows[1][1]);
    g_assert_cmpint(cln_request_group_result(twice, 0, &(ClnBytes){0}, NULL) +
                        cln_request_group_result(twice, 1, &(ClnBytes){0}, NULL),
                    ==, 1);
}

static void test_unavailable(void)
{
    g_autoptr(ClnStatement) insert = statement_of("INSERT INTO $.t (k) VALUES ('two')", NULL);
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(driver);
    guint64 before = cln_driver_stats(driver).unavailable;
    cln_request_group_add(group, &(ClnRequest){CLN_SEND_EXECUTE, &(ClnBoundStatement){insert}, 1,
                                               .options = {CLN_LEVEL_TWO}, .is_idempotent = TRUE});
    cln_request_group_run(group);
    assert_fails(group, 0, CLN_ERROR_UNAVAILABLE, "TWO");
    g_assert_cmpuint(cln_driver_stats(driver).unavailable, ==, before + 1);
}

static void test_warnings(void)
{
    run("CREATE TABLE $.w (k int PRIMARY KEY)");
    /* It warns of an aggregate without a key. */
    g_autoptr(ClnRequestGroup) group =
        send_statement(CLN_SEND_QUERY, "SELECT count(*) FROM $.w", NULL);
    assert_value(group, 0, cln_bytes((guint8[8]){0}, 8));
}

static void test_schema(void)
{
    guint before = schema_changes;
    run("CREATE TABLE $.s (k int PRIMARY KEY)");
    g_assert_true(cln_driver_await_schema_agreement(driver, NULL));
    for (guint waited = 0; schema_changes == before; waited++) {
        g_assert_cmpuint(waited, <, 3000);
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
}

static void count_change(gpointer data G_GNUC_UNUSED)
{
    schema_changes++;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_cmpint(argc, ==, 3);
    keyspace = argv[2];
    g_autoptr(GError) error = NULL;
    driver = cln_driver_open(&(ClnDriverOptions){(const char *[]){argv[1], NULL},
                                                 .timeout_ms = 60 * 1000,
                                                 .max_response_bytes = MAX_RESPONSE_BYTES,
                                                 .schema_changed = count_change},
                             &error);
    g_assert_no_error(error);
    run("CREATE TABLE $.t (k text PRIMARY KEY, v blob)");
    g_test_add_func("/cluster-info", test_cluster_info);
    g_test_add_func("/streams", test_streams);
    g_test_add_func("/sessions", test_sessions);
    g_test_add_func("/prepare", test_prepare);
    g_test_add_func("/unprepared", test_unprepared);
    g_test_add_func("/large", test_large);
    g_test_add_func("/unavailable", test_unavailable);
    g_test_add_func("/warnings", test_warnings);
    g_test_add_func("/schema", test_schema);
    int status = g_test_run();
    cln_driver_close(driver);
    return status;
}
