/* Names that are ignored, unknown or out of place, and those that ask for logins. */
#include "fixture.h"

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

static void test_near_misses_are_errors(void)
{
    static const char *const cases[][2] = {
        {STORAGE("\n<CommitLogSinc>batch</CommitLogSinc>"),
         ":2: unknown element \"CommitLogSinc\" looks like CommitLogSync, which decides where and "
         "how safely data is kept; write CommitLogSync directly inside <Storage>, or remove it"},
        {STORAGE("<commitlog_sync>batch</commitlog_sync>"), "like CommitLogSync,"},
        {STORAGE("<CommitLogSyncMode>batch</CommitLogSyncMode>"), "like CommitLogSync,"},
        {STORAGE("<CommitLogSyncPeriod>1</CommitLogSyncPeriod>"), "like CommitLogSyncPeriodInMS,"},
        {STORAGE("<DataDirectory>d</DataDirectory>"), "like DataFileDirectory,"},
        {STORAGE("<CommitLogMode>batch</CommitLogMode>"), "like CommitLogSync,"},
        {STORAGE("<CommitLogPath>d</CommitLogPath>"), "like CommitLogDirectory,"},
        {STORAGE("<DataFileLocation>d</DataFileLocation>"), "like DataFileDirectory,"},
        {STORAGE("<RowOrder>bytes</RowOrder>"), "like Partitioner,"},
        {FAMILY("ColumnOrder='Long'"), "like CompareWith,"},
        {STORAGE("<RequireLogin>true</RequireLogin>"), "like Authenticator,"},
        {STORAGE("<GCGrace>1</GCGrace>"), "like GCGraceSeconds,"},
        {STORAGE("<Partioner>Random</Partioner>"), "like Partitioner,"},
        {STORAGE("<ThriftAdress>::1</ThriftAdress>"), "like ThriftAddress,"},
        {STORAGE("<PasswdFile>p</PasswdFile>"), "like PasswordFile, which decides who gets in"},
        {STORAGE("<Password>p</Password>"), "like PasswordFile,"},
        {STORAGE("<PasswordMod>md5</PasswordMod>"), "like PasswordMode,"},
        {STORAGE("<AcessFile>a</AcessFile>"), "like AccessFile,"},
        {STORAGE("<Authority>SimpleAuthority</Authority>"), "like AccessFile,"},
        {KEYSPACE("<ReplicationFacter>3</ReplicationFacter>"), "like ReplicationFactor,"},
        {FAMILY("DefaultTTL='60'"), "like DefaultTTLSeconds, which decides when data"},
        {FAMILY("ttl='60'"), "like DefaultTTLSeconds,"},
        {FAMILY("default_time_to_live='60'"), "like DefaultTTLSeconds,"},
        {FAMILY("gc_grace_seconds='60'"), "like GCGraceSeconds,"},
        {FAMILY("CompareWit='Long'"), "write CompareWith among the attributes of <ColumnFamily>"},
        {FAMILY("COMPAREWTIH='Long'"), "like CompareWith,"},
        {FAMILY("Comparator='Long'"), "like CompareWith,"},
        {FAMILY("subcomparator_type='Long'"), "like CompareSubcolumnsWith,"},
        {FAMILY("CompareSubcolumnWith='Long'"), "like CompareSubcolumnsWith,"},
        {FAMILY("Type='Super'"), "like ColumnType,"},
        {FAMILY("ValuType='CounterColumn'"), "like ValueType,"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void test_wrong_places_are_errors(void)
{
    static const char *const cases[][2] = {
        {COLUMNS("", "<CompareWith>Long</CompareWith>"), "among the attributes of <ColumnFamily>"},
        {COLUMNS("", "<Column Name='c' DefaultTTLSeconds='1'/>"), "attributes of <ColumnFamily>"},
        {COLUMNS("", "CompareWith='Long'"), "in <ColumnFamily> would be ignored"},
        {KEYSPACE("<Partitioner>Random</Partitioner>"), "directly inside <Storage>"},
        {KEYSPACE("<GCGraceSeconds>1</GCGraceSeconds>"), "GCGraceSeconds would be ignored here"},
        {"<Keyspace Name='K' ReplicationFactor='3'/>", "put it directly inside <Keyspace>"},
        {"<Storage commitlogsync='batch'/>", "CommitLogSync would be ignored here"},
        {STORAGE("<CommitLogSync value='batch'/>"), "<CommitLogSync>VALUE</CommitLogSync>"},
        {STORAGE("<Authenticator class='com.example.Ldap'/>"), "Authenticator decides who gets in"},
        {STORAGE("<Authenticator><Class>com.example.Ldap</Class></Authenticator>"),
         "\"Class\" would be ignored"},
        {STORAGE("<Seeds><CommitLogSync>batch</CommitLogSync></Seeds>"), "would be ignored here"},
        {STORAGE("<Tuning><A><CommitLogSync>batch</CommitLogSync></A></Tuning>"),
         "would be ignored with the \"Tuning\" around it"},
        {STORAGE("<DataFileDirectories>/srv</DataFileDirectories>"), "would be ignored"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void test_other_unknown_names_are_warnings(void)
{
    static const char *const files[] = {
        STORAGE("<TorrentListenAddress>h</TorrentListenAddress>"),
        STORAGE("<CompactionThrottle>1</CompactionThrottle>"),
        STORAGE("<Version>1</Version>"),
        STORAGE("<RowCacheTTL>1</RowCacheTTL>"),
        STORAGE("<HintedHandoffTTL>1</HintedHandoffTTL>"),
        STORAGE("<AccessLog>a</AccessLog>"),
        STORAGE("<AsyncWorkers>1</AsyncWorkers>"),
        STORAGE("<CommitLogSyncBatchWindow>1</CommitLogSyncBatchWindow>"),
        STORAGE("<ComparatorDir>c</ComparatorDir>"),
        STORAGE("<Authority>org.apache.cassandra.auth.AllowAllAuthority</Authority>"),
        COLUMNS("", "<RowProcessor type='x' value='y'/>"),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        assert_warns(files[i], " is ignored; the nearest known name is ");
}

static void test_misplaced(void)
{
    assert_warns("<Keyspaces><ColumnFamily Name='F'/></Keyspaces>", "directly inside <Keyspace>");
    assert_warns(KEYSPACE("<Keyspace Name='L'/>"), "directly inside <Keyspaces>");
    assert_warns(KEYSPACE("<Keyspaces/>"), "directly inside <Storage>");
    assert_warns("<Storage ThriftPort='1'/>", "ThriftPort is ignored here");
    assert_warns(KEYSPACE("ColumnFamily Name='F'/>"), "the text \"ColumnFamily Name='F'/>\"");
}

static void test_diagnostics_are_bounded(void)
{
    g_autoptr(GString) xml = g_string_new("<Storage>");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(xml, "<Odd%d/>", i);
    g_autoptr(ClnConfig) config = load(g_string_append(xml, "<Auth/></Storage>")->str);
    g_assert_cmpuint(config->warnings->len, ==, 101);
    assert_holds(config->warnings->pdata[100], "and 4900 more");
    g_assert_nonnull(config->unservable);
    g_string_replace(xml, "<Auth/>", "<CommitLogSinc/>", 1);
    assert_refused(xml->str, "looks like CommitLogSync");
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
    g_test_add_func("/config/names/near-misses", test_near_misses_are_errors);
    g_test_add_func("/config/names/wrong-places", test_wrong_places_are_errors);
    g_test_add_func("/config/names/other-unknown-names", test_other_unknown_names_are_warnings);
    g_test_add_func("/config/names/misplaced", test_misplaced);
    g_test_add_func("/config/names/diagnostics-are-bounded", test_diagnostics_are_bounded);
    g_test_add_func("/config/safeguards/open-by-request", test_open_by_request);
    g_test_add_func("/config/safeguards/unservable", test_unservable);
    g_test_add_func("/config/safeguards/misplaced-authenticator", test_misplaced_authenticator);
}
