/* Checks that the sort keys of reversed, composite and dynamic types give the right order. The
 * reference builds random types and values as trees, and compares the trees. The code under test
 * sees only their serialized forms. */
#include "model/composite.h"
#include "references.h"

enum {
    TYPES = 1500,
    VALUES = 12, /* of each type */
    MAX_COMPONENTS = 3,
};

typedef struct Shape Shape;
struct Shape {
    ClnTypeKind kind;
    const Reference *simple;
    const Shape *inner[MAX_COMPONENTS];
    guint count;
    const char *text; /* as a user might write it */
    const char *name;
};

typedef struct Value Value;
struct Value {
    const Shape *shape;
    ClnBytes bytes;
    const Value *parts[MAX_COMPONENTS]; /* the first is the base's value, if reversed */
    gint8 ends[MAX_COMPONENTS];
    guint count;
};

static GPtrArray *pool;

static gpointer pooled(gpointer memory)
{
    g_ptr_array_add(pool, memory);
    return memory;
}

#define SPELL(...) pooled(g_strdup_printf(__VA_ARGS__))

/* Random types */

static const Shape *simple_shape(void)
{
    Shape *shape = pooled(g_new0(Shape, 1));
    shape->simple = &references[random_below(reference_count - 1)];
    shape->text = shape->name = shape->simple->name;
    return shape;
}

static const Shape *reversed_shape(const Shape *base)
{
    Shape *shape = pooled(g_new(Shape, 1));
    *shape = (Shape){CLN_TYPE_REVERSED, .inner = {base}, .count = 1};
    shape->name = SPELL("ReversedType(%s)", base->name);
    shape->text = base->kind != CLN_TYPE_REVERSED && random_below(2)
                      ? SPELL("%s(reversed=true)", base->text)
                      : SPELL("ReversedType(%s)", base->text);
    return shape;
}

static const Shape *random_shape(guint depth)
{
    ClnTypeKind kind = depth ? random_below(CLN_TYPE_DYNAMIC + 1) : CLN_TYPE_SIMPLE;
    if (kind == CLN_TYPE_SIMPLE)
        return simple_shape();
    if (kind == CLN_TYPE_REVERSED)
        return reversed_shape(random_shape(depth - 1));
    Shape *shape = pooled(g_new(Shape, 1));
    *shape = (Shape){kind, .count = 1 + random_below(MAX_COMPONENTS)};
    const char *list = "";
    for (guint i = 0; i < shape->count; i++) {
        shape->inner[i] = random_shape(depth - 1);
        const char *alias = kind == CLN_TYPE_DYNAMIC ? SPELL("%c=>", 'a' + i) : "";
        list = SPELL("%s%s%s%s", list, i ? ", " : "", alias, shape->inner[i]->text);
    }
    shape->text = SPELL("%sCompositeType(%s)", kind == CLN_TYPE_DYNAMIC ? "Dynamic" : "", list);
    shape->name = cln_type_find(shape->text, NULL, NULL)->name;
    return shape;
}

/* Random values */

static const Value *random_value(const Shape *shape, const Value *like);

/* Appends the header of a component, and returns the component's type. */
static const Shape *random_dynamic_part(const Shape *shape, ClnBuffer *out)
{
    guint alias = random_below(shape->count + 1);
    if (alias < shape->count) {
        cln_buffer_append_be(out, 0x8000 + 'a' + alias, 2);
        return shape->inner[alias];
    }
    const Shape *part = random_below(2) ? simple_shape() : reversed_shape(simple_shape());
    cln_buffer_append_be(out, strlen(part->text), 2);
    cln_buffer_append(out, cln_bytes_of(part->text));
    return part;
}

