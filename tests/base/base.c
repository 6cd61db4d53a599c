/* Bytes, buffers and the order-preserving encoding. */
#include "../support/checks.h"
#include "base/ordered.h"

enum {
    ITERATIONS = 20000,
    MAX_COMPONENTS = 3,
};

typedef struct {
    guint count;
    ClnBuffer components[MAX_COMPONENTS];
    ClnBuffer joined;
} Tuple;

static void tuple_clear(Tuple *tuple)
{
    for (guint i = 0; i < MAX_COMPONENTS; i++)
        cln_buffer_clear(&tuple->components[i]);
    cln_buffer_clear(&tuple->joined);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tuple, tuple_clear)

/* If @like is given, components often start with its components, so that prefixes are common. */
static Tuple random_tuple(const Tuple *like)
{
    Tuple tuple = {.count = 1 + random_below(MAX_COMPONENTS)};
    for (guint i = 0; i < tuple.count; i++) {
        if (like && random_below(4))
            cln_buffer_append(&tuple.components[i], cln_buffer_bytes(&like->components[i]));
        append_edgy_bytes(&tuple.components[i], random_below(2) ? 0 : random_below(4));
        cln_ordered_append(&tuple.joined, cln_buffer_bytes(&tuple.components[i]));
    }
    return tuple;
}

static int compare_tuples(const Tuple *a, const Tuple *b)
{
    for (guint i = 0; i < MIN(a->count, b->count); i++) {
        int order = cln_bytes_compare(cln_buffer_bytes(&a->components[i]),
                                      cln_buffer_bytes(&b->components[i]));
        if (order)
            return order;
    }
    return (int)a->count - (int)b->count;
}

static void test_keys_sort_by_component(void)
{
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(Tuple) a = random_tuple(NULL);
        g_auto(Tuple) b = random_tuple(&a);
        int order = cln_bytes_compare(cln_buffer_bytes(&a.joined), cln_buffer_bytes(&b.joined));
        g_assert_cmpint(sign(order), ==, sign(compare_tuples(&a, &b)));
    }
}

static void test_keys_read_back(void)
{
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(Tuple) tuple = random_tuple(NULL);
        ClnBytes rest = cln_buffer_bytes(&tuple.joined);
        for (guint i = 0; i < tuple.count; i++) {
            g_auto(ClnBuffer) component = {0};
            gsize len = cln_ordered_read(rest, &component);
            g_assert_cmpuint(cln_ordered_read(rest, NULL), ==, len);
            assert_bytes(cln_buffer_bytes(&component), cln_buffer_bytes(&tuple.components[i]));
            rest = cln_bytes_after(rest, len);
        }
        g_assert_cmpuint(rest.len, ==, 0);
    }
}

/* These bytes are on disk, so they may never change. */
static void test_key_format(void)
{
    g_auto(ClnBuffer) out = {0};
    cln_buffer_append(&out, BYTES("\0\0z\0"));
    cln_ordered_encode(&out, 1);
    cln_ordered_append(&out, CLN_EMPTY);
    assert_bytes(cln_buffer_bytes(&out), BYTES("\0\0\xffz\0\xff\0\1\0\1"));
}

static void test_successor_bounds_a_prefix(void)
{
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(Tuple) a = random_tuple(NULL);
        g_auto(Tuple) b = random_tuple(&a);
        g_auto(ClnBuffer) past = {0};
        append_edgy_bytes(&a.joined, random_below(2));
        append_edgy_bytes(&b.joined, random_below(3));
        ClnBytes prefix = cln_buffer_bytes(&a.joined), key = cln_buffer_bytes(&b.joined);
        cln_buffer_append(&past, prefix);
        cln_prefix_successor(&past);
        gboolean within = cln_bytes_compare(key, prefix) >= 0 &&
                          cln_bytes_compare(key, cln_buffer_bytes(&past)) < 0;
        g_assert_cmpint(within, ==, cln_bytes_has_prefix(key, prefix));
    }
}

