/* Tokens, their text, and the order of rows. */
#include <stdlib.h>

#include "../support/checks.h"
#include "model/partitioner.h"

/* RFC 1321's digests as absolute values: that of "a" is positive, and the others negative. */
static const char *const md5_tokens[][2] = {
    {"a", "16955237001963240173058271559858726497"},
    {"abc", "148866708576779697295343134153845407886"},
    {"message digest", "8746880611504415408002903419237867056"},
};

enum {
    ITERATIONS = 5000,
    ASCII = 128,
    LEVELS = 3,
};

static const ClnPartitioner *find(const char *name)
{
    g_autoptr(GError) error = NULL;
    const ClnPartitioner *partitioner = cln_partitioner_find(name, &error);
    g_assert_no_error(error);
    return partitioner;
}

static void assert_token(const char *name, ClnBytes key, ClnBytes expected_text)
{
    g_auto(ClnBuffer) token = {0};
    g_auto(ClnBuffer) text = {0};
    find(name)->token_of(key, &token);
    find(name)->format(cln_buffer_bytes(&token), &text);
    assert_bytes(cln_buffer_bytes(&text), expected_text);
}

static void assert_parses(const char *name, const char *text, ClnBytes expected)
{
    g_auto(ClnBuffer) token = {0};
    g_assert_true(cln_partitioner_parse(find(name), cln_bytes_of(text), &token, NULL));
    assert_bytes(cln_buffer_bytes(&token), expected);
}

static void assert_not_a_token(const char *name, const char *text)
{
    g_auto(ClnBuffer) token = {0};
    g_autoptr(GError) error = NULL;
    g_assert_false(cln_partitioner_parse(find(name), cln_bytes_of(text), &token, &error));
    assert_holds(error->message, CLN_QUOTE_TEXT(text));
    assert_holds(error->message, name);
}

static void test_spellings(void)
{
    g_assert_true(find("random") == cln_partitioner_default());
    g_assert_true(find("org.apache.cassandra.dht.RandomPartitioner") == find("RANDOMPARTITIONER"));
    g_assert_cmpstr(find("OrderPreserving")->class_name, ==,
                    "org.apache.cassandra.dht.OrderPreservingPartitioner");
    g_autoptr(GError) error = NULL;
    g_assert_null(cln_partitioner_find("com.example.RandomPartitioner", &error));
    assert_holds(error->message, "use one of RandomPartitioner, ");
}

static void test_known_tokens(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(md5_tokens); i++)
        assert_token("Random", cln_bytes_of(md5_tokens[i][0]), cln_bytes_of(md5_tokens[i][1]));
    assert_token("OrderPreserving", BYTES("a\0\xff"), BYTES("a\0\xff"));
    assert_token("ByteOrdered", BYTES("a\0\xff"), BYTES("6100ff"));
    assert_token("CollatingOrderPreserving", BYTES("é"), BYTES("800000ea0000000100000001"));
}

/* The first two are MurmurHash3's published values. */
static void test_murmur3(void)
{
    assert_token("Murmur3", BYTES("hello"), BYTES("-3758069500696749310"));
    assert_token("Murmur3", BYTES("The quick brown fox jumps over the lazy dog"),
                 BYTES("-2068352364225029268"));
    /* Only a tail with high bytes differs from that hash; this is the token of Cassandra's drivers.
     */
    assert_token("Murmur3", BYTES("\xfe\xfe\xfe\xfe\xfe\xfe\xfe\xfe"),
                 BYTES("-8927430733708461935"));

    assert_parses("Murmur3", "-9223372036854775808", CLN_EMPTY);
    assert_parses("Murmur3", "-9223372036854775807", BYTES("\0\0\0\0\0\0\0\1"));
    assert_parses("Murmur3", "0", BYTES("\x80\0\0\0\0\0\0\0"));
    assert_parses("Murmur3", "9223372036854775807", BYTES("\xff\xff\xff\xff\xff\xff\xff\xff"));
    assert_not_a_token("Murmur3", "9223372036854775808");
    assert_not_a_token("Murmur3", "-9223372036854775809");
    assert_not_a_token("Murmur3", "1x");
    assert_not_a_token("Murmur3", "");
    g_auto(ClnBuffer) text = {0};
    g_assert_false(cln_partitioner_parse(find("Murmur3"), CLN_ABSENT, &text, NULL));
    find("Murmur3")->format(CLN_EMPTY, &text);
    assert_bytes(cln_buffer_bytes(&text), BYTES("-9223372036854775808"));
}