static void add_parts(Value *value, const Value *like, ClnBuffer *out)
{
    const Shape *shape = value->shape;
    gboolean dynamic = shape->kind == CLN_TYPE_DYNAMIC;
    value->count = random_below((dynamic ? MAX_COMPONENTS : shape->count) + 1);
    for (guint i = 0; i < value->count; i++) {
        const Shape *type = dynamic ? random_dynamic_part(shape, out) : shape->inner[i];
        const Value *model = like && i < like->count ? like->parts[i] : NULL;
        const Value *part = random_value(type, model && model->shape == type ? model : NULL);
        value->parts[i] = part;
        value->ends[i] = (gint8)(i + 1 == value->count ? (int)random_below(3) - 1 : 0);
        cln_buffer_append_be(out, part->bytes.len, 2);
        cln_buffer_append(out, part->bytes);
        cln_buffer_append_byte(out, (guint8)value->ends[i]);
    }
}

/* Makes a value that shares much with @like, so that any byte may be the first to differ. */
static const Value *random_value(const Shape *shape, const Value *like)
{
    g_assert(shape);
    if (like && shape->simple && random_below(2))
        return like;
    Value *value = pooled(g_new0(Value, 1));
    value->shape = shape;
    ClnBuffer bytes = {0};
    if (shape->kind == CLN_TYPE_REVERSED) {
        value->parts[0] = random_value(shape->inner[0], like ? like->parts[0] : NULL);
        cln_buffer_append(&bytes, value->parts[0]->bytes);
    } else if (!shape->simple) {
        add_parts(value, like, &bytes);
    } else if (random_below(6)) {
        if (like)
            cln_buffer_append(&bytes,
                              cln_bytes(like->bytes.data, random_below(like->bytes.len + 1)));
        finish_name(shape->simple, &bytes);
    }
    value->bytes = cln_buffer_bytes(&bytes);
    pooled(bytes.data);
    return value;
}

/* The reference */

static int compare(const Value *a, const Value *b)
{
    int order = sign(strcmp(a->shape->name, b->shape->name));
    if (order)
        return order;
    if (a->shape->kind == CLN_TYPE_REVERSED)
        return compare(b->parts[0], a->parts[0]);
    if (!a->bytes.len || !b->bytes.len)
        return COMPARE(a->bytes.len, b->bytes.len);
    if (a->shape->simple)
        return a->shape->simple->compare(a->bytes, b->bytes);
    for (guint i = 0; !order && i < a->count && i < b->count; i++) {
        order = compare(a->parts[i], b->parts[i]);
        order = order ? order : COMPARE(a->ends[i], b->ends[i]);
    }
    return order ? order : COMPARE(a->count, b->count);
}

/* Properties */

static void for_random_values(gconstpointer data)
{
    void (*check)(const ClnType *, const Value *, const Value *) = data;
    for (int iteration = 0; iteration < TYPES; iteration++) {
        pool = g_ptr_array_new_with_free_func(g_free);
        const Shape *shape = random_shape(1 + iteration % 3);
        g_autoptr(GError) error = NULL;
        const ClnType *type = cln_type_find(shape->text, NULL, &error);
        g_assert_no_error(error);
        g_assert_true(cln_type_find(type->class_name, NULL, NULL) == type);
        for (int i = 0; i < VALUES; i++) {
            const Value *a = random_value(shape, NULL);
            g_assert_null(cln_type_check(type, a->bytes));
            check(type, a, random_value(shape, a));
        }
        g_ptr_array_unref(pool);
    }
}

static void check_order(const ClnType *type, const Value *a, const Value *b)
{
    int order = sign(cln_type_compare(type, a->bytes, b->bytes));
    if (order != compare(a, b))
        g_error("%s: %s and %s compare as %d", type->name, CLN_QUOTE(a->bytes), CLN_QUOTE(b->bytes),
                order);
}

static gboolean has_one_spelling(const Shape *shape)
{
    gboolean one = shape->simple ? !shape->simple->has_synonyms : shape->kind != CLN_TYPE_DYNAMIC;
    for (guint i = 0; i < shape->count; i++)
        one = one && has_one_spelling(shape->inner[i]);
    return one;
}

