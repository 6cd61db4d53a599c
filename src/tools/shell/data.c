#include "tools/shell/data.h"

#include "model/table.h"
#include "tools/shell/tokens.h"

static const char *class_of(const json_t *def, const char *member, ClnArena *arena)
{
    g_autofree char *name = cln_def_type(def, member);
    return cln_arena_printf(arena, "%s", name);
}

static ClnShellColumnDef read_column_def(const json_t *def, ClnArena *arena)
{
    ClnShellColumnDef column = {CLN_EMPTY, class_of(def, "validation_class", arena)};
    cln_json_to_bytes(json_object_get(def, "name"), "", arena, &column.name, NULL);
    column.name = cln_arena_copy(arena, column.name);
    column.values = cln_shell_type_of_class(column.validator);
    const char *index = cln_json_get_string(def, "index_name");
    if (json_object_get(def, "index_type"))
        column.index = cln_arena_printf(arena, "%s", index ? index : "");
    return column;
}

ClnShellFamily *cln_shell_family_new(const char *keyspace, const json_t *def,
                                     const ClnThriftApi *api, ClnArena *arena)
{
    ClnShellFamily *family = cln_arena_new(arena, ClnShellFamily, 1);
    family->keyspace = cln_arena_printf(arena, "%s", keyspace);
    family->name = cln_arena_printf(arena, "%s", cln_json_get_string(def, "name"));
    family->comparator = class_of(def, "comparator_type", arena);
    if (cln_def_is_super(def))
        family->subcomparator = class_of(def, "subcomparator_type", arena);
    if (api->is_v19) {
        family->key_validator = class_of(def, "key_validation_class", arena);
        family->validator = class_of(def, "default_validation_class", arena);
    }
    family->keys = cln_shell_type_of_class(family->key_validator);
    family->names = cln_shell_type_of_class(family->comparator);
    family->subnames = cln_shell_type_of_class(family->subcomparator);
    family->values = cln_shell_type_of_class(family->validator);
    family->is_counter = !g_strcmp0(family->validator, "CounterColumnType");
    family->default_ttl = (gint32)json_integer_value(json_object_get(def, "default_time_to_live"));

    family->n_columns = cln_json_count(def, "column_metadata");
    family->columns = cln_arena_new(arena, ClnShellColumnDef, family->n_columns);
    for (guint i = 0; i < family->n_columns; i++)
        family->columns[i] = read_column_def(cln_json_at(def, "column_metadata", i), arena);
    return family;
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
    for (guint i = 0; i < family->n_columns; i++) {
        const ClnShellColumnDef *column = &family->columns[i];
        if (cln_bytes_equal(column->name, cell.column))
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
