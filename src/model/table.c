#include "model/table.h"

#include "model/composite.h"

ClnTableCell cln_table_split_name(const ClnType *comparator, ClnBytes name)
{
    ClnComponentReader reader = {comparator, name};
    ClnComponent component = {0};
    while (reader.count < comparator->count - 2 && cln_composite_next(&reader, &component))
        continue;
    ClnTableCell cell = {cln_composite_is_static(comparator, name),
                         cln_bytes(name.data, name.len - reader.rest.len)};
    if (cln_composite_next(&reader, &component) && component.end == CLN_EOC_EXACT)
        cell.column = component.value;
    if (cln_composite_next(&reader, &component) && component.end == CLN_EOC_EXACT)
        cell.element = component.value;
    return cell;
}

/* A component of a sort key is a prefix-free key and an end byte. */
static ClnBytes skip_components(const ClnType *comparator, ClnBytes key, guint count)
{
    key = cln_bytes_after(key, 1);
    for (guint i = 0; i < count; i++)
        key = cln_bytes_after(key, cln_type_prefix_free_size(comparator->parts[i], key) + 1);
    return key;
}

gsize cln_table_restore_row(const ClnType *comparator, ClnBytes key, ClnBuffer *out)
{
    gsize at = 1;
    for (guint i = 0; i < comparator->count - 2; i++) {
        gsize start = cln_composite_begin_component(comparator, NULL, out);
        gsize size =
            cln_type_restore_prefix_free(comparator->parts[i], cln_bytes_after(key, at), out);
        if (!size || !cln_composite_end_component(start, CLN_EOC_EXACT, out))
            return 0;
        at += size + 1;
    }
    return at;
}

ClnBytes cln_table_clustering_key(const ClnType *comparator, ClnBytes key, guint position)
{
    key = skip_components(comparator, key, position);
    return cln_bytes(key.data, cln_type_prefix_free_size(comparator->parts[position], key));
}

ClnTableCell cln_table_split_key(const ClnType *comparator, ClnBytes key)
{
    ClnBytes rest = skip_components(comparator, key, comparator->count - 2);
    ClnTableCell cell = {!key.data[0], cln_bytes(key.data, key.len - rest.len)};
    cln_table_split_rest(key, &cell);
    return cell;
}

void cln_table_append_static(const ClnFamily *table, ClnBuffer *out)
{
    cln_buffer_append_be(out, CLN_STATIC_MARKER, 2);
    for (guint i = 0; i < cln_table_clustering_count(table); i++)
        cln_composite_append(table->comparator, &(ClnComponent){.value = CLN_EMPTY}, out);
}

const ClnType *cln_table_element_value_type(const ClnType *type, ClnBytes element)
{
    if (type->kind == CLN_TYPE_SET)
        return cln_type_bytes();
    if (type->kind != CLN_TYPE_USER)
        return type->parts[type->count - 1];
    guint64 field = element.len ? cln_load_be(element.data, element.len) : type->count;
    return field < type->count ? type->parts[field] : NULL;
}

const ClnType *cln_table_value_type(const ClnFamily *table, ClnBytes name, const char **problem)
{
    ClnTableCell cell = cln_table_split_name(table->comparator, name);
    const ClnColumnDef *column = cln_family_column_by_key(table, cell.column);
    const ClnType *type = NULL;
    *problem = "it must be a row's clustering values, a column's name and, in a collection, an "
               "element";
    if (!cell.column.data || name.data[name.len - 1] != CLN_EOC_EXACT)
        return NULL;
    if (!cell.column.len)
        type = cell.is_static || cln_family_is_counter(table) ? NULL : table->value_type;
    else if (!column || cln_column_is_key(column))
        *problem = "the table has no such column outside its primary key";
    else if (cell.is_static != (column->kind == CLN_COLUMN_STATIC) ||
             (cell.is_static && cell.row.len != 2 + 3 * cln_table_clustering_count(table)))
        *problem = "static columns, and only they, have FFFF and empty clustering values";
    else if (!column->is_multi_cell)
        type = column->type;
    else if (cell.element.data)
        type = cln_table_element_value_type(column->type, cell.element);
    return type;
}

gboolean cln_table_is_dropped(const ClnFamily *table, ClnBytes key)
{
    ClnBytes column = cln_table_split_key(table->comparator, key).column;
    return column.len && !cln_family_column_by_key(table, column);
}

/* Returns the types of the columns of @kind, in the order of their positions. */
static GPtrArray *key_types(const ClnFamily *table, ClnColumnKind kind)
{
    GPtrArray *types = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        const ClnColumnDef *column = table->columns->pdata[i];
        if (column->kind != kind)
            continue;
        g_ptr_array_set_size(types, (gint)MAX(types->len, column->position + 1));
        types->pdata[column->position] = (gpointer)column->type;
    }
    return types;
}

static const ClnType *cell_path_type(const ClnFamily *table, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        const ClnColumnDef *column = table->columns->pdata[i];
        if (column->is_multi_cell) {
            g_ptr_array_add(names, g_strndup((char *)column->name.data, column->name.len));
            g_ptr_array_add(types, (gpointer)column->type);
        }
    }
    return cln_type_make(&(ClnType){.kind = CLN_TYPE_CELL_PATH,
                                    .parts = (const ClnType *const *)types->pdata,
                                    .labels = (const char *const *)names->pdata,
                                    .count = types->len},
                         error);
}

gboolean cln_table_derive_types(ClnFamily *table, GError **error)
{
    g_autoptr(GPtrArray) key = key_types(table, CLN_COLUMN_PARTITION);
    g_autoptr(GPtrArray) parts = key_types(table, CLN_COLUMN_CLUSTERING);
    const ClnType *key_type =
        key->len == 1 ? key->pdata[0]
                      : cln_type_composite((const ClnType *const *)key->pdata, key->len, error);
    const ClnType *cell_path = key_type ? cell_path_type(table, error) : NULL;
    if (!cell_path)
        return FALSE;
    g_ptr_array_add(parts, (gpointer)cln_type_builtin("UTF8Type"));
    g_ptr_array_add(parts, (gpointer)cell_path);
    const ClnType *comparator =
        cln_type_composite((const ClnType *const *)parts->pdata, parts->len, error);
    if (comparator) {
        table->key_type = key_type;
        table->comparator = comparator;
    }
    return comparator != NULL;
}
