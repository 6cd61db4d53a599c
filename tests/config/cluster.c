/* <Cluster>, --cluster and <DataCenter>. */
#include <glib/gstdio.h>

#include "fixture.h"
#include "model/replication.h"

#define CLUSTER(xml) "<Cluster>db" xml "</Cluster>"
#define CENTER(name, factor) "<DataCenter Name='" name "' ReplicationFactor='" #factor "'/>"
#define STRATEGY(name) "<ReplicaPlacementStrategy>" name "</ReplicaPlacementStrategy>"

static void assert_list(GStrv list, const char *expected)
{
    g_autofree char *text = g_strjoinv(" ", list);
    g_assert_cmpstr(text, ==, expected);
}

static void assert_unservable(const char *xml, const char *message)
{
    g_autoptr(ClnConfig) config = load(xml);
    assert_holds(config->unservable, message);
    assert_lacks(config->unservable, "hush");
}

static ClnConfig *load_on(const char *xml, const char *flag, GError **error)
{
    write_scratch_file(cln_bytes_of(xml));
    ClnConfig *config = cln_config_load_with_cluster(SCRATCH_FILE, flag, error);
    g_assert_no_errno(g_unlink(SCRATCH_FILE));
    return config;
}

static void test_contact_points(void)
{
    g_autoptr(ClnConfig) config =
        load(STORAGE("<cluster> a:1, b\n<contactpoint> ::1 </contactpoint><ContactPoints>"
                     "<ContactPoint>[::2]:9142,,[::3] b</ContactPoint></ContactPoints></cluster>"));
    assert_list(config->cluster->contact_points, "a:1 b ::1 [::2]:9142 [::3]");
    g_assert_null(config->unservable);
    g_assert_cmpuint(config->warnings->len, ==, 0);

    static const char *const bad[] = {"a:",  "a:0",  "a:65536", "a:b",    ":1",
                                      "1.2", "[::1", "[::1]1",  "cql://a"};
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autofree char *xml = g_strdup_printf(STORAGE("\n<Cluster>%s</Cluster>"), bad[i]);
        g_autofree char *message = g_strdup_printf(":2: Cluster: \"%s\" is not a contact", bad[i]);
        assert_refused(xml, message);
    }
    assert_refused(STORAGE(CLUSTER("") "\n" CLUSTER("")), ":2: there is a Cluster on line 1");
}

static void test_settings(void)
{
    g_assert_true(g_file_set_contents("secret", " hush \r\n", -1, NULL));
    g_autoptr(ClnConfig) config =
        load(STORAGE(CLUSTER("<LocalDataCenter>East</LocalDataCenter><User>u</User>"
                             "<PasswordFile>secret</PasswordFile><TlsCAFile>secret</TlsCAFile>"
                             "<TimeoutInMS>7</TimeoutInMS><Server>127.0.0.2, ::1</Server>")));
    g_assert_no_errno(g_unlink("secret"));
    const ClnClusterConfig *cluster = config->cluster;
    g_assert_null(config->unservable);
    g_assert_cmpstr(cluster->data_center, ==, "East");
    g_assert_cmpstr(cluster->password, ==, " hush ");
    g_assert_true(g_path_is_absolute(cluster->tls_ca_file));
    g_assert_cmpuint(cluster->timeout_ms, ==, 7);
    assert_list(cluster->servers, "127.0.0.2 ::1");
    assert_refused(STORAGE(CLUSTER("<Server>db</Server>")), "cannot advertise \"db\"");
    assert_refused(STORAGE(CLUSTER("<Server>0.0.0.0</Server>")), "cannot advertise");
}

static void test_old_timeout(void)
{
#define OLD "<RpcTimeoutInMillis>5000</RpcTimeoutInMillis>"
    g_autoptr(ClnConfig) old = load(STORAGE(OLD CLUSTER("")));
    g_autoptr(ClnConfig) both = load(STORAGE(OLD CLUSTER("<TimeoutInMS>7</TimeoutInMS>")));
    g_assert_cmpuint(old->cluster->timeout_ms, ==, 5000);
    g_assert_cmpuint(old->warnings->len, ==, 0);
    g_assert_cmpuint(both->cluster->timeout_ms, ==, 7);
}

