/* The shell's literals: from text to bytes and back, for each type. */
#include "../../support/checks.h"
#include "base/escape.h"
#include "builtin.h"
#include "model/composite.h"
#include "tools/shell/parser.h"

enum {
    ROUNDS = 5000,
};

#define PAIR "CompositeType(UTF8Type,Int32Type)"
#define DYNAMIC "DynamicCompositeType(s=>UTF8Type,T=>ReversedType(TimestampType),:=>DoubleType)"
#define UUID_OF_1970 "\x13\x81\x40\x00\x1d\xd2\x11\xb2\x80\x00\x00\x00\x00\x00\x00\x01"

static char *print(const ClnType *type, ClnBytes value)
{
    ClnCapture capture;
    cln_literal_print(cln_capture_begin(&capture), type, value);
    return cln_capture_end(&capture);
}

/* Reads @typed as the parser and then a column of that type would. */
static gboolean read_back(const ClnType *type, const char *typed, ClnLiteralRole role,
                          ClnBuffer *out, GError **error)
{
    g_autofree char *text = g_strconcat("set F[k][c] = ", typed, NULL);
    g_autoptr(ClnShellCommand) set = cln_shell_command_parse(cln_bytes_of(text), error);
    ClnBytes bytes;
    if (!set || !cln_literal_bytes(set->assigned.value, type, role, set->arena, &bytes, error))
        return FALSE;
    cln_buffer_set(out, bytes);
    return TRUE;
}

static void assert_reads(const ClnType *type, const char *typed, ClnBytes value)
{
    g_auto(ClnBuffer) read = {0};
    if (!read_back(type, typed, CLN_ROLE_EXACT, &read, NULL))
        g_error("%s does not read back", typed);
    assert_bytes(cln_buffer_bytes(&read), value);
}

static char *time_of(ClnBytes uuid)
{
    return cln_shell_value_time(cln_type_builtin("TimeUUIDType"), uuid);
}

