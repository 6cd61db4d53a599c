#include "store/cluster/layout.h"

#include "base/quoting.h"
#include "protocol/native/types.h"

const char *const cln_name_columns[2] = {"name1", "name2"};

/* Types */

static const char *scalar_name(const ClnType *type)
{
    ClnScalarId id = cln_native_scalar_of(type);
    return cln_native_type(id) == type ? cln_native_type_name(id) : NULL;
}

/* Whether Cassandra has a class that puts names in this order. */
static gboolean is_known_to_cassandra(const ClnType *type)
{
    type = cln_type_unreversed(type);
    if (type->kind == CLN_TYPE_SIMPLE)
        return cln_type_builtin(type->name) == type;
    gboolean is_known = type->kind == CLN_TYPE_COMPOSITE || type->kind == CLN_TYPE_DYNAMIC;
    for (guint i = 0; is_known && i < type->count; i++)
        is_known = is_known_to_cassandra(type->parts[i]);
    return is_known;
}

const ClnType *cln_layout_read_type(const char *text)
{
    const ClnType *scalar = cln_native_type(cln_native_scalar_named(cln_bytes_of(text)));
    if (scalar)
        return scalar;
    gsize len = strlen(text);
    g_autofree char *class_name = len > 2 && *text == '\'' ? g_strndup(text + 1, len - 2) : NULL;
    const ClnType *type = class_name ? cln_type_find(class_name, NULL, NULL) : NULL;
    return type && type->kind != CLN_TYPE_REVERSED && is_known_to_cassandra(type) ? type : NULL;
}

/* From a family to its table */

static ClnLayoutColumn column_for_names(const char *name, const ClnType *comparator)
{
    if (!is_known_to_cassandra(comparator))
        return (ClnLayoutColumn){name, cln_type_bytes(), .holds_sort_keys = TRUE};
    ClnLayoutColumn column = {name, comparator};
    for (; column.type->kind == CLN_TYPE_REVERSED; column.type = column.type->base)
        column.is_descending = !column.is_descending;
    /* Cassandra would store a DateType as a timestamp and sort dates before 1970 differently. */
    if (column.type == cln_type_builtin("DateType"))
        column.type = cln_type_bytes();
    return column;
}

static const ClnType *type_for_values(const ClnType *type)
{
    const ClnType *scalar = cln_native_type(cln_native_scalar_of(type));
    return scalar ? scalar : cln_type_bytes();
}

ClnLayout cln_layout_for(const ClnFamily *family)
{
    static const char *const names[] = {"column1", "column2"};
    ClnLayout layout = {family->keyspace, family->name,
                        .key = {"key", type_for_values(family->key_type)},
                        .value = {"value", type_for_values(family->value_type)},
                        .depth = cln_family_is_super(family) ? 2 : 1};
    for (guint level = 0; level < layout.depth; level++)
        layout.names[level] =
            column_for_names(names[level], level ? family->subcomparator : family->comparator);
    for (guint i = 0; i < family->columns->len; i++) {
        if (type_for_values(((ClnColumnDef *)family->columns->pdata[i])->type) != layout.value.type)
            layout.value.type = cln_type_bytes();
    }
    return layout;
}

/* From a table to its family */

ClnFamily *cln_layout_family(const ClnLayout *layout)
{
    g_autoptr(ClnFamily) family = cln_family_new(layout->keyspace, layout->name);
    family->key_type = layout->key.type;
    family->value_type = layout->value.type;
    for (guint level = 0; level < layout->depth; level++) {
        const ClnLayoutColumn *names = &layout->names[level];
        const ClnType *type =
            names->is_descending ? cln_type_reversed(names->type, NULL) : names->type;
        if (!type || names->holds_sort_keys)
            return NULL;
        *(level ? &family->subcomparator : &family->comparator) = type;
    }
    return g_steal_pointer(&family);
}

/* CQL text */

static void append_column(GString *out, const char *name, const ClnType *type)
{
    cln_append_quoted(out, name, '"');
    g_string_append_c(out, ' ');
    if (scalar_name(type))
        g_string_append(out, scalar_name(type));
    else
        cln_append_quoted(out, type->class_name, '\'');
    g_string_append(out, ", ");
}

