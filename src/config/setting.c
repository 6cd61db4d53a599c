#include "config/setting.h"

#include <arpa/inet.h>

#include "base/bytes.h"
#include "base/error.h"

/* Finding a row's nodes */

const ClnSetting *cln_settings_find(const ClnSettingTable *table, const char *name)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        if (!g_ascii_strcasecmp(row->name, name))
            return row;
    }
    return NULL;
}

static void claim_children(const ClnSetting *row, const char *wrapper, ClnXmlNode *parent,
                           GPtrArray *found)
{
    for (guint i = 0; i < parent->children->len; i++) {
        ClnXmlNode *child = parent->children->pdata[i];
        if (child->is_attribute != row->is_attribute)
            continue;
        if (cln_xml_is(child, row->name)) {
            child->claimed = TRUE;
            child->has_value = !row->is_container;
            child->is_secret = row->is_secret;
            child->decides = row->decides;
            g_ptr_array_add(found, child);
        } else if (wrapper && cln_xml_is(child, wrapper)) {
            child->claimed = TRUE;
            child->decides = row->decides;
            claim_children(row, NULL, child, found);
        }
    }
}

GPtrArray *cln_settings_claim(const ClnSettingTable *table, const char *name, ClnXmlNode *parent)
{
    const ClnSetting *row = cln_settings_find(table, name);
    GPtrArray *found = g_ptr_array_new();
    g_assert(row);
    claim_children(row, row->wrapper, parent, found);
    return found;
}

const ClnXmlNode *cln_settings_first(const ClnSettingTable *table, const char *name,
                                     ClnXmlNode *parent)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(table, name, parent);
    return nodes->len ? nodes->pdata[0] : NULL;
}

const ClnXmlNode *cln_settings_stated(const ClnSettingTable *table, const char *name,
                                      ClnXmlNode *parent)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(table, name, parent);
    for (guint i = 0; i < nodes->len; i++) {
        if (*((const ClnXmlNode *)nodes->pdata[i])->value)
            return nodes->pdata[i];
    }
    return NULL;
}

/* Reading */

static void read_value(const ClnSetting *row, const ClnXmlNode *node,
                       const ClnParseContext *context, void *field)
{
    g_autoptr(GError) error = NULL;
    const ClnSettingValue value = {row, node->value, context, field, node};
    if (row->parse && !row->parse(&value, &error))
        cln_setting_error(context, node->line, "%s: %s", row->name, error->message);
}

static void report_repeat(const ClnSetting *row, const ClnXmlNode *first, const ClnXmlNode *again,
                          const ClnParseContext *context)
{
    if (g_str_equal(first->value, again->value))
        return;
    if (row->is_secret)
        cln_setting_error(context, again->line, "%s is on line %u too; remove one of them",
                          row->name, first->line);
    else if (row->repeat == CLN_REPEAT_IGNORED)
        cln_report_warning(context->report, again->line,
                           "%s%s %s is ignored: only the first is used", context->subject,
                           row->name, CLN_QUOTE_TEXT(again->value));
    else
        cln_setting_error(context, again->line,
                          "%s is %s here and %s on line %u; remove one of them", row->name,
                          CLN_QUOTE_TEXT(again->value), CLN_QUOTE_TEXT(first->value), first->line);
}

static void read_row(const ClnSetting *row, const GPtrArray *nodes, const ClnParseContext *context,
                     void *field)
{
    const ClnXmlNode *first = NULL;
    const ClnSettingValue default_value = {row, row->default_value, context, field};
    if (default_value.text && !row->parse(&default_value, NULL))
        g_assert_not_reached();
    for (guint i = 0; i < nodes->len; i++) {
        const ClnXmlNode *node = nodes->pdata[i];
        if (row->parse && !node->is_attribute && !*node->value)
            continue;
        if (first && row->repeat != CLN_REPEAT_READ) {
            report_repeat(row, first, node, context);
        } else {
            first = node;
            read_value(row, node, context, field);
        }
    }
}

void cln_settings_read(const ClnSettingTable *table, ClnXmlNode *parent,
                       const ClnParseContext *context, void *target)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        g_autoptr(GPtrArray) nodes = cln_settings_claim(table, row->name, parent);
        read_row(row, nodes, context, G_STRUCT_MEMBER_P(target, row->offset));
    }
}

/* Freeing and comparing */

void cln_settings_clear(const ClnSettingTable *table, void *target)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        if (row->field_type == CLN_FIELD_STRING)
            g_free(G_STRUCT_MEMBER(char *, target, row->offset));
        else if (row->field_type == CLN_FIELD_STRV)
            g_strfreev(G_STRUCT_MEMBER(GStrv, target, row->offset));
    }
}

static gboolean fields_equal(ClnFieldType type, const void *a, const void *b)
{
    if (type == CLN_FIELD_INT)
        return *(const guint *)a == *(const guint *)b;
    if (type == CLN_FIELD_STRING)
        return !g_strcmp0(*(char *const *)a, *(char *const *)b);
    const char *const *left = *(const char *const *const *)a;
    const char *const *right = *(const char *const *const *)b;
    return left && right ? g_strv_equal(left, right) : left == right;
}

void cln_settings_list_changes(const ClnSettingTable *table, const void *before, const void *after,
                               gboolean has_cluster, const char *prefix, GString *names)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        if (row->parse && !row->is_reloadable && !(has_cluster && row->is_embedded_only) &&
            !fields_equal(row->field_type, G_STRUCT_MEMBER_P(before, row->offset),
                          G_STRUCT_MEMBER_P(after, row->offset)))
            g_string_append_printf(names, "%s%s%s", names->len ? ", " : "", prefix, row->name);
    }
}

/* The common parsers */

gboolean cln_parse_text(const ClnSettingValue *value, GError **error G_GNUC_UNUSED)
{
    char **text = value->field;
    g_free(*text);
    *text = g_strdup(value->text);
    return TRUE;
}

gboolean cln_parse_number(const ClnSettingValue *value, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(value->text, 10, value->setting->min, value->setting->max,
                                    &number, NULL))
        return cln_invalid(error, "cannot use %s; write a whole number from %u to %u",
                           CLN_QUOTE_TEXT(value->text), value->setting->min, value->setting->max);
    *(guint *)value->field = (guint)number;
    return TRUE;
}

gboolean cln_parse_path(const ClnSettingValue *value, GError **error G_GNUC_UNUSED)
{
    if (value->node && (*value->text == '~' || strpbrk(value->text, "$%")))
        cln_report_warning(value->context->report, value->node->line,
                           "%s %s is taken literally: \"~\" and variables are not expanded",
                           value->node->name, CLN_QUOTE_TEXT(value->text));
    char **path = value->field;
    g_free(*path);
    *path = g_canonicalize_filename(value->text, value->context->directory);
    return TRUE;
}

gboolean cln_parse_boolean(const ClnSettingValue *value, GError **error)
{
    return (*(gboolean *)value->field = !g_ascii_strcasecmp(value->text, "true")) ||
           !g_ascii_strcasecmp(value->text, "false") ||
           cln_invalid(error, "cannot use %s; write true or false", CLN_QUOTE_TEXT(value->text));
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