static void test_spellings(void)
{
    const struct {
        const char *class_name;
        ClnBytes value;
        const char *printed;
    } cases[] = {
        {"BytesType", BYTES("it's é\n"), "'it\\'s é\\n'"},
        {"BytesType", BYTES("\033[2J"), "0x1b5b324a"},
        {"BytesType", BYTES("\xe9"), "0xe9"},
        {"com.example.PlugIn", BYTES("a"), "'a'"},
        {"com.example.LongType", BYTES("abcdefgh"), "'abcdefgh'"},
        {"AsciiType", BYTES("\x7f\0"), "'\\x7f\\x00'"},
        {"UTF8Type", BYTES("\033\302\233\342\200\250"), "'\\x1b\\u{9b}\\u{2028}'"},
        {"org.apache.cassandra.db.marshal.LongType", BYTES("\x80\0\0\0\0\0\0\0"),
         "-9223372036854775808"},
        {"LongType", BYTES("short"), "0x73686f7274"},
        {"Int32Type", BYTES("\xff\xff\xff\xfe"), "-2"},
        {"TimeUUIDType", BYTES(UUID_OF_1970), "13814000-1dd2-11b2-8000-000000000001"},
        {"IntegerType", BYTES("\0"), "0"},
        {"IntegerType", BYTES("\0\x80"), "128"},
        {"IntegerType", BYTES("\x80"), "-128"},
        {"IntegerType", BYTES("\xff\0\0\0\0\0\0\0\0"), "-18446744073709551616"},
        {"IntegerType", BYTES("\0\1"), "0x0001"},
        {"DecimalType", BYTES("\0\0\0\2\x04\xe2"), "12.50"},
        {"DecimalType", BYTES("\0\0\0\3\xfb"), "-0.005"},
        {"DecimalType", BYTES("\xff\xff\xff\xfd\x7d"), "125e3"},
        {"DecimalType", BYTES("\x7f\xff\xff\xff\1"), "1e-2147483647"},
        {"FloatType", BYTES("\x3d\xcc\xcc\xcd"), "0.1"},
        {"FloatType", BYTES("\x7f\xc0\0\0"), "NaN"},
        {"DoubleType", BYTES("\x40\x59\0\0\0\0\0\0"), "100"},
        {"DoubleType", BYTES("\xff\xf0\0\0\0\0\0\0"), "-Infinity"},
        {"BooleanType", BYTES("\1"), "true"},
        {"InetAddressType", BYTES("\xc0\0\2\1"), "192.0.2.1"},
        {"InetAddressType", BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"), "'::1'"},
        {"DateType", BYTES("\0\0\0\0\0\0\x03\xe9"), "'1970-01-01T00:00:01.001Z'"},
        {"TimestampType", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff"), "'1969-12-31T23:59:59.999Z'"},
        {"SimpleDateType", BYTES("\x80\0\0\1"), "'1970-01-02'"},
        {"SimpleDateType", BYTES("\0\0\0\1"), "0x00000001"},
        {"TimeType", BYTES("\0\0\0\0\0\0\0\1"), "'00:00:00.000000001'"},
        {"SetType(Int32Type)", BYTES("\0\0\0\0"), "0x00000000"},
        {"ReversedType(Int32Type)", BYTES("\0\0\0\7"), "7"},
        {PAIR, BYTES("\0\1a\0\0\4\0\0\0\5\0"), "('a', 5)"},
        {PAIR, BYTES("\0\0\0\0\0\0"), "('', 0x)"},
        {PAIR, BYTES("\0\1a\1"), "0x00016101"},
        {DYNAMIC, BYTES("\x80s\0\1a\0\0\13BooleanType\0\1\1\0"), "(s: 'a', BooleanType: true)"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *printed =
            print(cln_shell_type_of_class(cases[i].class_name), cases[i].value);
        g_assert_cmpstr(printed, ==, cases[i].printed);
        assert_reads(cln_shell_type_of_class(cases[i].class_name), printed, cases[i].value);
    }
    g_autofree char *time = time_of(BYTES(UUID_OF_1970));
    g_assert_cmpstr(time, ==, "1970-01-01T00:00:00.000000Z");
}

/* Ways to write a value other than the one that is printed. */
static void test_other_spellings(void)
{
    const struct {
        const char *class_name, *typed;
        ClnBytes value;
    } cases[] = {
        {"SimpleDateType", "1970-1-2", BYTES("\x80\0\0\1")},
        {"SimpleDateType", "2147483649", BYTES("\x80\0\0\1")},
        {"SimpleDateType", "80000001", BYTES("\x80\0\0\1")},
        {"SimpleDateType", "'7FFFffff'", BYTES("\x7f\xff\xff\xff")},
        {"SimpleDateType", "''", BYTES("")},
        {"TimeType", "258", BYTES("\0\0\0\0\0\0\1\2")},
        {"TimeType", "-1", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff")},
        {"TimestampType", "'1970-1-1 1:00 +0100'", BYTES("\0\0\0\0\0\0\0\0")},
        {"TimestampType", "1970-W01-4", BYTES("\0\0\0\0\0\0\0\0")},
        {"TimestampType", "19700101", BYTES("\0\0\0\0\x01\x2c\x99\x85")},
        {"InetAddressType", "'::ffff:1.2.3.4'", BYTES("\0\0\0\0\0\0\0\0\0\0\xff\xff\1\2\3\4")},
        {"SetType(Int32Type)", "00000000", BYTES("\0\0\0\0")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_reads(cln_shell_type_of_class(cases[i].class_name), cases[i].typed, cases[i].value);
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"LongType", "9223372036854775808", "fits in 64 bits"},
        {"LongType", "1.5", "\"1.5\" is not a valid LongType"},
        {"LongType", "'1\\x002'", "whole number"},
        {"BytesType", "int(2147483648)", "fits in 32 bits"},
        {"BytesType", "0xabc", "two hex digits"},
        {"AsciiType", "é", "ASCII"},
        {"UTF8Type", "'\\xff'", "UTF-8"},
        {"LexicalUUIDType", "13814000", "8-4-4-4-12"},
        {"TimeUUIDType", "13814000-1dd2-41b2-8000-000000000001", "version 1"},
        {"TimeUUIDType", "2009-09-01", "timeuuid()"},
        {"IntegerType", "'1 2'", "whole number"},
        {"DecimalType", "1.2.3", "-12.50"},
        {"DecimalType", "'.-5'", "-12.50"},
        {"DecimalType", "1e2147483649", "-12.50"},
        {"FloatType", "1e39", "within its range"},
        {"DoubleType", "'1,5'", "-1.5"},
        {"BooleanType", "yes", "true or false"},
        {"InetAddressType", "example.org", "IP address"},
        {"DateType", "2009-13-01", "milliseconds"},
        {"SimpleDateType", "2013-02-30", "a day such as"},
        {"TimeType", "'24:00'", "a time of day"},
        {"LongType", "(1)", "parts of a composite"},
        {PAIR, "(a, b)", "not a valid Int32Type"},
        {PAIR, "(a, 1, 2)", "so many parts"},
        {PAIR, "(s: a)", "no alias"},
        {DYNAMIC, "(a)", "one of its aliases"},
        {DYNAMIC, "(q: a)", "one of its aliases"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(ClnBuffer) out = {0};
        g_assert_false(read_back(cln_shell_type_of_class(cases[i][0]), cases[i][1], CLN_ROLE_EXACT,
                                 &out, &error));
        assert_holds(error->message, cases[i][2]);
    }
}

static void random_value(ClnBuffer *out)
{
    static const gsize sizes[] = {0, 1, 4, 8, 16};
    static const gunichar characters[] = {0,    '\n', 0x1b,   '\'',   '"',    '\\',    'x',
                                          0x7f, 0x9b, 0x200d, 0x202e, 0xffff, 0xe0001, 0x1f600};
    gsize size = sizes[random_below(G_N_ELEMENTS(sizes))];
    if (random_below(2)) {
        append_edgy_bytes(out, size);
        if (size == 16)
            out->data[6] = 0x10 | (out->data[6] & 0x0f);
        return;
    }
    while (size--) {
        char *at = (char *)cln_buffer_reserve(out, 6);
        out->len +=
            (gsize)g_unichar_to_utf8(characters[random_below(G_N_ELEMENTS(characters))], at);
    }
}

static void random_of(const ClnType *type, ClnBuffer *out)
{
    if (!type || !type->count || !random_below(8)) {
        random_value(out);
        return;
    }
    for (guint i = 0, count = 1 + random_below(type->count); i < count; i++) {
        guint index = type->kind == CLN_TYPE_DYNAMIC ? random_below(type->count) : i;
        g_auto(ClnBuffer) value = {0};
        random_of(cln_shell_type_composite(type->parts[index]), &value);
        cln_composite_append(type, &(ClnComponent){type->parts[index], cln_buffer_bytes(&value)},
                             out);
    }
}

static void test_round_trip(gconstpointer data)
{
    const ClnType *type = data;
    g_autoptr(GRegex) unsafe = g_regex_new("[\\p{Cc}\\x{202e}\\x{e0001}]", 0, 0, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(ClnBuffer) value = {0};
        random_of(cln_shell_type_composite(type), &value);
        g_autofree char *printed = print(type, cln_buffer_bytes(&value));
        g_assert_true(g_utf8_validate(printed, -1, NULL));
        g_assert_false(g_regex_match(unsafe, printed, 0, NULL));
        assert_reads(type, printed, cln_buffer_bytes(&value));
    }
}

static void assert_covers(const char *time, ClnBytes uuid)
{
    const ClnType *type = cln_type_find("TimeUUIDType", NULL, NULL);
    g_auto(ClnBuffer) low = {0};
    g_auto(ClnBuffer) high = {0};
    g_assert_null(cln_shell_parse_value(type, cln_bytes_of(time), CLN_ROLE_LOW, &low));
    g_assert_null(cln_shell_parse_value(type, cln_bytes_of(time), CLN_ROLE_HIGH, &high));
    if (cln_type_compare(type, cln_buffer_bytes(&low), uuid) > 0 ||
        cln_type_compare(type, uuid, cln_buffer_bytes(&high)) > 0)
        g_error("%s does not cover %s", time, CLN_QUOTE(uuid));
    /* Nor does it reach further: both ends show as the same time, to the digits given. */
    g_autofree char *first = time_of(cln_buffer_bytes(&low));
    g_autofree char *last = time_of(cln_buffer_bytes(&high));
    g_assert_true(g_str_has_prefix(first, time) && g_str_has_prefix(last, time));
}

static void test_times_as_bounds(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(ClnBuffer) uuid = {0};
        append_edgy_bytes(&uuid, 16);
        uuid.data[6] = 0x10 | (uuid.data[6] & 0x0f);
        g_autofree char *time = time_of(cln_buffer_bytes(&uuid));
        assert_covers(time, cln_buffer_bytes(&uuid));
        *strchr(time, '.') = '\0';
        assert_covers(time, cln_buffer_bytes(&uuid));
        *strrchr(time, ':') = '\0';
        assert_covers(time, cln_buffer_bytes(&uuid));
        *strchr(time, 'T') = '\0';
        assert_covers(time, cln_buffer_bytes(&uuid));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shell/literals/spellings", test_spellings);
    g_test_add_func("/shell/literals/refusals", test_refusals);
    g_test_add_func("/shell/literals/times-as-bounds", test_times_as_bounds);
    g_test_add_func("/shell/literals/other-spellings", test_other_spellings);
    for (const ClnBuiltin *each = cln_builtins; each->comparator.name; each++) {
        const char *name = each->comparator.name;
        g_autofree char *path = g_strconcat("/shell/literals/round-trip/", name, NULL);
        g_test_add_data_func(path, cln_type_builtin(name), test_round_trip);
    }
    g_test_add_data_func("/shell/literals/round-trip/hex", &cln_shell_hex_type, test_round_trip);
    g_test_add_data_func(
        "/shell/literals/round-trip/composite",
        cln_shell_type_of_class("CompositeType(DecimalType,ReversedType(" PAIR "),BytesType)"),
        test_round_trip);
    g_test_add_data_func("/shell/literals/round-trip/dynamic", cln_shell_type_of_class(DYNAMIC),
                         test_round_trip);
    return g_test_run();
}
