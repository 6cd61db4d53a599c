#include "model/family.h"

#include "base/error.h"
#include "model/schema-fields.h"

gboolean cln_family_check_name(const ClnFamily *family, const char *what, const ClnType *type,
                               ClnBytes bytes, GError **error)
{
    if (!bytes.len)
        return cln_family_refuse(family, error, "%s is empty", what);
    if (bytes.len > CLN_MAX_NAME_LEN)
        return cln_family_refuse(family, error, "%s is %zu bytes long, and the limit is %d", what,
                                 bytes.len, CLN_MAX_NAME_LEN);
    const char *problem = cln_type_check(type, bytes);
    return !problem || cln_family_refuse(family, error, "%s %s failed validation as %s: %s", what,
                                         CLN_QUOTE(bytes), type->name, problem);
}

/* Columns */

static void column_free(gpointer data)
{
    ClnColumnDef *column = data;
    cln_buffer_clear(&column->name);
    cln_buffer_clear(&column->sort_key);
    cln_schema_fields_free(cln_column_fields, column);
    g_free(column);
}

static gpointer column_copy(gconstpointer data, gpointer unused G_GNUC_UNUSED)
{
    const ClnColumnDef *original = data;
    ClnColumnDef *column = g_new0(ClnColumnDef, 1);
    cln_buffer_set(&column->name, cln_buffer_bytes(&original->name));
    cln_buffer_set(&column->sort_key, cln_buffer_bytes(&original->sort_key));
    cln_schema_fields_copy(cln_column_fields, column, original);
    return column;
}

/* Returns the column with @sort_key, or NULL. Sets @index to where it is or would be inserted. */
static ClnColumnDef *search(const ClnFamily *family, ClnBytes sort_key, guint *index)
{
    guint low = 0;
    for (guint high = family->columns->len; low < high;) {
        *index = low + (high - low) / 2;
        ClnColumnDef *column = family->columns->pdata[*index];
        int order = cln_bytes_compare(cln_buffer_bytes(&column->sort_key), sort_key);
        if (!order)
            return column;
        if (order < 0)
            low = *index + 1;
        else
            high = *index;
    }
    *index = low;
    return NULL;
}

ClnColumnDef *cln_family_column_by_key(const ClnFamily *family, ClnBytes sort_key)
{
    return search(family, sort_key, &(guint){0});
}

ClnColumnDef *cln_family_column(const ClnFamily *family, ClnBytes name)
{
    if (cln_family_is_table(family))
        return cln_family_column_by_key(family, name);
    if (!family->columns->len || cln_type_check(cln_family_column_type(family), name))
        return NULL;
    g_auto(ClnBuffer) sort_key = {0};
    cln_type_append_key(cln_family_column_type(family), name, &sort_key);
    return cln_family_column_by_key(family, cln_buffer_bytes(&sort_key));
}

ClnColumnDef *cln_family_add_column(ClnFamily *family, ClnBytes name, const ClnType *type,
                                    GError **error)
{
    gboolean is_table = cln_family_is_table(family);
    if (!is_table && !cln_family_check_name(family, "the column name",
                                            cln_family_column_type(family), name, error))
        return NULL;
    if (family->columns->len == CLN_MAX_COLUMN_DEFS) {
        cln_family_set_error(family, error, "more than %d columns are described",
                             CLN_MAX_COLUMN_DEFS);
        return NULL;
    }
    ClnColumnDef *column = g_new0(ClnColumnDef, 1);
    column->type = type;
    cln_buffer_set(&column->name, name);
    if (is_table)
        cln_buffer_set(&column->sort_key, name);
    else
        cln_type_append_key(cln_family_column_type(family), name, &column->sort_key);
    guint index = 0;
    if (search(family, cln_buffer_bytes(&column->sort_key), &index)) {
        column_free(column);
        cln_family_set_error(family, error, "column %s is described twice", CLN_QUOTE(name));
        return NULL;
    }
    g_ptr_array_insert(family->columns, (gint)index, column);
    return column;
}

void cln_family_drop_column(ClnFamily *family, ClnColumnDef *column)
{
    g_autofree char *name = g_strndup((const char *)column->name.data, column->name.len);
    if (!family->dropped || !g_strv_contains((const char *const *)family->dropped, name))
        cln_strv_add(&family->dropped, g_steal_pointer(&name));
    g_ptr_array_remove(family->columns, column);
}