static const char *identifier(const ClnLayout *layout, guint level, char letter)
{
    switch (letter) {
    case 'K':
        return layout->keyspace;
    case 't':
        return layout->name;
    case 'i':
        return layout->index;
    case 'k':
        return layout->key.name;
    case 'v':
        return layout->value.name;
    default:
        return layout->names[letter == 's' ? 0 : level].name;
    }
}

void cln_layout_append(GString *out, const ClnLayout *layout, guint level, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '$')
            cln_append_quoted(out, identifier(layout, level, *++at), '"');
        else
            g_string_append_c(out, *at);
    }
}

void cln_layout_append_definition(GString *out, const ClnLayout *layout)
{
    const ClnLayoutColumn *names = layout->names;
    g_assert(layout->depth <= G_N_ELEMENTS(layout->names));
    g_string_append_c(out, '(');
    append_column(out, layout->key.name, layout->key.type);
    for (guint level = 0; level < layout->depth; level++) {
        append_column(out, names[level].name, names[level].type);
        if (names[level].holds_sort_keys)
            append_column(out, cln_name_columns[level], cln_type_bytes());
    }
    append_column(out, layout->value.name, layout->value.type);
    cln_layout_append(out, layout, 0, "PRIMARY KEY ($k");
    for (guint level = 0; level < layout->depth; level++)
        cln_layout_append(out, layout, level, ", $n");
    for (guint level = 0; level < layout->depth; level++) {
        g_string_append(out, level ? ", " : ")) WITH CLUSTERING ORDER BY (");
        cln_layout_append(out, layout, level, names[level].is_descending ? "$n DESC" : "$n ASC");
    }
    g_string_append_c(out, ')');
}

/* Checking a table against a family */

static gboolean is_text(const ClnType *type)
{
    ClnScalarId id = cln_native_scalar_of(type);
    return id == CLN_NATIVE_TEXT || id == CLN_NATIVE_ASCII;
}

/* The column's type may be stricter than the family's. The cluster then rejects some values. */
static gboolean can_hold(const ClnLayoutColumn *column, const ClnType *type)
{
    if (column->type->is_counter || type->is_counter)
        return column->type == type;
    return column->type == cln_type_bytes() || type == cln_type_bytes() ||
           column->type == type_for_values(type) || (is_text(column->type) && is_text(type));
}

static gboolean has_order(const ClnLayoutColumn *actual, const ClnLayoutColumn *needed)
{
    return actual->type == needed->type && actual->is_descending == needed->is_descending &&
           actual->holds_sort_keys == needed->holds_sort_keys;
}

static gboolean fits(const ClnLayout *layout, const ClnLayout *needed, const ClnFamily *family)
{
    gboolean does_fit = !layout->unsupported && layout->depth == needed->depth &&
                        can_hold(&layout->key, family->key_type) &&
                        can_hold(&layout->value, family->value_type);
    for (guint level = 0; does_fit && level < needed->depth; level++)
        does_fit = has_order(&layout->names[level], &needed->names[level]);
    for (guint i = 0; does_fit && i < family->columns->len; i++)
        does_fit = can_hold(&layout->value, ((ClnColumnDef *)family->columns->pdata[i])->type);
    return does_fit;
}

gboolean cln_layout_check(const ClnLayout *layout, const ClnFamily *family, GError **error)
{
    ClnLayout needed = cln_layout_for(family);
    if (fits(layout, &needed, family))
        return TRUE;
    g_autoptr(GString) text = g_string_new(layout->unsupported ? layout->unsupported : "it is ");
    if (!layout->unsupported)
        cln_layout_append_definition(text, layout);
    g_string_append(text, ", and the family needs ");
    cln_layout_append_definition(text, &needed);
    return cln_family_refuse(
        family, error,
        "the cluster's table of that name has the wrong shape: %s. A table's "
        "types cannot change; define the family to match, or under another name",
        text->str);
}