static void test_flag(void)
{
    g_autoptr(ClnConfig) bare =
        load_on(KEYSPACE("<ReplicationFactor>3</ReplicationFactor>"), "a:1,b", NULL);
    assert_list(bare->cluster->contact_points, "a:1 b");
    g_assert_cmpuint(bare->warnings->len, ==, 0);
    g_assert_true(bare->takes_any_partitioner);

    g_autoptr(ClnConfig) config = load_on(
        STORAGE("<Partitioner>Random</Partitioner>" CLUSTER("<TimeoutInMS>7</TimeoutInMS>")), "c",
        NULL);
    assert_list(config->cluster->contact_points, "c");
    g_assert_cmpuint(config->cluster->timeout_ms, ==, 7);
    g_assert_false(config->takes_any_partitioner);

    /* An empty element does not hide a later one. */
    g_autoptr(ClnConfig) repeated =
        load_on(STORAGE("<Partitioner/><Partitioner>Random</Partitioner>"), "c", NULL);
    g_assert_false(repeated->takes_any_partitioner);

    g_autoptr(GError) error = NULL;
    g_assert_null(load_on(STORAGE(""), "", &error));
    assert_holds(error->message, "--cluster: \"\" holds no address");
}

static void test_unservable(void)
{
    assert_unservable(STORAGE("<Cluster/>"), "names no node");
    assert_unservable(STORAGE("<Clustr>db</Clustr>"), "a request for a cluster");
    assert_unservable(STORAGE("<ContactPoint>db</ContactPoint>"), "a request for a cluster");
    assert_unservable(KEYSPACE(CLUSTER("")), "a request for a cluster");
    assert_unservable(STORAGE(CLUSTER("<User>u</User>")), "add Password");
    assert_unservable(STORAGE(CLUSTER("<Password>hush</Password>")), "add User");
    assert_unservable(STORAGE(CLUSTER("<User>u</User><PasswordFile>none</PasswordFile>")),
                      "none: could not read it");
    assert_unservable(STORAGE(CLUSTER("<User>u</User>\n<PasswordFile>" SCRATCH_FILE
                                      "</PasswordFile><!--hush-->")),
                      "must hold one line");
    assert_unservable(STORAGE(CLUSTER("<TlsKeyFile>k</TlsKeyFile>")), "add TlsCertificateFile");
    assert_unservable(STORAGE(CLUSTER("<TlsKeyFile/><TlsKeyFile>k</TlsKeyFile>")),
                      "add TlsCertificateFile");
    assert_unservable(STORAGE("<TlsKeyFile/><TlsKeyFile>k</TlsKeyFile>"), "add TlsCertificateFile");
    assert_unservable(STORAGE(CLUSTER("<TlsSkipNameCheck>true</TlsSkipNameCheck>")),
                      "add TlsCAFile");
    assert_unservable(STORAGE(CLUSTER("<Ssl>true</Ssl>")), "TLS to the cluster");
    assert_unservable(STORAGE(CLUSTER("") "<Keyspace Name='a b'/>"), "cannot name a keyspace");
}

static void test_secrets(void)
{
    g_autoptr(ClnConfig) config = load(STORAGE(
        CLUSTER("<User>hush</User><Password>hush</Password><Pasword>hush</Pasword>") FAMILY("")));
    assert_lacks(config->text, "hush");
    assert_lacks(config->text, "db");
    assert_lacks(config->warnings->pdata[0], "hush");

    static const char *const bad[] = {
        STORAGE("<Cluster>u:hush@db</Cluster>"),
        STORAGE(CLUSTER("<Password>hush</Password><Password>hush2</Password>")),
        STORAGE(CLUSTER("<Password>hush</Password><PasswordFile>p</PasswordFile>")),
        STORAGE(CLUSTER("<Password>a&hush;</Password>")),
        STORAGE(CLUSTER("<Password>a<hush</Password>")),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(try_load(cln_bytes_of(bad[i]), &error));
        assert_lacks(error->message, "hush");
    }
}

