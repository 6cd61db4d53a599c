/* The text form of each built-in type. */
#include "model/text-form.h"

#include "../support/checks.h"
#include "builtin.h"

enum {
    VALUES_PER_TYPE = 5000,
};

static void test_examples(void)
{
    const struct {
        const char *type_name, *text;
        ClnBytes value;
        ClnTextKind kind;
    } cases[] = {
        {"UTF8Type", "é", BYTES("\xc3\xa9"), CLN_TEXT_STRING},
        {"ByteType", "-128", BYTES("\x80"), CLN_TEXT_NUMBER},
        {"ShortType", "258", BYTES("\1\2"), CLN_TEXT_NUMBER},
        {"ReversedType(Int32Type)", "7", BYTES("\0\0\0\7"), CLN_TEXT_NUMBER},
        {"BooleanType", "false", BYTES("\0"), CLN_TEXT_BOOLEAN},
        {"FloatType", "Infinity", BYTES("\x7f\x80\0\0"), CLN_TEXT_WORD},
        {"SimpleDateType", "1969-12-31", BYTES("\x7f\xff\xff\xff"), CLN_TEXT_QUOTED},
        {"SimpleDateType", "0001-01-01", BYTES("\x7f\xf5\x06\xc6"), CLN_TEXT_QUOTED},
        {"SimpleDateType", "9999-12-31", BYTES("\x80\x2c\xc0\xa0"), CLN_TEXT_QUOTED},
        {"TimeType", "23:59:59.999999999", BYTES("\0\0\x4e\x94\x91\x4e\xff\xff"), CLN_TEXT_QUOTED},
        {"DateType", "1970-01-01T00:00:01.001Z", BYTES("\0\0\0\0\0\0\x03\xe9"), CLN_TEXT_QUOTED},
        {"DateType", "-9223372036854775808", BYTES("\x80\0\0\0\0\0\0\0"), CLN_TEXT_NUMBER},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const ClnType *type = cln_type_find(cases[i].type_name, NULL, NULL);
        g_auto(ClnBuffer) value = {0};
        g_assert_true(cln_text_parse(type, cln_bytes_of(cases[i].text), &value));
        assert_bytes(cln_buffer_bytes(&value), cases[i].value);
        g_autoptr(GString) text = g_string_new(NULL);
        g_assert_cmpint(cln_text_format(type, cases[i].value, text), ==, cases[i].kind);
        g_assert_cmpstr(text->str, ==, cases[i].text);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"AsciiType", "é"},
        {"ByteType", "128"},
        {"DoubleType", ""},
        {"UUIDType", "13814000-1dd2-11b2-8000-00000000000"},
        {"TimeUUIDType", "13814000-1dd2-41b2-8000-000000000001"},
        {"SimpleDateType", "2013-02-30"},
        {"SimpleDateType", "4294967296"},
        {"TimeType", "24:00"},
        {"TimeType", "86400000000000"},
        {"TimestampType", "2009-W36-2"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const ClnType *type = cln_type_builtin(cases[i][0]);
        g_auto(ClnBuffer) value = {0};
        g_assert_false(cln_text_parse(type, cln_bytes_of(cases[i][1]), &value));
        g_assert_cmpuint(value.len, ==, 0);
    }
}

/* Mostly of the type's size. Half the values are near zero or near the middle of their range,
 * because only there do dates and times have a text. */
static void append_random_value(const ClnType *type, ClnBuffer *out)
{
    gsize size = type->key_size && random_below(8) ? type->key_size : random_below(17);
    append_edgy_bytes(out, size);
    if (size > 2 && random_below(2)) {
        out->data[0] = random_below(2) ? 0x80 : 0;
        out->data[1] = 0;
    }
    if (size == 16 && random_below(2))
        out->data[6] = 0x10 | (out->data[6] & 0x0f);
}

static void test_round_trip(gconstpointer data)
{
    const ClnType *type = data;
    guint with_text = 0;
    /* A type that lacks a row in the table would get the form of bytes. */
    if (type != cln_type_bytes())
        g_assert_cmpstr(cln_text_expected(type), !=, cln_text_expected(cln_type_bytes()));
    for (int i = 0; i < VALUES_PER_TYPE; i++) {
        g_auto(ClnBuffer) value = {0};
        append_random_value(type, &value);
        g_autoptr(GString) text = g_string_new(NULL);
        if (cln_text_format(type, cln_buffer_bytes(&value), text) == CLN_TEXT_NONE) {
            g_assert_cmpuint(text->len, ==, 0);
            continue;
        }
        g_auto(ClnBuffer) parsed = {0};
        if (!cln_text_parse(type, cln_bytes(text->str, text->len), &parsed))
            g_error("%s does not parse", text->str);
        assert_bytes(cln_buffer_bytes(&parsed), cln_buffer_bytes(&value));
        with_text++;
    }
    g_assert_cmpuint(with_text, >, VALUES_PER_TYPE / 50);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text-form/examples", test_examples);
    g_test_add_func("/text-form/refusals", test_refusals);
    for (const ClnBuiltin *each = cln_builtins; each->comparator.name; each++) {
        g_autofree char *path = g_strconcat("/text-form/round-trip/", each->comparator.name, NULL);
        g_test_add_data_func(path, cln_type_builtin(each->comparator.name), test_round_trip);
    }
    return g_test_run();
}
