/* `colonnade check`, run as a user runs it. */
#include <glib/gstdio.h>
#include <jansson.h>
#include <sys/wait.h>

#include "fixture.h"

typedef struct {
    int status;
    char *out, *err;
} Run;

static void run_clear(Run *run)
{
    g_free(run->out);
    g_free(run->err);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* The arguments may be NULL. */
static Run check(const char *xml, const char *first, const char *second)
{
    const char *argv[] = {g_test_get_filename(G_TEST_BUILT, "colonnade", NULL),
                          "check",
                          "--thrift-port=0",
                          first,
                          second,
                          NULL};
    Run run;
    int wait_status;
    write_scratch_file(cln_bytes_of(xml));
    g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &run.out,
                               &run.err, &wait_status, NULL));
    g_assert_no_errno(g_unlink(SCRATCH_FILE));
    g_assert_true(WIFEXITED(wait_status));
    run.status = WEXITSTATUS(wait_status);
    return run;
}

static void test_table(void)
{
    g_auto(Run) run = check(STORAGE("<Keyspace Name='図書館の本'>"
                                    "<ColumnFamily Name='Cafe\u0301' ColumnType='Super'/>"
                                    "<ColumnFamily Name='F' CompareWith='CaseInsensitive'/>"
                                    "</Keyspace><Keyspace Name='Empty'/>"),
                            NULL, NULL);
    g_assert_cmpstr(run.err, ==, "");
    g_assert_cmpstr(run.out, ==,
                    "Keyspace    Column family  Type      Comparator           Subcomparator\n"
                    "図書館の本  Cafe\u0301           Super     BytesType            BytesType\n"
                    "図書館の本  F              Standard  CaseInsensitiveType\n"
                    "Empty       (none)\n"
                    "\nRows are ordered by RandomPartitioner.\n");
    g_assert_cmpint(run.status, ==, 0);
}

static void test_json(void)
{
    g_auto(Run) run = check(STORAGE("<Authenticator>SimpleAuthenticator</Authenticator><Seeds/>"
                                    "<Keyspace Name='a\"\\é'/>" KEYSPACE(
                                        "<ColumnFamily Name='F' CompareWith='long'/>"
                                        "<ColumnFamily Name='S' ColumnType='Super'/>")),
                            "--json", SCRATCH_FILE);
    json_auto_t *printed = json_loads(run.out, 0, NULL);
    json_auto_t *expected =
        json_loads("{\"partitioner\": \"RandomPartitioner\", \"servable\": false,"
                   " \"keyspaces\": {\"a\\\"\\\\é\": {}, \"K\": {"
                   "  \"F\": {\"type\": \"Standard\", \"comparator\": \"LongType\"},"
                   "  \"S\": {\"type\": \"Super\", \"comparator\": \"BytesType\","
                   "          \"subcomparator\": \"BytesType\"}}}}",
                   0, NULL);
    g_assert_true(json_equal(printed, expected));
    assert_holds(run.err, "mean nothing here: Seeds\n");
    assert_holds(run.err, "\"colonnade serve\" refuses this file");
    g_assert_cmpint(run.status, ==, 1);
}

static const char clustered[] =
    STORAGE("<Cluster>nowhere.invalid<LocalDataCenter>east</LocalDataCenter><User>u</User>"
            "<Password>hush</Password><Server>127.0.0.2</Server></Cluster>"
            "<Keyspace Name='K'><DataCenter Name='east' ReplicationFactor='3'/>"
            "<ColumnFamily Name='a-b'/></Keyspace><Keyspace Name='L'/>");

static void test_cluster(void)
{
    g_auto(Run) run = check(clustered, NULL, NULL);
    assert_holds(run.out, "\nThe data is kept by the cluster at nowhere.invalid.\n"
                          "  The local data center is \"east\".\n"
                          "  The server logs in as \"u\".\n"
                          "  Requests go without TLS, and may take 12000 ms.\n"
                          "  Clients are told of 127.0.0.2.\n"
                          "  Keyspace K has NetworkTopologyStrategy, east 3.\n"
                          "  Keyspace L gets up to three copies, as the cluster's nodes allow.\n"
                          "\nRows are ordered by the cluster's partitioner.\n");
    assert_holds(run.err, "\"a-b\" cannot name a column family in a cluster");
    assert_lacks(run.out, "hush");
    g_assert_cmpint(run.status, ==, 1);
}

static void test_cluster_certificates(void)
{
    g_auto(Run) run =
        check(STORAGE("<Cluster>db<TlsCAFile>" SCRATCH_FILE "</TlsCAFile></Cluster>"), NULL, NULL);
    assert_holds(run.err, SCRATCH_FILE ": Cluster: ");
    assert_holds(run.err, "refuses this file");
}

