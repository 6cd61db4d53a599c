/* The file as XML: encodings, lines, limits and damage. */
#include <glib/gstdio.h>

#include "config/file.h"
#include "fixture.h"

static void test_encodings(void)
{
    static const char *const forms[][2] = {
        {"UTF-8", ""},
        {"UTF-8", "\uFEFF"},
        {"UTF-16LE", "\uFEFF"},
        {"UTF-16BE", "\uFEFF<?xml version='1.0' encoding='UTF-16'?>"},
        {"ISO-8859-1", "<?xml version='1.0' encoding='iso-8859-1'?>"},
        {"CP1252", "<?xml version='1.0' encoding='windows-1252'?>"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *xml =
            g_strconcat(forms[i][1], "\r\n<Keyspace\r\nOdd='1'\r\nName='Café'/>\r\n", NULL);
        gsize len;
        g_autofree char *bytes = g_convert(xml, -1, forms[i][0], "UTF-8", NULL, &len, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(ClnConfig) config = try_load(cln_bytes(bytes, len), &error);
        g_assert_no_error(error);
        g_assert_nonnull(cln_schema_find(config->schema, BYTES("Café"), NULL));
        assert_holds(config->text, "Name=\"Café\"");
        assert_holds(config->warnings->pdata[0], ".xml:3: ");
    }
    assert_refused("\n<Keyspace Name='Caf\xe9'/>", ".xml:2: ");
    assert_refused("<Keyspace Name='Caf\xe9'/>", "save the file as UTF-8");
}

static void test_markup(void)
{
    g_autoptr(ClnConfig) config =
        load("<!DOCTYPE Storage SYSTEM 'absent.dtd'><?editor mode?>"
             "<Storage xmlns='urn:example' xsi:schemaLocation='absent.xsd'>"
             "<ClusterName> a<!-- x -->&amp;<![CDATA[<b>]]>&#33; </ClusterName>"
             "<Keyspace Name='R&amp;D &#38; &lt;'/></Storage>");
    g_assert_cmpstr(config->cluster_name, ==, "a&<b>!");
    g_assert_nonnull(cln_schema_find(config->schema, BYTES("R&D & <"), NULL));
    g_assert_cmpuint(config->warnings->len, ==, 0);
}

static void test_malformed(void)
{
    assert_refused("", ".xml:1: the file is empty");
    assert_refused("cluster_name: x", "inside one <Storage>");
    assert_refused("<Storage>\n<Keyspaces>\n</Storage>", ".xml:3: not well-formed XML");
    assert_refused("<Keyspace Name=“K”/>", "plain quotes");
    assert_refused("<Keyspace Name='R&D'/>", "&amp;");
    assert_refused("\n<?xml version='1.0'?><Storage/>", "remove what comes before");
    assert_refused(KEYSPACE("") "\n" KEYSPACE(""), "inside one <Storage>");
    assert_refused("\n<project/>", ".xml:2: the outermost element is \"project\"");
}

static void test_entities_are_refused(void)
{
    assert_refused("<!DOCTYPE Storage [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]>" STORAGE("&b;"),
                   ".xml:1: declarations in a DOCTYPE");
    g_assert_true(g_file_set_contents("other.dtd", "<!ENTITY name 'K'>", -1, NULL));
    assert_refused("<!DOCTYPE Storage [<!ENTITY x SYSTEM 'other.dtd'>]>" STORAGE("&x;"), "DOCTYPE");
    assert_refused("<!DOCTYPE Keyspace SYSTEM 'other.dtd'><Keyspace Name='a&name;'/>", "'name'");
    g_assert_no_errno(g_unlink("other.dtd"));
}

static void test_lines(void)
{
    const char *tag = "<ColumnFamily\n xmlns:x='urn:x' Comment=\"it's > =\n'\"\n Name='F'\n"
                      " CompareWith='Odd'\n GCGraceSeconds='x'\n/>\n<ColumnFamily\n/>";
    /* Each start puts the tag somewhere else in the parser's buffer. */
    for (guint start = 1; start < 200000; start = start * 2 + 1) {
        g_autofree char *blank = g_strnfill(start - 1, '\n');
        g_autofree char *xml = g_strdup_printf(KEYSPACE("%s%s"), blank, tag);
        g_autofree char *expected = g_strdup_printf(
            "*.xml:%u: *CompareWith*\n*.xml:%u: *GCGraceSeconds*\n*.xml:%u: *no name*", start + 4,
            start + 5, start + 7);
        g_autoptr(GError) error = NULL;
        g_assert_null(try_load(cln_bytes_of(xml), &error));
        if (!g_pattern_match_simple(expected, error->message))
            g_error("expected %s, got %s", expected, error->message);
    }
}

static void test_limits(void)
{
    gsize room = ((gsize)CLN_MAX_CONFIG_FILE_MB << 20) - strlen(STORAGE(""));
    g_autofree char *space = g_strnfill(room, ' ');
    g_autofree char *largest = g_strdup_printf(STORAGE("%s"), space);
    g_autofree char *too_large = g_strconcat(largest, "\n", NULL);
    cln_config_free(load(largest));
    assert_refused(too_large, "larger than the limit of 4 MB");

    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i < 100000; i++)
        g_string_append(deep, "<Storage>");
    assert_refused(deep->str, "depth");
}

static void test_unreadable(void)
{
    static const char *const paths[] = {"absent.xml", "."};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(cln_config_load(paths[i], &error));
        g_assert_true(g_str_has_prefix(error->message, paths[i]));
        assert_holds(error->message, ": could not read it (");
    }
}

