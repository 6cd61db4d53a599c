#include "config/access.h"

#include "base/bytes.h"
#include "config/spelling.h"

#define AUTHENTICATOR "Authenticator"
#define AUTH_PACKAGE "org.apache.cassandra.auth."

static gboolean allows_all(const char *class_name)
{
    if (!g_ascii_strncasecmp(class_name, AUTH_PACKAGE, strlen(AUTH_PACKAGE)))
        class_name += strlen(AUTH_PACKAGE);
    return !g_ascii_strcasecmp(class_name, "AllowAllAuthenticator") ||
           !g_ascii_strcasecmp(class_name, "AllowAll");
}

void cln_access_review_authenticator(const ClnNode *node, const void *field G_GNUC_UNUSED,
                                     ClnReport *report)
{
    if (*node->value && !allows_all(node->value))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "Authenticator %s asks for logins, which this version does not have; to "
                       "serve anyone who can connect, write AllowAllAuthenticator",
                       CLN_QUOTE_TEXT(node->value));
    else if (node->children->len)
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "Authenticator holds %s, which may ask for logins; to serve anyone who can "
                       "connect, write only <Authenticator>AllowAllAuthenticator</Authenticator>",
                       CLN_QUOTE_TEXT(((ClnNode *)node->children->pdata[0])->name));
}

static gboolean names_an_authenticator(const char *value)
{
    gboolean is_path = strchr(value, '/') != NULL;
    return !is_path && cln_spelling_contains(value, AUTHENTICATOR) && !allows_all(value);
}

static gboolean may_ask_for_logins(const ClnNode *node)
{
    /* Text that stands loose in a container is as unread as that of an unknown name. */
    if (!node->has_value && names_an_authenticator(node->value))
        return TRUE;
    return !node->claimed &&
           (cln_spelling_distance(node->name, AUTHENTICATOR) <= CLN_LIKELY_SLIP ||
            cln_spelling_contains(node->name, "Authent") || cln_node_is(node, "Auth"));
}

/* Returns whether it reported @node. */
static gboolean review(const ClnNode *node, ClnReport *report)
{
    if (!node->claimed && cln_node_is(node, AUTHENTICATOR))
        cln_report_error(report, node->line,
                         "Authenticator %s would protect nothing here; make it an element directly "
                         "inside <Storage>",
                         CLN_QUOTE_TEXT(node->value));
    else if (!node->claimed && cln_node_is(node, "Cluster"))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "Cluster asks to keep the data in a cluster, which this version cannot do; "
                       "remove it to keep the data on this machine");
    else if (may_ask_for_logins(node))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "%s looks like a request for logins, but would protect nothing; write an "
                       "Authenticator element directly inside <Storage>, or remove it",
                       CLN_QUOTE_TEXT(node->claimed ? node->value : node->name));
    else
        return FALSE;
    return TRUE;
}

void cln_access_review_tree(ClnNode *node, ClnReport *report)
{
    node->reported |= review(node, report);
    for (guint i = 0; i < node->children->len; i++)
        cln_access_review_tree(node->children->pdata[i], report);
}
