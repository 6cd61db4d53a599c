/* node.h: the file as a tree, in which elements and attributes are alike a name and a value.
 * Ownership: a node owns its children. */
#pragma once

#include <glib.h>

typedef struct {
    char *name;
    char *value; /* an element's own text; without the space around it */
    guint line;
    gboolean is_attribute;
    gboolean claimed;    /* by code that knows what the name means in this place */
    gboolean has_value;  /* that code expects a value, not just children */
    gboolean is_secret;  /* is not published */
    gboolean reported;   /* needs no further warning */
    const char *decides; /* as the setting that claimed it does; see setting.h */
    GPtrArray *children; /* the attributes, then the elements */
} ClnNode;

/* Adds a node with an empty value to @parent, which may be NULL. */
ClnNode *cln_node_new(ClnNode *parent, const char *name, guint line);
void cln_node_free(ClnNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnNode, cln_node_free)

/* Copies @len bytes of UTF-8. */
void cln_node_set_value(ClnNode *node, const char *text, gsize len);

/* Letter case does not matter. */
gboolean cln_node_is(const ClnNode *node, const char *name);

/* Returns the claimed part of the tree as an XML document, for the caller to free. Colonnade knows
 * which of its own names hold a secret, so leaving out all others needs no guess at which do. */
char *cln_node_publish(const ClnNode *root);
