#include "tools/shell/data.h"

#include "model/table.h"
#include "tools/shell/tokens.h"

static void column_clear(gpointer data)
{
    ClnShellColumnDef *column = data;
    cln_buffer_clear(&column->name);
    g_free(column->validator);
    g_free(column->index);
}

static char *short_name(const char *class_name)
{
    return cln_shell_short_class_name(class_name ? class_name : "BytesType");
}

ClnShellFamily *cln_shell_family_new(const char *keyspace, const char *name, const char *comparator,
                                     const char *subcomparator)
{
    ClnShellFamily family = {
        .keyspace = g_strdup(keyspace),
        .name = g_strdup(name),
        .comparator = short_name(comparator),
        .subcomparator = subcomparator ? short_name(subcomparator) : NULL,
        .keys = cln_shell_type_of_class(NULL),
        .names = cln_shell_type_of_class(comparator),
        .subnames = cln_shell_type_of_class(subcomparator),
        .values = cln_shell_type_of_class(NULL),
        .columns = g_array_new(FALSE, FALSE, sizeof(ClnShellColumnDef)),
    };
    g_array_set_clear_func(family.columns, column_clear);
    return g_memdup2(&family, sizeof family);
}

void cln_shell_family_set_validators(ClnShellFamily *family, const char *of_keys,
                                     const char *of_values)
{
    family->key_validator = short_name(of_keys);
    family->validator = short_name(of_values);
    family->keys = cln_shell_type_of_class(of_keys);
    family->values = cln_shell_type_of_class(of_values);
    family->is_counter = g_str_equal(family->validator, "CounterColumnType");
}

void cln_shell_family_add_column(ClnShellFamily *family, ClnBytes name, const char *validator,
                                 const char *index)
{
    ClnShellColumnDef column = {
        {0}, short_name(validator), g_strdup(index), cln_shell_type_of_class(validator)};
    cln_buffer_set(&column.name, name);
    g_array_append_val(family->columns, column);
}

void cln_shell_family_free(gpointer family)
{
    ClnShellFamily *info = family;
    g_free(info->keyspace);
    g_free(info->name);
    g_free(info->comparator);
    g_free(info->subcomparator);
    g_free(info->key_validator);
    g_free(info->validator);
    g_array_unref(info->columns);
    g_free(info);
}

const ClnType *cln_shell_family_name_type(const ClnShellFamily *family)
{
    return family->subcomparator ? family->subnames : family->names;
}

/* A CQL collection that is not frozen is stored as one cell for each @element. */
static const ClnType *element_values(const ClnShellColumnDef *column, ClnBytes element)
{
    const ClnType *collection = column->values;
    const ClnType *type =
        collection->element ? cln_table_element_value_type(collection, element) : NULL;
    return type ? type : column->values;
}

const ClnType *cln_shell_family_value_type(const ClnShellFamily *family, ClnBytes name)
{
    const ClnType *names = cln_type_unreversed(family->names);
    ClnTableCell cell = {.column = name};
    if (names->is_table && !cln_type_check(names, name))
        cell = cln_table_split_name(names, name);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnShellColumnDef *column = &g_array_index(family->columns, ClnShellColumnDef, i);
        if (cln_bytes_equal(cln_buffer_bytes(&column->name), cell.column))
            return cell.element.data ? element_values(column, cell.element) : column->values;
    }
    return family->values;
}

gboolean cln_shell_parent_holds_super_columns(const ClnShellParent *parent)
{
    return parent->family->subcomparator && !parent->super_column.data;
}

const ClnType *cln_shell_parent_name_type(const ClnShellParent *parent)
{
    return parent->super_column.data ? parent->family->subnames : parent->family->names;
}

static void print_step(FILE *out, const ClnType *type, ClnBytes step)
{
    if (!step.data)
        return;
    fputc('[', out);
    cln_literal_print(out, type, step);
    fputc(']', out);
}

void cln_shell_parent_print(FILE *out, const ClnShellParent *parent, ClnBytes name)
{
    g_autofree char *family = cln_tokens_quote_name(parent->family->name);
    fputs(family, out);
    print_step(out, parent->family->keys, parent->key);
    print_step(out, parent->family->names, parent->super_column);
    print_step(out, cln_shell_parent_name_type(parent), name);
}

static void item_clear(gpointer item)
{
    g_clear_pointer(&((ClnShellItem *)item)->children, g_array_unref);
}

GArray *cln_shell_items_new(void)
{
    GArray *items = g_array_new(FALSE, TRUE, sizeof(ClnShellItem));
    g_array_set_clear_func(items, item_clear);
    return items;
}