static void check_restore(const ClnType *type, const Value *a, const Value *b G_GNUC_UNUSED)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) restored = {0};
    cln_type_append_key(type, a->bytes, &key);
    g_assert_cmpuint(key.len, <=, 2 * a->bytes.len + 17);
    g_assert_true(cln_type_restore(type, cln_buffer_bytes(&key), &restored));
    g_assert_null(cln_type_check(type, cln_buffer_bytes(&restored)));
    g_assert_cmpint(cln_type_compare(type, cln_buffer_bytes(&restored), a->bytes), ==, 0);
    if (has_one_spelling(a->shape))
        assert_bytes(cln_buffer_bytes(&restored), a->bytes);
}

/* If a damaged value passes validation, its key must restore to an equal value. */
static void check_damage(const ClnType *type, const Value *a, const Value *b)
{
    if (!a->bytes.len)
        return;
    gsize len = random_below(2) ? a->bytes.len : 1 + random_below(a->bytes.len);
    g_autofree guint8 *exact = g_memdup2(a->bytes.data, len);
    exact[random_below(len)] = random_edgy_byte();
    Value damaged = {.shape = a->shape, .bytes = cln_bytes(exact, len)};
    if (!cln_type_check(type, damaged.bytes))
        check_restore(type, &damaged, b);
}

static void check_split(const ClnType *type, const Value *a, const Value *b G_GNUC_UNUSED)
{
    if (type->kind != CLN_TYPE_COMPOSITE && type->kind != CLN_TYPE_DYNAMIC)
        return;
    g_auto(ClnBuffer) joined = {0};
    ClnComponentReader reader = {type, a->bytes};
    for (ClnComponent part; cln_composite_next(&reader, &part);) {
        const Value *expected = a->parts[reader.count - 1];
        g_assert_cmpstr(part.type->name, ==, expected->shape->name);
        assert_bytes(part.value, expected->bytes);
        g_assert_true(part.end == a->ends[reader.count - 1]);
        g_assert_true(cln_composite_append(type, &part, &joined));
    }
    g_assert_null(reader.problem);
    g_assert_cmpuint(reader.count, ==, a->count);
    g_assert_cmpint(cln_type_compare(type, cln_buffer_bytes(&joined), a->bytes), ==, 0);
}

static void test_malformed(void)
{
    const char *fixed = "Composite(Ascii,Int32)", *dynamic = "DynamicComposite(s=>UTF8)";
    const struct {
        const char *type;
        ClnBytes value;
        const char *problem;
    } cases[] = {
        {fixed, BYTES("\0"), "middle of a component"},
        {fixed, BYTES("\0\2x\0"), "middle of a component"},
        {fixed, BYTES("\0\1x"), "middle of a component"},
        {fixed, BYTES("\0\1\xff\0"), "not ASCII"},
        {fixed, BYTES("\0\1x\0\0\1x\0"), "not 4 bytes"},
        {fixed, BYTES("\0\0\0\0\0\0\0\0\0"), "too many components"},
        {fixed, BYTES("\0\1x\1\0\0\0"), "end byte"},
        {dynamic, BYTES("\x80t\0\0\0"), "alias"},
        {dynamic, BYTES("\x80\0\0\0\0"), "alias"},
        {dynamic, BYTES("\0\0\0\0\0"), "neither built in"},
        {dynamic, BYTES("\0\5Long\0\0\0\0"), "neither built in"},
        {dynamic, BYTES("\0\15CounterColumn\0\0\0"), "neither built in"},
        {dynamic, BYTES("\0\17Composite(Long)\0\0\0"), "neither built in"},
        {dynamic, BYTES("\0\30Reversed(Reversed(Long))\0\0\0"), "neither built in"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const ClnType *type = cln_type_find(cases[i].type, NULL, NULL);
        assert_holds(cln_type_check(type, cases[i].value), cases[i].problem);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/nested/order", check_order, for_random_values);
    g_test_add_data_func("/nested/key-gives-the-name-back", check_restore, for_random_values);
    g_test_add_data_func("/nested/damaged-values", check_damage, for_random_values);
    g_test_add_data_func("/nested/split-and-join", check_split, for_random_values);
    g_test_add_func("/nested/malformed", test_malformed);
    return g_test_run();
}