static void test_cluster_json(void)
{
    g_auto(Run) run = check(clustered, "--json", "--cluster=a,b:1");
    json_auto_t *printed = json_loads(run.out, 0, NULL);
    json_auto_t *expected = json_loads(
        "{\"contact_points\": [\"a\", \"b:1\"], \"local_data_center\": \"east\", \"user\": \"u\", "
        "\"tls\": false,"
        " \"timeout_ms\": 12000, \"servers\": [\"127.0.0.2\"], \"replication\": {"
        "  \"K\": {\"class\": \"NetworkTopologyStrategy\", \"east\": \"3\"},"
        "  \"L\": null}}",
        0, NULL);
    g_assert_true(json_equal(json_object_get(printed, "cluster"), expected));
    g_assert_true(json_is_null(json_object_get(printed, "partitioner")));
}

static void test_json_of_a_flag_that_is_not_utf8(void)
{
    g_auto(Run) run = check(clustered, "--json", "--cluster=a\xff");
    assert_holds(run.err, "0x61ff is not a contact point");
    g_assert_cmpstr(run.out, ==, "");
}

static const char detailed[] =
    STORAGE("<GCGraceSeconds>5</GCGraceSeconds><Keyspace Name='K'><ColumnFamily Name='Plain'/>"
            "<ColumnFamily Name='F' KeyType='UUID' ValueType='UTF8' DefaultTTLSeconds='60'"
            "              GCGraceSeconds='7'>"
            "<Column Name='é' ValueType='Long' Indexed='true'/><Column HexName='00ff'/>"
            "</ColumnFamily></Keyspace>");

static void test_details(void)
{
    g_auto(Run) run = check(detailed, NULL, NULL);
    assert_holds(run.out, "BytesType\n\nK.F\n"
                          "  Keys are of UUIDType.\n"
                          "  Values are of UTF8Type.\n"
                          "  Column 0x00ff is of UTF8Type.\n"
                          "  Column \"é\" is of LongType, with an index.\n"
                          "  The default TTL is 60 s.\n"
                          "  The grace period is 7 s.\n\nRows");
}

static void test_json_details(void)
{
    g_auto(Run) run = check(detailed, "--json", NULL);
    json_auto_t *printed = json_loads(run.out, 0, NULL);
    json_auto_t *expected = json_loads(
        "{\"partitioner\": \"RandomPartitioner\", \"servable\": true, \"keyspaces\": {\"K\": {"
        " \"Plain\": {\"type\": \"Standard\", \"comparator\": \"BytesType\"},"
        " \"F\": {\"type\": \"Standard\", \"comparator\": \"BytesType\","
        "  \"key_type\": \"UUIDType\","
        "  \"value_type\": \"UTF8Type\","
        "  \"default_ttl_seconds\": 60, \"gc_grace_seconds\": 7,"
        "  \"columns\": ["
        "   {\"hex_name\": \"00ff\", \"value_type\": \"UTF8Type\", \"indexed\": false},"
        "   {\"name\": \"é\", \"value_type\": \"LongType\", \"indexed\": true}]}}}}",
        0, NULL);
    g_assert_true(json_equal(printed, expected));
}

static void test_refusal(void)
{
    g_auto(Run) run =
        check(STORAGE(FAMILY("ColumnType='x'") "\n<CqlPort>y</CqlPort>"), "--json", NULL);
    g_assert_cmpint(run.status, ==, 1);
    g_assert_cmpstr(run.out, ==, "");
    g_assert_true(
        g_pattern_match_simple(SCRATCH_FILE ":1: *\"x\"*\n" SCRATCH_FILE ":2: *\"y\"*\n", run.err));
}

static void test_usage(void)
{
    g_auto(Run) run = check(STORAGE(""), SCRATCH_FILE, "second.xml");
    g_assert_cmpint(run.status, ==, 2);
    assert_holds(run.err, "second.xml");
}

void add_check_tests(void)
{
    g_test_add_func("/config/check/table", test_table);
    g_test_add_func("/config/check/json", test_json);
    g_test_add_func("/config/check/details", test_details);
    g_test_add_func("/config/check/json-details", test_json_details);
    g_test_add_func("/config/check/refusal", test_refusal);
    g_test_add_func("/config/check/usage", test_usage);
    g_test_add_func("/config/check/cluster", test_cluster);
    g_test_add_func("/config/check/cluster-certificates", test_cluster_certificates);
    g_test_add_func("/config/check/cluster-json", test_cluster_json);
    g_test_add_func("/config/check/json-not-utf8", test_json_of_a_flag_that_is_not_utf8);
}
