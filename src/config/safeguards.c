/* Makes mistakes in the file fail safe. Most unknown names only get a warning. But if a name looks
 * like an attempt to ask for logins, TLS or a cluster, ignoring it would start an unprotected or a
 * local server, so the file is not served. */
#include "config/config-private.h"
#include "config/typos.h"

#define AUTHENTICATOR "Authenticator"
#define AUTH_PACKAGE "org.apache.cassandra.auth."

/* Whether @written names the class @stem. The Java package and the suffix "Authenticator" are
 * optional. */
static gboolean is_class(const char *written, const char *stem)
{
    if (!g_ascii_strncasecmp(written, AUTH_PACKAGE, strlen(AUTH_PACKAGE)))
        written += strlen(AUTH_PACKAGE);
    if (g_ascii_strncasecmp(written, stem, strlen(stem)) != 0)
        return FALSE;
    written += strlen(stem);
    return !*written || !g_ascii_strcasecmp(written, AUTHENTICATOR);
}

static void check_authenticator(const ClnXmlNode *node, guint logins_line, ClnReport *report)
{
    gboolean is_open = !*node->value || is_class(node->value, "AllowAll");
    if (!is_open && !is_class(node->value, "Simple"))
        cln_report_unservable(
            report, node->line,
            "there is no Authenticator %s; write SimpleAuthenticator for logins, or "
            "AllowAllAuthenticator to serve anyone who can connect",
            CLN_QUOTE_TEXT(node->value));
    else if (is_open && logins_line)
        cln_report_unservable(
            report, node->line,
            "Authenticator lets anyone in here, but asks for logins on line %u; remove "
            "one of them",
            logins_line);
}

void cln_safeguards_read_authenticator(ClnXmlNode *storage, ClnReport *report, ClnConfig *config)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(&cln_server_settings, AUTHENTICATOR, storage);
    for (guint i = 0; i < nodes->len; i++) {
        const ClnXmlNode *node = nodes->pdata[i];
        if (is_class(node->value, "Simple"))
            config->authenticator_line = node->line;
    }
    for (guint i = 0; i < nodes->len; i++)
        check_authenticator(nodes->pdata[i], config->authenticator_line, report);

    const ClnXmlNode *file = cln_settings_first(&cln_server_settings, "PasswordFile", storage);
    file = file ? file : cln_settings_first(&cln_server_settings, "PasswordMode", storage);
    file = file ? file : cln_settings_first(&cln_server_settings, "AccessFile", storage);
    if (file && !nodes->len)
        cln_report_unservable(report, file->line,
                              "%s protects nothing by itself; add "
                              "<Authenticator>SimpleAuthenticator</Authenticator>, or remove it",
                              file->name);
}

static gboolean names_an_authenticator(const char *value)
{
    gboolean is_path = strchr(value, '/') != NULL;
    return !is_path && cln_contains_ignoring_case(value, AUTHENTICATOR) &&
           !is_class(value, "AllowAll");
}

static gboolean may_ask_for_logins(const ClnXmlNode *node)
{
    /* Stray text inside a container element is ignored, just as an unknown element is. */
    if (!node->has_value && names_an_authenticator(node->value))
        return TRUE;
    return !node->claimed &&
           (cln_edit_distance(node->name, AUTHENTICATOR) <= CLN_MAX_TYPO_DISTANCE ||
            cln_contains_ignoring_case(node->name, "Authent") || cln_xml_is(node, "Auth"));
}

/* The pattern must not match the "TLS" in "DefaultTTLSeconds". */
static gboolean may_ask_for_tls(const ClnXmlNode *node)
{
    return !node->claimed &&
           g_regex_match_simple(
               "^(?i:tls|ssl|tsl)|Tls|TLS(?!(?i:ec))|S(sl|SL)|(?i:certificate|encryption)",
               node->name, 0, 0);
}

/* "Cluster" is short, and too many other words are three edits away from it. */
static gboolean may_ask_for_cluster(const ClnXmlNode *node)
{
    return !node->claimed && (cln_edit_distance(node->name, "Cluster") < CLN_MAX_TYPO_DISTANCE ||
                              cln_contains_ignoring_case(node->name, "ContactPoint"));
}

/* Returns whether it reported @node. */
static gboolean check_node(const ClnXmlNode *node, ClnReport *report)
{
    if (!node->claimed && cln_xml_is(node, AUTHENTICATOR))
        cln_report_error(report, node->line,
                         "Authenticator %s would protect nothing here; make it an element directly "
                         "inside <Storage>",
                         CLN_QUOTE_TEXT(node->value));
    else if (may_ask_for_tls(node) && cln_xml_is(node->parent, "Cluster"))
        cln_report_unservable(
            report, node->line,
            "%s looks like a request for TLS to the cluster, but would protect nothing; "
            "write the elements TlsCAFile, TlsCertificateFile or TlsKeyFile, or remove it",
            CLN_QUOTE_TEXT(node->name));
    else if (may_ask_for_cluster(node))
        cln_report_unservable(
            report, node->line,
            "%s looks like a request for a cluster, but would be ignored; write "
            "<Cluster><ContactPoint>HOST</ContactPoint></Cluster> directly inside "
            "<Storage>, or remove it",
            CLN_QUOTE_TEXT(node->name));
    else if (may_ask_for_logins(node))
        cln_report_unservable(
            report, node->line,
            "%s looks like a request for logins, but would protect nothing; write an "
            "Authenticator element directly inside <Storage>, or remove it",
            CLN_QUOTE_TEXT(node->claimed ? node->value : node->name));
    else if (may_ask_for_tls(node))
        cln_report_unservable(report, node->line,
                              "%s looks like a request for TLS, but would protect nothing; write "
                              "TlsCertificateFile, TlsKeyFile, TlsClientCAFile, TlsPorts or "
                              "TlsMinimumVersion directly inside <Storage>, or remove it",
                              CLN_QUOTE_TEXT(node->name));
    else
        return FALSE;
    return TRUE;
}

void cln_safeguards_check_unclaimed(ClnXmlNode *node, ClnReport *report)
{
    node->reported |= check_node(node, report);
    for (guint i = 0; i < node->children->len; i++)
        cln_safeguards_check_unclaimed(node->children->pdata[i], report);
}