void cln_family_index_column(const ClnFamily *family, ClnColumnDef *column, const char *name)
{
    GString *text = g_string_new(name);
    if (!text->len) {
        g_string_printf(text, "%s_", family->name);
        for (gsize i = 0; i < column->name.len; i++) {
            guint8 byte = column->name.data[i];
            g_string_append_printf(text, g_ascii_isalnum(byte) || byte == '_' ? "%c" : "%02x",
                                   byte);
        }
        g_string_append(text, "_idx");
    }
    g_free(column->index_name);
    column->index_name = g_string_free(text, FALSE);
}

void cln_family_list_indexes(ClnFamily *family)
{
    family->has_index = FALSE;
    g_ptr_array_set_size(family->indexed_key_columns, 0);
    for (guint i = 0; i < family->columns->len; i++) {
        ClnColumnDef *column = family->columns->pdata[i];
        family->has_index |= column->index_id != 0;
        if (column->index_id && cln_column_is_key(column))
            g_ptr_array_add(family->indexed_key_columns, column);
    }
}

/* Families */

ClnFamily *cln_family_new(const char *keyspace, const char *name)
{
    ClnFamily *family = g_atomic_rc_box_new0(ClnFamily);
    family->keyspace = g_strdup(keyspace);
    family->name = g_strdup(name);
    family->comparator = family->key_type = family->value_type = cln_type_bytes();
    family->columns = g_ptr_array_new_with_free_func(column_free);
    family->indexed_key_columns = g_ptr_array_new();
    family->gc_grace = CLN_DEFAULT_GC_GRACE;
    return family;
}

ClnFamily *cln_family_copy(const ClnFamily *family)
{
    ClnFamily *copy = cln_family_new(family->keyspace, family->name);
    cln_schema_fields_copy(cln_family_fields, copy, family);
    g_ptr_array_extend(copy->columns, family->columns, column_copy, NULL);
    copy->declared = family->declared ? cln_family_ref(family->declared) : NULL;
    return copy;
}

ClnFamily *cln_family_ref(const ClnFamily *family)
{
    return g_atomic_rc_box_acquire((ClnFamily *)family);
}

static void family_clear(gpointer data)
{
    ClnFamily *family = data;
    g_clear_pointer(&family->declared, cln_family_unref);
    cln_schema_fields_free(cln_family_fields, family);
    g_ptr_array_unref(family->indexed_key_columns);
    g_ptr_array_unref(family->columns);
    g_free(family->keyspace);
    g_free(family->name);
}

void cln_family_unref(ClnFamily *family)
{
    g_atomic_rc_box_release_full(family, family_clear);
}

const char *cln_family_type_name(const ClnFamily *family)
{
    return cln_family_is_super(family) ? "Super" : "Standard";
}

static gboolean check_column(const ClnFamily *family, const ClnColumnDef *column, GError **error)
{
    const char *name = CLN_QUOTE(cln_buffer_bytes(&column->name));
    if (column->type->is_table)
        return cln_family_refuse(family, error, "column %s cannot be of a table's comparator",
                                 name);
    if (column->type->is_counter != (cln_family_is_counter(family) && !cln_column_is_key(column)))
        return cln_family_refuse(family, error,
                                 "column %s is of %s, but a family holds either counters alone or "
                                 "none",
                                 name, column->type->name);
    if (column->index_name && (cln_family_is_super(family) || cln_family_is_counter(family)))
        return cln_family_refuse(family, error,
                                 "column %s cannot have an index, because the family holds %s",
                                 name, cln_family_is_super(family) ? "super columns" : "counters");
    return TRUE;
}

