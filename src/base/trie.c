/* A Patricia trie whose digits are half bytes. There is a branch only where keys differ, so a
 * lookup skips the other digits, and compares the whole key once it has reached a leaf. */
#include "base/trie.h"

#include <stdatomic.h>

enum {
    DIGITS = 17, /* 0 for the end of a key, and then one for each value of a half byte */
};

#define LEAF G_MAXUINT

struct ClnTrie {
    atomic_uint references;
    guint position; /* of the first digit in which the keys below it differ; or LEAF */
};

/* It has at least two children. */
typedef struct {
    ClnTrie node;
    ClnTrie *children[DIGITS];
} TrieBranch;

typedef struct {
    ClnTrie node;
    gpointer value;
    GDestroyNotify free_value;
    gsize len;
    char key[]; /* followed by a NUL */
} TrieLeaf;

static gboolean is_branch(const ClnTrie *node)
{
    return node && node->position != LEAF;
}

static ClnTrie **children_of(const ClnTrie *node)
{
    return ((TrieBranch *)node)->children;
}

static const TrieLeaf *leaf_of(const ClnTrie *node)
{
    return (const TrieLeaf *)node;
}

static ClnBytes key_of(const ClnTrie *leaf)
{
    return cln_bytes(leaf_of(leaf)->key, leaf_of(leaf)->len);
}

static guint digit_of_byte(guint8 byte, guint position)
{
    return 1u + (position % 2 ? byte & 0xf : byte >> 4);
}

static guint digit_at(ClnBytes key, guint position)
{
    return position / 2 < key.len ? digit_of_byte(key.data[position / 2], position) : 0;
}

static ClnTrie **child_for(const ClnTrie *branch, ClnBytes key)
{
    return &children_of(branch)[digit_at(key, branch->position)];
}

/* Follows @key past the branches before @position. */
static const ClnTrie *descend(const ClnTrie *node, ClnBytes key, guint position)
{
    while (node && node->position < position)
        node = *child_for(node, key);
    return node;
}

static ClnTrie *first_child(const ClnTrie *branch)
{
    ClnTrie **child = children_of(branch);
    while (!*child)
        child++;
    return *child;
}

static ClnBytes first_key(const ClnTrie *node)
{
    while (is_branch(node))
        node = first_child(node);
    return key_of(node);
}

/* References */

ClnTrie *cln_trie_ref(ClnTrie *trie)
{
    if (trie)
        trie->references++;
    return trie;
}

void cln_trie_unref(ClnTrie *trie)
{
    if (!trie || --trie->references)
        return;
    if (is_branch(trie)) {
        for (guint digit = 0; digit < DIGITS; digit++)
            cln_trie_unref(children_of(trie)[digit]);
    } else if (leaf_of(trie)->free_value) {
        leaf_of(trie)->free_value(leaf_of(trie)->value);
    }
    g_free(trie);
}

static ClnTrie *node_new(gsize size, guint position)
{
    ClnTrie *node = g_malloc0(size);
    atomic_init(&node->references, 1);
    node->position = position;
    return node;
}

static void replace(ClnTrie **link, ClnTrie *node)
{
    cln_trie_unref(*link);
    *link = node;
}

/* Returns the branch at @link, after copying it if another version has it too. */
static ClnTrie *make_private(ClnTrie **link)
{
    if ((*link)->references > 1) {
        ClnTrie *copy = node_new(sizeof(TrieBranch), (*link)->position);
        for (guint digit = 0; digit < DIGITS; digit++)
            children_of(copy)[digit] = cln_trie_ref(children_of(*link)[digit]);
        replace(link, copy);
    }
    return *link;
}

/* Lookups */

gpointer cln_trie_get(const ClnTrie *trie, ClnBytes key)
{
    const ClnTrie *leaf = descend(trie, key, LEAF);
    return leaf && cln_bytes_equal(key_of(leaf), key) ? leaf_of(leaf)->value : NULL;
}

