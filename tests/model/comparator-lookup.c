/* Finding a comparator by what a user wrote, and loading plug-ins. */
#include "../support/checks.h"
#include "model/type.h"

#define MARSHAL "org.apache.cassandra.db.marshal."

static const ClnType *try_find(const char *text, GError **error)
{
    const char *const directories[] = {
        g_test_get_filename(G_TEST_BUILT, "no-such-directory", NULL),
        g_test_get_filename(G_TEST_BUILT, "comparators", NULL),
        g_test_get_filename(G_TEST_BUILT, "tests/model/plugins", NULL),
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

static void test_nested_spellings(void)
{
    static const char *const cases[][2] = {
        {"long(reversed=true)", "ReversedType(LongType)"},
        {" Long ( Reversed = TRUE ) ", "ReversedType(LongType)"},
        {"Long(reversed)", "ReversedType(LongType)"},
        {"Long(reversed=false)", "LongType"},
        {"Long()", "LongType"},
        {MARSHAL "ReversedType(" MARSHAL "LongType)", "ReversedType(LongType)"},
        {"composite(utf8,\n\tlong(reversed=true))",
         "CompositeType(UTF8Type,ReversedType(LongType))"},
        {"Composite(Int32)(reversed=true)", "ReversedType(CompositeType(Int32Type))"},
        {"DynamicComposite", "DynamicCompositeType()"},
        {"DynamicComposite(s => UTF8, L=>Long, l=>Long)",
         "DynamicCompositeType(L=>LongType,l=>LongType,s=>UTF8Type)"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(find(cases[i][0])->name, ==, cases[i][1]);
    g_assert_cmpstr(find("Composite(UTF8, Reversed(com.example.CaseInsensitive))")->class_name, ==,
                    MARSHAL "CompositeType(" MARSHAL "UTF8Type," MARSHAL
                            "ReversedType(com.example.CaseInsensitive))");
    g_assert_true(find("CounterColumn")->is_counter && !find("Long")->is_counter);
}

static void test_bad_nesting(void)
{
    assert_refused("CompositeType", "needs the types of its components");
    assert_refused("Composite(Long", "needs \",\" or \")\" at its end");
    assert_refused("Composite(Long,)", "needs the name of a type before \")\"");
    assert_refused("Composite(Long))", "needs to end before \")\"");
    assert_refused("Composite(Lung)", "no comparator \"Lung\"");
    assert_refused("Composite(../plugins/a.WideType)", "no comparator");
    assert_refused("Composite(CounterColumn)", "cannot hold CounterColumnType");
    assert_refused("Reversed(Long,Long)", "takes one type");
    assert_refused("Long(UTF8)", "needs \"reversed=true\"");
    assert_refused("Long(reversed=yes)", "needs \"true\" or \"false\"");
    assert_refused("DynamicComposite(Long)", "an alias of one character");
    assert_refused("DynamicComposite(\xff=>Long)", "cannot be an alias");
    assert_refused("UserType(k\x96,70,78:Long)", "needs a keyspace in UTF-8");
    assert_refused("DynamicComposite(a=>Long,a=>UTF8)", "given twice");
}

static char *repeated(const char *before, const char *middle, const char *after, guint count)
{
    GString *text = g_string_new(middle);
    while (count--)
        g_string_append(g_string_prepend(text, before), after);
    return g_string_free(text, FALSE);
}

static void test_limits(void)
{
    g_autofree char *deepest = repeated("Composite(", "Long", ")", CLN_MAX_TYPE_DEPTH);
    g_assert_true(find(find(deepest)->class_name) == find(deepest));
    g_autofree char *deeper = g_strconcat(deepest, "(reversed=true)", NULL);
    assert_refused(deeper, "nested more than 16 deep");
    g_autofree char *unclosed = repeated("Reversed(", "", "", 900);
    assert_refused(unclosed, "nested more than 16 deep");
    g_autofree char *spaces = repeated(" ", "Long", "", CLN_MAX_TYPE_NAME_LEN);
    assert_refused(spaces, "the limit is 65535");
    g_autofree char *parts = repeated("Long,", "Long", "", 2000);
    g_autofree char *wide = g_strdup_printf("Composite(%s)", parts);
    assert_refused(wide, "the full class name");
}

/* Runs in a subprocess, because it uses up the memory for types. */
static void test_memory_is_bounded(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
        g_test_trap_assert_passed();
        return;
    }
    const ClnType *early = find("Composite(Long)"), *plugin = find("Wide");
    g_autofree char *package = g_strnfill(8000, 'p');
    g_autoptr(GError) error = NULL;
    for (guint i = 0; !error; i++) {
        g_autofree char *text = g_strdup_printf("%.*s%u.Wide", i < 4000 ? 8000 : 1, package, i);
        try_find(text, &error);
        g_assert_cmpuint(i, <, 20000);
    }
    assert_holds(error->message, "32 MB");
    assert_refused("Composite(Long,Long)", "32 MB");
    g_assert_true(find("Composite(Long)") == early && find("Wide") == plugin);
    g_assert_nonnull(cln_type_find_builtin(BYTES("Reversed(InetAddress)")));
}

static void test_random_text(void)
{
    static const char *const pieces[] = {"Long",       "UTF8Type",
                                         "Composite(", "DynamicComposite(",
                                         "Reversed(",  "(reversed=true)",
                                         "(",          ")",
                                         ")",          ")",
                                         ",",          "a=>",
                                         "=",          " ",
                                         ".",          MARSHAL,
                                         "\xff",       "CounterColumn"};
    guint nested = 0;
    for (int iteration = 0; iteration < 100000; iteration++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint count = random_below(9); count--;)
            g_string_append(text, pieces[random_below(G_N_ELEMENTS(pieces))]);
        g_autoptr(GError) error = NULL;
        const ClnType *type = cln_type_find(text->str, NULL, &error);
        g_assert_true(type ? !error : g_utf8_validate(error->message, -1, NULL));
        if (type) {
            g_assert_true(find(type->class_name) == type && find(type->name) == type);
            nested += type->depth > 0;
        }
    }
    g_assert_cmpuint(nested, >, 50);
}

static void test_plugin_as_component(void)
{
    const ClnType *type = find("Composite(Reversed(CaseInsensitive),Bytes)");
    g_assert_cmpint(cln_type_compare(type, BYTES("\0\1a\0"), BYTES("\0\1A\0")), ==, 0);
    g_assert_cmpint(cln_type_compare(type, BYTES("\0\1a\0"), BYTES("\0\1B\0")), >, 0);
    assert_holds(cln_type_check(type, BYTES("\0\1\xff\0")), "not UTF-8");
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) name = {0};
    cln_type_append_key(type, BYTES("\0\1a\0"), &key);
    g_assert_false(cln_type_restore(type, cln_buffer_bytes(&key), &name));

    /* A dynamic component may name a plug-in only if the type has an alias for it. */
    ClnBytes spelled = BYTES("\0\23CaseInsensitiveType\0\1A\0");
    assert_holds(cln_type_check(find("DynamicComposite"), spelled), "neither built in");
    type = find("DynamicComposite(c=>CaseInsensitive)");
    g_assert_null(cln_type_check(type, spelled));
    g_assert_cmpint(cln_type_compare(type, spelled, BYTES("\200c\0\1a\0")), ==, 0);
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
    g_test_add_func("/lookup/nested-spellings", test_nested_spellings);
    g_test_add_func("/lookup/bad-nesting", test_bad_nesting);
    g_test_add_func("/lookup/limits", test_limits);
    g_test_add_func("/lookup/memory-is-bounded", test_memory_is_bounded);
    g_test_add_func("/lookup/random-text", test_random_text);
    g_test_add_func("/plugin/as-component", test_plugin_as_component);
    g_test_add_func("/plugin/example", test_example);
    g_test_add_func("/plugin/shorter-struct", test_shorter_struct);
    g_test_add_func("/plugin/key-longer-than-name", test_key_longer_than_name);
    g_test_add_func("/plugin/faulty-entries", test_faulty_entries);
    g_test_add_func("/plugin/not-a-plugin", test_not_a_plugin);
    return g_test_run();
}
