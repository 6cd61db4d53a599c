/* The persistent trie against a GTree, over random histories in which every version is kept. */
#include "base/trie.h"

enum {
    VERSIONS = 300,
};

typedef struct {
    ClnTrie *trie;
    GTree *model; /* of GBytes keys */
} Version;

static guint live_values;

static void free_value(gpointer value)
{
    live_values--;
    g_free(value);
}

/* Short keys of few bytes, so that they collide, differ only in case, and are prefixes of others.
 */
static GBytes *random_key(void)
{
    static const guint8 alphabet[] = {0, 1, 'a', 'A', 'b', 'q', 0xff};
    guint8 key[4];
    gsize len = (gsize)g_test_rand_int_range(0, sizeof key + 1);
    for (gsize i = 0; i < len; i++)
        key[i] = alphabet[g_test_rand_int_range(0, sizeof alphabet)];
    return g_bytes_new(key, len);
}

static gint compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return cln_bytes_compare(cln_bytes_in((GBytes *)a), cln_bytes_in((GBytes *)b));
}

static Version derive(const Version *from)
{
    Version version = {from ? cln_trie_ref(from->trie) : NULL,
                       g_tree_new_full(compare_keys, NULL, (GDestroyNotify)g_bytes_unref, NULL)};
    for (GTreeNode *at = from ? g_tree_node_first(from->model) : NULL; at;
         at = g_tree_node_next(at))
        g_tree_insert(version.model, g_bytes_ref(g_tree_node_key(at)), g_tree_node_value(at));
    for (gint changes = g_test_rand_int_range(0, 40); changes--;) {
        g_autoptr(GBytes) key = random_key();
        if (g_test_rand_bit()) {
            gpointer value = g_malloc(1);
            live_values++;
            cln_trie_set(&version.trie, cln_bytes_in(key), value, free_value);
            g_tree_insert(version.model, g_bytes_ref(key), value);
        } else {
            cln_trie_remove(&version.trie, cln_bytes_in(key));
            g_tree_remove(version.model, key);
        }
    }
    return version;
}

static gboolean equals_ignoring_case(ClnBytes a, ClnBytes b)
{
    gboolean is_equal = a.len == b.len;
    for (gsize i = 0; is_equal && i < a.len; i++)
        is_equal = g_ascii_tolower((char)a.data[i]) == g_ascii_tolower((char)b.data[i]);
    return is_equal;
}

static void assert_same_values(const GPtrArray *actual, const GPtrArray *expected)
{
    g_assert_cmpmem(actual->pdata, actual->len * sizeof(gpointer), expected->pdata,
                    expected->len * sizeof(gpointer));
}

static void check(const Version *version, const Version *other)
{
    g_autoptr(GBytes) probe = random_key();
    g_autoptr(GPtrArray) with_prefix = g_ptr_array_new();
    g_autoptr(GPtrArray) different = g_ptr_array_new();
    gboolean has_any_case = FALSE;
    for (GTreeNode *at = g_tree_node_first(version->model); at; at = g_tree_node_next(at)) {
        ClnBytes key = cln_bytes_in(g_tree_node_key(at));
        gpointer value = g_tree_node_value(at);
        g_assert_true(cln_trie_get(version->trie, key) == value);
        if (cln_bytes_has_prefix(key, cln_bytes_in(probe)))
            g_ptr_array_add(with_prefix, value);
        if (g_tree_lookup(other->model, g_tree_node_key(at)) != value)
            g_ptr_array_add(different, value);
        has_any_case |= equals_ignoring_case(key, cln_bytes_in(probe));
    }
    g_assert_true(cln_trie_get(version->trie, cln_bytes_in(probe)) ==
                  g_tree_lookup(version->model, probe));
    g_assert_cmpint(!!cln_trie_find_ignoring_case(version->trie, cln_bytes_in(probe)), ==,
                    has_any_case);
    g_autoptr(GPtrArray) listed = cln_trie_values(version->trie, cln_bytes_in(probe));
    assert_same_values(listed, with_prefix);
    g_autoptr(GPtrArray) difference = cln_trie_difference(version->trie, other->trie);
    assert_same_values(difference, different);
}

static void test_versions(void)
{
    Version versions[VERSIONS] = {derive(NULL)};
    for (gint i = 1; i < VERSIONS; i++)
        versions[i] = derive(&versions[g_test_rand_int_range(MAX(0, i - 5), i)]);
    for (gint i = 0; i < 10 * VERSIONS; i++)
        check(&versions[i % VERSIONS], &versions[g_test_rand_int_range(0, VERSIONS)]);
    for (gint i = 0; i < VERSIONS; i++) {
        Version *version = &versions[i];
        for (GTreeNode *at = g_tree_node_first(version->model); at; at = g_tree_node_next(at))
            cln_trie_remove(&version->trie, cln_bytes_in(g_tree_node_key(at)));
        g_assert_null(version->trie);
        g_tree_unref(version->model);
    }
    g_assert_cmpuint(live_values, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trie/versions", test_versions);
    return g_test_run();
}
