/* properties.h: maps from string to string, sorted by key, such as a table's options. Functions
 * that only read a map accept NULL as an empty one.
 * Ownership: a map owns its keys and values, and is freed with g_tree_unref.
 * Threads: a map may be shared while nobody changes it. */
#pragma once

#include <glib.h>

GTree *cln_properties_new(void);
GTree *cln_properties_copy(GTree *properties);

/* Copies @key and @value. A NULL @value removes the key. */
void cln_properties_set(GTree *properties, const char *key, const char *value);

static inline const char *cln_properties_get(GTree *properties, const char *key)
{
    return properties ? g_tree_lookup(properties, key) : NULL;
}

static inline GTreeNode *cln_properties_first(GTree *properties)
{
    return properties ? g_tree_node_first(properties) : NULL;
}

gboolean cln_properties_equal(GTree *a, GTree *b);
