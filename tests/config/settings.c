/* The server's settings, their flags, and their documentation. */
#include <glib/gstdio.h>

#include "config/config-private.h"
#include "fixture.h"

static void assert_in_scratch_dir(const char *path, const char *name)
{
    g_autofree char *expected = g_build_filename(scratch_dir, name, NULL);
    g_assert_cmpstr(path, ==, expected);
}

static void test_defaults(void)
{
    g_autoptr(ClnConfig) config = load(STORAGE("<ThriftAddress/><ThriftPort> </ThriftPort>"));
    assert_in_scratch_dir(config->data_dir, "data");
    g_assert_null(config->log_dir);
    g_assert_cmpstr(config->listen_address, ==, "127.0.0.1");
    g_assert_null(config->advertised_address);
    g_assert_cmpint(config->thrift_port, ==, 9160);
    g_assert_cmpint(config->thrift19_port, ==, CLN_PORT_OFF);
    g_assert_cmpint(config->cql_port, ==, CLN_PORT_OFF);
    g_assert_cmpint(config->metrics_port, ==, CLN_PORT_OFF);
    g_assert_cmpint(config->commit_log_sync, ==, CLN_COMMIT_LOG_PERIODIC);
    g_assert_null(config->unservable);
    g_assert_cmpuint(config->warnings->len, ==, 0);
}

static void test_every_setting(void)
{
    g_autoptr(ClnConfig) config = load(STORAGE(
        "<clustername>\n  Two Words\u00a0</clustername>"
        "<DataFileDirectories><DataFileDirectory>a/../b/</DataFileDirectory></DataFileDirectories>"
        "<CommitLogDirectory>/srv/log</CommitLogDirectory><CommitLogSync>Batch</CommitLogSync>"
        "<CommitLogSyncPeriodInMS>5</CommitLogSyncPeriodInMS><ThriftAddress>::</ThriftAddress>"
        "<AdvertisedAddress>::1</AdvertisedAddress><THRIFTPORT> OFF </THRIFTPORT>"
        "<Thrift19Port>65535</Thrift19Port><CqlPort>0</CqlPort><MetricsPort>0</MetricsPort>"
        "<MaxMessageSizeInMB>2047</MaxMessageSizeInMB><MaxReplySizeInMB>1</MaxReplySizeInMB>"
        "<MemoryInMB>64</MemoryInMB><ComparatorDirectory>one</ComparatorDirectory>"
        "<ComparatorDirectory>two</ComparatorDirectory><EventLoops>7</EventLoops>"));
    g_assert_cmpstr(config->cluster_name, ==, "Two Words");
    assert_in_scratch_dir(config->data_dir, "b");
    g_assert_cmpstr(config->log_dir, ==, "/srv/log");
    g_assert_cmpint(config->commit_log_sync, ==, CLN_COMMIT_LOG_BATCH);
    g_assert_cmpuint(config->sync_period_ms, ==, 5);
    g_assert_cmpstr(config->listen_address, ==, "::");
    g_assert_cmpstr(config->advertised_address, ==, "::1");
    g_assert_cmpint(config->thrift_port, ==, CLN_PORT_OFF);
    g_assert_cmpint(config->thrift19_port, ==, 65535);
    g_assert_cmpint(config->cql_port, ==, CLN_PORT_ANY);
    g_assert_cmpint(config->metrics_port, ==, CLN_PORT_ANY);
    g_assert_cmpuint(config->max_message_mb, ==, 2047);
    g_assert_cmpuint(config->max_reply_mb, ==, 1);
    g_assert_cmpuint(config->memory_mb, ==, 64);
    g_assert_cmpuint(config->event_loops, ==, 7);
    g_assert_cmpuint(g_strv_length(config->plugin_dirs), ==, 5);
    assert_in_scratch_dir(config->plugin_dirs[0], "one");
    assert_in_scratch_dir(config->plugin_dirs[1], "two");
    assert_in_scratch_dir(config->plugin_dirs[2], "comparators");
    g_assert_cmpuint(config->warnings->len, ==, 0);
}

