/* trie.h: a persistent map from byte strings to pointers, sorted by key. A copy costs one
 * reference, and a change copies only the nodes on the path to its key. So many versions of a large
 * map share their memory, and two versions can be compared in time proportional to their
 * difference. Ownership: NULL is the empty map. A map copies its keys. Values are never NULL.
 * Threads: each reference belongs to one thread while it is changed. Any number may read it. */
#pragma once

#include "base/bytes.h"

typedef struct ClnTrie ClnTrie;

/* Returns a copy. Later changes to either do not affect the other. */
ClnTrie *cln_trie_ref(ClnTrie *trie);
void cln_trie_unref(ClnTrie *trie);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTrie, cln_trie_unref)

/* Returns NULL if there is no such key. */
gpointer cln_trie_get(const ClnTrie *trie, ClnBytes key);

/* Returns a key that equals @key except for the case of ASCII letters, as a string; or NULL. */
const char *cln_trie_find_ignoring_case(const ClnTrie *trie, ClnBytes key);

/* Adds or replaces an entry. @free_value, which may be NULL, runs once no version has the entry. */
void cln_trie_set(ClnTrie **trie, ClnBytes key, gpointer value, GDestroyNotify free_value);
void cln_trie_remove(ClnTrie **trie, ClnBytes key);

/* Each returns borrowed values in the order of their keys, in an array that the caller frees. The
 * first has those whose keys begin with @prefix. The second has those that @other does not have
 * under the same key. */
GPtrArray *cln_trie_values(const ClnTrie *trie, ClnBytes prefix);
GPtrArray *cln_trie_difference(const ClnTrie *trie, const ClnTrie *other);
