/* A family's key type, value type and column definitions. */
#include "fixture.h"

static void test_defaults(void)
{
    g_autoptr(ClnConfig) config = load(FAMILY(""));
    const ClnFamily *family = family_of(config, "K", "F");
    g_assert_true(family->key_type == cln_type_bytes() && family->value_type == cln_type_bytes());
    g_assert_cmpuint(family->columns->len, ==, 0);
    g_assert_cmpint(family->default_ttl, ==, 0);
}

static void test_types_and_indexes(void)
{
    g_autoptr(ClnConfig) config =
        load(COLUMNS("keytype='composite(utf8, long)' VALUETYPE=' utf8 ' DefaultTTLSeconds='60'",
                     "<column name='born' valuetype='long' indexed='TRUE'/>"
                     "<Column HexName='0x00Ff' Indexed='false'/>"));
    g_assert_cmpuint(config->warnings->len, ==, 0);
    const ClnFamily *family = family_of(config, "K", "F");
    g_assert_cmpstr(family->key_type->name, ==, "CompositeType(UTF8Type,LongType)");
    g_assert_cmpint(family->default_ttl, ==, 60);
    const ClnColumnDef *born = cln_family_column(family, BYTES("born"));
    g_assert_cmpstr(born->type->name, ==, "LongType");
    g_assert_cmpstr(born->index_name, ==, "F_born_idx");
    const ClnColumnDef *binary = cln_family_column(family, BYTES("\0\xff"));
    g_assert_cmpstr(binary->type->name, ==, "UTF8Type");
    g_assert_null(binary->index_name);
}

static void test_super_counters(void)
{
    g_autoptr(ClnConfig) config = load(COLUMNS(
        "ColumnType='Super' CompareWith='Long' ValueType='CounterColumn'", "<Column Name='n'/>"));
    g_assert_true(cln_family_is_counter(family_of(config, "K", "F")));
    g_assert_nonnull(cln_family_column(family_of(config, "K", "F"), BYTES("n")));
}

static void test_old_attributes_do_nothing(void)
{
    g_autoptr(ClnConfig) config =
        load(FAMILY("keyValidationClass='UTF8Type' defaultValidationClass='Nowhere'"));
    const ClnFamily *family = family_of(config, "K", "F");
    g_assert_true(family->key_type == cln_type_bytes() && family->value_type == cln_type_bytes());
    assert_warns(FAMILY("keyValidationClass='UTF8Type'"), "write KeyType");
    assert_warns(FAMILY("defaultValidationClass='UTF8Type'"), "write ValueType");
}

static void test_refusals(void)
{
    assert_refused(FAMILY("KeyType='Lung'"), "KeyType: there is no comparator \"Lung\"");
    assert_refused(FAMILY("KeyType='CounterColumn'"), "only values can be");
    assert_refused(FAMILY("CompareWith='CounterColumn'"), "only values can be");
    assert_refused(FAMILY("DefaultTTLSeconds='-1'"), "from 0 to 630720000");
    assert_refused(FAMILY("ValueType='CounterColumn' DefaultTTLSeconds='1'"), "cannot expire");
    assert_refused(COLUMNS("", "\n<Column/>"), ":2: column family \"F\": a Column needs either");
    assert_refused(COLUMNS("", "<Column Name='a' HexName='61'/>"), "needs either");
    assert_refused(COLUMNS("", "<Column Name=''/>"), "is empty");
    assert_refused(COLUMNS("", "<Column HexName='616'/>"), "two hex digits");
    assert_refused(COLUMNS("", "<Column HexName='6g'/>"), "two hex digits");
    assert_refused(COLUMNS("", "<Column Name='a' Indexed='keys'/>"), "write true or false");
    assert_refused(COLUMNS("", "<Column Name='a'/><Column HexName='61'/>"), "described twice");
    assert_refused(COLUMNS("", "<Column Name='a' ValueType='CounterColumn'/>"), "counters alone");
    assert_refused(COLUMNS("CompareWith='Long'", "<Column Name='12345678'/>"), "give HexName");
    assert_refused(COLUMNS("CompareWith='Long'", "<Column HexName='01'/>"), "not 8 bytes");
    assert_refused(COLUMNS("ColumnType='Super'", "<Column Name='a' Indexed='true'/>"),
                   "cannot have an index");
}

static void test_too_many(void)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (int i = 0; i <= CLN_MAX_COLUMN_DEFS; i++)
        g_string_append_printf(columns, "<Column HexName='%04x'/>", i);
    g_autofree char *xml = g_strdup_printf(COLUMNS("", "%s"), columns->str);
    assert_refused(xml, "more than 65535 columns");
}

static void test_typos(void)
{
    assert_warns(COLUMNS("", "<Column Name='a' Index='true'/>"), "nearest known name is Indexed");
    assert_refused(FAMILY("DefaultTTL='5'"), "looks like DefaultTTLSeconds");
    assert_warns(FAMILY("Indexed='true'"), "among the attributes of <Column>");
    assert_warns(KEYSPACE("<Column Name='a'/>"), "directly inside <ColumnFamily>");
}

void add_column_tests(void)
{
    g_test_add_func("/config/columns/defaults", test_defaults);
    g_test_add_func("/config/columns/types-and-indexes", test_types_and_indexes);
    g_test_add_func("/config/columns/super-counters", test_super_counters);
    g_test_add_func("/config/columns/old-attributes", test_old_attributes_do_nothing);
    g_test_add_func("/config/columns/refusals", test_refusals);
    g_test_add_func("/config/columns/too-many", test_too_many);
    g_test_add_func("/config/columns/typos", test_typos);
}
