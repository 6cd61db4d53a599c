/* Checks the order of the sort keys of collections, tuples, user types and a table's cells. */
#include "model/elements.h"
#include "model/composite.h"
#include "model/table.h"
#include "references.h"

enum {
    ITERATIONS = 4000,
    MAX_ELEMENTS = 3,
};

static const ClnType *find(const char *text)
{
    g_autoptr(GError) error = NULL;
    const ClnType *type = cln_type_find(text, NULL, &error);
    g_assert_no_error(error);
    g_assert_true(cln_type_find(type->class_name, NULL, NULL) == type);
    return type;
}

/* There are few distinct values, so that many pairs share a prefix. */
static void append_value(const ClnType *type, ClnBuffer *out)
{
    type = cln_type_unreversed(type);
    if (!random_below(12))
        return;
    if (!cln_type_has_elements(type)) {
        for (gsize left = type->key_size ? type->key_size : random_below(3); left; left--)
            cln_buffer_append_byte(out, left > 1 || random_below(2) ? 0
                                        : random_below(2)           ? 1
                                                                    : 0xff);
        return;
    }
    gboolean is_collection = cln_type_is_collection(type);
    guint count = is_collection ? random_below(MAX_ELEMENTS) : random_below(type->count + 1);
    if (is_collection)
        cln_buffer_append_be(out, count, CLN_ELEMENT_LENGTH_SIZE);
    for (guint i = 0; i < (is_collection ? count * type->count : count); i++) {
        g_auto(ClnBuffer) member = {0};
        append_value(type->parts[i % type->count], &member);
        cln_elements_append(out, is_collection || random_below(4) ? cln_buffer_bytes(&member)
                                                                  : CLN_ABSENT);
    }
}

/* Compares element by element. A missing element is null, which sorts first. */
static int compare(const ClnType *type, ClnBytes a, ClnBytes b)
{
    if (type->kind == CLN_TYPE_REVERSED)
        return -compare(type->base, a, b);
    if (!a.len || !b.len)
        return COMPARE(a.len != 0, b.len != 0);
    if (!cln_type_has_elements(type))
        return sign(cln_type_compare(type, a, b));
    int order = 0;
    for (guint i = 0; !order && i < 2 * MAX_ELEMENTS; i++) {
        ClnBytes x = cln_elements_get(type, a, i), y = cln_elements_get(type, b, i);
        order = x.data && y.data ? compare(type->parts[i % type->count], x, y)
                                 : COMPARE(x.data != NULL, y.data != NULL);
    }
    return order;
}

static void check_keys(const ClnType *type, ClnBytes value)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) restored = {0};
    g_assert_null(cln_type_check(type, value));
    cln_type_append_key(type, value, &key);
    g_assert_true(cln_type_restore(type, cln_buffer_bytes(&key), &restored));
    g_assert_null(cln_type_check(type, cln_buffer_bytes(&restored)));

    key.len = 0;
    cln_type_append_prefix_free(type, value, &key);
    gsize size = key.len;
    append_edgy_bytes(&key, 3);
    g_assert_cmpuint(cln_type_prefix_free_size(type, cln_buffer_bytes(&key)), ==, size);
}

static void test_order(gconstpointer text)
{
    const ClnType *type = find(text);
    guint outcomes[3] = {0};
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(ClnBuffer) a = {0};
        g_auto(ClnBuffer) b = {0};
        append_value(type, &a);
        append_value(type, &b);
        check_keys(type, cln_buffer_bytes(&a));
        int order = sign(cln_type_compare(type, cln_buffer_bytes(&a), cln_buffer_bytes(&b)));
        g_assert_cmpint(order, ==, compare(type, cln_buffer_bytes(&a), cln_buffer_bytes(&b)));
        outcomes[order + 1]++;
    }
    g_assert_true(outcomes[0] && outcomes[1] && outcomes[2]);
}