static void test_parsing(void)
{
    assert_parses("Random", "0", BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
    assert_parses("Random", "170141183460469231731687303715884105728",
                  BYTES("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
    assert_parses("Random", "-1", CLN_EMPTY);
    assert_not_a_token("Random", "170141183460469231731687303715884105729");
    assert_not_a_token("Random", "340282366920938463463374607431768211457"); /* 2^128 + 1 */
    assert_not_a_token("Random", "-2");
    assert_not_a_token("Random", "12a");
    assert_not_a_token("Random", "");
    assert_parses("ByteOrdered", "", CLN_EMPTY);
    assert_parses("CollatingOrderPreserving", "aBc", BYTES("\x0a\xbc"));
    assert_not_a_token("CollatingOrderPreserving", "0g");
}

static void test_text_round_trip(gconstpointer name)
{
    const ClnPartitioner *partitioner = find(name);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        g_auto(ClnBuffer) key = {0};
        g_auto(ClnBuffer) token = {0};
        g_auto(ClnBuffer) text = {0};
        g_auto(ClnBuffer) parsed = {0};
        append_edgy_bytes(&key, 1 + random_below(8));
        partitioner->token_of(cln_buffer_bytes(&key), &token);
        if (partitioner->token_size)
            g_assert_cmpuint(token.len, ==, partitioner->token_size);
        if (partitioner->token_is_key)
            assert_bytes(cln_buffer_bytes(&token), cln_buffer_bytes(&key));
        partitioner->format(cln_buffer_bytes(&token), &text);
        g_assert_true(cln_partitioner_parse(partitioner, cln_buffer_bytes(&text), &parsed, NULL));
        assert_bytes(cln_buffer_bytes(&parsed), cln_buffer_bytes(&token));
    }
}

static void assert_ascending(const char *name, const char *const *keys)
{
    for (; keys[1]; keys++) {
        ClnBytes low = cln_bytes_of(keys[0]), high = cln_bytes_of(keys[1]);
        g_assert_cmpint(compare_row_keys(find(name), low, high), <, 0);
        g_assert_cmpint(compare_row_keys(find(name), high, low), >, 0);
        g_assert_cmpint(compare_row_keys(find(name), low, low), ==, 0);
    }
}

static void test_row_order(void)
{
    assert_ascending("Random", (const char *[]){"message digest", "a", "abc", NULL});
    assert_ascending("OrderPreserving", (const char *[]){"B", "a", "ab", "é", NULL});
    /* A control character has no weight, so "a" and "a\1" share a token and sort by key. */
    assert_ascending("CollatingOrderPreserving",
                     (const char *[]){"_", "9", "a", "a\1", "A", "ab", "B", "z", "é", NULL});
}

typedef struct {
    guint of[ASCII][LEVELS];
} Weights;

static Weights read_weights(void)
{
    Weights weights;
    g_autofree char *text = NULL;
    const char *path = g_test_get_filename(G_TEST_DIST, "tests", "conformance", "classic-collating",
                                           "weights.tsv", NULL);
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    char *at = strchr(text, '\n');
    for (guint c = 0; c < ASCII; c++) {
        g_assert_cmpuint(strtoul(at, &at, 10), ==, c);
        for (int level = 0; level < LEVELS; level++)
            weights.of[c][level] = (guint)strtoul(at, &at, 10);
    }
    return weights;
}

static void assert_collation_token(const Weights *weights, ClnBytes key)
{
    g_autoptr(GString) primary = g_string_new(NULL);
    g_autoptr(GString) secondary = g_string_new(NULL);
    g_autoptr(GString) tertiary = g_string_new(NULL);
    for (gsize i = 0; i < key.len; i++) {
        const guint *weight = weights->of[key.data[i]];
        if (weight[0])
            g_string_append_printf(primary, "%04x", weight[0] + 1);
        if (weight[0] || weight[1] || weight[2]) {
            g_string_append_printf(secondary, "%04x", weight[1] + 1);
            g_string_append_printf(tertiary, "%04x", weight[2] + 1);
        }
    }
    g_autofree char *hex = g_strjoin("0000", primary->str, secondary->str, tertiary->str, NULL);
    assert_token("CollatingOrderPreserving", key, cln_bytes_of(hex));
}

static void test_collation_weights(void)
{
    Weights weights = read_weights();
    guint8 key[8];
    for (key[0] = 0; key[0] < ASCII; key[0]++)
        assert_collation_token(&weights, cln_bytes(key, 1));
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (gsize i = 0; i < sizeof key; i++)
            key[i] = (guint8)random_below(ASCII);
        assert_collation_token(&weights, cln_bytes(key, 1 + random_below(sizeof key)));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/partitioner/spellings", test_spellings);
    g_test_add_func("/partitioner/known-tokens", test_known_tokens);
    g_test_add_func("/partitioner/murmur3", test_murmur3);
    g_test_add_data_func("/partitioner/round-trip/murmur3", "Murmur3", test_text_round_trip);
    g_test_add_data_func("/partitioner/round-trip/bytes", "ByteOrdered", test_text_round_trip);
    g_test_add_func("/partitioner/parsing", test_parsing);
    g_test_add_func("/partitioner/row-order", test_row_order);
    g_test_add_func("/partitioner/collation-weights", test_collation_weights);
    g_test_add_data_func("/partitioner/round-trip/random", "Random", test_text_round_trip);
    g_test_add_data_func("/partitioner/round-trip/ordered", "OrderPreserving",
                         test_text_round_trip);
    g_test_add_data_func("/partitioner/round-trip/collating", "CollatingOrderPreserving",
                         test_text_round_trip);
    return g_test_run();
}
