/* Checks each built-in comparator's sort key against a reference order. */
#include "builtin.h"
#include "model/type.h"
#include "references.h"

enum {
    ITERATIONS = 20000,
};

static void test_order(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    guint outcomes[3] = {0};
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(ClnBuffer) first = {0};
        g_auto(ClnBuffer) second = {0};
        ClnBytes a = finish_name(reference, &first);
        /* Names share a prefix, so that any byte may be the first to differ. */
        cln_buffer_append(&second, cln_bytes(a.data, random_below(a.len + 1)));
        ClnBytes b = finish_name(reference, &second);
        int order = sign(cln_type_compare(type, a, b));
        if (order != reference->compare(a, b))
            g_error("%s and %s compare as %d", CLN_QUOTE(a), CLN_QUOTE(b), order);
        g_assert_cmpint(cln_type_compare(type, CLN_EMPTY, a), <, 0);
        outcomes[order + 1]++;
    }
    g_assert_true(outcomes[0] && outcomes[1] && outcomes[2]);
}

static void damage(ClnBuffer *name)
{
    switch (random_below(4)) {
    case 0:
        name->len = 1 + random_below(name->len);
        break;
    case 1:
        append_edgy_bytes(name, 1);
        break;
    case 2:
        name->data[random_below(name->len)] ^= 1U << random_below(8);
        break;
    default:
        break;
    }
}

static void test_validation(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(ClnBuffer) buffer = {0};
        finish_name(reference, &buffer);
        damage(&buffer);
        /* An exact allocation lets a sanitizer see a read past the end. */
        g_autofree guint8 *exact = g_memdup2(buffer.data, buffer.len);
        ClnBytes name = cln_bytes(exact, buffer.len);
        const char *problem = cln_type_check(type, name);
        if ((problem == NULL) != is_valid(reference, name))
            g_error("%s: %s", CLN_QUOTE(name), problem ? problem : "accepted");
    }
}

static void test_key_gives_the_name_back(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(ClnBuffer) buffer = {0};
        g_auto(ClnBuffer) key = {0};
        g_auto(ClnBuffer) restored = {0};
        ClnBytes name = finish_name(reference, &buffer);
        cln_type_append_key(type, name, &key);
        g_assert_true(!type->key_size || key.len == type->key_size);
        g_assert_true(cln_type_restore(type, cln_buffer_bytes(&key), &restored));
        g_assert_true(is_valid(reference, cln_buffer_bytes(&restored)));
        g_assert_cmpint(reference->compare(cln_buffer_bytes(&restored), name), ==, 0);
        if (!reference->has_synonyms)
            assert_bytes(cln_buffer_bytes(&restored), name);
    }
}

static void test_key_stays_in_its_room(gconstpointer data)
{
    const Reference *reference = data;
    const ClnComparator *comparator = cln_type_find(reference->name, NULL, NULL)->comparator;
    g_auto(ClnBuffer) buffer = {0};
    ClnBytes name = finish_name(reference, &buffer);
    guint8 out[64];
    gsize needed = comparator->sort_key(name.data, name.len, out, sizeof out);
    for (gsize room = 0; room <= needed; room++) {
        memset(out, 0x55, sizeof out);
        g_assert_cmpuint(comparator->sort_key(name.data, name.len, out, room), ==, needed);
        for (gsize i = room; i < sizeof out; i++)
            g_assert_cmphex(out[i], ==, 0x55);
    }
}

static void assert_restores(const ClnType *type, ClnBytes name, ClnBytes expected)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) restored = {0};
    cln_type_append_key(type, name, &key);
    g_assert_cmpuint(key.len, <=, name.len * 5 / 4 + 8);
    g_assert_true(cln_type_restore(type, cln_buffer_bytes(&key), &restored));
    assert_bytes(cln_buffer_bytes(&restored), expected);
}