static void test_changes(void)
{
    g_autoptr(ClnConfig) none = load(STORAGE(""));
    g_autoptr(ClnConfig) first = load(STORAGE(CLUSTER("")));
    g_autoptr(ClnConfig) second = load(STORAGE(
        CLUSTER("2<Server>::1</Server>") "<MemoryInMB>99</MemoryInMB><ThriftPort>1</ThriftPort>"));
    g_assert_null(cln_config_changed_settings(first, first));
    g_autofree char *added = cln_config_changed_settings(none, first);
    g_autofree char *changed = cln_config_changed_settings(first, second);
    g_assert_cmpstr(added, ==, "Cluster");
    g_assert_cmpstr(changed, ==, "Cluster's ContactPoint, Cluster's Server, ThriftPort");
    assert_warns(STORAGE(CLUSTER("") "<CommitLogSync>batch</CommitLogSync>"), "cassandra.yaml");
}

static const ClnKeyspace *first_keyspace(const ClnConfig *config)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(config->schema);
    return keyspaces->pdata[0];
}

static void test_data_centers(void)
{
    g_autoptr(ClnConfig) config = load(
        STORAGE(CLUSTER("") KEYSPACE(STRATEGY("RackAwareStrategy") CENTER("a", 3) CENTER("b", 2))));
    const ClnKeyspace *keyspace = first_keyspace(config);
    g_assert_cmpuint(config->warnings->len, ==, 0);
    g_assert_cmpint(keyspace->replication_factor, ==, 5);
    g_assert_cmpstr(g_tree_lookup(keyspace->replication, CLN_STRATEGY_KEY), ==,
                    CLN_LOCATOR_PACKAGE "NetworkTopologyStrategy");
    g_assert_cmpstr(g_tree_lookup(keyspace->replication, "b"), ==, "2");

    assert_warns(KEYSPACE(CENTER("a", 1) CENTER("b", 1)), "one copy");
    assert_refused(KEYSPACE("<DataCenter Name='a'/>"), "needs Name=\"...\" and ReplicationFactor");
    assert_refused(KEYSPACE(CENTER("a", x)), "write a whole number");
    assert_refused(KEYSPACE(CENTER("a", 0)), "no DataCenter has a copy");
    assert_refused(KEYSPACE(CENTER("a", 1) CENTER("a", 1)), "twice");
    assert_refused(KEYSPACE(CENTER("class", 1)), "cannot name a data center");
    assert_refused(KEYSPACE(CENTER("a", 2) "<ReplicationFactor>3</ReplicationFactor>"),
                   "add up to 2");
}

static void test_old_strategies(void)
{
    g_autoptr(ClnConfig) config = load(STORAGE(CLUSTER("") STRATEGY("RackAwareStrategy") KEYSPACE(
        STRATEGY(CLN_LOCATOR_PACKAGE "RackUnawareStrategy"))));
    g_assert_null(first_keyspace(config)->replication);
    assert_refused(STORAGE(CLUSTER("") STRATEGY("RackAwareStrategy") KEYSPACE("")),
                   "add <DataCenter");
    assert_refused(STORAGE(CLUSTER("") KEYSPACE(STRATEGY("DatacenterShardStrategy"))),
                   "cannot place replicas as ReplicaPlacementStrategy \"DatacenterShardStrategy\"");
    assert_refused(STORAGE(CLUSTER("") "<RackAware>true</RackAware>" KEYSPACE("")), "RackAware");
    assert_warns(KEYSPACE(STRATEGY("RackAwareStrategy")), "mean nothing here");
}

void add_cluster_tests(void)
{
    g_test_add_func("/config/cluster/contact-points", test_contact_points);
    g_test_add_func("/config/cluster/settings", test_settings);
    g_test_add_func("/config/cluster/old-timeout", test_old_timeout);
    g_test_add_func("/config/cluster/flag", test_flag);
    g_test_add_func("/config/cluster/unservable", test_unservable);
    g_test_add_func("/config/cluster/secrets", test_secrets);
    g_test_add_func("/config/cluster/changes", test_changes);
    g_test_add_func("/config/cluster/data-centers", test_data_centers);
    g_test_add_func("/config/cluster/old-strategies", test_old_strategies);
}