static void test_published_text(void)
{
    g_autoptr(ClnConfig) config =
        load("<!-- hush --><?hush hush?><Storage Secret='hush'>hush<Secret>hush</Secret>"
             "<Cluster><Seed>hush</Seed></Cluster><Property name='token' value='hush'/>"
             "<Seeds><Seed key='hush'>127.0.0.1</Seed></Seeds><Keyspaces>" FAMILY(
                 "CompareWith='Long' Comment='&lt;\"&amp;' Token='hush'") "</Keyspaces></Storage>");
    assert_lacks(config->text, "hush");
    assert_holds(config->text, "<Seed>127.0.0.1</Seed>");
    g_autoptr(ClnConfig) again = load(config->text);
    g_assert_cmpstr(family_of(again, "K", "F")->comparator->name, ==, "LongType");
    g_assert_cmpstr(family_of(again, "K", "F")->comment, ==, "<\"&");
}

static void damage(GString *xml)
{
    static const char *const pieces[] = {
        "<",  ">",    "/>",   "'",   "\"",   "&",           "=",        ":",      " xmlns:a='b' ",
        "\n", "\xff", "<!--", "-->", "<a/>", "<Keyspace/>", "<Seeds/>", " a='' ", "<![CDATA[",
    };
    gssize at = random_below(xml->len);
    if (random_below(3))
        g_string_insert(xml, at, pieces[random_below(G_N_ELEMENTS(pieces))]);
    else if (random_below(2))
        xml->str[at] = (char)random_below(256);
    else
        g_string_erase(xml, at, 1 + random_below(MIN(xml->len - at, 40)));
}

/* Either every line of the error has a location, or the text shown to clients loads to the same
 * settings, except for the cluster's, which are secret. */
static void test_random_damage(void)
{
    g_autofree char *shipped = NULL;
    const char *path = g_test_get_filename(G_TEST_DIST, "storage-conf.xml", NULL);
    g_assert_true(g_file_get_contents(path, &shipped, NULL, NULL));
    g_autoptr(GRegex) located =
        g_regex_new("\\A(storage-conf\\.xml:[1-9][0-9]*: [^\\n]+(\\n|\\z))+\\z", 0, 0, NULL);
    for (int round = g_test_thorough() ? 200000 : 2000; round > 0; round--) {
        g_autoptr(GString) xml = g_string_new(shipped);
        for (guint n = 1 + random_below(3); n > 0; n--)
            damage(xml);
        g_autoptr(GError) error = NULL;
        g_autoptr(ClnConfig) config = try_load(cln_bytes(xml->str, xml->len), &error);
        if (config) {
            g_autoptr(ClnConfig) again = load(config->text);
            g_autofree char *changed = cln_config_changed_settings(config, again);
            g_assert_cmpstr(changed, ==, config->cluster ? "Cluster" : NULL);
            g_assert_cmpstr(again->text, ==, config->text);
        } else if (!g_utf8_validate(error->message, -1, NULL) ||
                   !g_regex_match(located, error->message, 0, NULL)) {
            g_error("not an error with a place: %s", error->message);
        }
    }
}

void add_file_tests(void)
{
    g_test_add_func("/config/file/encodings", test_encodings);
    g_test_add_func("/config/file/markup", test_markup);
    g_test_add_func("/config/file/malformed", test_malformed);
    g_test_add_func("/config/file/entities-are-refused", test_entities_are_refused);
    g_test_add_func("/config/file/lines", test_lines);
    g_test_add_func("/config/file/limits", test_limits);
    g_test_add_func("/config/file/unreadable", test_unreadable);
    g_test_add_func("/config/file/published-text", test_published_text);
    g_test_add_func("/config/file/random-damage", test_random_damage);
}