static void test_old_sync_values(void)
{
    g_autoptr(ClnConfig) batch = load(STORAGE("<CommitLogSync>true</CommitLogSync>"));
    g_autoptr(ClnConfig) periodic = load(STORAGE("<CommitLogSync>false</CommitLogSync>"));
    g_assert_cmpint(batch->commit_log_sync, ==, CLN_COMMIT_LOG_BATCH);
    g_assert_cmpint(periodic->commit_log_sync, ==, CLN_COMMIT_LOG_PERIODIC);
}

static void test_bad_values(void)
{
    static const char *const cases[][3] = {
        {"ThriftPort", "65536", "from 1 to 65535"},
        {"ThriftPort", "-1", "or off"},
        {"CqlPort", "${port}", "is not a port"},
        {"CommitLogSync", "always", "periodic or batch"},
        {"CommitLogSyncPeriodInMS", "0", "from 1 to"},
        {"CommitLogSyncPeriodInMS", "10,000", "whole number"},
        {"MaxMessageSizeInMB", "2048", "from 1 to 2047"},
        {"MaxReplySizeInMB", "99999999999999999999", "from 1 to 2047"},
        {"EventLoops", "0", "from 1 to 1024"},
        {"MemoryInMB", "63", "from 64 to"},
        {"ThriftAddress", "localhost:9160", "without a port"},
        {"ThriftAddress", "127.0.1", "not an address"},
        {"AdvertisedAddress", "localhost", "numeric IP address"},
        {"AdvertisedAddress", "0.0.0.0", "numeric IP address"},
        {"AdvertisedAddress", "::", "numeric IP address"},
        {"GCGraceSeconds", "-1", "from 0 to"},
        {"ReplicationFactor", "0", "from 1 to"},
        {"Partitioner", "Odd", "use one of RandomPartitioner"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *name = cases[i][0], *value = cases[i][1];
        g_autofree char *xml = g_strdup_printf(STORAGE("\n<%s>%s</%s>"), name, value, name);
        g_autofree char *place = g_strdup_printf(SCRATCH_FILE ":2: %s: ", name);
        assert_refused(xml, place);
        assert_refused(xml, CLN_QUOTE_TEXT(value));
        assert_refused(xml, cases[i][2]);
    }
}

static void test_conflicts(void)
{
    assert_refused(STORAGE("\n<CqlPort>9160</CqlPort>"),
                   ":2: ThriftPort and CqlPort are both 9160");
    assert_refused(STORAGE("<CqlPort>7</CqlPort><MetricsPort>7</MetricsPort>"), "are both 7");
    assert_refused(STORAGE("<CqlPort>1</CqlPort>\n<cqlport>2</cqlport>"),
                   ":2: CqlPort is \"2\" here and \"1\" on line 1");
    cln_config_free(load(STORAGE("<CqlPort>1</CqlPort><CqlPort>1</CqlPort>")));
}

static void test_directories(void)
{
    const char *two = STORAGE("<DataFileDirectories><DataFileDirectory>a</DataFileDirectory>\n"
                              "<DataFileDirectory>b</DataFileDirectory></DataFileDirectories>");
    g_autoptr(ClnConfig) config = load(two);
    assert_in_scratch_dir(config->data_dir, "a");
    assert_warns(two, ":2: DataFileDirectory \"b\" is ignored");
    assert_warns(STORAGE("<CommitLogDirectory>~/log</CommitLogDirectory>"), "taken literally");
    assert_refused(STORAGE("<DataFileDirectories>a</DataFileDirectories>"), "the text \"a\"");
}

static void test_overrides(void)
{
    g_assert_no_errno(g_mkdir("etc", 0700));
    g_assert_true(g_file_set_contents(
        "etc/a.xml", STORAGE("<CommitLogDirectory>log</CommitLogDirectory>"), -1, NULL));
    g_autoptr(ClnConfig) before = cln_config_load("etc/a.xml", NULL);
    g_autoptr(ClnConfig) config = cln_config_load("etc/a.xml", NULL);
    g_assert_no_errno(g_unlink("etc/a.xml"));
    g_assert_no_errno(g_rmdir("etc"));
    assert_in_scratch_dir(config->log_dir, "etc/log");

    g_autoptr(GError) error = NULL;
    g_assert_false(cln_config_override(config, "ThriftPort", "x", &error));
    g_assert_true(g_str_has_prefix(error->message, "\"x\" is not a port"));
    g_assert_false(cln_config_override(config, "DataFileDirectory", "", NULL));
    g_assert_false(cln_config_override(config, "Authenticator", "AllowAll", NULL));
    g_assert_null(cln_config_changed_settings(before, config));

    g_assert_true(cln_config_override(config, "ThriftPort", "off", NULL));
    g_assert_true(cln_config_override(config, "DataFileDirectory", "here", NULL));
    g_assert_cmpint(config->thrift_port, ==, CLN_PORT_OFF);
    assert_in_scratch_dir(config->data_dir, "here");
    g_assert_null(config->log_dir);
    g_autofree char *changed = cln_config_changed_settings(before, config);
    g_assert_cmpstr(changed, ==, "DataFileDirectory, CommitLogDirectory, ThriftPort");
}

static void test_schema_is_not_a_changed_setting(void)
{
    g_autoptr(ClnConfig) before = load(STORAGE(""));
    g_autoptr(ClnConfig) after = load(STORAGE("<GCGraceSeconds>1</GCGraceSeconds>" FAMILY("")));
    g_assert_null(cln_config_changed_settings(before, after));
}

static char *as_markdown(const ClnSettingTable *table)
{
    GString *out = g_string_new("|---|---|---|\n");
    for (const ClnSetting *row = table->rows; row->name; row++) {
        g_string_append_printf(out, row->is_attribute ? "| `%s=` |" : "| `<%s>` |", row->name);
        if (row->default_value)
            g_string_append_printf(out, " `%s`", row->default_value);
        g_string_append_printf(out, " | %s", row->doc);
        if (row->wrapper)
            g_string_append_printf(out, " Usually inside `<%s>`.", row->wrapper);
        if (row->min > 1)
            g_string_append_printf(out, " At least %u.", row->min);
        if (row->max && row->max < G_MAXINT32)
            g_string_append_printf(out, " At most %u.", row->max);
        g_string_append(out, " |\n");
    }
    return g_string_free(g_string_append_c(out, '\n'), FALSE);
}

static void test_documented(void)
{
    g_autofree char *page = NULL;
    const char *path = g_test_get_filename(G_TEST_DIST, "docs", "configuration.md", NULL);
    g_assert_true(g_file_get_contents(path, &page, NULL, NULL));
    for (const ClnSettingTable *const *table = cln_setting_tables; *table; table++) {
        g_autofree char *expected = as_markdown(*table);
        if (!strstr(page, expected)) {
            g_printerr("%s should hold this table:\n%s", path, expected);
            g_test_fail();
        }
    }
}

void add_settings_tests(void)
{
    g_test_add_func("/config/settings/defaults", test_defaults);
    g_test_add_func("/config/settings/every-setting", test_every_setting);
    g_test_add_func("/config/settings/old-sync-values", test_old_sync_values);
    g_test_add_func("/config/settings/bad-values", test_bad_values);
    g_test_add_func("/config/settings/conflicts", test_conflicts);
    g_test_add_func("/config/settings/directories", test_directories);
    g_test_add_func("/config/settings/overrides", test_overrides);
    g_test_add_func("/config/settings/schema-is-no-setting", test_schema_is_not_a_changed_setting);
    g_test_add_func("/config/settings/documented", test_documented);
}