static void test_sorting(void)
{
    const ClnType *type = find("Map(Set(Byte),List(Byte))");
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(ClnBuffer) given = {0};
        g_auto(ClnBuffer) once = {0};
        g_auto(ClnBuffer) twice = {0};
        append_value(type, &given);
        cln_elements_sort(type, cln_buffer_bytes(&given), &once);
        ClnBytes sorted = cln_buffer_bytes(&once);
        g_assert_null(cln_type_check(type, sorted));
        cln_elements_sort(type, sorted, &twice);
        g_assert_true(cln_bytes_equal(sorted, cln_buffer_bytes(&twice)));
        ClnBytes second = cln_elements_get(type, sorted, 2);
        g_assert_true(!second.data ||
                      compare(type->parts[0], cln_elements_get(type, sorted, 0), second) < 0);
    }
}

static void test_malformed(void)
{
    const ClnType *list = find("List(Byte)"), *pair = find("Tuple(Byte,Byte)");
    g_assert_nonnull(cln_type_check(list, BYTES("\0\0\0")));
    g_assert_nonnull(cln_type_check(list, BYTES("\xff\xff\xff\xff")));
    g_assert_nonnull(cln_type_check(list, BYTES("\0\0\0\1\xff\xff\xff\xff")));
    g_assert_nonnull(cln_type_check(list, BYTES("\0\0\0\1\0\0\0\2x")));
    g_assert_nonnull(cln_type_check(list, BYTES("\0\0\0\1\0\0\0\2xy")));
    g_assert_nonnull(cln_type_check(list, BYTES("\0\0\0\0x")));
    g_assert_null(cln_type_check(pair, BYTES("\xff\xff\xff\xff")));
    g_assert_nonnull(cln_type_check(pair, BYTES("\0\0\0\0\0\0\0\0\0\0\0\0")));
}

static void test_evolution(void)
{
    const ClnType *small = find("UserType(k,70,78:Byte)"),
                  *grown = find("UserType(k,70,61:Byte,79:Long)");
    const ClnType *holder = find("Reversed(Set(UserType(k,70,78:Byte)))");
    const ClnType *replaced = cln_type_replace(holder, small, grown, NULL);
    g_assert_true(cln_type_contains(replaced, grown) && !cln_type_contains(replaced, small));
    g_assert_true(cln_type_extends(replaced, holder) && !cln_type_extends(holder, replaced));
    g_assert_false(cln_type_extends(find("UserType(k,70,78:Long)"), small));
    g_assert_false(cln_type_extends(find("Tuple(Byte,Byte)"), find("Tuple(Byte)")));
}

static void test_static_cells_come_first(void)
{
    const ClnType *type = find("Composite(Reversed(Bytes),UTF8,ColumnToCollection(73:Set(Byte)))");
    const ClnBytes names[] = {
        BYTES("\xff\xff\0\0\0\0\1s\0\0\1\x80\0"),
        BYTES("\xff\xff\0\0\0\0\1s\0\0\1\1\0"),
        BYTES("\0\3\xff\xff\xff\0\0\0\0"),
        BYTES("\0\0\0\0\1s\0\0\1\1\0"),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(ClnBuffer) key = {0};
        g_auto(ClnBuffer) restored = {0};
        g_assert_null(cln_type_check(type, names[i]));
        g_assert_true(!i || cln_type_compare(type, names[i - 1], names[i]) < 0);
        cln_type_append_key(type, names[i], &key);
        g_assert_true(cln_type_restore(type, cln_buffer_bytes(&key), &restored));
        g_assert_true(cln_bytes_equal(cln_buffer_bytes(&restored), names[i]));
        ClnTableCell of_name = cln_table_split_name(type, names[i]);
        ClnTableCell of_key = cln_table_split_key(type, cln_buffer_bytes(&key));
        g_assert_true(of_name.is_static == (i < 2) && of_key.is_static == (i < 2));
        g_assert_true(cln_bytes_equal(of_name.column, of_key.column));
        g_assert_true(!of_name.element.data == (i == 2) && !of_key.element.data == (i == 2));
    }
    g_assert_null(cln_type_find("ColumnToCollection()", NULL, NULL));
    g_assert_null(cln_type_find("Composite(Long,ColumnToCollection())", NULL, NULL));
    g_assert_null(cln_type_find("List(Composite(UTF8,ColumnToCollection()))", NULL, NULL));
}

