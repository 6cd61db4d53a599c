/* Names that are ignored, unknown or out of place, and those that ask for logins. */
#include "config-fixture.h"

#define SIMPLE "org.apache.cassandra.auth.SimpleAuthenticator"

static void test_one_summary(void)
{
    assert_warns(
        STORAGE("<Seeds><Seed>a</Seed><Seed>b</Seed></Seeds><storageport>x</storageport>"
                "<CalloutLocation>/srv/authenticator</CalloutLocation>" FAMILY("KeysCached='1'")),
        SCRATCH_FILE ": ignored, because they mean nothing here: Seeds, Seed, "
                     "StoragePort, CalloutLocation, KeysCached");
}

static void test_nearest_name(void)
{
    assert_warns(STORAGE("\n<ThriftProt>1</ThriftProt>"),
                 ":2: unknown element \"ThriftProt\" is ignored; the nearest known name is "
                 "ThriftPort");
    assert_warns(STORAGE("<Keyspacess>" FAMILY("") "</Keyspacess>"), "name is Keyspaces");
    assert_warns(FAMILY("RowCached='1'"), "name is RowsCached");
}

static void test_slips_that_shape_data(void)
{
    assert_warns(FAMILY("CompareWtih='Long'"), "is CompareWith. Correct this before storing data");
    assert_warns(FAMILY("Type='Super'"), "is ColumnType. Correct this");
    assert_warns(STORAGE("<Partioner>Random</Partioner>"), "is Partitioner. Correct this");
    assert_warns(KEYSPACE("<ColumnFamily Name='F'><CompareWith>Long</CompareWith></ColumnFamily>"),
                 "belongs among the attributes of <ColumnFamily>. Correct this");
    assert_warns(KEYSPACE("<Partitioner>Random</Partitioner>"), "inside <Storage>. Correct this");
}

static void test_misplaced(void)
{
    assert_warns("<Keyspaces><ColumnFamily Name='F'/></Keyspaces>", "directly inside <Keyspace>");
    assert_warns(KEYSPACE("<Keyspace Name='L'/>"), "directly inside <Keyspaces>");
    assert_warns(KEYSPACE("<Keyspaces/>"), "directly inside <Storage>");
    assert_warns("<Storage ThriftPort='1'/>", "ThriftPort is ignored here");
    assert_warns(KEYSPACE("ColumnFamily Name='F'/>"), "the text \"ColumnFamily Name='F'/>\"");
}

static void test_notes_are_bounded(void)
{
    g_autoptr(GString) xml = g_string_new("<Storage>");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(xml, "<Odd%d/>", i);
    g_autoptr(ClnConfig) config = load(g_string_append(xml, "<Auth/></Storage>")->str);
    g_assert_cmpuint(config->warnings->len, ==, 101);
    assert_holds(config->warnings->pdata[100], "and 4900 more");
    g_assert_nonnull(config->unservable);
}

static void test_open_by_request(void)
{
    g_autoptr(ClnConfig) config = load(
        STORAGE("<Authenticator>org.apache.cassandra.auth.AllowAllAuthenticator</Authenticator>"
                "<authenticator> allowallauthenticator </authenticator><Authenticator/>"
                "<ClusterName>Authenticator</ClusterName>"
                "<Keyspace Name='Authenticator'/>"));
    g_assert_null(config->unservable);
    g_assert_cmpuint(config->warnings->len, ==, 0);
}

static void test_unservable(void)
{
    static const char *const requests[] = {
        "<Authenticator>" SIMPLE "</Authenticator>",
        "<AUTHENTICATOR>simple</AUTHENTICATOR>",
        "<Authenticator>com.example.AllowAllAuthenticator</Authenticator>",
        "<Authenticator>AllowAll</Authenticator><Authenticator>Simple</Authenticator>",
        "<Authenticator>Simple</Authenticator><Authenticator>AllowAll</Authenticator>",
        "<Authenticator class='com.example.Ldap'/>",
        "<Authenticator><Class>com.example.Ldap</Class></Authenticator>",
        "<Autenticater>com.example.Ldap</Autenticater>",
        "<AuthenticationProvider>com.example.Ldap</AuthenticationProvider>",
        "<Security><Login class='" SIMPLE "'/></Security>",
        "<Keyspaces>" SIMPLE "</Keyspaces>",
        FAMILY("Authentcator='Simple'"),
        "<Cluster><Host>127.0.0.1</Host></Cluster>",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(requests); i++) {
        g_autofree char *xml = g_strdup_printf(STORAGE("\n%s"), requests[i]);
        g_autoptr(ClnConfig) config = load(xml);
        if (!config->unservable)
            g_error("would be served: %s", xml);
        g_assert_true(g_str_has_prefix(config->unservable, SCRATCH_FILE ":2: "));
    }
}

static void test_misplaced_authenticator(void)
{
    static const char *const files[] = {
        KEYSPACE("<Authenticator>" SIMPLE "</Authenticator>"),
        "<Keyspaces><authenticator>AllowAll</authenticator></Keyspaces>",
        "<Storage Authenticator='" SIMPLE "'/>",
        FAMILY("authenticator='Simple'"),
        STORAGE("<Seeds><Authenticator>Simple</Authenticator></Seeds>"),
        STORAGE("<Odd><Odder><Authenticator>Simple</Authenticator></Odder></Odd>"),
        STORAGE("<Storage><Authenticator>Simple</Authenticator></Storage>"),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        assert_refused(files[i], "protect nothing here; make it an element directly inside");
}

void add_name_tests(void)
{
    g_test_add_func("/config/names/one-summary", test_one_summary);
    g_test_add_func("/config/names/nearest", test_nearest_name);
    g_test_add_func("/config/names/slips-that-shape-data", test_slips_that_shape_data);
    g_test_add_func("/config/names/misplaced", test_misplaced);
    g_test_add_func("/config/names/notes-are-bounded", test_notes_are_bounded);
    g_test_add_func("/config/access/open-by-request", test_open_by_request);
    g_test_add_func("/config/access/unservable", test_unservable);
    g_test_add_func("/config/access/misplaced-authenticator", test_misplaced_authenticator);
}
