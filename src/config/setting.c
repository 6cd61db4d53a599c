#include "config/setting.h"

#include "base/bytes.h"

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

/* Reading */

static void read_value(const ClnSetting *row, const ClnXmlNode *node,
                       const ClnParseContext *context, void *field)
{
    g_autoptr(GError) error = NULL;
    const ClnSettingValue value = {row, node->value, context, field};
    if (row->type && !row->type->parse(&value, &error))
        cln_report_error(context->report, node->line, "%s%s: %s", context->subject, row->name,
                         error->message);
    else if (row->check)
        row->check(node, field, context);
}

static void report_repeat(const ClnSetting *row, const ClnXmlNode *first, const ClnXmlNode *again,
                          const ClnParseContext *context)
{
    if (g_str_equal(first->value, again->value))
        return;
    if (row->is_secret)
        cln_report_error(context->report, again->line, "%s%s is on line %u too; remove one of them",
                         context->subject, row->name, first->line);
    else if (row->repeat == CLN_REPEAT_IGNORED)
        cln_report_warning(context->report, again->line,
                           "%s%s %s is ignored: only the first is used", context->subject,
                           row->name, CLN_QUOTE_TEXT(again->value));
    else
        cln_report_error(context->report, again->line,
                         "%s%s is %s here and %s on line %u; remove one of them", context->subject,
                         row->name, CLN_QUOTE_TEXT(again->value), CLN_QUOTE_TEXT(first->value),
                         first->line);
}

static void read_row(const ClnSetting *row, const GPtrArray *nodes, const ClnParseContext *context,
                     void *field)
{
    const ClnXmlNode *first = NULL;
    const ClnSettingValue default_value = {row, row->default_value, context, field};
    if (default_value.text && !row->type->parse(&default_value, NULL))
        g_assert_not_reached();
    for (guint i = 0; i < nodes->len; i++) {
        const ClnXmlNode *node = nodes->pdata[i];
        if (row->type && !node->is_attribute && !*node->value)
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
        if (row->type && row->type->field_type == CLN_FIELD_STRING)
            g_free(G_STRUCT_MEMBER(char *, target, row->offset));
        else if (row->type && row->type->field_type == CLN_FIELD_STRV)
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
        if (row->type && !row->is_reloadable && !(has_cluster && row->is_embedded_only) &&
            !fields_equal(row->type->field_type, G_STRUCT_MEMBER_P(before, row->offset),
                          G_STRUCT_MEMBER_P(after, row->offset)))
            g_string_append_printf(names, "%s%s%s", names->len ? ", " : "", prefix, row->name);
    }
}
