#include "model/family.h"

#include "base/error.h"
#include "model/names.h"

/* Columns */

static void column_free(gpointer data)
{
    ClnColumnDef *column = data;
    cln_buffer_clear(&column->name);
    cln_buffer_clear(&column->sort_key);
    g_free(column->index_name);
    g_free(column);
}

static gpointer column_copy(gconstpointer data, gpointer unused G_GNUC_UNUSED)
{
    const ClnColumnDef *original = data;
    ClnColumnDef *column = g_new0(ClnColumnDef, 1);
    cln_buffer_set(&column->name, cln_buffer_bytes(&original->name));
    cln_buffer_set(&column->sort_key, cln_buffer_bytes(&original->sort_key));
    column->type = original->type;
    column->index_name = g_strdup(original->index_name);
    column->index_id = original->index_id;
    return column;
}

/* Returns the column with @sort_key or NULL, and in @place where it is or would go. */
static ClnColumnDef *search(const ClnFamily *family, ClnBytes sort_key, guint *place)
{
    guint low = 0;
    for (guint high = family->columns->len; low < high;) {
        *place = low + (high - low) / 2;
        ClnColumnDef *column = family->columns->pdata[*place];
        int order = cln_bytes_compare(cln_buffer_bytes(&column->sort_key), sort_key);
        if (!order)
            return column;
        if (order < 0)
            low = *place + 1;
        else
            high = *place;
    }
    *place = low;
    return NULL;
}

ClnColumnDef *cln_family_column_by_key(const ClnFamily *family, ClnBytes sort_key)
{
    return search(family, sort_key, &(guint){0});
}

ClnColumnDef *cln_family_column(const ClnFamily *family, ClnBytes name)
{
    if (!family->columns->len || cln_type_check(cln_family_column_type(family), name))
        return NULL;
    g_auto(ClnBuffer) sort_key = {0};
    cln_type_append_key(cln_family_column_type(family), name, &sort_key);
    return cln_family_column_by_key(family, cln_buffer_bytes(&sort_key));
}

const ClnType *cln_family_value_type(const ClnFamily *family, ClnBytes name)
{
    const ClnColumnDef *column = cln_family_column(family, name);
    return column ? column->type : family->value_type;
}

ClnColumnDef *cln_family_add_column(ClnFamily *family, ClnBytes name, const ClnType *type,
                                    GError **error)
{
    if (!cln_check_column_name(family, name, error))
        return NULL;
    if (family->columns->len == CLN_MOST_COLUMN_DEFS) {
        cln_family_set_error(family, error, "more than %d columns are described",
                             CLN_MOST_COLUMN_DEFS);
        return NULL;
    }
    ClnColumnDef *column = g_new0(ClnColumnDef, 1);
    column->type = type;
    cln_buffer_set(&column->name, name);
    cln_type_append_key(cln_family_column_type(family), name, &column->sort_key);
    guint place = 0;
    if (search(family, cln_buffer_bytes(&column->sort_key), &place)) {
        column_free(column);
        cln_family_set_error(family, error, "column %s is described twice", CLN_QUOTE(name));
        return NULL;
    }
    g_ptr_array_insert(family->columns, (gint)place, column);
    return column;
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

/* Families */

ClnFamily *cln_family_new(const char *keyspace, const char *name)
{
    ClnFamily *family = g_new0(ClnFamily, 1);
    family->keyspace = g_strdup(keyspace);
    family->name = g_strdup(name);
    family->comparator = family->key_type = family->value_type = cln_type_bytes();
    family->columns = g_ptr_array_new_with_free_func(column_free);
    family->gc_grace = CLN_DEFAULT_GC_GRACE;
    return family;
}

ClnFamily *cln_family_copy(const ClnFamily *family)
{
    ClnFamily *copy = g_memdup2(family, sizeof *family);
    copy->keyspace = g_strdup(family->keyspace);
    copy->name = g_strdup(family->name);
    copy->columns = g_ptr_array_copy(family->columns, column_copy, NULL);
    copy->comment = g_strdup(family->comment);
    copy->options = family->options ? g_bytes_ref(family->options) : NULL;
    copy->declared = family->declared ? cln_family_copy(family->declared) : NULL;
    return copy;
}

void cln_family_free(ClnFamily *family)
{
    g_clear_pointer(&family->declared, cln_family_free);
    g_bytes_unref(family->options);
    g_ptr_array_unref(family->columns);
    g_free(family->keyspace);
    g_free(family->name);
    g_free(family->comment);
    g_free(family);
}

const char *cln_family_type_name(const ClnFamily *family)
{
    return cln_family_is_super(family) ? "Super" : "Standard";
}

static gboolean check_column(const ClnFamily *family, const ClnColumnDef *column, GError **error)
{
    const char *name = CLN_QUOTE(cln_buffer_bytes(&column->name));
    if (column->type->is_counter != cln_family_is_counter(family))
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

gboolean cln_family_check(const ClnFamily *family, GError **error)
{
    if (family->comparator->is_counter || cln_family_column_type(family)->is_counter ||
        family->key_type->is_counter)
        return cln_family_refuse(family, error, "only values can be of CounterColumnType");
    if (family->gc_grace < 0)
        return cln_family_refuse(family, error, "the grace period of %d seconds is negative",
                                 family->gc_grace);
    if (family->default_ttl < 0 || family->default_ttl > CLN_LONGEST_TTL)
        return cln_family_refuse(family, error, "the default TTL is %d; use 0 to %d seconds",
                                 family->default_ttl, CLN_LONGEST_TTL);
    if (family->default_ttl && cln_family_is_counter(family))
        return cln_family_refuse(family, error, "counters cannot expire; remove the default TTL");
    for (guint i = 0; i < family->columns->len; i++) {
        if (!check_column(family, family->columns->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

char *cln_family_reshaped(const ClnFamily *before, const ClnFamily *after)
{
    if (cln_family_is_super(before) != cln_family_is_super(after))
        return g_strdup_printf("its type from %s to %s", cln_family_type_name(before),
                               cln_family_type_name(after));
    if (!cln_type_equal(before->comparator, after->comparator))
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

void cln_family_inherit(ClnFamily *heir, const ClnFamily *earlier)
{
    heir->id = earlier->id;
    for (guint i = 0; i < heir->columns->len; i++) {
        ClnColumnDef *column = heir->columns->pdata[i];
        const ClnColumnDef *old = cln_family_column(earlier, cln_buffer_bytes(&column->name));
        gboolean unchanged = old && column->index_name && cln_type_equal(old->type, column->type);
        column->index_id = unchanged ? old->index_id : 0;
    }
}

void cln_family_disown(ClnFamily *family)
{
    family->id = 0;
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
