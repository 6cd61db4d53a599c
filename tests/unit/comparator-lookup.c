/* Finding a comparator by what a user wrote, and loading plug-ins. */
#include "checks.h"
#include "model/type.h"

#define MARSHAL "org.apache.cassandra.db.marshal."

static const ClnType *try_find(const char *text, GError **error)
{
    const char *const directories[] = {
        g_test_get_filename(G_TEST_BUILT, "no-such-directory", NULL),
        g_test_get_filename(G_TEST_BUILT, "comparators", NULL),
        g_test_get_filename(G_TEST_BUILT, "tests", "plugins", NULL),
        NULL,
    };
    return cln_type_find(text, directories, error);
}

static const ClnType *find(const char *text)
{
    g_autoptr(GError) error = NULL;
    const ClnType *type = try_find(text, &error);
    g_assert_no_error(error);
    return type;
}

static void assert_refused(const char *text, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(try_find(text, &error));
    assert_holds(error->message, cause);
}

static void test_builtin_spellings(void)
{
    static const char *const stems[] = {"Bytes", "Ascii",    "UTF8",
                                        "Long",  "TimeUUID", "LexicalUUID"};
    for (gsize i = 0; i < G_N_ELEMENTS(stems); i++) {
        g_autofree char *class_name = g_strconcat(MARSHAL, stems[i], "Type", NULL);
        const ClnType *type = find(class_name);
        g_assert_cmpstr(type->class_name, ==, class_name);
        g_assert_cmpstr(type->name, ==, class_name + strlen(MARSHAL));
        for (guint form = 0; form < 4; form++) {
            g_autofree char *text =
                g_strconcat(form & 1 ? MARSHAL : "", stems[i], form & 2 ? "Type" : "", NULL);
            g_autofree char *upper = g_ascii_strup(text, -1);
            g_autofree char *lower = g_ascii_strdown(text, -1);
            g_assert_true(find(text) == type && find(upper) == type && find(lower) == type);
        }
    }
    g_assert_true(find("Lexical") == find("LexicalUUIDType"));
    g_assert_true(find("lexicaltype") == find("LexicalUUIDType"));
}

static void test_unknown_names(void)
{
    assert_refused("LongTyp", "no comparator \"LongTyp\"; use one of BytesType, ");
    assert_refused("Type", "no comparator");
    assert_refused("", "no comparator");
    assert_refused("com.example.Missing", "\"Missing.so\"");
    assert_refused("com.example.LongType", "no comparator");
    /* Clients can send a name, so a name is never a path. */
    assert_refused("plugins/WideType", "no comparator");
}

static void test_plugin_spellings(void)
{
    const ClnType *type = find("CaseInsensitiveType");
    g_assert_true(find("caseinsensitive") == type);
    const ClnType *java = find("com.example.CaseInsensitiveType");
    g_assert_true(cln_type_equal(java, type));
    g_assert_cmpstr(java->class_name, ==, "com.example.CaseInsensitiveType");
    g_assert_false(cln_type_equal(type, find("UTF8Type")));
}

static void test_example(void)
{
    const ClnType *type = find("CaseInsensitiveType");
    g_assert_cmpint(cln_type_compare(type, BYTES("apple"), BYTES("Banana")), <, 0);
    g_assert_cmpint(cln_type_compare(type, BYTES("APPLES"), BYTES("apple")), >, 0);
    g_assert_cmpint(cln_type_compare(type, BYTES("Straße"), BYTES("STRASSE")), ==, 0);
    g_assert_cmpint(cln_type_compare(type, BYTES("ΟΔΟΣ"), BYTES("οδος")), ==, 0);
    g_assert_null(cln_type_check(type, BYTES("Straße")));
    assert_holds(cln_type_check(type, BYTES("\xff")), "not UTF-8");
    assert_holds(cln_type_check(type, BYTES("\U000EFFF0")), "not assigned");
    g_auto(ClnBuffer) name = {0};
    g_assert_false(cln_type_restore(type, BYTES("apple"), &name));
}

static void test_shorter_struct(void)
{
    const ClnType *type = find("OldType");
    g_assert_null(type->comparator->validate);
    g_assert_null(type->comparator->restore);
    g_assert_cmpint(cln_type_compare(type, BYTES("za"), BYTES("ab")), <, 0);
}

static void test_key_longer_than_name(void)
{
    g_auto(ClnBuffer) key = {0};
    g_autofree char *as = g_strnfill(1000, 'a');
    g_autofree char *bs = g_strnfill(1000, 'b');
    g_autofree char *expected = g_strconcat("before", as, bs, NULL);
    cln_buffer_append(&key, BYTES("before"));
    cln_type_append_key(find("Wide"), BYTES("ab"), &key);
    assert_bytes(cln_buffer_bytes(&key), cln_bytes_of(expected));
}

static void test_faulty_entries(void)
{
    static const char *const faults[][2] = {
        {"null", "returned NULL"},       {"abi", "built for comparator ABI 2, not 1"},
        {"size", "must set size"},       {"no-name", "must set size, name"},
        {"no-key", "and sort_key"},      {"odd-name", "must be letters"},
        {"taken-name", "is a built-in"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_setenv("PLUGIN_FAULT", faults[i][0], TRUE);
        assert_refused("Faulty", faults[i][1]);
        assert_refused("Faulty", "FaultyType.so");
    }
}

static void test_not_a_plugin(void)
{
    assert_refused("NoEntry", "does not export cln_comparator_entry");
    g_autoptr(GError) error = NULL;
    g_assert_null(
        cln_type_load(g_test_get_filename(G_TEST_DIST, "storage-conf.xml", NULL), &error));
    assert_holds(error->message, "storage-conf.xml");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lookup/builtin-spellings", test_builtin_spellings);
    g_test_add_func("/lookup/plugin-spellings", test_plugin_spellings);
    g_test_add_func("/lookup/unknown-names", test_unknown_names);
    g_test_add_func("/plugin/example", test_example);
    g_test_add_func("/plugin/shorter-struct", test_shorter_struct);
    g_test_add_func("/plugin/key-longer-than-name", test_key_longer_than_name);
    g_test_add_func("/plugin/faulty-entries", test_faulty_entries);
    g_test_add_func("/plugin/not-a-plugin", test_not_a_plugin);
    return g_test_run();
}