static void test_quoting(void)
{
    g_assert_cmpstr(CLN_QUOTE(CLN_EMPTY), ==, "\"\"");
    g_assert_cmpstr(CLN_QUOTE(CLN_ABSENT), ==, "\"\"");
    g_assert_cmpstr(CLN_QUOTE_TEXT("Größe 100%s"), ==, "\"Größe 100%s\"");
    g_assert_cmpstr(CLN_QUOTE(BYTES("a\0b")), ==, "0x610062");
    g_assert_cmpstr(CLN_QUOTE_TEXT("a\nb"), ==, "0x610a62");
    g_assert_cmpstr(CLN_QUOTE_TEXT("\x1b[m"), ==, "0x1b5b6d");
    g_assert_cmpstr(CLN_QUOTE_TEXT("a\xc3"), ==, "0x61c3");
}

static void test_quoting_is_safe_in_a_log(void)
{
    for (int iteration = 0; iteration < 2000; iteration++) {
        g_auto(ClnBuffer) bytes = {0};
        for (guint n = random_below(120); n > 0; n--)
            cln_buffer_append(&bytes, random_below(2) ? BYTES("a") : BYTES("\xf0\x9f\x8c\x8d"));
        append_edgy_bytes(&bytes, random_below(3));
        const char *quoted = CLN_QUOTE(cln_buffer_bytes(&bytes));
        g_assert_true(g_utf8_validate(quoted, -1, NULL));
        for (const char *at = quoted; *at; at = g_utf8_next_char(at))
            g_assert_true(g_unichar_isprint(g_utf8_get_char(at)));
        g_autofree char *size = g_strdup_printf("... (%zu bytes)", bytes.len);
        if (bytes.len > sizeof(ClnQuoted))
            g_assert_true(g_str_has_suffix(quoted, size));
    }
}

static void test_utf8_at_every_offset(void)
{
    guint8 text[24];
    for (gsize at = 0; at + 1 < sizeof text; at++) {
        memset(text, 'a', sizeof text);
        text[at] = 0xc3;
        g_assert_false(cln_is_utf8(cln_bytes(text, sizeof text)));
        g_assert_true(cln_is_utf8(cln_bytes(text, at)));
        text[at + 1] = 0xa9;
        g_assert_true(cln_is_utf8(cln_bytes(text, sizeof text)));
        g_assert_false(cln_is_utf8(cln_bytes(text, at + 1)));
    }
}

static void test_big_endian(void)
{
    g_auto(ClnBuffer) out = {0};
    for (gsize width = 1; width <= 8; width++) {
        guint64 value = 0x8182838485868788U >> (64 - 8 * width);
        out.len = 0;
        cln_buffer_append_be(&out, value, width);
        assert_bytes(cln_buffer_bytes(&out), cln_bytes("\x81\x82\x83\x84\x85\x86\x87\x88", width));
        g_assert_cmphex(cln_load_be(out.data, width), ==, value);
    }
}

static void test_keys_may_hold_nul(void)
{
    g_autoptr(GStringChunk) arena = g_string_chunk_new(16);
    g_autoptr(GHashTable) table = cln_bytes_table_new();
    ClnBytes kept = cln_bytes_copy(arena, BYTES("a\0b"));
    g_hash_table_add(table, &kept);
    g_assert_true(g_hash_table_contains(table, &BYTES("a\0b")));
    g_assert_false(g_hash_table_contains(table, &BYTES("a\0c")));
    g_assert_false(g_hash_table_contains(table, &BYTES("a")));
    g_assert_null(cln_bytes_copy(arena, CLN_ABSENT).data);
    g_assert_nonnull(cln_bytes_copy(arena, CLN_EMPTY).data);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ordered/sorts-by-component", test_keys_sort_by_component);
    g_test_add_func("/ordered/reads-back", test_keys_read_back);
    g_test_add_func("/ordered/format", test_key_format);
    g_test_add_func("/ordered/prefix-successor", test_successor_bounds_a_prefix);
    g_test_add_func("/bytes/quoting", test_quoting);
    g_test_add_func("/bytes/quoting-is-safe-in-a-log", test_quoting_is_safe_in_a_log);
    g_test_add_func("/bytes/utf8-at-every-offset", test_utf8_at_every_offset);
    g_test_add_func("/bytes/big-endian", test_big_endian);
    g_test_add_func("/bytes/keys-may-hold-nul", test_keys_may_hold_nul);
    return g_test_run();
}