/* Around the sizes at which an integer's header changes, and up to the longest name. */
static void test_long_numbers(void)
{
    static const gsize sizes[] = {1, 126, 127, 128, 129, 256, 257, 65531};
    const ClnType *types[] = {cln_type_find("Integer", NULL, NULL),
                              cln_type_find("Decimal", NULL, NULL)};
    for (int variant = 0; variant < 4; variant++) {
        gboolean is_decimal = variant & 1, is_negative = variant >> 1;
        const ClnType *type = types[is_decimal];
        g_auto(ClnBuffer) shorter = {0};
        for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
            g_auto(ClnBuffer) name = {0};
            cln_buffer_append(&name, is_decimal ? BYTES("\0\0\0\2") : CLN_EMPTY);
            cln_buffer_append_byte(&name, is_negative ? 0x90 : 0x70);
            append_edgy_bytes(&name, sizes[i] - 1);
            name.data[name.len - 1] |= 1; /* so that it does not end in a decimal zero */
            assert_restores(type, cln_buffer_bytes(&name), cln_buffer_bytes(&name));
            int order = cln_type_compare(type, cln_buffer_bytes(&name), cln_buffer_bytes(&shorter));
            g_assert_cmpint(sign(order), ==, i && is_negative ? -1 : 1);
            cln_buffer_set(&shorter, cln_buffer_bytes(&name));
        }
    }
}

static void test_decimal_spellings(void)
{
    const ClnType *type = cln_type_find("Decimal", NULL, NULL);
    assert_restores(type, BYTES("\0\0\0\2\0\x96"), BYTES("\0\0\0\1\x0f"));     /* 1.50 */
    assert_restores(type, BYTES("\xff\xff\xff\xfe\1"), BYTES("\0\0\0\0\x64")); /* 1E2 */
    static const guint8 zeros[65536];
    g_assert_null(cln_type_check(type, cln_bytes(zeros, sizeof zeros - 1)));
    assert_holds(cln_type_check(type, cln_bytes(zeros, sizeof zeros)), "65,535 bytes");
    assert_restores(type, BYTES("\x80\0\0\0\x9c"), BYTES("\x80\0\0\0\x9c"));
    assert_restores(type, BYTES("\x7f\xff\xff\xff\1"), BYTES("\x7f\xff\xff\xff\1"));
}

/* Stored data depends on these. */
static void test_keys_never_change(void)
{
    const struct {
        const char *type;
        ClnBytes name, key;
    } cases[] = {
        {"Integer", BYTES("\0\x80"), BYTES("\x81\x80")},
        {"Integer", BYTES("\xff"), BYTES("\x7f")},
        {"Decimal", BYTES("\0\0\0\1\x7b"), BYTES("\3\x81\2\x0d\x1f")},
        {"Decimal", BYTES("\0\0\0\0\xff"), BYTES("\1\x7e\xfe\xf4\xff")},
        {"Float", BYTES("\xff\xff\xff\xff"), BYTES("\xff\xc0\0\0")},
        {"UUID", BYTES("\x01\x23\x45\x67\x89\xab\x4c\xdeghijklmn"),
         BYTES("\x40\x12\x34\x56\x78\x9a\xbc\xdeghijklmn")},
        {"Reversed(Int32)", BYTES("\0\0\0\1"), BYTES("\x7f\xff\xff\xfe")},
        {"Reversed(Bytes)", BYTES("\0\1"), BYTES("\xff\0\xfe\xff\xfe")},
        {"Composite(UTF8,Boolean)", BYTES("\0\1x\0\0\1\1\1"), BYTES("x\0\1\x80\1\1\x81")},
        {"DynamicComposite(s=>UTF8)", BYTES("\0\4Long\0\0\0\x80s\0\1x\0"),
         BYTES("\0LongType\0\0\x80\1x\0\1\x80")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ClnBuffer) key = {0};
        cln_type_append_key(cln_type_find(cases[i].type, NULL, NULL), cases[i].name, &key);
        assert_bytes(cln_buffer_bytes(&key), cases[i].key);
    }
}

static void test_every_builtin_has_a_reference(void)
{
    gsize count = 0;
    while (cln_builtins[count].comparator.name)
        count++;
    g_assert_cmpuint(count, ==, reference_count);
}

static void add_property(const char *name, GTestDataFunc test)
{
    for (gsize i = 0; i < reference_count; i++) {
        g_autofree char *path = g_strdup_printf("/comparator/%s/%s", references[i].name, name);
        g_test_add_data_func(path, &references[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/comparator/all-covered", test_every_builtin_has_a_reference);
    g_test_add_func("/comparator/long-numbers", test_long_numbers);
    g_test_add_func("/comparator/decimal-spellings", test_decimal_spellings);
    g_test_add_func("/comparator/keys-never-change", test_keys_never_change);
    add_property("order", test_order);
    add_property("validation", test_validation);
    add_property("key-gives-the-name-back", test_key_gives_the_name_back);
    add_property("key-stays-in-its-room", test_key_stays_in_its_room);
    return g_test_run();
}