static gboolean has_key_column(const ClnFamily *family)
{
    for (guint i = 0; i < family->columns->len; i++) {
        if (cln_column_is_key(family->columns->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

gboolean cln_family_check(const ClnFamily *family, GError **error)
{
    if ((cln_family_is_table(family) || cln_family_column_type(family)->is_table ||
         family->key_type->is_table || family->value_type->is_table) &&
        !has_key_column(family))
        return cln_family_refuse(family, error,
                                 "a CQL table is defined by CREATE TABLE and ALTER TABLE alone");
    if (family->comparator->is_counter || cln_family_column_type(family)->is_counter ||
        family->key_type->is_counter)
        return cln_family_refuse(family, error, "only values can be of CounterColumnType");
    if (family->gc_grace < 0)
        return cln_family_refuse(family, error, "the grace period of %d seconds is negative",
                                 family->gc_grace);
    if (family->default_ttl < 0 || family->default_ttl > CLN_MAX_TTL)
        return cln_family_refuse(family, error, "the default TTL is %d; use 0 to %d seconds",
                                 family->default_ttl, CLN_MAX_TTL);
    if (family->default_ttl && cln_family_is_counter(family))
        return cln_family_refuse(family, error, "counters cannot expire; remove the default TTL");
    for (guint i = 0; i < family->columns->len; i++) {
        if (!check_column(family, family->columns->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

char *cln_family_incompatibility(const ClnFamily *before, const ClnFamily *after)
{
    if (cln_family_is_super(before) != cln_family_is_super(after))
        return g_strdup_printf("its type from %s to %s", cln_family_type_name(before),
                               cln_family_type_name(after));
    if (!cln_type_extends(after->comparator, before->comparator))
        return g_strdup_printf("its comparator from %s to %s", before->comparator->name,
                               after->comparator->name);
    if (!cln_type_equal(before->subcomparator, after->subcomparator))
        return g_strdup_printf("its subcomparator from %s to %s", before->subcomparator->name,
                               after->subcomparator->name);
    if (cln_family_is_counter(before) != cln_family_is_counter(after))
        return g_strdup_printf("its values from %s to %s", before->value_type->name,
                               after->value_type->name);
    return NULL;
}

typedef gboolean (*FieldsEqualFunc)(const ClnSchemaField *fields, gconstpointer a, gconstpointer b);

static gboolean are_equal(const ClnFamily *a, const ClnFamily *b, FieldsEqualFunc fields_equal)
{
    gboolean equal = fields_equal(cln_family_fields, a, b) && a->columns->len == b->columns->len;
    for (guint i = 0; equal && i < a->columns->len; i++) {
        const ClnColumnDef *x = a->columns->pdata[i], *y = b->columns->pdata[i];
        equal = cln_bytes_equal(cln_buffer_bytes(&x->name), cln_buffer_bytes(&y->name)) &&
                fields_equal(cln_column_fields, x, y);
    }
    return equal;
}

gboolean cln_family_equal(const ClnFamily *a, const ClnFamily *b)
{
    return are_equal(a, b, cln_schema_fields_equal);
}

gboolean cln_family_is_identical(const ClnFamily *a, const ClnFamily *b)
{
    return a == b || (a && b && are_equal(a, b, cln_schema_fields_identical) &&
                      cln_family_is_identical(a->declared, b->declared));
}

void cln_family_inherit(ClnFamily *family, const ClnFamily *earlier)
{
    family->id = earlier->id;
    if (!family->properties && earlier->properties)
        family->properties = g_tree_ref(earlier->properties);
    if (!family->aliases.key && !family->aliases.name && !family->aliases.value)
        family->aliases =
            (ClnAliases){g_strdupv(earlier->aliases.key), g_strdupv(earlier->aliases.name),
                         g_strdup(earlier->aliases.value)};
    for (guint i = 0; i < family->columns->len; i++) {
        ClnColumnDef *column = family->columns->pdata[i];
        const ClnColumnDef *old = cln_family_column(earlier, cln_buffer_bytes(&column->name));
        gboolean unchanged = old && column->index_name &&
                             cln_type_extends(column->type, old->type) &&
                             column->indexes_keys == old->indexes_keys;
        column->index_id = unchanged ? old->index_id : 0;
    }
}

void cln_family_clear_ids(ClnFamily *family)
{
    family->id = 0;
    g_clear_pointer(&family->dropped, g_strfreev);
    for (guint i = 0; i < family->columns->len; i++)
        ((ClnColumnDef *)family->columns->pdata[i])->index_id = 0;
}

void cln_family_set_error(const ClnFamily *family, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "keyspace \"%s\", column family \"%s\": %s",
                family->keyspace, family->name, cause);
}