const char *cln_trie_find_ignoring_case(const ClnTrie *trie, ClnBytes key)
{
    if (!is_branch(trie)) {
        gboolean is_equal = trie && leaf_of(trie)->len == key.len;
        for (gsize i = 0; is_equal && i < key.len; i++)
            is_equal = g_ascii_tolower(leaf_of(trie)->key[i]) == g_ascii_tolower((char)key.data[i]);
        return is_equal ? leaf_of(trie)->key : NULL;
    }
    guint position = trie->position, digit = digit_at(key, position);
    const char *found = cln_trie_find_ignoring_case(children_of(trie)[digit], key);
    if (found || !digit || !g_ascii_isalpha(key.data[position / 2]))
        return found;
    guint other_case = digit_of_byte(key.data[position / 2] ^ ('a' ^ 'A'), position);
    return other_case == digit ? NULL
                               : cln_trie_find_ignoring_case(children_of(trie)[other_case], key);
}

/* Changes */

/* Returns the position of the first digit at which @key leaves the keys of @node, or LEAF if it is
 * one of them. */
static guint find_fork(const ClnTrie *node, ClnBytes key)
{
    while (is_branch(node) && *child_for(node, key))
        node = *child_for(node, key);
    ClnBytes nearest = first_key(node);
    if (cln_bytes_equal(nearest, key))
        return LEAF;
    guint position = 0;
    while (digit_at(nearest, position) == digit_at(key, position))
        position++;
    return position;
}

void cln_trie_set(ClnTrie **trie, ClnBytes key, gpointer value, GDestroyNotify free_value)
{
    TrieLeaf *leaf = (TrieLeaf *)node_new(sizeof *leaf + key.len + 1, LEAF);
    leaf->value = value;
    leaf->free_value = free_value;
    leaf->len = key.len;
    if (key.len)
        memcpy(leaf->key, key.data, key.len);

    guint fork = *trie ? find_fork(*trie, key) : LEAF;
    while (is_branch(*trie) && (*trie)->position <= fork)
        trie = child_for(make_private(trie), key);
    if (*trie && fork != LEAF) {
        ClnTrie *branch = node_new(sizeof(TrieBranch), fork);
        *child_for(branch, first_key(*trie)) = *trie;
        *trie = branch;
        trie = child_for(branch, key);
    }
    replace(trie, &leaf->node);
}

void cln_trie_remove(ClnTrie **trie, ClnBytes key)
{
    if (!cln_trie_get(*trie, key))
        return;
    ClnTrie **parent = NULL;
    while (is_branch(*trie)) {
        parent = trie;
        trie = child_for(make_private(trie), key);
    }
    replace(trie, NULL);
    guint n_siblings = 0;
    for (guint digit = 0; parent && digit < DIGITS; digit++)
        n_siblings += children_of(*parent)[digit] != NULL;
    if (n_siblings == 1)
        replace(parent, cln_trie_ref(first_child(*parent)));
}

/* Listing */

/* Adds the values of @node that @other lacks. It skips any subtree that both share. */
static void collect(const ClnTrie *node, const ClnTrie *other, GPtrArray *values)
{
    if (node && other && node != other)
        other = descend(other, first_key(node), node->position);
    if (!node || node == other)
        return;
    if (is_branch(node)) {
        for (guint digit = 0; digit < DIGITS; digit++)
            collect(children_of(node)[digit], other, values);
    } else if (cln_trie_get(other, key_of(node)) != leaf_of(node)->value) {
        g_ptr_array_add(values, leaf_of(node)->value);
    }
}

GPtrArray *cln_trie_difference(const ClnTrie *trie, const ClnTrie *other)
{
    GPtrArray *values = g_ptr_array_new();
    collect(trie, other, values);
    return values;
}

GPtrArray *cln_trie_values(const ClnTrie *trie, ClnBytes prefix)
{
    const ClnTrie *node = descend(trie, prefix, 2 * (guint)prefix.len);
    return cln_trie_difference(node && cln_bytes_has_prefix(first_key(node), prefix) ? node : NULL,
                               NULL);
}