/* A table whose clustering columns are of any built-in types, or frozen collections. */
static const ClnType *random_table(void)
{
    g_autoptr(GString) text = g_string_new("Composite(");
    for (guint left = random_below(4); left; left--) {
        const char *name =
            random_below(8) ? references[random_below(reference_count - 1)].name : "List(Bytes)";
        g_string_append_printf(text, random_below(3) ? "%s," : "Reversed(%s),", name);
    }
    g_string_append(text, "UTF8,ColumnToCollection(73:Set(Int32)))");
    return find(text->str);
}

/* Each value is valid, but the name may be cut short, too long, or have any end bytes. */
static void append_cell_name(const ClnType *table, ClnBuffer *name)
{
    if (!random_below(4))
        cln_buffer_append_be(name, CLN_STATIC_MARKER, 2);
    for (guint i = 0, count = random_below(table->count + 2); i < count; i++) {
        const ClnType *component = cln_composite_type_at(table, i, BYTES("s"));
        gsize start = cln_composite_begin_component(table, component, name);
        const ClnType *base = component ? cln_type_unreversed(component) : cln_type_bytes();
        if (i == table->count - 2 && random_below(4))
            cln_buffer_append_byte(name, 's');
        else if (cln_type_has_elements(base) || !random_below(4))
            append_value(base, name);
        else
            for (gsize left = base->key_size ? base->key_size : random_below(9); left; left--)
                cln_buffer_append_byte(name, random_edgy_byte());
        if (cln_type_check(base, cln_bytes_after(cln_buffer_bytes(name), start)))
            name->len = start;
        cln_composite_end_component(start, (gint8)(random_below(6) ? 0 : random_edgy_byte()), name);
    }
    if (!random_below(4))
        name->len = random_below(name->len + 1);
}

/* A table's names have code of their own, which must give the key that any composite would have. */
static void test_keys_of_cell_names(void)
{
    for (guint i = 0; i < ITERATIONS; i++) {
        const ClnType *table = random_table();
        g_auto(ClnBuffer) name = {0};
        g_auto(ClnBuffer) expected = {0};
        g_auto(ClnBuffer) key = {0};
        append_cell_name(table, &name);
        ClnComponentReader reader = {table, cln_buffer_bytes(&name)};
        if (name.len)
            cln_buffer_append_byte(&expected, !cln_composite_is_static(table, reader.rest));
        for (ClnComponent component; cln_composite_next(&reader, &component);) {
            cln_type_append_prefix_free(component.type, component.value, &expected);
            cln_buffer_append_byte(&expected, (guint8)(component.end + 0x80));
        }
        cln_type_append_key(table, cln_buffer_bytes(&name), &key);
        assert_bytes(cln_buffer_bytes(&key), cln_buffer_bytes(&expected));
    }
}

int main(int argc, char **argv)
{
    static const char *const types[] = {
        "List(Bytes)",
        "Reversed(Set(Short))",
        "Map(Bytes,Reversed(Integer))",
        "Tuple(Bytes,Byte,Bytes)",
        "Reversed(UserType(k,70,61:List(Tuple(Byte,Bytes)),62:Reversed(Bytes)))",
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autofree char *path = g_strdup_printf("/elements/order/%zu", i);
        g_test_add_data_func(path, types[i], test_order);
    }
    g_test_add_func("/elements/sorting", test_sorting);
    g_test_add_func("/elements/malformed", test_malformed);
    g_test_add_func("/elements/evolution", test_evolution);
    g_test_add_func("/elements/static-cells-come-first", test_static_cells_come_first);
    g_test_add_func("/elements/keys-of-cell-names", test_keys_of_cell_names);
    return g_test_run();
}
