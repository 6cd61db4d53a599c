#include "config/access.h"

#include "base/bytes.h"
#include "config/server.h"
#include "config/spelling.h"

#define AUTHENTICATOR "Authenticator"
#define AUTH_PACKAGE "org.apache.cassandra.auth."

/* The package and the ending are optional. */
static gboolean is_class(const char *written, const char *stem)
{
    if (!g_ascii_strncasecmp(written, AUTH_PACKAGE, strlen(AUTH_PACKAGE)))
        written += strlen(AUTH_PACKAGE);
    if (g_ascii_strncasecmp(written, stem, strlen(stem)) != 0)
        return FALSE;
    written += strlen(stem);
    return !*written || !g_ascii_strcasecmp(written, AUTHENTICATOR);
}

static gboolean allows_all(const char *class_name)
{
    return is_class(class_name, "AllowAll");
}

static void review_authenticator(const ClnNode *node, guint logins_line, ClnReport *report)
{
    gboolean is_open = !*node->value || allows_all(node->value);
    if (!is_open && !is_class(node->value, "Simple"))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "there is no Authenticator %s; write SimpleAuthenticator for logins, or "
                       "AllowAllAuthenticator to serve anyone who can connect",
                       CLN_QUOTE_TEXT(node->value));
    else if (is_open && logins_line)
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "Authenticator lets anyone in here, but asks for logins on line %u; remove "
                       "one of them",
                       logins_line);
}

void cln_access_read_authenticator(ClnNode *storage, ClnReport *report, ClnConfig *config)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(&cln_server_settings, AUTHENTICATOR, storage);
    for (guint i = 0; i < nodes->len; i++) {
        const ClnNode *node = nodes->pdata[i];
        if (is_class(node->value, "Simple"))
            config->authenticator_line = node->line;
    }
    for (guint i = 0; i < nodes->len; i++)
        review_authenticator(nodes->pdata[i], config->authenticator_line, report);

    const ClnNode *file = cln_settings_first(&cln_server_settings, "PasswordFile", storage);
    file = file ? file : cln_settings_first(&cln_server_settings, "PasswordMode", storage);
    file = file ? file : cln_settings_first(&cln_server_settings, "AccessFile", storage);
    if (file && !nodes->len)
        cln_report_add(report, CLN_NOTE_UNSERVABLE, file->line,
                       "%s protects nothing by itself; add "
                       "<Authenticator>SimpleAuthenticator</Authenticator>, or remove it",
                       file->name);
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

/* The letters in "DefaultTTLSeconds" are no such request. */
static gboolean may_ask_for_tls(const ClnNode *node)
{
    return !node->claimed &&
           g_regex_match_simple(
               "^(?i:tls|ssl|tsl)|Tls|TLS(?!(?i:ec))|S(sl|SL)|(?i:certificate|encryption)",
               node->name, 0, 0);
}

/* "Cluster" is short, and a slip of three letters would make it too many other words. */
static gboolean may_ask_for_cluster(const ClnNode *node)
{
    return !node->claimed && (cln_spelling_distance(node->name, "Cluster") < CLN_LIKELY_SLIP ||
                              cln_spelling_contains(node->name, "ContactPoint"));
}

/* Returns whether it reported @node. */
static gboolean review(const ClnNode *node, const ClnNode *parent, ClnReport *report)
{
    if (!node->claimed && cln_node_is(node, AUTHENTICATOR))
        cln_report_error(report, node->line,
                         "Authenticator %s would protect nothing here; make it an element directly "
                         "inside <Storage>",
                         CLN_QUOTE_TEXT(node->value));
    else if (may_ask_for_tls(node) && cln_node_is(parent, "Cluster"))
        cln_report_add(
            report, CLN_NOTE_UNSERVABLE, node->line,
            "%s looks like a request for TLS to the cluster, but would protect nothing; "
            "write the elements TlsCAFile, TlsCertificateFile or TlsKeyFile, or remove it",
            CLN_QUOTE_TEXT(node->name));
    else if (may_ask_for_cluster(node))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "%s looks like a request for a cluster, but would be ignored; write "
                       "<Cluster><ContactPoint>HOST</ContactPoint></Cluster> directly inside "
                       "<Storage>, or remove it",
                       CLN_QUOTE_TEXT(node->name));
    else if (may_ask_for_logins(node))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "%s looks like a request for logins, but would protect nothing; write an "
                       "Authenticator element directly inside <Storage>, or remove it",
                       CLN_QUOTE_TEXT(node->claimed ? node->value : node->name));
    else if (may_ask_for_tls(node))
        cln_report_add(report, CLN_NOTE_UNSERVABLE, node->line,
                       "%s looks like a request for TLS, but would protect nothing; write "
                       "TlsCertificateFile, TlsKeyFile, TlsClientCAFile, TlsPorts or "
                       "TlsMinimumVersion directly inside <Storage>, or remove it",
                       CLN_QUOTE_TEXT(node->name));
    else
        return FALSE;
    return TRUE;
}

static void review_tree(ClnNode *node, const ClnNode *parent, ClnReport *report)
{
    node->reported |= review(node, parent, report);
    for (guint i = 0; i < node->children->len; i++)
        review_tree(node->children->pdata[i], node, report);
}

void cln_access_review_tree(ClnNode *storage, ClnReport *report)
{
    review_tree(storage, storage, report);
}
