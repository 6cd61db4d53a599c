/* xml.h: parses an XML file into a tree, in which elements and attributes are both nodes with a
 * name and a value. xml.c is the only file that uses libxml2.
 *
 * The code that reads a node marks it as claimed. Afterwards, the unclaimed nodes are the names
 * that nobody recognized, which unclaimed.c reports.
 * Ownership: a node owns its children.
 * Threads: one at a time. */
#pragma once

#include "config/report.h"

typedef struct ClnXmlNode {
    struct ClnXmlNode *parent; /* NULL for the root */
    char *name;
    char *value; /* an attribute's value, or an element's own text; trimmed */
    guint line;
    gboolean is_attribute;
    gboolean claimed;    /* some code has recognized this name in this position */
    gboolean has_value;  /* that code expects a value, and not only children */
    gboolean is_secret;  /* is left out by cln_xml_print_public */
    gboolean reported;   /* a diagnostic about it has been made already */
    const char *decides; /* copied from the ClnSetting that claimed it */
    GPtrArray *children; /* the attributes, then the elements */
    gsize text_start;    /* private to the parser */
} ClnXmlNode;

/* Adds a node with an empty value to @parent, which may be NULL. */
ClnXmlNode *cln_xml_new(ClnXmlNode *parent, const char *name, guint line);
void cln_xml_free(ClnXmlNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnXmlNode, cln_xml_free)

/* Returns the root element, or NULL with an error in @report. Opens no file but @path. */
ClnXmlNode *cln_xml_read(const char *path, ClnReport *report);

/* Whether @node has the name @name, ignoring case. */
gboolean cln_xml_is(const ClnXmlNode *node, const char *name);

/* Returns the claimed nodes that are not secret as an XML document, which the caller frees.
 * Unclaimed nodes are left out because there is no way to know whether they hold secrets. */
char *cln_xml_print_public(const ClnXmlNode *root);
