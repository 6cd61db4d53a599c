#include "config/setting.h"

#include "base/bytes.h"
#include "base/error.h"

/* The kinds that every table uses */

static gboolean parse_text(const ClnSetting *setting G_GNUC_UNUSED, const char *value,
                           const ClnScope *scope G_GNUC_UNUSED, void *field,
                           GError **error G_GNUC_UNUSED)
{
    char **text = field;
    g_free(*text);
    *text = g_strdup(value);
    return TRUE;
}

gboolean cln_texts_equal(const void *a, const void *b)
{
    return !g_strcmp0(*(char *const *)a, *(char *const *)b);
}

const ClnKind cln_kind_text = {parse_text, cln_texts_equal};

static gboolean parse_number(const ClnSetting *setting, const char *value,
                             const ClnScope *scope G_GNUC_UNUSED, void *field, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(value, 10, setting->least, setting->most, &number, NULL))
        return cln_invalid(error, "cannot use %s; write a whole number from %u to %u",
                           CLN_QUOTE_TEXT(value), setting->least, setting->most);
    *(guint *)field = (guint)number;
    return TRUE;
}

gboolean cln_numbers_equal(const void *a, const void *b)
{
    return *(const guint *)a == *(const guint *)b;
}

const ClnKind cln_kind_number = {parse_number, cln_numbers_equal};

/* Finding a row's nodes */

const ClnSetting *cln_settings_find(const ClnSettingTable *table, const char *name)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        if (!g_ascii_strcasecmp(row->name, name))
            return row;
    }
    return NULL;
}

static void claim_children(const ClnSetting *row, const char *wrapper, ClnNode *parent,
                           GPtrArray *found)
{
    for (guint i = 0; i < parent->children->len; i++) {
        ClnNode *child = parent->children->pdata[i];
        if (child->is_attribute != row->is_attribute)
            continue;
        if (cln_node_is(child, row->name)) {
            child->claimed = TRUE;
            child->has_value = !row->is_container;
            child->is_secret = row->is_secret;
            child->decides = row->decides;
            g_ptr_array_add(found, child);
        } else if (wrapper && cln_node_is(child, wrapper)) {
            child->claimed = TRUE;
            child->decides = row->decides;
            claim_children(row, NULL, child, found);
        }
    }
}

GPtrArray *cln_settings_claim(const ClnSettingTable *table, const char *name, ClnNode *parent)
{
    const ClnSetting *row = cln_settings_find(table, name);
    GPtrArray *found = g_ptr_array_new();
    g_assert(row);
    claim_children(row, row->wrapper, parent, found);
    return found;
}

const ClnNode *cln_settings_first(const ClnSettingTable *table, const char *name, ClnNode *parent)
{
    g_autoptr(GPtrArray) nodes = cln_settings_claim(table, name, parent);
    return nodes->len ? nodes->pdata[0] : NULL;
}

/* Reading */

static void read_value(const ClnSetting *row, const ClnNode *node, const ClnScope *scope,
                       void *field)
{
    g_autoptr(GError) error = NULL;
    if (row->kind && !row->kind->parse(row, node->value, scope, field, &error))
        cln_report_error(scope->report, node->line, "%s%s: %s", scope->subject, row->name,
                         error->message);
    else if (row->review)
        row->review(node, field, scope);
}

static void report_repeat(const ClnSetting *row, const ClnNode *first, const ClnNode *again,
                          const ClnScope *scope)
{
    if (g_str_equal(first->value, again->value))
        return;
    if (row->is_secret)
        cln_report_error(scope->report, again->line, "%s%s is on line %u too; remove one of them",
                         scope->subject, row->name, first->line);
    else if (row->repeat == CLN_REPEAT_IGNORED)
        cln_report_warning(scope->report, again->line, "%s%s %s is ignored: only the first is used",
                           scope->subject, row->name, CLN_QUOTE_TEXT(again->value));
    else
        cln_report_error(scope->report, again->line,
                         "%s%s is %s here and %s on line %u; remove one of them", scope->subject,
                         row->name, CLN_QUOTE_TEXT(again->value), CLN_QUOTE_TEXT(first->value),
                         first->line);
}

static void read_row(const ClnSetting *row, const GPtrArray *nodes, const ClnScope *scope,
                     void *field)
{
    const ClnNode *first = NULL;
    if (row->fallback && !row->kind->parse(row, row->fallback, scope, field, NULL))
        g_assert_not_reached();
    for (guint i = 0; i < nodes->len; i++) {
        const ClnNode *node = nodes->pdata[i];
        if (row->kind && !node->is_attribute && !*node->value)
            continue;
        if (first && row->repeat != CLN_REPEAT_READ) {
            report_repeat(row, first, node, scope);
        } else {
            first = node;
            read_value(row, node, scope, field);
        }
    }
}

void cln_settings_read(const ClnSettingTable *table, ClnNode *parent, const ClnScope *scope,
                       void *target)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        g_autoptr(GPtrArray) nodes = cln_settings_claim(table, row->name, parent);
        read_row(row, nodes, scope, G_STRUCT_MEMBER_P(target, row->offset));
    }
}

void cln_settings_list_changes(const ClnSettingTable *table, const void *before, const void *after,
                               gboolean has_cluster, const char *prefix, GString *names)
{
    for (const ClnSetting *row = table->rows; row->name; row++) {
        if (row->kind && !row->is_reloaded && !(has_cluster && row->is_embedded) &&
            !row->kind->equal(G_STRUCT_MEMBER_P(before, row->offset),
                              G_STRUCT_MEMBER_P(after, row->offset)))
            g_string_append_printf(names, "%s%s%s", names->len ? ", " : "", prefix, row->name);
    }
}
