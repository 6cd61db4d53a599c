/* Keyspaces and column families. */
#include "fixture.h"

static void assert_types(const ClnFamily *family, const char *comparator, const char *subcomparator)
{
    g_assert_cmpstr(family->comparator->name, ==, comparator);
    g_assert_cmpstr(family->subcomparator ? family->subcomparator->name : NULL, ==, subcomparator);
}

static void test_shipped_file(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClnConfig) config =
        cln_config_load(g_test_get_filename(G_TEST_DIST, "storage-conf.xml", NULL), &error);
    g_assert_no_error(error);
    g_assert_cmpuint(config->warnings->len, ==, 0);
    g_assert_null(config->unservable);
    g_assert_cmpstr(config->listen_address, ==, "127.0.0.1");
    assert_types(family_of(config, "BloggyAppy", "Authors"), "BytesType", NULL);
    assert_types(family_of(config, "BloggyAppy", "BlogEntries"), "BytesType", NULL);
    assert_types(family_of(config, "BloggyAppy", "TaggedPosts"), "TimeUUIDType", NULL);
    assert_types(family_of(config, "BloggyAppy", "Comments"), "TimeUUIDType", "BytesType");
}

static void test_whole_files(void)
{
    static const char *const files[] = {
        FAMILY(""),
        "<Keyspaces>" FAMILY("") "</Keyspaces>",
        STORAGE(FAMILY("")),
        STORAGE("<Keyspaces/><Keyspaces>" FAMILY("") "</Keyspaces>"),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(ClnConfig) config = load(files[i]);
        assert_types(family_of(config, "K", "F"), "BytesType", NULL);
        g_assert_cmpint(family_of(config, "K", "F")->gc_grace, ==, CLN_DEFAULT_GC_GRACE);
        g_assert_true(config->schema->partitioner == cln_partitioner_default());
        g_assert_cmpuint(config->warnings->len, ==, 0);
    }
    g_autoptr(ClnConfig) empty = load("<Keyspaces/>");
    g_assert_null(empty->schema->keyspaces);
}

static void test_case_and_space(void)
{
    g_autoptr(ClnConfig) config =
        load("<KEYSPACE name=' K '>"
             "<columnfamily comparesubcolumnswith=' utf8 ' NAME='F' columntype=' SUPER'"
             "              COMPAREWITH='\n org.apache.cassandra.db.marshal.longtype'/>"
             "<ColumnFamily Name='f' ColumnType='Super'/></KEYSPACE>");
    assert_types(family_of(config, "K", "F"), "LongType", "UTF8Type");
    assert_types(family_of(config, "K", "f"), "BytesType", "BytesType");
    g_assert_cmpuint(config->warnings->len, ==, 0);
}

static void test_inheritance(void)
{
    const char *xml = STORAGE(
        "<Keyspace Name='A'><ColumnFamily Name='F'/><ColumnFamily Name='G' GCGraceSeconds='0'/>"
        "</Keyspace><Keyspace Name='B'><ReplicationFactor>1</ReplicationFactor></Keyspace>"
        "<GCGraceSeconds>7</GCGraceSeconds>\n<ReplicationFactor>3</ReplicationFactor>"
        "<Partitioner>OrderPreserving</Partitioner>");
    g_autoptr(ClnConfig) config = load(xml);
    g_assert_cmpint(family_of(config, "A", "F")->gc_grace, ==, 7);
    g_assert_cmpint(family_of(config, "A", "G")->gc_grace, ==, 0);
    g_assert_cmpint(cln_schema_find(config->schema, BYTES("A"), NULL)->replication_factor, ==, 3);
    g_assert_cmpint(cln_schema_find(config->schema, BYTES("B"), NULL)->replication_factor, ==, 1);
    g_assert_cmpstr(config->schema->partitioner->name, ==, "OrderPreservingPartitioner");
    assert_warns(xml, ":2: ReplicationFactor is 3, but this server keeps one copy");
    assert_warns(KEYSPACE("<ReplicationFactor>2</ReplicationFactor>"), "one copy");
}

static void test_refusals(void)
{
    assert_refused("<Keyspace/>", "this Keyspace has no name");
    assert_refused("<Keyspace Name=' '/>", "cannot name a keyspace");
    assert_refused(STORAGE(KEYSPACE("") "\n" KEYSPACE("")),
                   ":2: there is already a keyspace \"K\"");
    assert_refused(KEYSPACE("<ColumnFamily Name='F'/>\n<ColumnFamily Name='F'/>"),
                   ":2: keyspace \"K\": there is already a column family \"F\"");
    assert_refused(FAMILY("name='G'"), "Name is \"G\" here and \"F\" on line 1");
    assert_refused(FAMILY("CompareWith='Long' comparewith='UTF8'"), "remove one of them");
    assert_refused(FAMILY("CompareWith='Lung'"),
                   "column family \"F\": CompareWith: there is no comparator \"Lung\"; use one of");
    assert_refused(FAMILY("CompareWith=''"), "there is no comparator");
    assert_refused(FAMILY("ColumnType='Supper'"), "\"Supper\"; write Standard or Super");
    assert_refused(FAMILY("CompareSubcolumnsWith='Long'"), "add ColumnType=\"Super\"");
    assert_refused(FAMILY("ColumnSort='Time'"), "Cassandra 0.3");
    assert_refused(STORAGE("<Tables><Table Name='T'/></Tables>"), "write Keyspaces");
}

static void test_plugins(void)
{
    const char *built = g_test_get_filename(G_TEST_BUILT, "comparators", NULL);
    g_autofree char *path = g_build_filename(built, "CaseInsensitiveType.so", NULL);
    const char *const spellings[] = {"CaseInsensitive", "com.example.CaseInsensitiveType",
                                     "CaseInsensitiveType.so", path};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *xml = g_markup_printf_escaped(
            STORAGE(FAMILY("CompareWith='%s'") "<ComparatorDirectory>%s</ComparatorDirectory>"),
            spellings[i], built);
        g_autoptr(ClnConfig) config = load(xml);
        assert_types(family_of(config, "K", "F"), "CaseInsensitiveType", NULL);
    }
    assert_refused(FAMILY("CompareWith='lib/Absent.so'"), "no plug-in file \"lib/Absent.so\"");
    assert_refused(FAMILY("CompareWith='./" SCRATCH_FILE "'"), "could not load a comparator");
}

void add_schema_tests(void)
{
    g_test_add_func("/config/schema/shipped-file", test_shipped_file);
    g_test_add_func("/config/schema/whole-files", test_whole_files);
    g_test_add_func("/config/schema/case-and-space", test_case_and_space);
    g_test_add_func("/config/schema/inheritance", test_inheritance);
    g_test_add_func("/config/schema/refusals", test_refusals);
    g_test_add_func("/config/schema/plugins", test_plugins);
}
