/* The radix tree against a GTree, and its readers against a writer that publishes with RCU. */
#include "base/radix-tree.h"
#include "../support/checks.h"
#include "base/rcu.h"

enum {
    STEPS = 20000,
    READERS = 3,
    TREES = 20,
    KEYS_PER_TREE = 2000,
};

/* Short keys of few bytes, so that they collide and are prefixes of others. Some share a long
 * start, which the tree skips. */
static ClnBytes *random_item(ClnArena *arena)
{
    g_auto(ClnBuffer) key = {0};
    cln_buffer_append(&key, cln_bytes("a start that many keys share", random_below(3) * 13));
    append_edgy_bytes(&key, random_below(4));
    ClnBytes *item = cln_arena_new(arena, ClnBytes, 1);
    *item = cln_arena_copy(arena, cln_buffer_bytes(&key));
    return item;
}

static gpointer item_at(GTreeNode *node)
{
    return node ? g_tree_node_key(node) : NULL;
}

static void check_lookups(const ClnRadixTree *tree, GTree *model, const ClnBytes *key)
{
    GTreeNode *next = g_tree_lower_bound(model, key);
    cln_radix_tree_prefetch(tree, key, 1);
    g_assert_true(cln_radix_tree_get(tree, *key) == g_tree_lookup(model, key));
    g_assert_true(cln_radix_tree_seek(tree, CLN_AT_OR_AFTER, *key) == item_at(next));
    g_assert_true(cln_radix_tree_seek(tree, CLN_AFTER, *key) ==
                  item_at(g_tree_upper_bound(model, key)));
    g_assert_true(cln_radix_tree_seek(tree, CLN_BEFORE, *key) ==
                  item_at(next ? g_tree_node_previous(next) : g_tree_node_last(model)));
}

static void test_random(void)
{
    g_auto(ClnArena) arena = {0};
    g_autoptr(GTree) model = cln_bytes_tree_new(NULL);
    ClnRadixTree tree = {0};
    for (guint step = 0; step < STEPS; step++) {
        ClnBytes *item = random_item(&arena);
        check_lookups(&tree, model, item);
        gpointer existing = g_tree_lookup(model, item), replaced = NULL;
        if (existing && random_below(2)) {
            cln_radix_tree_remove(&tree, *item);
            g_tree_remove(model, item);
        } else {
            cln_radix_tree_put(&tree, item, &replaced);
            g_assert_true(replaced == existing);
            g_tree_replace(model, item, item);
        }
    }
    g_autoptr(GPtrArray) items = cln_radix_tree_items(&tree);
    g_assert_cmpuint(items->len, ==, (guint)g_tree_nnodes(model));
    g_assert_cmpuint(tree.n_branches, <, items->len);
    GTreeNode *node = g_tree_node_first(model);
    for (guint i = 0; i < items->len; i++, node = g_tree_node_next(node)) {
        g_assert_true(items->pdata[i] == item_at(node));
        cln_radix_tree_remove(&tree, *(ClnBytes *)items->pdata[i]);
    }
    g_assert_cmpuint(tree.n_branches, ==, 0);
    g_assert_null(cln_radix_tree_seek(&tree, CLN_AT_OR_AFTER, CLN_EMPTY));
}

/* Readers beside a writer */

typedef struct {
    ClnArena arena;
    ClnRadixTree tree;
    ClnBytes *items[KEYS_PER_TREE];
    atomic_uint count; /* of the items that are in the tree */
} GrowingTree;

typedef struct {
    ClnRcu rcu;
    GrowingTree *_Atomic current; /* NULL at the end */
} SharedTree;

/* A seek must never pass a key that was put before it began. */
static gpointer read_trees(gpointer data)
{
    SharedTree *shared = data;
    for (guint turn = 0;; turn += 7) {
        g_autoptr(ClnRcuReader) section = cln_rcu_enter(&shared->rcu);
        const GrowingTree *growing = shared->current;
        if (!growing)
            return NULL;
        guint count = growing->count;
        if (!count)
            continue;
        ClnBytes known = *growing->items[turn % count];
        ClnBytes from = *growing->items[count % KEYS_PER_TREE]; /* which is being put */
        g_assert_nonnull(cln_radix_tree_get(&growing->tree, known));
        ClnSeek how = cln_bytes_compare(known, from) < 0 ? CLN_BEFORE : CLN_AT_OR_AFTER;
        const ClnBytes *found = cln_radix_tree_seek(&growing->tree, how, from);
        g_assert_cmpint(cln_seek_compare(how, from, *found), <=, 0);
        g_assert_cmpint(cln_seek_compare(how, *found, known), <=, 0);
    }
}

static GrowingTree *growing_tree_new(void)
{
    GrowingTree *growing = g_new0(GrowingTree, 1);
    growing->tree.arena = &growing->arena;
    for (guint i = 0; i < KEYS_PER_TREE; i++)
        growing->items[i] = random_item(&growing->arena);
    return growing;
}

static void test_readers(void)
{
    SharedTree shared = {.current = growing_tree_new()};
    GThread *readers[READERS];
    for (guint i = 0; i < READERS; i++)
        readers[i] = g_thread_new("reader", read_trees, &shared);
    for (guint left = TREES; left--;) {
        GrowingTree *growing = shared.current;
        for (; growing->count < KEYS_PER_TREE; growing->count++)
            cln_radix_tree_put(&growing->tree, growing->items[growing->count], NULL);
        shared.current = left ? growing_tree_new() : NULL;
        cln_rcu_synchronize(&shared.rcu);
        cln_arena_clear(&growing->arena);
        g_free(growing);
    }
    for (guint i = 0; i < READERS; i++)
        g_thread_join(readers[i]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/radix-tree/random", test_random);
    g_test_add_func("/radix-tree/readers", test_readers);
    return g_test_run();
}
