#include "tools/shell/place.h"

#include "model/table.h"

#include "tools/shell/tokens.h"

static void column_clear(gpointer data)
{
    ClnColumnInfo *column = data;
    cln_buffer_clear(&column->name);
    g_free(column->validator);
    g_free(column->index);
}

static char *short_name(const char *class_name)
{
    return cln_notation_short_name(class_name ? class_name : "BytesType");
}

ClnFamilyInfo *cln_family_info_new(const char *keyspace, const char *name, const char *comparator,
                                   const char *subcomparator)
{
    ClnFamilyInfo family = {
        .keyspace = g_strdup(keyspace),
        .name = g_strdup(name),
        .comparator = short_name(comparator),
        .subcomparator = subcomparator ? short_name(subcomparator) : NULL,
        .keys = cln_notation_for_class(NULL),
        .names = cln_notation_for_class(comparator),
        .subnames = cln_notation_for_class(subcomparator),
        .values = cln_notation_for_class(NULL),
        .columns = g_array_new(FALSE, FALSE, sizeof(ClnColumnInfo)),
    };
    g_array_set_clear_func(family.columns, column_clear);
    return g_memdup2(&family, sizeof family);
}

void cln_family_info_set_validators(ClnFamilyInfo *family, const char *of_keys,
                                    const char *of_values)
{
    family->key_validator = short_name(of_keys);
    family->validator = short_name(of_values);
    family->keys = cln_notation_for_class(of_keys);
    family->values = cln_notation_for_class(of_values);
    family->is_counter = g_str_equal(family->validator, "CounterColumnType");
}

void cln_family_info_add_column(ClnFamilyInfo *family, ClnBytes name, const char *validator,
                                const char *index)
{
    ClnColumnInfo column = {
        {0}, short_name(validator), g_strdup(index), cln_notation_for_class(validator)};
    cln_buffer_set(&column.name, name);
    g_array_append_val(family->columns, column);
}

void cln_family_info_free(gpointer family)
{
    ClnFamilyInfo *info = family;
    g_free(info->keyspace);
    g_free(info->name);
    g_free(info->comparator);
    g_free(info->subcomparator);
    g_free(info->key_validator);
    g_free(info->validator);
    g_array_unref(info->columns);
    g_free(info);
}

const ClnNotation *cln_family_info_names(const ClnFamilyInfo *family)
{
    return family->subcomparator ? family->subnames : family->names;
}

static const ClnNotation *element_values(const ClnColumnInfo *column, ClnBytes element)
{
    const ClnType *whole = cln_type_find(column->validator, NULL, NULL);
    const ClnType *type =
        whole && whole->element ? cln_table_element_value_type(whole, element) : NULL;
    return type ? cln_notation_for_type(type) : column->values;
}

const ClnNotation *cln_family_info_values(const ClnFamilyInfo *family, ClnBytes name)
{
    const ClnType *names = family->names->composite;
    ClnTableCell cell = {.column = name};
    if (names && names->is_table && !cln_type_check(names, name))
        cell = cln_table_split_name(names, name);
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnInfo *column = &g_array_index(family->columns, ClnColumnInfo, i);
        if (cln_bytes_equal(cln_buffer_bytes(&column->name), cell.column))
            return cell.element.data ? element_values(column, cell.element) : column->values;
    }
    return family->values;
}

gboolean cln_place_holds_super_columns(const ClnPlace *place)
{
    return place->family->subcomparator && !place->super_column.data;
}

const ClnNotation *cln_place_names(const ClnPlace *place)
{
    return place->super_column.data ? place->family->subnames : place->family->names;
}

static void print_step(FILE *out, const ClnNotation *notation, ClnBytes step)
{
    if (!step.data)
        return;
    fputc('[', out);
    cln_literal_print(out, notation, step);
    fputc(']', out);
}

void cln_place_print(FILE *out, const ClnPlace *place, ClnBytes name)
{
    g_autofree char *family = cln_tokens_spell_name(place->family->name);
    fputs(family, out);
    print_step(out, place->family->keys, place->key);
    print_step(out, place->family->names, place->super_column);
    print_step(out, cln_place_names(place), name);
}

static void item_clear(gpointer item)
{
    g_clear_pointer(&((ClnItem *)item)->children, g_array_unref);
}

GArray *cln_items_new(void)
{
    GArray *items = g_array_new(FALSE, TRUE, sizeof(ClnItem));
    g_array_set_clear_func(items, item_clear);
    return items;
}
