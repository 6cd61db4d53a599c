#include "config/setting-types.h"

#include <arpa/inet.h>

#include "base/bytes.h"
#include "base/error.h"

static gboolean parse_text(const ClnSettingValue *value, GError **error G_GNUC_UNUSED)
{
    char **text = value->field;
    g_free(*text);
    *text = g_strdup(value->text);
    return TRUE;
}

const ClnSettingType cln_text_setting = {parse_text, CLN_FIELD_STRING};

static gboolean parse_number(const ClnSettingValue *value, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(value->text, 10, value->setting->min, value->setting->max,
                                    &number, NULL))
        return cln_invalid(error, "cannot use %s; write a whole number from %u to %u",
                           CLN_QUOTE_TEXT(value->text), value->setting->min, value->setting->max);
    *(guint *)value->field = (guint)number;
    return TRUE;
}

const ClnSettingType cln_number_setting = {parse_number};

static gboolean parse_path(const ClnSettingValue *value, GError **error)
{
    ClnSettingValue absolute = *value;
    g_autofree char *path = g_canonicalize_filename(value->text, value->context->directory);
    absolute.text = path;
    return parse_text(&absolute, error);
}

const ClnSettingType cln_path_setting = {parse_path, CLN_FIELD_STRING};

void cln_check_path_setting(const ClnXmlNode *node, const void *field G_GNUC_UNUSED,
                            const ClnParseContext *context)
{
    if (*node->value == '~' || strpbrk(node->value, "$%"))
        cln_report_warning(context->report, node->line,
                           "%s %s is taken literally: \"~\" and variables are not expanded",
                           node->name, CLN_QUOTE_TEXT(node->value));
}

static gboolean parse_boolean(const ClnSettingValue *value, GError **error)
{
    return (*(gboolean *)value->field = !g_ascii_strcasecmp(value->text, "true")) ||
           !g_ascii_strcasecmp(value->text, "false") ||
           cln_invalid(error, "cannot use %s; write true or false", CLN_QUOTE_TEXT(value->text));
}

const ClnSettingType cln_boolean_setting = {parse_boolean};

/* Lists */

void cln_strv_add(GStrv *list, char *text)
{
    guint len = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, len + 2);
    (*list)[len] = text;
    (*list)[len + 1] = NULL;
}

/* Addresses */

static gboolean parse_ip(const char *text, gboolean *out_is_wildcard)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, text, &v4) == 1)
        *out_is_wildcard = v4.s_addr == INADDR_ANY;
    else if (inet_pton(AF_INET6, text, &v6) == 1)
        *out_is_wildcard =
            IN6_IS_ADDR_UNSPECIFIED(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && !v6.s6_addr32[3]);
    else
        return FALSE;
    return TRUE;
}

gboolean cln_is_host(const char *text)
{
    gboolean is_wildcard;
    /* A string of only digits and dots must be a whole IPv4 address. A resolver would take a
     * mistyped one, such as "127.0.1", for a different address. */
    gboolean is_name = !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] &&
                       text[strspn(text, G_CSET_DIGITS ".")];
    return is_name || parse_ip(text, &is_wildcard);
}

gboolean cln_check_advertisable(const char *text, GError **error)
{
    gboolean is_wildcard;
    return (parse_ip(text, &is_wildcard) && !is_wildcard) ||
           cln_invalid(error,
                       "cannot advertise %s; write the numeric IP address at which clients reach "
                       "the server, without a port",
                       CLN_QUOTE_TEXT(text));
}
