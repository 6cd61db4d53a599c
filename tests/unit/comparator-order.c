/* Holds each built-in comparator's sort key to its order. */
#include "builtin.h"
#include "model/type.h"
#include "references.h"

enum {
    ROUNDS = 20000,
};

static void test_order(gconstpointer data)
{
    const Reference *reference = data;
    const ClnType *type = cln_type_find(reference->name, NULL, NULL);
    guint outcomes[3] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        g_auto(ClnBuffer) first = {0};
        g_auto(ClnBuffer) second = {0};
        ClnBytes a = finish_name(reference, &first);
        /* With a start in common, any byte may be the one that decides. */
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
    for (int round = 0; round < ROUNDS; round++) {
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
    for (int round = 0; round < ROUNDS; round++) {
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
    add_property("order", test_order);
    add_property("validation", test_validation);
    add_property("key-gives-the-name-back", test_key_gives_the_name_back);
    add_property("key-stays-in-its-room", test_key_stays_in_its_room);
    return g_test_run();
}
